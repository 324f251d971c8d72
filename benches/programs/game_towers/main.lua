local floor, max, min, sqrt = math.floor, math.max, math.min, math.sqrt

local function class(...)
    local methods = {}
    for _, behavior in ipairs({ ... }) do
        for name, method in pairs(behavior) do methods[name] = method end
    end
    methods.__index = methods
    return methods
end

local function push(items, value)
    items[#items + 1] = value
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

local distance, move_toward

local economy = { gold = 400, lives = 500, earned = 0, bonus = 1 }

function economy.earn(amount)
    economy.gold = economy.gold + amount * economy.bonus
    economy.earned = economy.earned + amount * economy.bonus
end

function economy.spend(amount)
    if economy.gold < amount then return false end
    economy.gold = economy.gold - amount
    return true
end

function economy.pay_interest()
    economy.gold = economy.gold + min(economy.gold * 0.05, 50)
    economy.bonus = economy.bonus + 0.01
end

local seed = 1

local function rand(n)
    seed = (seed * 1664525 + 1013904223) % 1073741824
    return floor(seed * n / 1073741824)
end

local PATH = {
    { x = 0, y = 2 }, { x = 14, y = 2 }, { x = 14, y = 8.5 }, { x = 3, y = 8.5 },
    { x = 3, y = 15 }, { x = 20.5, y = 15 }, { x = 20.5, y = 4 }, { x = 28, y = 4 },
}
local CREEP_KINDS = {
    { name = "rat", hp = 20, speed = 4, bounty = 2 },
    { name = "wolf", hp = 45, speed = 5.5, bounty = 4 },
    { name = "knight", hp = 90, speed = 3, bounty = 7, armor = 3 },
    { name = "troll", hp = 160, speed = 2.5, bounty = 12, regen = 4 },
    { name = "slime", hp = 60, speed = 3, bounty = 3, splits = 2, armor = 0.5 },
}
local TOWER_KINDS = {
    { name = "arrow", cost = 50, reach = 5, reload = 0.5, damage = 9 },
    { name = "cannon", cost = 90, reach = 4.5, reload = 2, damage = 24, splash = 1.5 },
    { name = "frost", cost = 70, reach = 4, reload = 1, damage = 2, slow = 0.6 },
    { name = "venom", cost = 80, reach = 6, reload = 1.5, damage = 3.5, poison = 6 },
}

local creeps = {}
local towers = {}
local shots = {}
local wave = 0
local clock = 0
local kills = 0
local leaks = 0

local Creep = class()

function Creep.new(kind, scale)
    local self = setmetatable({
        kind = nil, x = 0, y = 2, hp = 0, max_hp = 0,
        waypoint = 1, travelled = 0, chill = nil, poison = nil, alive = true,
    }, Creep)
    self.kind = kind
    self.hp = kind.hp * scale
    self.max_hp = self.hp
    return self
end

function Creep:hurt(amount, tower)
    if not self.alive then return end
    self.hp = self.hp - amount
    tower.dealt = tower.dealt + amount
    if self.hp > 0 then return end
    self.alive = false
    kills = kills + 1
    economy.earn(self.kind.bounty)
    for i = 0, (self.kind.splits or 0) - 1 do
        local child = Creep.new(CREEP_KINDS[1], 1)
        child.x = self.x + i * 0.25
        child.y = self.y
        child.waypoint = self.waypoint
        child.travelled = self.travelled
        push(creeps, child)
    end
end

function Creep:step(dt)
    local speed = self.kind.speed
    if self.chill ~= nil then
        speed = speed * self.chill.factor
        if clock > self.chill.ends then self.chill = nil end
    end
    if self.poison ~= nil then
        self:hurt(self.poison.rate * dt, self.poison.source)
        self.poison.left = self.poison.left - dt
        if self.poison.left <= 0 then self.poison = nil end
    end
    if self.kind.regen ~= nil then self.hp = min(self.max_hp, self.hp + self.kind.regen * dt) end
    if move_toward(self, PATH[self.waypoint + 1], speed * dt) then self.waypoint = self.waypoint + 1 end
    self.travelled = self.travelled + speed * dt
    if self.waypoint == #PATH and self.alive then
        self.alive = false
        economy.lives = economy.lives - 1
        leaks = leaks + 1
    end
end

local Tower = class()

function Tower.new(kind, x, y)
    local self = setmetatable({
        kind = nil, x = nil, y = nil, power = 1, cooldown = 0,
        target = nil, dealt = 0,
    }, Tower)
    self.kind = kind
    self.x = x
    self.y = y
    return self
end

function Tower:can_hit(creep) return creep.alive and distance(self, creep) <= self.kind.reach end

function Tower:step(dt)
    self.cooldown = self.cooldown - dt
    if self.target ~= nil and not self:can_hit(self.target) then self.target = nil end
    if self.target == nil then
        for _, creep in ipairs(creeps) do
            if self:can_hit(creep) and (self.target == nil or creep.travelled > self.target.travelled) then
                self.target = creep
            end
        end
    end
    if self.target ~= nil and self.cooldown <= 0 then
        self.cooldown = self.kind.reload
        local shot = { x = self.x, y = self.y, tower = self, target = self.target, damage = self.kind.damage * self.power }
        if rand(10) == 0 then shot.critical = 2.5 end
        push(shots, shot)
    end
end

function distance(a, b)
    local dx = a.x - b.x
    local dy = a.y - b.y
    return sqrt(dx * dx + dy * dy)
end

function move_toward(mover, goal, stride)
    local gap = distance(mover, goal)
    if gap <= stride then
        mover.x = goal.x
        mover.y = goal.y
        return true
    end
    mover.x = mover.x + (goal.x - mover.x) / gap * stride
    mover.y = mover.y + (goal.y - mover.y) / gap * stride
    return false
end

local function land(shot)
    local kind = shot.tower.kind
    local victims = { shot.target }
    if kind.splash ~= nil then
        victims = filter(creeps, function(creep) return distance(creep, shot) < kind.splash end)
    end
    for _, creep in ipairs(victims) do
        creep:hurt(max(1, shot.damage * (shot.critical or 1) - (creep.kind.armor or 0)), shot.tower)
        if kind.slow ~= nil then creep.chill = { factor = kind.slow, ends = clock + 2 } end
        if kind.poison ~= nil then creep.poison = { rate = kind.poison, left = 3, source = shot.tower } end
    end
    shot.spent = true
end

local function go_shopping()
    local kind = TOWER_KINDS[rand(4) + 1]
    if #towers < 24 then
        if economy.spend(kind.cost) then push(towers, Tower.new(kind, rand(24), rand(18))) end
    elseif economy.spend(200) then
        local tower = towers[rand(24) + 1]
        tower.power = min(tower.power * 1.1, 2)
    end
end

local function play_wave(dt)
    local waiting = 30 + wave % 20
    local next_spawn = 0
    while waiting > 0 or #creeps > 0 do
        clock = clock + dt
        next_spawn = next_spawn - dt
        if waiting > 0 and next_spawn <= 0 then
            push(creeps, Creep.new(CREEP_KINDS[rand(5) + 1], 1 + wave % 5))
            waiting = waiting - 1
            next_spawn = 0.3
        end
        for i = 0, #creeps - 1 do creeps[i + 1]:step(dt) end
        for _, tower in ipairs(towers) do tower:step(dt) end
        for _, shot in ipairs(shots) do
            if move_toward(shot, shot.target, 12 * dt) then land(shot) end
        end
        shots = filter(shots, function(shot) return shot.spent == nil end)
        creeps = filter(creeps, function(creep) return creep.alive end)
    end
end

while wave < tonumber(arg[1]) do
    for i = 0, 3 do go_shopping() end
    play_wave(1 / 30)
    economy.pay_interest()
    wave = wave + 1
end

local dealt = reduce(towers, function(sum, tower) return sum + tower.dealt end, 0)
print(table.concat({ kills, leaks, economy.lives, #towers }, " "))
print(table.concat({ floor(economy.gold), floor(economy.earned), floor(dealt), floor(clock) }, " "))
