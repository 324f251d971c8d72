local count, frames = tonumber(arg[1]), tonumber(arg[2])
local create, resume, yield = coroutine.create, coroutine.resume, coroutine.yield
local steps = 0

local function walker()
    while true do
        yield()
        steps = steps + 1
    end
end

local threads = {}
for i = 1, count do
    threads[i] = create(walker)
    resume(threads[i])
end
for _ = 1, frames do
    for i = 1, count do resume(threads[i]) end
end
print(string.format("%d", steps))
