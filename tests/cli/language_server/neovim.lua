-- Edits game.cog in a headless Neovim that has editors/neovim/cog.lua, and prints what the editor then holds.

---@param what string
---@param is_done fun(): any
local function await(what, is_done)
  assert(vim.wait(30000, is_done, 10), "no " .. what)
end

---@param line integer
---@param word string
local function go_to(line, word)
  vim.api.nvim_win_set_cursor(0, { line, vim.fn.getline(line):find(word, 1, true) - 1 })
end

---@param label string
---@param text string
local function show(label, text)
  io.stdout:write(label, ": ", text, "\n")
end

---@param method string
---@return any
local function ask(method)
  local _, answer = next(vim.lsp.buf_request_sync(0, method, vim.lsp.util.make_position_params(0, "utf-16"), 30000))
  return answer.result
end

---@param name string
local function show_first_mistake(name)
  vim.cmd.edit(name)
  await("mistakes in " .. name, function() return #vim.diagnostic.get(0) > 0 end)
  local mistake = vim.diagnostic.get(0)[1]
  show(name, vim.fn.getline(mistake.lnum + 1):sub(mistake.col + 1, mistake.end_col))
end

local function edit()
  show_first_mistake("other.q0l")
  show_first_mistake("game.cog")
  local mistake = vim.diagnostic.get(0)[1]
  vim.api.nvim_buf_set_text(0, mistake.lnum, mistake.col, mistake.lnum, mistake.end_col, { "hero" })
  await("end to the mistake", function() return #vim.diagnostic.get(0) == 0 end)

  go_to(3, "hero")
  show("hover", vim.split(ask("textDocument/hover").contents.value, "\n")[2])
  show("signature", ask("textDocument/signatureHelp").signatures[1].label)
  go_to(3, "rank")
  show("completion", ask("textDocument/completion")[1].label)
  vim.lsp.buf.rename("grade")
  await("renaming", function() return vim.fn.getline(3):find("grade") end)
  vim.lsp.buf.format({ timeout_ms = 30000 })
  go_to(3, "grade")
  -- Neovim holds back the changes to the other buffer for a moment.
  await("definition", function() return #ask("textDocument/definition") > 0 end)
  vim.lsp.buf.definition()
  await("jump", function() return vim.fn.expand("%:t") == "army.cog" end)
  show("definition", vim.fn.expand("<cword>"))
  vim.cmd.wall()
end

local is_ok, problem = pcall(edit)
io.stderr:write(is_ok and "" or problem)
vim.cmd(is_ok and "qall!" or "cquit")
