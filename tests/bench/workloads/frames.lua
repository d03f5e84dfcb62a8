-- usage: frames.lua COUNT ROUNDS [marked]
-- Runs COUNT frames of ROUNDS rounds each, as spans if they are `marked`, and
-- prints the CPU time and the process's peak size in KiB.
local count, rounds = tonumber(arg[1]), tonumber(arg[2])
local lineprof = arg[3] and require "lineprof"

local function move(position, round)
  return (position * 31 + round) % 65521
end

local function update(position)
  for round = 1, rounds do
    position = move(position, round)
  end
  return position
end

local position = 1
for _ = 1, count do
  local span = lineprof and lineprof.span "frame"
  position = update(position)
  if span then span:finish() end
end
local status = assert(io.open "/proc/self/status"):read "*a"
print(os.clock(), status:match "VmHWM:%s*(%d+)")
