local floor, max, min = math.floor, math.max, math.min

local function replace(text, from, to)
    return (text:gsub(from, to))
end

-- Enough JSON for this program: no escapes and no null.
local function decode(text, at)
    at = text:find("[^%s,:]", at)
    local c = text:sub(at, at)
    if c == "{" or c == "[" then
        local result = {}
        at = at + 1
        while not text:find("^%s*[%]}]", at) do
            local key = #result + 1
            if c == "{" then key, at = decode(text, at) end
            result[key], at = decode(text, at)
        end
        return result, text:find("[%]}]", at) + 1
    elseif c == '"' then
        return text:match('^"([^"]*)"()', at)
    end
    local word, rest = text:match("^([%w.-]+)()", at)
    return tonumber(word) or word == "true", rest
end

local function copy(record)
    local result = {}
    for key, value in pairs(record) do result[key] = value end
    return result
end

local function reduce(items, f, result)
    for i = 1, #items do result = f(result, items[i]) end
    return result
end

local function push(items, value)
    items[#items + 1] = value
end

local function find(items, f)
    for i = 1, #items do
        if f(items[i]) then return items[i] end
    end
end

local function filter(items, f)
    local result, count = {}, 0
    for i = 1, #items do
        if f(items[i]) then
            count = count + 1
            result[count] = items[i]
        end
    end
    return result
end

local function any(items, f)
    for i = 1, #items do
        if f(items[i]) then return true end
    end
    return false
end

local seed = 1

local function rand(n)
    seed = (seed * 1664525 + 1013904223) % 1073741824
    return floor(seed * n / 1073741824)
end

local DATA = {
    "<'items': <",
    "'sword': <'slot': 'hand', 'price': 30, 'weight': 3.5, 'stats': <'attack': 8>>,",
    "'axe': <'slot': 'hand', 'price': 26, 'weight': 5, 'stats': <'attack': 10.5, 'speed': -1>>,",
    "'wand': <'price': 44.5, 'slot': 'hand', 'stats': <'magic': 9, 'attack': 2>, 'sockets': 2>,",
    "'helm': <'slot': 'head', 'price': 18, 'weight': 2, 'stats': <'armor': 3>, 'sockets': 1>,",
    "'mail': <'slot': 'body', 'price': 55, 'weight': 9.25, 'stats': <'armor': 8, 'speed': -2.5>>,",
    "'boots': <'slot': 'feet', 'weight': 1, 'price': 12, 'stats': <'speed': 3, 'armor': 0.5>>,",
    "'ore': <'price': 2, 'weight': 1.5, 'stack': 20>, 'herb': <'price': 0.5, 'stack': 50>,",
    "'hide': <'price': 3, 'weight': 0.75, 'stack': 10>, 'gem': <'price': 40, 'stack': 5, 'rare': true>,",
    "'potion': <'price': 9, 'weight': 0.25, 'stack': 8, 'heals': 25>>,",
    "'affixes': [",
    "<'prefix': 'Keen', 'add': <'attack': 3>>, <'prefix': 'Heavy', 'add': <'armor': 2, 'speed': -0.5>, 'worth': 1.2>,",
    "<'suffix': 'of Haste', 'add': <'speed': 2.25>, 'worth': 1.5>, <'prefix': 'Rusty', 'scale': 0.75, 'worth': 0.5>,",
    "<'suffix': 'of Stars', 'add': <'magic': 4, 'luck': 1>, 'worth': 2>, <'prefix': 'Royal', 'scale': 1.25>],",
    "'tables': <",
    "'chest': [<'odds': 5, 'table': 'scraps', 'rolls': 3>, <'odds': 3, 'table': 'gear'>,",
    "<'odds': 2, 'gold': [5, 40]>, <'odds': 1, 'table': 'chest', 'rolls': 2>],",
    "'scraps': [<'odds': 4, 'item': 'ore', 'count': [1, 4]>, <'odds': 5, 'item': 'herb', 'count': 3>,",
    "<'odds': 3, 'item': 'hide'>, <'item': 'gem'>, <'odds': 2>],",
    "'gear': [<'odds': 2, 'item': 'sword'>, <'item': 'axe'>, <'item': 'wand'>, <'odds': 2, 'item': 'helm'>,",
    "<'item': 'mail'>, <'odds': 2, 'item': 'boots'>]>,",
    "'recipes': [<'makes': 'potion', 'needs': [['herb', 6]], 'count': 2>,",
    "<'makes': 'sword', 'needs': [['ore', 8], ['hide', 1]], 'fee': 4.5>,",
    "<'makes': 'boots', 'needs': [['hide', 5]]>, <'makes': 'wand', 'needs': [['gem', 2], ['ore', 2]], 'fee': 10>]>",
}
local STATS = { "attack", "armor", "speed", "magic", "luck" }
local SLOTS = { "hand", "head", "body", "feet" }
local TASTE = { attack = 2, armor = 1.5, magic = 1.75 }

local data = decode(replace(replace(replace(table.concat(DATA, ""), "'", "\""), "<", "{"), ">", "}"), 1)
local hero = { gold = 0, hp = 100, bag = {}, worn = {} }
local seen = {}
local distinct = 0
local crafted = 0
local upgrades = 0
local best_power = 0

local function amount_of(spec)
    if type(spec) == "table" then return spec[1] + rand(spec[2] - spec[1] + 1) end
    return spec
end

local function enchant(item, affix)
    if affix.prefix ~= nil then item.name = affix.prefix .. " " .. item.name end
    if affix.suffix ~= nil then item.name = item.name .. " " .. affix.suffix end
    if affix.add ~= nil then
        for stat, bonus in pairs(affix.add) do item.stats[stat] = (item.stats[stat] or 0) + bonus end
    end
    if affix.scale ~= nil then
        for _, stat in ipairs(STATS) do
            if item.stats[stat] ~= nil then item.stats[stat] = item.stats[stat] * affix.scale end
        end
    end
    item.price = item.price * (affix.worth or 1)
end

local function make_item(id, count)
    local base = data.items[id]
    local item = { id = id, name = id, price = base.price, count = count }
    if base.stats ~= nil then
        item.stats = copy(base.stats)
        for i = 0, rand(3) + (base.sockets or 0) - 1 do
            enchant(item, data.affixes[rand(#data.affixes) + 1])
        end
        if seen[item.name] == nil then distinct = distinct + 1 end
        seen[item.name] = (seen[item.name] or 0) + 1
    end
    return item
end

local function roll(table_name, drops)
    local entries = data.tables[table_name]
    local ticket = rand(reduce(entries, function(sum, entry) return sum + (entry.odds or 1) end, 0))
    for _, entry in ipairs(entries) do
        ticket = ticket - (entry.odds or 1)
        if ticket < 0 then
            if entry.table ~= nil then
                for i = 0, (entry.rolls or 1) - 1 do roll(entry.table, drops) end
            elseif entry.item ~= nil then
                push(drops, make_item(entry.item, amount_of((entry.count or 1))))
            elseif entry.gold ~= nil then
                push(drops, amount_of(entry.gold))
            end
            break
        end
    end
    return drops
end

local function score(item)
    if item == nil then return 0 end
    local total = 0
    for _, stat in ipairs(STATS) do total = total + (item.stats[stat] or 0) * (TASTE[stat] or 1) end
    return total
end

local function pick_up(item)
    local base = data.items[item.id]
    if base.slot ~= nil and score(item) > score(hero.worn[base.slot]) then
        local old = hero.worn[base.slot]
        hero.worn[base.slot] = item
        upgrades = upgrades + 1
        if old ~= nil then push(hero.bag, old) end
        return
    end
    local pile = find(hero.bag, function(held) return held.id == item.id and held.count + item.count <= (base.stack or 1) end)
    if pile ~= nil then
        pile.count = pile.count + item.count
    else
        push(hero.bag, item)
    end
end

local function count_of(id)
    return reduce(hero.bag, function(sum, item) return item.id == id and sum + item.count or sum end, 0)
end

local function use_up(id, count)
    for _, item in ipairs(hero.bag) do
        if item.id == id then
            local taken = min(item.count, count)
            item.count = item.count - taken
            count = count - taken
        end
    end
    hero.bag = filter(hero.bag, function(item) return item.count > 0 end)
end

local function craft()
    for _, recipe in ipairs(data.recipes) do
        if not any(recipe.needs, function(need) return count_of(need[1]) < need[2] end) then
            for _, need in ipairs(recipe.needs) do use_up(need[1], need[2]) end
            hero.gold = hero.gold - (recipe.fee or 0)
            pick_up(make_item(recipe.makes, (recipe.count or 1)))
            crafted = crafted + 1
        end
    end
end

local function burden()
    local total = 0
    for _, item in ipairs(hero.bag) do
        total = total + (data.items[item.id].weight or 0) * item.count
    end
    return total
end

local function visit_town()
    local kept = {}
    for _, item in ipairs(hero.bag) do
        if item.stats ~= nil or (#kept > 8 and data.items[item.id].rare == nil) then
            hero.gold = hero.gold + item.price * item.count / 2
        else
            push(kept, item)
        end
    end
    hero.bag = kept
    best_power = max(best_power, reduce(SLOTS, function(sum, slot) return sum + score(hero.worn[slot]) end, 0))
    hero.worn[SLOTS[rand(4) + 1]] = nil
end

for chest = 0, tonumber(arg[1]) - 1 do
    for _, drop in ipairs(roll("chest", {})) do
        if type(drop) == "table" then
            pick_up(drop)
        else
            hero.gold = hero.gold + drop
        end
    end
    hero.hp = hero.hp - rand(7)
    if hero.hp < 50 and count_of("potion") > 0 then
        use_up("potion", 1)
        hero.hp = hero.hp + data.items.potion.heals
    end
    if chest % 4 == 0 then craft() end
    if burden() > 70 or #hero.bag > 24 then visit_town() end
end

print(table.concat({ floor(hero.gold), hero.hp, #hero.bag, floor(best_power * 100) }, " "))
print(table.concat({ distinct, (seen["Keen sword"] or 0), crafted, upgrades }, " "))
