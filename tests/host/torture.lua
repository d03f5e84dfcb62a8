-- Does a seeded mix of everything that is hard to profile, and returns a sum
-- that depends only on the seed. It counts the runs of some of its own lines in
-- `ran`, which the host compares with the hits. torture_test.c is the host.
local host, ran, seed = ...
local random, sum = math.random, 0
local actions = {}
local lineprof = require "lineprof"

local function add(value)
  sum = (sum * 31 + value) % 1000003
end

local function act(depth)
  ran.act = ran.act + 1
  local span = lineprof.span("depth " .. depth)
  actions[random(depth < 4 and #actions or 2)](depth + 1)
  span:finish()
end

local function dive(levels, bottom, ...)
  ran.dive = ran.dive + 1
  if levels == 0 then return bottom(...) or 0 end
  return 1 + dive(levels - 1, bottom, ...)
end

local function compute()
  for index = 1, random(2000) do
    ran.compute = ran.compute + 1
    sum = sum ~ #tostring(index)
  end
end

local function load_code()
  local value = random(1000)
  add(load("return function() return " .. value .. " end")()())
end

local function recurse(depth)
  add(dive(random(20) == 1 and 30000 or random(300), act, depth))
end

local function fail(depth)
  local _, value = xpcall(function()
    local _ <close> = setmetatable({}, {
      __close = function()
        ran.close = ran.close + 1
      end,
    })
    act(depth)
    dive(random(50), error, { random(1000) })
  end, function(problem) return problem[1] end)
  add(value)
end

local function call_from_c(depth)
  string.gsub("ab", ".", function() act(depth) end)
end

local function produce(depth)
  local _ = lineprof.span "never finished"
  for round = 1, 3 do
    act(depth)
    pcall(dive, random(20), coroutine.yield, round)
    ran.resume = ran.resume + 1
  end
  error(0)
end

-- Each is left suspended, closed, or run until it fails.
local function switch(depth)
  local thread = coroutine.create(produce)
  for _ = 1, random(4) do
    add(select(2, coroutine.resume(thread, depth)))
  end
  if random(2) == 1 then coroutine.close(thread) end
end

-- No hook sees a finalizer, so it shares no counted line with the rest. It
-- runs when the collector likes, so it leaves the seed and the sum alone.
local function climb(levels)
  ran.finalizer = ran.finalizer + 1
  return levels > 0 and 1 + climb(levels - 1) or 0
end

local function finalize(object)
  local deadline = os.clock() + object.seconds
  repeat
    coroutine.wrap(climb)(0)
    pcall(error, climb(object.levels))
  until os.clock() >= deadline
end

local function litter()
  for _ = 1, random(10) do
    setmetatable({ seconds = 0, levels = random(100) }, { __gc = finalize })
  end
  local commands = { "step", "collect", "incremental", "generational" }
  collectgarbage(commands[random(#commands)])
end

local function signal()
  host.signal(random(3))
end

-- The child draws its own numbers, so the parent's sum does not depend on it.
local function fork(depth)
  local is_killed = random(3) == 1
  if random(12) == 1 and host.fork(is_killed) then
    act(depth)
    host.end_child(is_killed)
    while true do act(depth) end
  end
end

-- These two outlast the timer thread's patience, which then reads the stack.
local function finalize_slowly()
  setmetatable({ seconds = host.silence, levels = 20000 }, { __gc = finalize })
  collectgarbage()
end

local function wait()
  coroutine.wrap(dive)(random(100), host.sleep, host.silence)
end

-- Wide frames fill the stack soon, even under a sanitizer.
local function overflow()
  assert(not pcall(dive, -1, table.unpack({}, 1, 25)))
end

actions = {
  compute, load_code, recurse, fail, call_from_c, switch, litter, signal, fork,
}
math.randomseed(seed)
for _ = 1, 40 do act(0) end
({ finalize_slowly, wait, overflow })[seed % 3 + 1]()
for _ = 1, 40 do act(0) end
return sum
