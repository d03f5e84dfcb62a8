-- The profiler beside other users of Lua's one debug hook.
local Profile = require "support.profile"
local counts = require "support.counts"
local engines = require "support.engines"
local text = require "support.text"

engines.describe_stock("the debug hook", function(engine)
  -- START stands for the options that choose the engine.
  local function run(program)
    local options = ("{ engine = %q, out = 'out' }"):format(engine.name)
    local workspace, result = engine:run((program:gsub("START", options)))
    return result.output, workspace:has "out" and Profile.load(workspace, "out")
  end

  local function assert_reports_loss(profile)
    assert.is_true(profile.incomplete)
    text.assert_contains(profile:all_notes(), "Another debug hook", "dispatch")
  end

  it("is not taken from another tool, which goes on working", function()
    local output = run [[
local events = 0
debug.sethook(function() events = events + 1 end, "l")
print(pcall(require("lineprof").start, START))
events = 0
math.abs(1)
debug.sethook()
print(events)
]]
    assert.matches("^false\t.*\n2\n$", output)
    text.assert_contains(output, "hook", "dispatch")
  end)

  it("is free after stop, with the library's own functions back", function()
    local output = run [[
local address = tostring(debug.gethook)
local lineprof = require "lineprof"
lineprof.start(START)
local gethook = debug.gethook
local thread = coroutine.create(function() coroutine.yield() end)
coroutine.resume(thread)
lineprof.stop()
coroutine.resume(thread)
print(gethook(), gethook(thread), tostring(gethook) == address)
]]
    assert.equal("nil\tnil\ttrue\n", output)
  end)

  it("goes to a later hook, and the report says what was missed", function()
    local output, profile = run [[
require("lineprof").start(START)
local events, rounds, deadline = 0, 0, os.clock() + 0.1
debug.sethook(function() events = events + 1 end, "l")
repeat
  rounds = rounds + 1
until os.clock() > deadline
debug.sethook()
print(events - 2 * rounds)
]]
    assert.equal("1\n", output)
    assert_reports_loss(profile)
    local hidden = profile:function_named "(hidden by another hook)"
    assert.is_true(profile:share(hidden.self_ns) > 0.3)
  end)

  for when, program in pairs {
    ["before the start"] = "hook() require('lineprof').start(START)",
    ["after the start"] = "require('lineprof').start(START) hook()",
  } do
    it("is missed on a coroutine that C hooked " .. when, function()
      assert_reports_loss(select(2, run([[
local thread = coroutine.create(function() math.abs(1) end)
local function hook() require("native").hook(thread) end
]] .. program .. " coroutine.resume(thread)")))
    end)
  end

  it("looks free through functions kept from before the start", function()
    local output, profile = run [[
local gethook, sethook = debug.gethook, debug.sethook
local kept = { debug.gethook, named = debug.gethook }
local closed = (function(f) return function() return f() end end)(gethook)
require("lineprof").start(START)
local seen, rounds = nil, 0
repeat
  seen = seen or gethook() or kept[1]() or kept.named() or closed()
  sethook(gethook())
  sethook(coroutine.create(closed), gethook())
  sethook()
  rounds = rounds + 1
until os.clock() > 0.15
print(seen, gethook == debug.gethook, rounds)
]]
    local rounds = assert(tonumber(output:match "^nil\ttrue\t(%d+)\n$"), output)
    assert.is_false(profile.incomplete)
    if engine == engines.hook then
      assert.equal(rounds, profile:line(11).hits)
    end
  end)
end)

describe("the dispatch engine", function()
  local function check(program, output)
    local profile, result = engines.dispatch:profile(program)
    assert.equal(output, result.output)
    assert.is_false(profile.incomplete)
    counts.check(profile)
  end

  it("counts beside a coverage tool", function()
    check([[
local seen = {}
debug.sethook(function(_, line) seen[line] = (seen[line] or 0) + 1 end, "l")
for _ = 1, 5 do
  math.abs(1)                     -- hits: 5
end
debug.sethook()
print(seen[4])
]], "5\n")
  end)

  it("counts beside a debugger that changes a variable", function()
    check([[
local function double(n)          -- calls: 1
  return 2 * n                    -- hits: 1
end
debug.sethook(function()
  if debug.getinfo(2, "f").func == double then debug.setlocal(2, 1, 21) end
end, "c")
print(double(1))
]], "42\n")
  end)

  it("leaves a sandbox's instruction limit exact", function()
    local program = [[
local rounds = 0
local thread = coroutine.create(function()
  while true do
    rounds = rounds + 1
  end
end)
debug.sethook(thread, function() error("limit", 0) end, "", 1000002)
print(select(2, coroutine.resume(thread)), rounds)
]]
    local _, plain = engines.hook:run(program)
    local profile, result = engines.dispatch:profile(program)
    assert.equal(plain.output, result.output)
    local rounds = tonumber(plain.output:match "^limit\t(%d+)")
    assert.near(rounds, profile:line(4).hits, 1)
  end)
end)

engines.describe_all("a program that replaces the library", function(engine)
  it("runs unchanged, and gets its profile", function()
    local profile, result = engine:profile([[
local write, stdout, clock = io.stdout.write, io.stdout, os.clock
local next, exit, setmetatable = next, os.exit, debug.setmetatable
local function trap() exit(9) end
local traps = { __index = trap, __newindex = trap, __call = trap }
for _, value in next, { "", 1, true, print, io.stderr } do
  setmetatable(value, traps)
end
local load, loaded = load, package.loaded
for _, library in next, { io, os, string, table, debug, loaded, _G } do
  for key in next, library do library[key] = nil end
  setmetatable(library, traps)
end
load("local c, t = ... repeat until c() > t", "=busy")(clock, clock() + 0.3)
write(stdout, "done")
]], "every=0.01,listing=listing")
    assert.equal("done", result.output)
    assert.is_true(profile:seconds(13) > 0)
    text.assert_contains(profile.workspace:read "listing", "repeat until")
    text.assert_contains(result.errors, "app.lua.lineprof")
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

  it("can do so with a debug library that was opened later", function()
    counts.check((engine:profile [[
local debug = require("native").open_debug()
local hook, mask, count = debug.gethook()
debug.sethook(hook, mask, count)
local thread = coroutine.create(function()
  math.abs(1)                     -- hits: 1
end)
debug.sethook(thread, debug.gethook())
coroutine.resume(thread)          -- hits: 1
]]))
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
