-- A line that is already running when recording starts gets no hit. The line
-- that stops it has begun, and gets one.
local Profile = require "support.profile"
local counts = require "support.counts"
local engines = require "support.engines"
local text = require "support.text"

engines.describe("start and stop", function(engine)
  local function check(program)
    local workspace, result = engine:run(program)
    local profile = Profile.load(workspace, "saved")
    assert.equal(engine.name, profile.engine)
    counts.check(profile)
    return profile, result
  end

  it("record what is between them, and write nothing unasked", function()
    local profile, result = check [[
local lineprof = require "lineprof"   -- hits: 0
local function work()                 -- calls: 2
  return 1                            -- hits: 2
end
work()                                -- hits: 0
lineprof.start()                      -- hits: 0
work()                                -- hits: 1
work()                                -- hits: 1
local profile = lineprof.stop()       -- hits: 1
work()                                -- hits: 0
profile:save("saved")                 -- hits: 0
]]
    assert.same({ status = 0, output = "", errors = "" }, result)
    assert.same({ "app.lua", "saved" }, profile.workspace:list ".")
  end)

  it("tell apart equal functions whose chunk's top level is gone", function()
    local workspace = engine:run {
      ["twins.lua"] = "local function one() return 1 end\n"
        .. "local function two() return 1 end\nreturn one, two",
      ["app.lua"] = [[
local lineprof, _, two = require "lineprof", dofile "twins.lua"
_ = nil collectgarbage()
lineprof.start() two() two() lineprof.stop():save("saved")]],
    }
    local profile = Profile.load(workspace, "saved")
    assert.same({ 0, 2 },
      { profile:line(1, "twins.lua").hits, profile:line(2, "twins.lua").hits })
  end)

  -- The second call must not be looked up in the first recording's memory.
  it("can both happen between two calls of one instruction", function()
    local profile = check [[
local lineprof = require "lineprof"
local restarts = setmetatable({}, { __concat = function()
  lineprof.stop()
  lineprof.start()
  return ""
end })
local compares = setmetatable({}, { __concat = rawequal })
lineprof.start()
local _ = compares .. restarts .. ""
math.abs(1)                           -- hits: 1
lineprof.stop():save("saved")
]]
    assert.equal(1, profile:callees(9).rawequal)
  end)

  it("can start deep and stop shallow", function()
    local profile = check [[
local lineprof = require "lineprof"
local function descend(depth)         -- calls: 0
  if depth == 0 then                  -- hits: 0
    lineprof.start()
  else
    pcall(descend, depth - 1)         -- hits: 0
  end
  math.abs(depth)                     -- hits: 6
end
descend(5)                            -- hits: 0
math.abs(1)                           -- hits: 1
lineprof.stop():save("saved")
]]
    assert.same({ ["math.abs"] = 6 }, profile:callees(8))
  end)

  it("can start shallow and stop deep", function()
    check [[
local lineprof = require "lineprof"
local function descend(depth)         -- calls: 6
  if depth == 0 then                  -- hits: 6
    lineprof.stop():save("saved")     -- hits: 1
  else
    descend(depth - 1)                -- hits: 5
  end
  math.abs(depth)                     -- hits: 0
end
lineprof.start()
descend(5)                            -- hits: 1
]]
  end)

  it("can start and stop in the middle of a loop", function()
    check [[
local lineprof = require "lineprof"
local total = 0
for index = 1, 10 do                                    -- hits: 4
  if index == 3 then lineprof.start() end               -- hits: 4
  total = total + index                                 -- hits: 5
  if index == 7 then lineprof.stop():save("saved") end  -- hits: 5
end
]]
  end)

  it("can start in one coroutine and stop in another", function()
    check [[
local lineprof = require "lineprof"
local function inner()
  lineprof.start()
  coroutine.yield()               -- hits: 1
end
local function outer()            -- calls: 0
  coroutine.wrap(inner)()         -- hits: 0
  math.abs(1)                     -- hits: 1
end
local function finish()           -- calls: 1
  lineprof.stop():save("saved")   -- hits: 1
end
coroutine.wrap(outer)()           -- hits: 0
coroutine.wrap(finish)()          -- hits: 1
math.abs(1)                       -- hits: 0
]]
  end)

  it("survive an error that unwinds past the start", function()
    check [[
local lineprof = require "lineprof"
local function begin()
  lineprof.start()
  error("out")                    -- hits: 1
end
pcall(function() begin() end)
math.abs(1)                       -- hits: 1
lineprof.stop():save("saved")
]]
  end)

  it("begin from zero each time, and leave old profiles alone", function()
    local workspace = engine:run [[
local lineprof = require "lineprof"
local step = coroutine.wrap(function()
  while true do
    coroutine.yield()
  end
end)
local profiles = {}
for round = 1, 3 do
  lineprof.start()
  for _ = 1, round do
    step()
  end
  profiles[round] = lineprof.stop()
  step()
  collectgarbage()
end
for round, profile in ipairs(profiles) do profile:save("saved" .. round) end
]]
    for round = 1, 3 do
      local profile = Profile.load(workspace, "saved" .. round)
      assert.equal(round, profile:line(4).hits)
      assert.equal(round, profile:line(11).hits)
    end
  end)

  it("leave out what runs in a pause", function()
    check [[
local lineprof = require "lineprof"
local function work()       -- calls: 2
  return 1                  -- hits: 2
end
local function resume()     -- calls: 0
  lineprof.resume()         -- hits: 0
  work()                    -- hits: 1
end
lineprof.start()
work()                      -- hits: 1
lineprof.pause()            -- hits: 1
lineprof.pause()            -- hits: 0
work()                      -- hits: 0
resume()                    -- hits: 0
lineprof.resume()           -- hits: 1
lineprof.pause()            -- hits: 1
work()                      -- hits: 0
lineprof.stop():save("saved")
]]
  end)

  it("go on after a snapshot, and count nothing twice", function()
    local profile = check [[
local lineprof = require "lineprof"
local function work()                 -- calls: 5
  return 1                            -- hits: 5
end
lineprof.start()
for _ = 1, 2 do work() end            -- hits: 2, before 5.4: 3
local early = lineprof.snapshot()     -- hits: 1
lineprof.snapshot()                   -- hits: 1
for _ = 1, 3 do work() end            -- hits: 3, before 5.4: 4
lineprof.stop():save("saved")
early:save("early")
]]
    local early = Profile.load(profile.workspace, "early")
    assert.equal(2, early:line(3).hits)
    assert.equal(2, early:function_named("work").calls)
    assert.equal(0, early:line(9).hits)
    assert.is_true(early.elapsed_ns <= profile.elapsed_ns)
  end)

  it("say whether a recording is running", function()
    local _, result = engine:run [[
local lineprof = require "lineprof"
lineprof.pause()
lineprof.resume()
print(lineprof.running())
lineprof.start()
print(lineprof.running())
lineprof.stop()
print(lineprof.running())
]]
    assert.equal("false\ntrue\nfalse\n", result.output)
  end)

  it("raise errors when out of turn, and keep recording", function()
    local _, result = check [[
local lineprof = require "lineprof"
print((pcall(lineprof.stop)))
lineprof.start()
print(pcall(lineprof.start))          -- hits: 1
math.abs(1)                           -- hits: 1
lineprof.stop():save("saved")
print((pcall(lineprof.stop)))
]]
    assert.matches("^false\nfalse\t[^\n]*already[^\n]*\nfalse\n$",
      result.output)
  end)

  it("take options by their usual names", function()
    local workspace = engine:run [[
local lineprof = require "lineprof"
lineprof.start { engine = "hook", clock = "cpu", out = "saved", quiet = true }
math.abs(1)                           -- hits: 1
lineprof.stop()
]]
    local profile = Profile.load(workspace, "saved")
    assert.same({ "hook", "cpu" }, { profile.engine, profile.clock })
    counts.check(profile)
  end)

  it("need no stop before the program ends", function()
    local _, result = engine:run [[
require("lineprof").start()
coroutine.wrap(function() coroutine.yield() end)()
print("done")
]]
    assert.equal("done\n", result.output)
  end)
end)

engines.describe("a profile object", function(engine)
  local function run_with(ending)
    return engine:run {
      ["library.lua"] = "return function() return 'in the library' end\n",
      ["app.lua"] = [[
local lineprof = require "lineprof"
local library = require "library"
lineprof.start()
library() -- in the application
local profile = lineprof.stop()
]] .. ending,
    }
  end

  it("gives the JSON and the listing that the command gives", function()
    local workspace, result = run_with [[
profile:save("saved")
io.write(profile:json())
io.stderr:write(profile:listing())
]]
    local saved = Profile.load(workspace, "saved")
    local direct = Profile.decode(workspace, result.output)
    assert.same(saved.files, direct.files)
    assert.same(saved.functions, direct.functions)
    assert.equal(saved:listing(), result.errors)
  end)

  it("filters its listing", function()
    local _, result = run_with [[
io.write(profile:listing { all = true, include = "*library*" })
io.stderr:write(profile:listing { all = true, exclude = "*library*" })
]]
    text.assert_contains(result.output, "in the library")
    text.assert_lacks(result.output, "in the application")
    text.assert_contains(result.errors, "in the application")
    text.assert_lacks(result.errors, "in the library")
  end)

  it("refuses an option that its listing would ignore", function()
    local _, result =
      run_with "print(pcall(profile.listing, profile, { sort = 'calls' }))"
    assert.matches("^false\t.*no use for option 'sort'", result.output)
  end)

  it("raises an error that names a file it cannot save", function()
    local _, result = run_with "print(pcall(profile.save, profile, 'no/file'))"
    assert.matches("^false\t.*no/file", result.output)
  end)
end)
