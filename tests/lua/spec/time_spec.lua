-- Where time goes. A busy machine only lengthens a sleep, so lower bounds are
-- safe. A line that should have none of it may still be preempted, and gets a
-- margin of half.
local Profile = require "support.profile"
local engines = require "support.engines"
local text = require "support.text"

local nap_ns = 200e6
-- It is line 1 of each program that naps.
local prelude = ("local sleep, nap = require('native').sleep, %g\n")
  :format(nap_ns / 1e9)

local function assert_has_nap(time_ns)
  assert(time_ns > nap_ns * 0.7, ("only %d ns"):format(time_ns))
end

local function assert_lacks_nap(time_ns)
  assert(time_ns < nap_ns * 0.5, ("as much as %d ns"):format(time_ns))
end

engines.describe("time", function(engine)
  local function profile_of(program, setting)
    return (engine:profile(prelude .. program, setting))
  end

  it("in a C function is its own, and in its caller's total", function()
    local profile = profile_of [[
math.abs(1)
sleep(nap)
math.floor(1)
]]
    assert_has_nap(profile:function_named("native.sleep").self_ns)
    assert_has_nap(profile:line(3).total_ns)
    assert_lacks_nap(profile:line(3).self_ns)
    assert_lacks_nap(profile:line(2).total_ns + profile:line(4).total_ns)
    assert_lacks_nap(profile:function_named("math.floor").total_ns)
  end)

  it("in a Lua callee is in the total of every line above it", function()
    local profile = profile_of [[
local function inner() sleep(nap) end
local function outer() inner() end
outer()
]]
    assert_has_nap(profile:line(3).total_ns)
    assert_has_nap(profile:line(4).total_ns)
    assert_has_nap(profile:function_named("outer").total_ns)
    assert_lacks_nap(profile:function_named("outer").self_ns)
  end)

  it("in the VM's own work is the self time of its line", function()
    local profile = engine:profile [[
local block, copy = ("x"):rep(65536), nil
local function nothing() end
local twin = block:sub(1, -2) .. "y"
for _ = 1, 400 do
  nothing()
  for _ = 1, 100 do copy = block < twin end
  nothing()
end
]]
    assert.is_true(profile:share(profile:line(6).self_ns) > 0.5)
    text.assert_contains(text.first_screen(profile:listing()), "app.lua:6")
  end)

  it("after a call returns belongs to the calling line", function()
    local profile = engine:profile [[
local block = ("x"):rep(65536)
local twin = block:sub(1, -2) .. "y"
local function get() return block end
for _ = 1, 60000 do
  local _ = get() < twin
end
]]
    assert.is_true(profile:share(profile:line(5).self_ns) > 0.5)
  end)

  it("under recursion is counted once", function()
    local profile = profile_of [[
local function descend(depth)
  if depth == 0 then sleep(nap) return end
  descend(depth - 1)
end
descend(50)
]]
    assert_has_nap(profile:line(4).total_ns)
    assert.is_true(profile:line(4).total_ns <= profile:line(6).total_ns)
    assert.is_true(
      profile:function_named("descend").total_ns <= profile:line(6).total_ns)
  end)

  it("after a tail call is not the replaced function's", function()
    local profile = profile_of [[
local function last() sleep(nap) end
local function first() return last() end
first()
]]
    assert_has_nap(profile:function_named("last").total_ns)
    assert_has_nap(profile:line(4).total_ns)
    assert_lacks_nap(profile:function_named("first").total_ns)
  end)

  it("in a callback is not the self time of the C function", function()
    local profile = profile_of [[
local function slow() sleep(nap) end
string.gsub("a", "a", slow)
]]
    assert_has_nap(profile:function_named("string.gsub").total_ns)
    assert_lacks_nap(profile:function_named("string.gsub").self_ns)
  end)

  it("after an error is not the unwound function's", function()
    local profile = profile_of [[
local function fail() error("failed") end
pcall(fail)
coroutine.resume(coroutine.create(fail))
sleep(nap)
]]
    assert_has_nap(profile:line(5).total_ns)
    assert_lacks_nap(profile:function_named("fail").total_ns)
    assert_lacks_nap(profile:function_named("pcall").total_ns)
  end)

  it("in a coroutine is in the total of the line that resumed it", function()
    local profile = profile_of [[
local function body() coroutine.yield() sleep(nap) end
local thread = coroutine.create(body)
coroutine.resume(thread)
require("native").resume(thread)
]]
    assert_has_nap(profile:function_named("body").total_ns)
    assert_has_nap(profile:line(5).total_ns)
    assert_lacks_nap(profile:line(4).total_ns)
    assert_lacks_nap(profile:function_named("native.resume").self_ns)
  end)

  it("is not earned by a suspended coroutine", function()
    local profile = profile_of [[
local function body() coroutine.yield() end
local step = coroutine.wrap(body)
step()
sleep(nap)
step()
]]
    assert_has_nap(profile:line(5).total_ns)
    assert_lacks_nap(profile:function_named("body").total_ns)
    assert_lacks_nap(profile:function_named("coroutine.yield").total_ns)
  end)

  it("stands still in a pause", function()
    local profile = profile_of [[
local lineprof = require "lineprof"
lineprof.pause()
sleep(nap)
lineprof.resume()
]]
    assert_lacks_nap(profile.elapsed_ns - profile.overhead_ns)
  end)

  it("stands still outside wrapped functions", function()
    local profile = profile_of([[
local inside = require("lineprof").wrap(function() sleep(nap) end)
inside()
sleep(nap)
]], "quiet,wrapped")
    assert_has_nap(profile:line(2).total_ns)
    assert_lacks_nap(profile.elapsed_ns - profile.overhead_ns
      - profile:line(2).total_ns)
  end)

  it("asleep is none on the CPU clock", function()
    local profile = profile_of("sleep(nap)", "quiet,clock=cpu")
    assert_lacks_nap(profile:line(2).total_ns)
  end)

  it("goes to the lines that were running at the start", function()
    local workspace = engine:run(prelude .. [[
local lineprof = require "lineprof"
local function inner() lineprof.start() sleep(nap) end
inner()
lineprof.stop():save("saved")
]])
    assert_has_nap(Profile.load(workspace, "saved"):line(4).total_ns)
  end)
end)
