local count, last_frame = tonumber(arg[1]), tonumber(arg[2])
local create, resume, yield = coroutine.create, coroutine.resume, coroutine.yield
local asleep, frames = 0, 0

local function sleeper(seconds)
    asleep = asleep + 1
    yield(seconds)
    asleep = asleep - 1
end

local function update(dt)
    frames = frames + 1
end

-- The threads fall asleep in the order they are due, so a list can stand in for a priority queue.
local threads, due, first = {}, {}, 1
for i = 1, count do
    threads[i] = create(sleeper)
    due[i] = select(2, resume(threads[i], 1000000 + i - 1))
end
for frame = 1, last_frame do
    while first <= count and due[first] <= frame / 60 do
        resume(threads[first])
        first = first + 1
    end
    update(1 / 60)
end
print(string.format("%d", asleep * frames))
