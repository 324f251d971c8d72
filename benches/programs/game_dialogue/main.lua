local abs, floor = math.abs, math.floor

local function push(items, value)
    items[#items + 1] = value
end

local function map(items, f)
    local result = {}
    for i = 1, #items do result[i] = f(items[i]) end
    return result
end

local seed = 1

local function rand(n)
    seed = (seed * 1664525 + 1013904223) % 1073741824
    return floor(seed * n / 1073741824)
end

local NAMES = { "gold", "trust", "fear", "day", "keys", "rumours" }
local SPEAKERS = { "Mara", "Old_Tom", "Guard", "Innkeeper" }
local LINES = {
    "You have $gold coins, and I trust you about $trust.",
    "Day $day already? The gate needs $keys keys.",
    "Nothing to see here. Move along.",
    "I heard $rumours rumours, and not one was kind.",
}
local OPERATORS = { "+", "-", "*", "+", "<", ">", "==" }
local PRECEDENCE = { ["=="] = 1, ["<"] = 1, [">"] = 1, ["+"] = 2, ["-"] = 2, ["*"] = 3 }

local tokens = {}
local cursor = 0
local facts = { gold = 10, trust = 0, day = 1 }
local spoken = {}
local token_count = 0
local digest = 0

local function write_expression(depth)
    if depth == 0 or rand(4) == 0 then
        if rand(2) == 0 then return NAMES[rand(6) + 1] end
        return tostring(rand(120))
    end
    local left = write_expression(depth - 1)
    local operator = OPERATORS[rand(7) + 1]
    local right = write_expression(depth - 1)
    return rand(2) == 0 and "(" .. left .. " " .. operator .. " " .. right .. ")" or left .. " " .. operator .. " " .. right
end

local function write_block(depth, count)
    local text = ""
    for i = 0, count - 1 do
        local roll = rand(depth > 0 and 9 or 6)
        if roll < 3 then
            text = text .. "set " .. NAMES[rand(6) + 1] .. " = " .. write_expression(2) .. ";\n"
        elseif roll < 5 then
            text = text .. "say " .. SPEAKERS[rand(4) + 1] .. " '" .. LINES[rand(4) + 1] .. "';\n"
        elseif roll == 5 then
            text = text .. "# a note from the writer, number " .. rand(1000) .. "\n"
        elseif roll < 8 then
            text = text .. "if " .. write_expression(2) .. " [\n" .. write_block(depth - 1, 3) .. "] else [\n" .. write_block(depth - 1, 2) .. "]\n"
        else
            text = text .. "repeat " .. (1 + rand(4)) .. " [\n" .. write_block(depth - 1, 2) .. "]\n"
        end
    end
    return text
end

local function is_digit(c)
    return c >= "0" and c <= "9"
end

local function is_letter(c)
    return (c >= "a" and c <= "z") or (c >= "A" and c <= "Z") or c == "_"
end

local function scan(source)
    local found = {}
    local i = 0
    local line = 1
    while i < #source do
        local c = source:sub(i + 1, i + 1)
        local start = i
        i = i + 1
        if c == " " then
        elseif c == "\n" then
            line = line + 1
        elseif c == "#" then
            while source:sub(i + 1, i + 1) ~= "\n" do i = i + 1 end
        elseif c == "'" then
            while source:sub(i + 1, i + 1) ~= "'" do i = i + 1 end
            push(found, { kind = "text", value = source:sub(start + 2, i), line = line })
            i = i + 1
        elseif c == "=" then
            if source:sub(i + 1, i + 1) == "=" then i = i + 1 end
            push(found, { kind = source:sub(start + 1, i), line = line })
        else
            if is_digit(c) then
                while is_digit(source:sub(i + 1, i + 1)) do i = i + 1 end
                push(found, { kind = "number", value = tonumber(source:sub(start + 1, i)), line = line })
            elseif is_letter(c) then
                local word = c
                while is_letter(source:sub(i + 1, i + 1)) do
                    word = word .. source:sub(i + 1, i + 1)
                    i = i + 1
                end
                push(found, { kind = "name", value = word, line = line })
            else
                push(found, { kind = c, line = line })
            end
        end
    end
    push(found, { kind = "]", line = line })
    return found
end

local function take()
    cursor = cursor + 1
    return tokens[cursor]
end

local function parse_expression(floor_level)
    local token = take()
    local left = token.value
    if token.kind == "(" then
        left = parse_expression(0)
        take()
    end
    while (PRECEDENCE[tokens[cursor + 1].kind] or 0) > floor_level do
        local operator = take().kind
        left = { operator, left, parse_expression(PRECEDENCE[operator]) }
    end
    return left
end

local function parse_block()
    local steps = {}
    while tokens[cursor + 1].kind ~= "]" do
        local command = take().value
        if command == "set" then
            local name = take().value
            take()
            push(steps, { command, name, parse_expression(0) })
            take()
        elseif command == "say" then
            push(steps, { command, take().value, take().value })
            take()
        elseif command == "if" or command == "repeat" then
            local step = { command, parse_expression(0) }
            take()
            push(step, parse_block())
            if tokens[cursor + 1].value == "else" then
                cursor = cursor + 2
                push(step, parse_block())
            end
            push(steps, step)
        end
    end
    take()
    return steps
end

local function evaluate(node)
    if type(node) == "string" then return (facts[node] or 0) end
    if not (type(node) == "table") then return node end
    local a = evaluate(node[2])
    local b = evaluate(node[3])
    local subject = node[1]
    if subject == "+" then
        return a + b
    elseif subject == "-" then
        return abs(a - b)
    elseif subject == "*" then
        return a * b % 1009
    elseif subject == "<" then
        return a < b and 1 or 0
    elseif subject == ">" then
        return a > b and 1 or 0
    else
        return a == b and 1 or 0
    end
end

local function fill_in(template)
    local text = ""
    local word = nil
    for index = 1, #template do
        local c = template:sub(index, index)
        if word ~= nil and not is_letter(c) then
            text = text .. tostring((facts[word] or 0))
            word = nil
        end
        if word ~= nil then
            word = word .. c
        elseif c == "$" then
            word = ""
        else
            text = text .. c
        end
    end
    return text
end

local function perform(steps)
    for _, step in ipairs(steps) do
        local subject = step[1]
        if subject == "set" then
            facts[step[2]] = evaluate(step[3]) % 1000
        elseif subject == "say" then
            local text = fill_in(step[3])
            spoken[step[2]] = (spoken[step[2]] or 0) + 1
            digest = (digest * 31 + #text + text:byte(10)) % 1000003
        elseif subject == "if" then
            perform(evaluate(step[2]) ~= 0 and step[3] or step[4])
        elseif subject == "repeat" then
            for i = 0, step[2] - 1 do perform(step[3]) end
        end
    end
end

for scene = 0, tonumber(arg[1]) - 1 do
    tokens = scan(write_block(2, 12))
    cursor = 0
    token_count = token_count + #tokens
    local steps = parse_block()
    for visit = 0, 2 do perform(steps) end
end

print(table.concat({ token_count, digest }, " "))
print(table.concat({ table.concat(map(NAMES, function(name) return (facts[name] or 0) end), " ") }, " "))
print(table.concat({ table.concat(map(SPEAKERS, function(name) return (spoken[name] or 0) end), " ") }, " "))
