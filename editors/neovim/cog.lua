-- Cog for Neovim 0.8 or later. Put this in init.lua, or save it as ~/.config/nvim/plugin/cog.lua.
vim.filetype.add({ extension = { cog = "cog", gsc = "gsc", q0l = "q0lang", q0lang = "q0lang" } })

---@type table<string, string> Each language borrows the colours of one that Neovim knows.
local syntaxes = { cog = "rust", gsc = "c", q0lang = "conf" }

vim.api.nvim_create_autocmd("FileType", {
  pattern = vim.tbl_keys(syntaxes),
  ---@param event { buf: integer, match: string }
  callback = function(event)
    vim.lsp.start({ name = "cogc", cmd = { "cogc", "lsp" }, root_dir = vim.fn.getcwd() })
    vim.schedule(function() vim.fn.setbufvar(event.buf, "&syntax", syntaxes[event.match]) end)
  end,
})
