local floor, max, min = math.floor, math.max, math.min

local function class(...)
    local methods = {}
    for _, behavior in ipairs({ ... }) do
        for name, method in pairs(behavior) do methods[name] = method end
    end
    methods.__index = methods
    return methods
end

local function any(items, f)
    for i = 1, #items do
        if f(items[i]) then return true end
    end
    return false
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

local function reduce(items, f, result)
    for i = 1, #items do result = f(result, items[i]) end
    return result
end

local function push(items, value)
    items[#items + 1] = value
end

local enlist

local seed = 1

local function rand(n)
    seed = (seed * 1664525 + 1013904223) % 1073741824
    return floor(seed * n / 1073741824)
end

local Element = { Steel = "Steel", Fire = "Fire", Ice = "Ice", Holy = "Holy" }

local blows = 0
local healed = 0
local rounds = 0

local Effect = {}

function Effect:on_turn(unit) end

function Effect:on_damage(amount, element) return amount end

function Effect:blocks_action() return false end

local Burning = class(Effect)

function Burning.new()
    return setmetatable({ turns = 3 }, Burning)
end

function Burning:on_turn(unit) unit:take_damage(unit.max_hp * 0.04, Element.Fire, nil) end

local Frozen = class(Effect)

function Frozen.new()
    return setmetatable({ turns = 2 }, Frozen)
end

function Frozen:blocks_action() return true end

function Frozen:on_damage(amount, element)
    return element == Element.Steel and amount * 1.5 or amount
end

local Blessed = class(Effect)

function Blessed.new()
    return setmetatable({ turns = 3 }, Blessed)
end

function Blessed:on_turn(unit) unit:heal(4) end

local Cursed = class(Effect)

function Cursed.new()
    return setmetatable({ turns = 5 }, Cursed)
end

function Cursed:on_damage(amount, element) return amount + 3 end

local Barrier = class(Effect)

function Barrier.new()
    return setmetatable({ turns = 3, strength = 20 }, Barrier)
end

function Barrier:on_damage(amount, element)
    local soaked = min(amount, self.strength)
    self.strength = self.strength - soaked
    return amount - soaked
end

local Unit = {}

function Unit:is_alive() return self.hp > 0 end

function Unit:resist(amount, element) return amount end

function Unit:on_struck(attacker) end

function Unit:on_death() end

function Unit:threat() return self.attack end

function Unit:choose(foes) return foes[rand(#foes) + 1] end

function Unit:act(friends, foes)
    self:choose(foes):take_damage(self.attack + rand(5), Element.Steel, self)
end

function Unit:heal(amount)
    local gain = min(amount, self.max_hp - self.hp)
    self.hp = self.hp + gain
    healed = healed + gain
end

function Unit:take_damage(amount, element, attacker)
    if not self:is_alive() then return end
    for _, effect in ipairs(self.effects) do amount = effect:on_damage(amount, element) end
    self.hp = self.hp - self:resist(amount, element)
    blows = blows + 1
    if not self:is_alive() then
        self:on_death()
    elseif attacker ~= nil then
        self:on_struck(attacker)
    end
end

function Unit:take_turn(friends, foes)
    local can_act = not any(self.effects, function(effect) return effect:blocks_action() end)
    for _, effect in ipairs(self.effects) do
        if self:is_alive() then effect:on_turn(self) end
        effect.turns = effect.turns - 1
    end
    if #self.effects > 0 then
        self.effects = filter(self.effects, function(effect) return effect.turns > 0 end)
    end
    if can_act and self:is_alive() then self:act(friends, foes) end
end

local Armored = {}

function Armored:reduce_by_armor(amount, element)
    if element == Element.Steel then
        return max(1, amount - self.armor)
    elseif element == Element.Fire then
        return amount * 1.25
    else
        return amount
    end
end

local Caster = {}

function Caster:try_cast(cost)
    self.mana = self.mana + 2.5
    if self.mana < cost then return false end
    self.mana = self.mana - cost
    return true
end

local Soldier = class(Unit, Armored)

function Soldier.new()
    return setmetatable({
        hp = 100, max_hp = 100, attack = 12, speed = 10, effects = {},
        side = nil, order = 0, armor = 4,
    }, Soldier)
end

function Soldier:resist(amount, element) return self:reduce_by_armor(amount, element) end

local Archer = class(Unit)

function Archer.new()
    return setmetatable({
        hp = 100, max_hp = 100, attack = 12, speed = 14, effects = {},
        side = nil, order = 0,
    }, Archer)
end

function Archer:choose(foes)
    return reduce(foes, function(best, foe) return foe.hp < best.hp and foe or best end, foes[1])
end

local Berserker = class(Unit)

function Berserker.new()
    return setmetatable({
        hp = 100, max_hp = 100, attack = 12, speed = 10, effects = {},
        side = nil, order = 0, rage = 0,
    }, Berserker)
end

function Berserker:on_struck(attacker) self.rage = self.rage + 1.5 end

function Berserker:threat() return self.attack + self.rage end

function Berserker:act(friends, foes)
    self:choose(foes):take_damage(self:threat(), Element.Steel, self)
end

local Pyromancer = class(Unit, Caster)

function Pyromancer.new()
    return setmetatable({
        hp = 100, max_hp = 100, attack = 7, speed = 10, effects = {},
        side = nil, order = 0, mana = 30,
    }, Pyromancer)
end

function Pyromancer:resist(amount, element) return element == Element.Fire and 0 or amount end

function Pyromancer:act(friends, foes)
    if not self:try_cast(14) then return Unit.act(self, friends, foes) end
    for _, foe in ipairs(foes) do
        foe:take_damage(6, Element.Fire, self)
        if rand(4) == 0 then push(foe.effects, Burning.new()) end
    end
end

local IceWitch = class(Unit, Caster)

function IceWitch.new()
    return setmetatable({
        hp = 100, max_hp = 100, attack = 12, speed = 11.5, effects = {},
        side = nil, order = 0, mana = 30,
    }, IceWitch)
end

function IceWitch:choose(foes)
    return reduce(foes, function(best, foe) return foe:threat() > best:threat() and foe or best end, foes[1])
end

function IceWitch:act(friends, foes)
    local foe = self:choose(foes)
    foe:take_damage(9, Element.Ice, self)
    if self:try_cast(10) then push(foe.effects, Frozen.new()) end
end

local Paladin = class(Unit, Armored, Caster)

function Paladin.new()
    return setmetatable({
        hp = 100, max_hp = 100, attack = 12, speed = 7, effects = {},
        side = nil, order = 0, armor = 6, mana = 30,
    }, Paladin)
end

function Paladin:resist(amount, element) return self:reduce_by_armor(amount, element) * 0.9 end

function Paladin:act(friends, foes)
    local hurt = filter(friends, function(friend) return friend.hp < friend.max_hp / 2 end)
    if #hurt > 0 and self:try_cast(16) then
        hurt[1]:heal(18)
        push(hurt[1].effects, rand(2) == 0 and Blessed.new() or Barrier.new())
    else
        self:choose(foes):take_damage(self.attack, Element.Holy, self)
    end
end

local Skeleton = class(Unit)

function Skeleton.new()
    return setmetatable({
        hp = 30, max_hp = 30, attack = 6, speed = 10, effects = {},
        side = nil, order = 0,
    }, Skeleton)
end

function Skeleton:resist(amount, element)
    return element == Element.Holy and amount * 2 or amount
end

local Necromancer = class(Unit, Caster)

function Necromancer.new()
    return setmetatable({
        hp = 100, max_hp = 100, attack = 8, speed = 10, effects = {},
        side = nil, order = 0, mana = 30,
    }, Necromancer)
end

function Necromancer:on_struck(attacker)
    if not (getmetatable(attacker) == Paladin) and rand(3) == 0 then
        push(attacker.effects, Cursed.new())
    end
end

function Necromancer:on_death()
    for i = 0, 1 do enlist(self.side, Skeleton.new()) end
end

function Necromancer:act(friends, foes)
    if not self:try_cast(25) then return Unit.act(self, friends, foes) end
    enlist(self.side, Skeleton.new())
end

local RECRUITS = { Soldier.new, Archer.new, Berserker.new, Pyromancer.new, IceWitch.new, Paladin.new, Necromancer.new }
local enlisted = 0

function enlist(side, unit)
    enlisted = enlisted + 1
    unit.side = side
    unit.order = enlisted
    push(side.units, unit)
end

local function raise_army()
    local side = { units = {}, enemy = nil }
    for i = 0, 9 do
        local Recruit = RECRUITS[rand(7) + 1]
        enlist(side, Recruit())
    end
    return side
end

local function living(side)
    return filter(side.units, function(unit) return unit:is_alive() end)
end

local function fight(red, blue)
    red.enemy = blue
    blue.enemy = red
    for turn = 0, 59 do
        rounds = rounds + 1
        local queue = living(red)
        for _, unit in ipairs(living(blue)) do push(queue, unit) end
        table.sort(queue, function(a, b) return (a.speed == b.speed and a.order - b.order or b.speed - a.speed) < 0 end)
        for _, unit in ipairs(queue) do
            local foes = living(unit.side.enemy)
            if #foes == 0 then return unit.side == red and "red" or "blue" end
            if unit:is_alive() then unit:take_turn(living(unit.side), foes) end
        end
    end
    return "draw"
end

local results = { red = 0, blue = 0, draw = 0 }
for battle = 0, tonumber(arg[1]) - 1 do
    local winner = fight(raise_army(), raise_army())
    results[winner] = results[winner] + 1
end

print(table.concat({ results.red, results.blue, results.draw }, " "))
print(table.concat({ rounds, blows, enlisted, floor(healed) }, " "))
