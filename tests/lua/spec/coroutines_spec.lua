local Profile = require "support.profile"
local counts = require "support.counts"
local engines = require "support.engines"

counts.it("a generator", [[
local function produce()                  -- calls: 1
  for index = 1, 3 do                     -- hits: 4
    coroutine.yield(index)                -- hits: 3
  end
end                                       -- hits: 2
for value in coroutine.wrap(produce) do   -- hits: 4
  print(value)                            -- hits: 3
end
]], function(profile)
  assert.same({ ["coroutine.yield"] = 3 }, profile:callees(3))
  assert.same({ print = 3 }, profile:callees(7))
end)

counts.it("nested coroutines", [[
local function inner()                        -- calls: 2
  coroutine.yield(1)                          -- hits: 2
  return 2                                    -- hits: 2
end
local function outer()                        -- calls: 1
  for _ = 1, 2 do                             -- hits: 3
    local thread = coroutine.create(inner)    -- hits: 2
    coroutine.resume(thread)                  -- hits: 2
    coroutine.yield()                         -- hits: 2
    coroutine.resume(thread)                  -- hits: 2
  end
end
local thread = coroutine.create(outer)
for _ = 1, 4 do
  print(coroutine.resume(thread))             -- hits: 4
end
]], function(profile)
  assert.same({ ["coroutine.resume"] = 2 }, profile:callees(10))
  assert.equal(8, profile:function_named("coroutine.resume").calls)
end)

counts.it_since("5.2", "coroutines made and resumed from C", [[
local native = require "native"
local function wait()           -- calls: 2
  native.yield()                -- hits: 2
end                             -- hits: 3
local function task()           -- calls: 2
  coroutine.yield()             -- hits: 2
  native.call(wait)             -- hits: 2
  error("over")                 -- hits: 2
end
local first, second = native.thread(task), native.thread(task)
for _ = 1, 3 do
  print(native.resume(first))   -- hits: 3
  print(native.resume(second))  -- hits: 3
end
]], function(profile)
  assert.same({ ["native.call"] = 2 }, profile:callees(7))
  assert.same({ ["native.resume"] = 3, print = 3 }, profile:callees(13))
end)

counts.it("coroutines that die", [[
local function fail()                               -- calls: 4
  local value = nil + 1                             -- hits: 4
  return value                                      -- hits: 0
end
local function body()                               -- calls: 4
  fail()                                            -- hits: 4
end                                                 -- hits: 1
for _ = 1, 2 do
  print(coroutine.resume(coroutine.create(body)))   -- hits: 2
  print(pcall(coroutine.wrap(body)))                -- hits: 2
  math.abs(1)                                       -- hits: 2
end
]], function(profile)
  assert.same({ ["math.abs"] = 2 }, profile:callees(11))
end)

counts.it_since("5.4", "a closed coroutine", [[
local function release()          -- calls: 1
  print("released")               -- hits: 1
end
local function hold()             -- calls: 1
  local _ <close> = setmetatable({}, { __close = release })
  coroutine.yield()               -- hits: 1
  print("never")                  -- hits: 0
end
local thread = coroutine.create(hold)
coroutine.resume(thread)          -- hits: 1
coroutine.close(thread)           -- hits: 1
print(coroutine.status(thread))   -- hits: 1
]], function(profile)
  assert.same({ print = 1 }, profile:callees(2))
  assert.same({ ["coroutine.status"] = 1, print = 1 }, profile:callees(12))
end)

-- Collecting each one lets the next take its address.
counts.it("coroutines that never finish", [[
local function wait()             -- calls: 51
  coroutine.yield()               -- hits: 51
  print("never")                  -- hits: 0
end
local function body()             -- calls: 51
  wait()                          -- hits: 51
end
for _ = 1, 50 do
  coroutine.wrap(body)()          -- hits: 50
  collectgarbage()
end
kept = coroutine.create(body)
coroutine.resume(kept)            -- hits: 1
]], function(profile)
  assert.same({ wait = 51 }, profile:callees(6))
end)

counts.it_since("5.2", "yields across pcall, a metamethod and an iterator", [[
local function pause(_, index)              -- calls: 4
  coroutine.yield()                         -- hits: 4
  if index == 0 then return 1 end           -- hits: 4
end
local object = setmetatable({}, { __add = pause })
local function fail()                       -- calls: 1
  pause()                                   -- hits: 1
  error("late")                             -- hits: 1
end
local thread = coroutine.create(function()  -- calls: 1
  print(pcall(fail))                        -- hits: 1
  print(object + 0)                         -- hits: 1
  for index in pause, nil, 0 do             -- hits: 2
    print(index)                            -- hits: 1
  end
end)
while coroutine.resume(thread) do end       -- hits: 6
]])

-- Lua runs the closing instruction again after such a yield.
counts.it_since("5.4", "a yield inside __close", [[
local function release()        -- calls: 2
  coroutine.yield()             -- hits: 2
end
local resource = setmetatable({}, { __close = release })
local function use()            -- calls: 1
  do
    local _ <close> = resource
  end
  local _ <close> = resource    -- hits: 1
  return 1                      -- hits: 2
end
local step = coroutine.wrap(use)
print(step(), step(), step())
]])

engines.describe("coroutines made before the start", function(engine)
  it("are counted from where they were", function()
    local workspace = engine:run [[
local lineprof = require "lineprof"
local native = require "native"
local function loop()           -- calls: 2
  local steps = 0               -- hits: 2
  while true do
    steps = steps + 1           -- hits: 12
    coroutine.yield()           -- hits: 12
  end
end
local suspended, fresh = coroutine.wrap(loop), coroutine.wrap(loop)
local suspended_in_c, fresh_in_c = native.thread(loop), native.thread(loop)
suspended()
native.resume(suspended_in_c)   -- hits: 0
lineprof.start()
for _ = 1, 3 do
  suspended()                   -- hits: 3
  fresh()
  native.resume(suspended_in_c)
  native.resume(fresh_in_c)     -- hits: 3
end
lineprof.stop():save("saved")
]]
    counts.check(Profile.load(workspace, "saved"))
  end)
end)
