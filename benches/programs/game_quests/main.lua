local floor = math.floor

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

local function any(items, f)
    for i = 1, #items do
        if f(items[i]) then return true end
    end
    return false
end

local function class(...)
    local methods = {}
    for _, behavior in ipairs({ ... }) do
        for name, method in pairs(behavior) do methods[name] = method end
    end
    methods.__index = methods
    return methods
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

local MONSTERS = { "rat", "bat", "wolf", "bandit", "ghost" }
local GOODS = { "herb", "pelt", "coin", "relic" }
local PLACES = { "mill", "crypt", "harbour", "forest", "keep", "market" }

local listeners = {}
local timers = {}
local journal = {}
local tallies = {}
local player = { xp = 0, rank = 1, place = "mill", luck = 1, companion = nil }
local now = 0
local delivered = 0
local open_quests = 0
local completed = 0
local failed = 0
local medals = 0
local digest = 0

local function on(topic, callback)
    if listeners[topic] == nil then listeners[topic] = {} end
    local entry = { callback = callback, active = true }
    push(listeners[topic], entry)
    return function()
        entry.active = false
        listeners[topic] = filter(listeners[topic], function(other) return other.active end)
    end
end

local function emit(topic, event)
    local entries = listeners[topic]
    if entries == nil then return end
    for i = 0, #entries - 1 do
        local entry = entries[i + 1]
        if entry.active then
            delivered = delivered + 1
            entry.callback(event)
        end
    end
end

local function later(delay, action)
    local timer = { due = now + delay, action = action }
    push(timers, timer)
    return function() timer.action = nil end
end

local function run_timers()
    if not any(timers, function(timer) return timer.due <= now end) then return end
    local ready = filter(timers, function(timer) return timer.due <= now end)
    timers = filter(timers, function(timer) return timer.due > now and timer.action ~= nil end)
    for _, timer in ipairs(ready) do
        if timer.action ~= nil then timer.action() end
    end
end

local function note(text)
    push(journal, text)
    if #journal >= 50 then
        digest = (digest * 31 + #table.concat(journal, "; ")) % 1000003
        journal = {}
    end
end

local GOALS = {
    hunt = function(done)
        local prey = MONSTERS[rand(5) + 1]
        local left = 2 + rand(5)
        return on("kill", function(event)
            if event.monster == prey then left = left - (event.elite ~= nil and 2 or 1) end
            if left <= 0 then done() end
        end)
    end,
    gather = function(done)
        local wanted = GOODS[rand(4) + 1]
        local have = 0
        return on("pickup", function(event)
            if event.item == wanted then have = have + (event.count or 1) * player.luck end
            if have >= 8 then done() end
        end)
    end,
    travel = function(done) return on("enter:" .. PLACES[rand(6) + 1], function(event) return done() end) end,
    survive = function(done) return later(10 + rand(30), done) end,
    duel = function(done)
        return on("kill", function(event)
            if event.elite ~= nil and event.elite.rank >= 2 and player.companion == nil then done() end
        end)
    end,
}
local GOAL_NAMES = { "hunt", "gather", "travel", "hunt", "survive", "duel" }

local REWARDS = {
    xp = function(amount) return emit("xp", amount) end,
    item = function(name) return emit("pickup", { item = name, count = 2, source = "quest" }) end,
    luck = function(factor)
        player.luck = factor
        later(20, function() player.luck = 1 end)
    end,
    companion = function(details)
        player.companion = { name = details[1], share = details[2] }
        later(15.5, function() player.companion = nil end)
    end,
}
local PRIZES = { { "xp", 40 }, { "xp", 12.5 }, { "item", "relic" }, { "luck", 1.5 }, { "companion", { "Pip", 0.25 } } }

local Quest = class()

function Quest.new(number)
    local self = setmetatable({ title = nil, stages = nil, cancel_goal = nil, cancel_deadline = nil }, Quest)
    self.title = "Errand " .. number
    self.stages = 1 + rand(4)
    self.cancel_deadline = later(60 + rand(120), function() return self:finish(false) end)
    open_quests = open_quests + 1
    self:advance()
    return self
end

function Quest:advance()
    if self.cancel_goal ~= nil then self.cancel_goal() end
    if self.stages == 0 then return self:finish(true) end
    self.stages = self.stages - 1
    self.cancel_goal = GOALS[GOAL_NAMES[rand(6) + 1]](function() return self:advance() end)
end

function Quest:finish(won)
    self.cancel_goal()
    self.cancel_deadline()
    open_quests = open_quests - 1
    emit("quest", { quest = self, won = won })
end

local function achievement(topic, first_goal, measure)
    local progress = 0
    local goal = first_goal
    on(topic, function(event)
        progress = progress + measure(event)
        if progress >= goal then
            goal = goal * 1.5
            medals = medals + 1
            note("Medal for " .. topic .. " at " .. floor(progress))
        end
    end)
end

achievement("kill", 10, function(event) return 1 end)
achievement("kill", 3, function(event) return event.elite ~= nil and event.elite.rank or 0 end)
achievement("pickup", 25, function(event) return (event.count or 1) end)
achievement("xp", 100, function(amount) return amount end)
achievement("quest", 5, function(event) return event.won and 1 or 0.25 end)

on("kill", function(event)
    tallies[event.monster] = (tallies[event.monster] or 0) + 1
    emit("xp", event.elite ~= nil and 7.5 * event.elite.rank or 3)
end)
on("xp", function(amount)
    player.xp = player.xp + (player.companion ~= nil and amount * (1 - player.companion.share) or amount)
    if player.xp >= player.rank * 100 then
        player.xp = 0
        player.rank = player.rank + 1
        note("Reached rank " .. player.rank .. " at the " .. player.place)
    end
end)
on("quest", function(event)
    if event.won then
        completed = completed + 1
        local prize = PRIZES[rand(5) + 1]
        REWARDS[prize[1]](prize[2])
    else
        failed = failed + 1
    end
    note(event.quest.title .. " is over")
end)

local ACTIONS = {
    fight = function()
        local event = { monster = MONSTERS[rand(5) + 1], place = player.place }
        if rand(6) == 0 then event.elite = { rank = 1 + rand(3) } end
        emit("kill", event)
    end,
    forage = function()
        local is_bundle = rand(3) == 0
        local event = { item = GOODS[rand(4) + 1] }
        if is_bundle then event.count = 3 end
        emit("pickup", event)
    end,
    walk = function()
        player.place = PLACES[rand(6) + 1]
        emit("enter:" .. player.place, nil)
    end,
}
local HABITS = { "fight", "fight", "forage", "walk", "fight", "forage" }

for turn = 0, tonumber(arg[1]) - 1 do
    now = now + 0.5
    if open_quests < 30 then Quest.new(turn) end
    ACTIONS[HABITS[rand(6) + 1]]()
    run_timers()
end

print(table.concat({ delivered, completed, failed, medals, digest }, " "))
print(table.concat({ player.rank, floor(player.xp), table.concat(map(MONSTERS, function(name) return (tallies[name] or 0) end), " ") }, " "))
