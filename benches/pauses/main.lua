local ffi = require("ffi")
ffi.cdef("typedef struct { long seconds, nanoseconds; } moment; int clock_gettime(int, moment *);")
local moment, monotonic = ffi.new("moment"), ffi.os == "OSX" and 6 or 1
local function clock()
    ffi.C.clock_gettime(monotonic, moment)
    return tonumber(moment.seconds) + tonumber(moment.nanoseconds) / 1e9
end

local count, width, waiting, frames = tonumber(arg[1]), tonumber(arg[2]), tonumber(arg[3]), tonumber(arg[4])
local rows, recent, alarms, sleepers, waiters = {}, {}, {}, {}, {}
local seed, sum, longest, last = 1, 0, 0, nil

local function make(i) return { x = i, y = i + 1, z = i + 2 } end

local function sleeper(seconds) coroutine.yield(seconds) end

local function waiter(alarm)
    coroutine.yield()
    sum = sum + alarm.x
end

local function start(body, argument)
    local thread = coroutine.create(body)
    coroutine.resume(thread, argument)
    return thread
end

local pairs_of_threads = math.floor(waiting / 2)
for i = 0, pairs_of_threads - 1 do
    sleepers[i] = start(sleeper, 1000000 + i)
    alarms[i] = make(i)
    waiters[i] = start(waiter, alarms[i])
end

for first = 0, count - 1, width do
    local row = {}
    for i = 0, width - 1 do
        row[i] = make(first + i)
    end
    rows[first / width] = row
end

for frame = 1, frames do
    local now = clock()
    if last then longest = math.max(longest, now - last) end
    last = now

    for i = 0, 9999 do
        recent[i % 64] = make(i)
        sum = sum + recent[i % 64].y
    end
    for i = 0, 999 do
        seed = seed * 16807 % 2147483647
        local place = seed % count
        local row = rows[math.floor(place / width)]
        sum = sum + row[place % width].x
        row[place % width] = make(i)
    end
    for i = 1, math.min(50, pairs_of_threads) do
        seed = seed * 16807 % 2147483647
        local place = seed % pairs_of_threads
        coroutine.resume(waiters[place])
        waiters[place] = start(waiter, alarms[place])
    end
end
print(string.format("%d", sum))
print(math.ceil(longest * 1e6))
