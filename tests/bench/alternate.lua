-- usage: lua5.4 alternate.lua ATTACH WORKLOAD SCALE
--
-- Runs a workload again and again, in turns with and without `ATTACH PID`. The
-- turns are short, so that the machine's swings reach both kinds alike. Prints
-- how many times longer a run took while attached, on the wall clock.
local now = require("socket").gettime

local pair_count, turn_seconds = 20, 0.15

-- A recording starts with a burst of samples, which costs a millisecond or two.
local settling_seconds = 0.08

local attach, workload = arg[1], assert(loadfile(arg[2], "t",
  setmetatable({ arg = { arg[3] }, print = type }, { __index = _G })))
local own_id = assert(io.open "/proc/self/stat"):read "n"

local function take_turn(seconds)
  local started, runs = now(), 0
  repeat
    workload()
    runs = runs + 1
  until now() - started >= seconds
  return (now() - started) / runs
end

local function take_attached_turn()
  local recorder =
    assert(io.popen(("echo $$; exec %s %d 2>&1"):format(attach, own_id)))
  local id, greeting = recorder:read("l", "l")
  assert(greeting:find "recording process", greeting)
  take_turn(settling_seconds)
  local seconds = take_turn(turn_seconds)
  os.execute("kill -INT " .. id)
  local summary = recorder:read "a"
  assert(recorder:close(), summary)
  return seconds
end

for _ = 1, pair_count do
  take_turn(settling_seconds)
  local plain = take_turn(turn_seconds)
  print(take_attached_turn() / plain)
end
