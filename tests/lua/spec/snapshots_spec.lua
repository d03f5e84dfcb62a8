-- The options `every`, `signal` and `delay`, and saves that fail.
local Server = require "support.server"
local engines = require "support.engines"
local text = require "support.text"

-- Each spends its time on line 2, for ever.
local programs = {
  ["in a loop with no calls"] = "reach 'ready'\nwhile true do end",
  ["in a coroutine"] =
    "coroutine.wrap(function() reach 'ready'\nwhile true do end\nend)()",
  ["blocked in C"] =
    "coroutine.wrap(function() reach 'ready'\nio.read()\nend)()",
}

local function line_took(seconds)
  return function(profile) return profile:seconds(2) > seconds end
end

engines.describe_all("every", function(engine)
  for state, program in pairs(programs) do
    it("saves growing snapshots of a program " .. state, function()
      local server <close> = Server.start(engine, "every=0.02", program)
      local first = server:await_snapshot(line_took(0))
      local later = server:await_snapshot(line_took(first:seconds(2) + 0.02))
      assert.is_true(later.elapsed_ns > first.elapsed_ns)
      assert.is_false(later.incomplete)
    end)
  end

  it("names a call properly that it first met blocked", function()
    local profile = engine:profile("require('native').sleep(0.3)", "every=0.01")
    assert.is_true(profile:function_named("native.sleep").self_ns > 0.2e9)
  end)

  it("leaves a whole snapshot after SIGKILL", function()
    local server <close> =
      Server.start(engine, "every=0.01", programs["in a loop with no calls"])
    server:await_snapshot(line_took(0))
    server:end_by("KILL", 9)
    assert.is_true(server:profile():seconds(2) > 0)
  end)

  it("keeps the last snapshot when the disk fills up", function()
    local server <close> = Server.start(engine, "quiet,every=0.01", [[
reach "ready"
io.read()
native.limit_files(600) reach "full"
io.read()
]])
    server:await_snapshot(line_took(0))
    server:go_on()
    server:await_file "full"
    local before = server.workspace:read "app.lua.lineprof"
    assert.is_true(#before > 600)
    local result = server:wait()
    assert.equal(0, result.status)
    text.assert_contains(result.errors, "not saved", "File too large")
    assert.equal(before, server.workspace:read "app.lua.lineprof")
    assert.same({}, server.workspace:list "%.tmp$")
  end)

  it("warns once while its directory is gone, and then goes on", function()
    local server <close> = Server.start(engine, "quiet,every=0.01", [[
local here = io.popen("pwd"):read()
assert(os.rename(here, here .. ".moved"))
for _ = 1, 80 do native.sleep(0.01) end
assert(os.rename(here .. ".moved", here)) reach "ready"
io.read()
]])
    server:await_snapshot(function(profile) return profile:seconds(5) > 0 end)
    local _, warnings = server:wait().errors:gsub("was not saved", "")
    assert.equal(1, warnings)
  end)
end)

engines.describe("every", function(engine)
  it("does not disturb the counts", function()
    local profile = engine:profile([[
local function step(n) return n + 1 end
local count = 0
while os.clock() < 0.1 do
  count = coroutine.wrap(step)(count)
end
local file = io.open("count", "w") file:write(count) file:close()
]], "quiet,every=0.01")
    local count = tonumber(profile.workspace:read "count")
    assert.equal(count, profile:line(4).hits)
    assert.equal(count, profile:function_named("step").calls)
  end)
end)

engines.describe_all("signal", function(engine)
  for state, program in pairs(programs) do
    it("switches and saves a program " .. state, function()
      local server <close> = Server.start(engine, "signal=USR1", program)
      os.execute "sleep 0.05"
      local started = server:toggle "USR1"
      assert.is_true(started.elapsed_ns - started.overhead_ns < 40e6)
      os.execute "sleep 0.1"
      local stopped = server:toggle "USR1"
      assert.is_true(stopped:share(stopped:seconds(2) * 1e9) > 0.5)
      server:await_handler(15)
      server:end_by("TERM", 15)
      assert.equal(stopped.elapsed_ns, server:profile().elapsed_ns)
    end)
  end

  it("yields to the program's own handler, and says so", function()
    local server <close> = Server.start(engine, "quiet,signal=USR1", [[
native.catch "USR1" reach "ready"
repeat native.sleep(0.001) until native.caught() == 1
]])
    server:signal "USR1"
    assert.equal(0, server:wait().status)
    local profile = server:profile()
    assert.equal(0, profile.elapsed_ns)
    text.assert_contains(profile:listing(), "SIGUSR1")
  end)
end)

engines.describe("signal", function(engine)
  it("counts only between two signals", function()
    local server <close> = Server.start(engine, "quiet,signal=USR2", [[
local function work(rounds) for _ = 1, rounds do
  math.abs(1)
end end
work(1) reach "ready" io.read()
work(20) reach "second" io.read()
work(300) reach "third" io.read()
work(4000)
]])
    for _, stage in ipairs { "ready", "second", "third" } do
      server:await_file(stage)
      server:toggle "USR2"
      server:go_on()
    end
    assert.equal(0, server:wait().status)
    assert.equal(4020, server:profile():line(2).hits)
  end)
end)

engines.describe_all("delay", function(engine)
  it("skips the warm-up, and then reaches a loop with no calls", function()
    local server <close> = Server.start(engine, "delay=0.8,every=0.02",
      "native.sleep(0.2) reach 'ready'\nwhile true do end")
    -- A sample just as recording begins has only the line that Lua last saved.
    assert.is_true(server:await_snapshot(line_took(0.01)):seconds(1) < 0.1)
  end)

  it("records nothing of a program that ends first", function()
    assert.equal(0, engine:profile("math.abs(1)", "quiet,delay=100").elapsed_ns)
  end)
end)
