-- The hook engine shares Lua's one debug hook with the program.
local counts = require "support.counts"
local engines = require "support.engines"
local text = require "support.text"

describe("the hook engine", function()
  it("refuses to start over another hook, and leaves it working", function()
    local _, result = engines.hook:run [[
local events = 0
debug.sethook(function() events = events + 1 end, "l")
print(pcall(require("lineprof").start))
events = 0
math.abs(1)
debug.sethook()
print(events)
]]
    assert.matches("^false\t.*\n2\n$", result.output)
    text.assert_contains(result.output, "hook", "dispatch")
  end)

  it("leaves no hook behind after stop", function()
    local _, result = engines.hook:run [[
local gethook = debug.gethook
local lineprof = require "lineprof"
lineprof.start()
local thread = coroutine.create(coroutine.yield)
coroutine.resume(thread)
lineprof.stop()
coroutine.resume(thread)
print(gethook(), (gethook(thread)))
]]
    assert.equal("nil\tnil\n", result.output)
  end)
end)

engines.describe("a program's use of hooks", function(engine)
  it("can save, restore and copy the hook", function()
    local profile, result = engine:profile [[
print((debug.gethook()))
debug.sethook(debug.gethook())
local thread = coroutine.create(function()
  math.abs(1)                     -- hits: 1
end)
debug.sethook(thread, debug.gethook())
coroutine.resume(thread)          -- hits: 1
]]
    assert.equal("nil\n", result.output)
    counts.check(profile)
  end)

  it("gets its events, and counting goes on afterwards", function()
    local profile, result = engine:profile [[
local lines = {}
local function record(_, line) lines[#lines + 1] = line end
debug.sethook(record, "l")
print(debug.gethook() == record)
debug.sethook()
for _ = 1, 3 do
  math.abs(1)                     -- hits: 3
end
print(table.concat(lines, " "))   -- hits: 1
]]
    assert.equal("true\n4 5\n", result.output)
    counts.check(profile)
  end)
end)
