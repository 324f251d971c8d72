local floor, min = math.floor, math.min

local function push(items, value)
    items[#items + 1] = value
end

local function array(count, value)
    local result = {}
    for i = 1, count do result[i] = value end
    return result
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

local seed = 1

local function rand(n)
    seed = (seed * 1664525 + 1013904223) % 1073741824
    return floor(seed * n / 1073741824)
end

local FLOOR = 0
local WALL = 1
local WATER = 2
local LAVA = 3
local GRASS = 4

local ASLEEP = 0
local WANDERING = 1
local HUNTING = 2
local FLEEING = 3
local STUNNED = 4

local PLAN = {
    "################################",
    "#@...,,,,#....g....#...$...o...#",
    "#....,,,,+.........+.....~~~...#",
    "#..!.,,r,#...^^....#..r..~~~.!.#",
    "####+#####...^^..$.#.....~~~...#",
    "#........#.........######+######",
    "#..g..~~.#####+#####,,,,,,,,,,,#",
    "#.....~~.....,,,,..+,,,g,,,$,,,#",
    "#.$...~~..r..,,,,..#,,,,,,,,o,,#",
    "######+#######..########+#######",
    "#.......o...#....r...#.....^^..#",
    "#..!..,,,...+..$.....+..g..^^.$#",
    "#.....,,,...#....!...#.........#",
    "################################",
}
local WIDTH = 32
local STEPS = { 1, -1, 32, -32 }

local cells = {}
local monsters = {}
local occupants = {}
local scent = {}
local hero_at = 0
local hero_hp = 0
local treasure_left = 0
local gold = 0
local slain = 0
local depth = 0
local deaths = 0
local digest = 0

local function add_monster(at, glyph)
    local monster = { at = at, glyph = glyph, hp = 6, state = ASLEEP, energy = 0, pace = 1 }
    if glyph == "r" then
        monster.pace = 1.5
    elseif glyph == "g" then
        monster.hp = 12
        monster.loot = 5
    elseif glyph == "o" then
        monster.hp = 25
        monster.pace = 0.75
        monster.weapon = { damage = 2.5 }
    end
    push(monsters, monster)
    occupants[at] = monster
end

local function read_cell(c, at)
    if c == "#" then
        return WALL
    elseif c == "~" then
        return WATER
    elseif c == "^" then
        return LAVA
    elseif c == "," then
        return GRASS
    elseif c == "+" then
        return { open = false, stuck = rand(3) }
    elseif c == "!" then
        return "potion"
    elseif c == "$" then
        treasure_left = treasure_left + 1
        return "treasure"
    elseif c == "@" then
        hero_at = at
    elseif c == "r" or c == "g" or c == "o" then
        add_monster(at, c)
    end
    return FLOOR
end

local function descend()
    cells = {}
    monsters = {}
    occupants = {}
    treasure_left = 0
    hero_hp = 60
    depth = depth + 1
    for _, row in ipairs(PLAN) do
        for index = 1, #row do
            local c = row:sub(index, index)
            push(cells, read_cell(c, #cells))
        end
    end
end

local function cost_of(cell)
    if type(cell) == "table" then return cell.open and 1 or 3 end
    if cell == WALL then
        return nil
    elseif cell == WATER then
        return 2.5
    elseif cell == LAVA then
        return 12
    elseif cell == GRASS then
        return 1.25
    else
        return 1
    end
end

local function flood(sources, limit)
    local costs = array(#cells, 999)
    local queue = sources
    for _, at in ipairs(sources) do costs[at + 1] = 0 end
    local head = 0
    while head < #queue do
        local at = queue[head + 1]
        head = head + 1
        for _, step in ipairs(STEPS) do
            local cost = cost_of(cells[at + step + 1])
            if cost ~= nil and costs[at + 1] + cost < min(costs[at + step + 1], limit) then
                costs[at + step + 1] = costs[at + 1] + cost
                push(queue, at + step)
            end
        end
    end
    return costs
end

local function best_step(at, costs, sign)
    local best = nil
    for _, step in ipairs(STEPS) do
        local to = at + step
        if cells[to + 1] ~= WALL and (best == nil or costs[to + 1] * sign < costs[best + 1] * sign) then
            best = to
        end
    end
    return best
end

local function try_enter(at)
    local cell = cells[at + 1]
    if type(cell) == "table" and not cell.open then
        cell.stuck = cell.stuck - 1
        cell.open = cell.stuck < 0
        return false
    end
    return cell ~= WALL
end

local function move_monster(monster, to)
    if to == hero_at then
        hero_hp = hero_hp - (monster.weapon ~= nil and monster.weapon.damage or 1)
    elseif occupants[to] == nil and try_enter(to) then
        occupants[monster.at] = nil
        occupants[to] = monster
        monster.at = to
    end
end

local function think(monster)
    local nearness = scent[monster.at + 1]
    local subject = monster.state
    if subject == ASLEEP then
        if nearness < 6 or rand(40) == 0 then monster.state = WANDERING end
    elseif subject == WANDERING then
        move_monster(monster, monster.at + STEPS[rand(4) + 1])
        if nearness < 8 then monster.state = HUNTING end
    elseif subject == HUNTING then
        move_monster(monster, best_step(monster.at, scent, 1))
        if monster.hp < 4 then
            monster.state = FLEEING
        elseif nearness > 11 then
            monster.state = WANDERING
        end
    elseif subject == FLEEING then
        move_monster(monster, best_step(monster.at, scent, -1))
        monster.hp = monster.hp + 0.25
        if monster.hp >= 6 then monster.state = HUNTING end
    elseif subject == STUNNED then
        monster.state = HUNTING
    end
end

local function strike(monster)
    monster.hp = monster.hp - (2 + rand(5))
    if rand(4) == 0 then monster.state = STUNNED end
    if monster.hp > 0 then return end
    slain = slain + 1
    gold = gold + (monster.loot or 0)
    occupants[monster.at] = nil
    monsters = filter(monsters, function(other) return other ~= monster end)
end

local function hero_turn()
    local goals = {}
    for at = 0, #cells - 1 do
        local cell = cells[at + 1]
        if cell == "treasure" or (cell == "potion" and hero_hp < 30) then push(goals, at) end
    end
    local to = best_step(hero_at, flood(goals, 999), 1)
    if occupants[to] ~= nil then return strike(occupants[to]) end
    if not try_enter(to) then return end
    hero_at = to
    local subject = cells[to + 1]
    if subject == "treasure" then
        gold = gold + (10 + rand(20))
        treasure_left = treasure_left - 1
        cells[to + 1] = FLOOR
    elseif subject == "potion" then
        hero_hp = hero_hp + 15
        cells[to + 1] = FLOOR
    elseif subject == LAVA then
        hero_hp = hero_hp - 7.5
    elseif subject == GRASS then
        cells[to + 1] = FLOOR
    end
end

local function draw_row(y)
    local text = ""
    for at = y * WIDTH, (y + 1) * WIDTH - 1 do
        local cell = cells[at + 1]
        if occupants[at] ~= nil then
            text = text .. occupants[at].glyph
        elseif type(cell) == "string" then
            text = text .. cell:sub(1, 1)
        else
            text = text .. (type(cell) == "table" and "+" or tostring(cell))
        end
    end
    return text
end

descend()
for turn = 0, tonumber(arg[1]) - 1 do
    hero_turn()
    scent = flood({ hero_at }, 14)
    for _, monster in ipairs(monsters) do
        monster.energy = monster.energy + monster.pace
        while monster.energy >= 1 do
            monster.energy = monster.energy - 1
            think(monster)
        end
    end
    local view = draw_row(floor(hero_at / WIDTH))
    digest = (digest * 31 + view:byte(turn % WIDTH + 1) + hero_at) % 1000003
    if hero_hp <= 0 then deaths = deaths + 1 end
    if hero_hp <= 0 or treasure_left == 0 then descend() end
end

print(table.concat({ depth, deaths, slain, gold, digest }, " "))
