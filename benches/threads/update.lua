local count, frames = tonumber(arg[1]), tonumber(arg[2])
local abs = math.abs

local Mover = {}
Mover.__index = Mover

function Mover:update(dt)
    self.x = self.x + self.speed * dt
    if abs(self.x) > 10 then self.speed = -self.speed end
    self.updates = self.updates + 1
end

local movers = {}
for i = 1, count do
    movers[i] = setmetatable({ name = "Mover", x = 0, speed = 1.5 + (i - 1) % 7, updates = 0 }, Mover)
end
for _ = 1, frames do
    for i = 1, count do movers[i]:update(1 / 60) end
end
local sum = 0
for i = 1, count do sum = sum + movers[i].updates end
print(string.format("%d", sum))
