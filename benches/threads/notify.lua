local count, events = tonumber(arg[1]), tonumber(arg[2])
local create, resume, yield, running = coroutine.create, coroutine.resume, coroutine.yield, coroutine.running
local bell = { waiters = {} }
local heard = 0

local function waittill(object, event)
    local waiters = object.waiters[event]
    if not waiters then
        waiters = {}
        object.waiters[event] = waiters
    end
    waiters[#waiters + 1] = running()
    return yield()
end

local function notify(object, event, value)
    local waiters = object.waiters[event]
    if not waiters then return end
    object.waiters[event] = nil
    for i = 1, #waiters do resume(waiters[i], value) end
end

local function listener()
    while true do
        local rings = waittill(bell, "ring")
        heard = heard + rings
    end
end

for _ = 1, count do resume(create(listener)) end
for _ = 1, events do notify(bell, "ring", 1) end
print(string.format("%d", heard))
