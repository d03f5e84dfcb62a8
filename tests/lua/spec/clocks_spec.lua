-- Waiting is wall time on its own line and no CPU time, and no engine disturbs
-- a wait. A busy machine only lengthens a wait, so the bounds are safe.
local engines = require "support.engines"

local waits = [[
local sleep = require("native").sleep
sleep(0.2)
os.execute("sleep 0.2")
local pipe = io.popen("sleep 0.2; echo done")
assert(pipe:read() == "done")
local deadline = os.clock() + 0.1
repeat until os.clock() > deadline
]]

engines.describe_all("a wait", function(engine)
  it("is wall time on its own line", function()
    local profile = engine:profile(waits)
    assert.equal("wall", profile.clock)
    assert.is_true(profile:line(2).total_ns > 140e6)
    assert.is_true(profile:line(3).total_ns > 140e6)
    assert.is_true(profile:line(4).total_ns + profile:line(5).total_ns > 140e6)
    assert.is_true(profile:function_named("os.execute").self_ns > 140e6)
  end)

  it("is no CPU time", function()
    local longer = waits:gsub("%+ 0%.1", "+ 0.5")
    local profile = engine:profile(longer, "quiet,clock=cpu")
    assert.equal("cpu", profile.clock)
    assert.is_true(profile:share(profile:line(7).total_ns) > 0.6)
    assert.is_true(profile:line(2).total_ns + profile:line(3).total_ns < 30e6)
  end)

  it("that is short and rare does not go to the work around it", function()
    local profile = engine:profile [[
local sleep, block = require("native").sleep, ("x"):rep(65536)
for _ = 1, 250 do
  local deadline = os.clock() + 0.006
  repeat block:upper() until os.clock() > deadline
  sleep(0.001)
end
]]
    -- Waits after the last one that a tick saw are in a row of their own.
    local time_ns = profile:line(5).total_ns
    for _, row in ipairs(profile.functions) do
      if row.name == "(after the last sample)" then
        time_ns = time_ns + row.self_ns
      end
    end
    assert.is_true(time_ns > 100e6)
  end)

  it("between short bursts of work takes none of their CPU time", function()
    -- A burst is half as long as the time between looks. So if a look at the
    -- sleep claimed the CPU time before it, it would have three quarters.
    local profile = engine:profile([[
local sleep, block = require("native").sleep, ("x"):rep(65536)
for _ = 1, 50 do
  sleep(0.02)
  local stop = os.clock() + 0.005 repeat block:upper() until os.clock() > stop
end
]], "quiet,clock=cpu,rate=100")
    assert.is_true(profile:share(profile:line(3).total_ns) < 0.2)
  end)

  it("in a coroutine belongs to that coroutine's line", function()
    local profile = engine:profile [[
local sleep = require("native").sleep
local function body()
  sleep(0.2)
end
require("native").resume(coroutine.create(body))
]]
    assert.is_true(profile:line(3).total_ns > 140e6)
    assert.is_true(profile:line(5).total_ns > 140e6)
  end)

  it("is never interrupted", function()
    engine:profile([[
local waits = require "waits"
for _ = 1, 60 do
  for _, wait in ipairs { waits.poll, waits.select, waits.sleep } do
    for _ = 1, 1e5 do end
    assert(wait())
  end
end
]], "quiet,rate=5000")
  end)
end)

engines.describe_all("the program", function(engine)
  local start = ("lineprof.start { engine = %q, rate = 5000 }\n")
    :format(engine.name)

  it("survives a filter that forbids scheduling calls", function()
    engine:run([[
local lineprof, native = require "lineprof", require "native"
assert(native.harden())
]] .. start .. "native.sleep(0.05) lineprof.stop()")
  end)

  it("keeps its errno", function()
    engine:profile([[
local function spin() for _ = 1, 3e6 do math.abs(1) end end
local fresh = load("return 1", "@/no/such/file.lua")
assert(require("waits").keeps_errno(function() spin() fresh() end))
]], "quiet,rate=5000")
  end)

  it("gets no tick after an exec", function()
    local _, result = engine:run('lineprof = require "lineprof"\n'
      .. start .. [[
for _ = 1, 3e6 do end
require("waits").become(
  "i=0; while [ $i -lt 30000 ]; do i=$((i+1)); done; echo ok")
]])
    assert.equal("ok\n", result.output)
  end)

  it("is left with no hook, timer or thread after a stop", function()
    engine:run([[
local lineprof, waits = require "lineprof", require "waits"
local function read(path) return assert(io.open(path)):read("*a") end
local function traces()
  local status = read "/proc/self/status"
  return status:match "Threads:%s*%d+"
    .. status:match "SigCgt:%s*%x-(%x%x%x%x%x%x%x)\n"
end
local function spin()
  while true do for _ = 1, 1e6 do end coroutine.yield() end
end
local threads = { (coroutine.running()), coroutine.create(spin) }
local before = traces()
]] .. start .. [[
threads[3] = coroutine.create(spin)
for _ = 1, 5 do coroutine.resume(threads[2]) coroutine.resume(threads[3]) end
lineprof.stop()
for _, thread in ipairs(threads) do assert(not waits.has_hook(thread)) end
-- The kernel counts a thread for a moment after it has been joined.
for _ = 1, 2000 do if traces() ~= before then waits.sleep() end end
assert(traces() == before, traces())
]])
  end)
end)
