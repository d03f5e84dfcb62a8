-- Allocations, against Lua's own count of its heap, and garbage collection.
local Profile = require "support.profile"
local engines = require "support.engines"
local versions = require "support.versions"

-- With the collector stopped, the heap grows by exactly what a line allocates.
-- The first round makes room on the stack, for the program and for any hook.
local measured = [[
collectgarbage "stop"
local count, grown, kept = collectgarbage, {0, 0}, {}
for index = 1, 3000 do kept[index] = "room among the strings" .. index end
for round = 0, 1 do
  local start = count "count"
  for index = 1, 1000 * round do kept[index] = { index, index } end
  local middle = count "count"
  for i = 1, 500 * round do kept[i] = ("%48d"):format(i) end
  grown[1], grown[2] = middle - start, count "count" - middle
end
print(grown[1] * 1024, grown[2] * 1024)
]]

engines.describe("allocation", function(engine)
  it("per line is what collectgarbage counts", function()
    local profile, result = engine:profile(measured, "quiet,memory")
    local tables, strings = result.output:match "(%S+)\t(%S+)"
    assert.equal(tonumber(tables), profile:line(6).bytes)
    -- A table and its array are two blocks.
    assert.equal(2000, profile:line(6).allocations)
    -- What a C function allocates goes to the line that called it. The first
    -- call that goes one frame deeper may also have grown the stack.
    assert.near(tonumber(strings), profile:line(8).bytes, 2000)
    assert.near(500, profile:line(8).allocations, 3)
    assert.equal(0, profile:line(7).bytes)
  end)

  it("after a callback still goes to the line that called C", function()
    local profile = engine:profile([[
local block = ("x"):rep(2 ^ 20)
local function replace()
  return block
end
local result = ("ab"):gsub("a", replace)
]], "quiet,memory")
    assert.is_true(profile:line(5).bytes > 1 << 20)
    assert.is_true(profile:line(3).bytes < 1 << 12)
  end)
end)

engines.describe_all("the heap", function(engine)
  it("has its peak and its growth in the header", function()
    local profile = engine:profile([[
local function build(size) return { ("x"):rep(1024):byte(1, size) } end
KEPT = {}
for index = 1, 200 do KEPT[index] = build(1024) end
for index = 101, 200 do KEPT[index] = nil end
collectgarbage()
os.exit(0)
]], "quiet,memory")
    local element_bytes = versions.since "5.5" and 9 or 16
    assert.near(200 * 1024 * element_bytes, profile.peak_bytes, 300e3)
    assert.near(100 * 1024 * element_bytes, profile.growth_bytes, 100e3)
  end)

  it("is left out unless it is asked for", function()
    local profile = engine:profile "local _ = {}"
    assert.is_nil(profile.peak_bytes)
    assert.is_nil(profile:line(1).bytes)
  end)
end)

describe("garbage collection under dispatch", function()
  it("has a row, and its time is on the line that asked for it", function()
    local profile = engines.dispatch:profile([[
collectgarbage "stop"
local kept = {}
for index = 1, 1e5 do kept[index] = {} end
for _ = 1, 40 do
  collectgarbage()
end
]], "quiet,clock=cpu")
    local row = profile:function_named "(garbage collection)"
    assert.is_true(profile:share(row.self_ns) > 0.4)
    assert.equal(row.self_ns, profile.collector_ns)
    assert.is_true(profile:line(5).collector_ns > 0.8 * row.self_ns)
    assert.equal(0, profile:line(3).collector_ns)
    -- The interpreter may run one more as it picks a mode for the collector.
    assert.near(40, profile.collections, 2)
  end)

  it("goes to the line that allocated, not the one that checks", function()
    -- Growing a table never runs the collector, and `type` may.
    local profile = engines.dispatch:profile([[
local kept, kind = {}
for index = 1, 2000 do kept[index] = { {} } end
local function fill()
  local t = {}
  for i = 1, 300 do
    t[i] = i
    kind = type(i)
  end
end
pcall(collectgarbage, "incremental")
local stop = os.clock() + 0.3
repeat
  fill()
until os.clock() > stop
]], "quiet,clock=cpu,rate=5000")
    assert.is_true(profile:share(profile.collector_ns) > 0.005)
    assert.is_true(profile:line(6).collector_ns > 0.7 * profile.collector_ns)
    assert.equal(0, profile:line(7).collector_ns)
    assert.same({ "type" }, { profile:line(7).callees[1].name,
      profile:line(7).callees[2] })
    assert.is_true(profile:line(13).total_ns >= profile:line(6).total_ns)
  end)

  it("is shared by bytes, whatever their sizes", function()
    local profile = engines.dispatch:profile([[
local small, large = ("x"):rep(1000), ("x"):rep(100000)
local stop = os.clock() + 0.5
repeat
  for i = 1, 300 do GARBAGE = small .. i end
  GARBAGE = large .. "!"
until os.clock() > stop
]], "quiet,memory,clock=cpu,rate=5000")
    assert.near(profile:line(4).bytes / profile.bytes,
      profile:line(4).collector_ns / profile.collector_ns, 0.17)
  end)

  it("is not owed by what an earlier cycle has dealt with", function()
    local profile, _, workspace = engines.dispatch:profile([[
WORLD = {} for i = 1, 4e5 do WORLD[i] = { i } end
pcall(collectgarbage, "incremental") collectgarbage()
require "lineprof".snapshot():save "built.lineprof"
for i = 1, 2.5 * collectgarbage "count" * 1024 / 70 do GARBAGE = { i } end
]], "quiet,clock=cpu,rate=5000")
    local built = Profile.load(workspace, "built.lineprof")
    assert.is_true(profile:line(1).collector_ns - built:line(1).collector_ns
      < 0.1 * profile:line(4).collector_ns)
  end)

  it("stays on a line that asks for a step", function()
    local profile = engines.dispatch:profile([[
collectgarbage "stop"
local stop = os.clock() + 0.2
repeat
  for _ = 1, 1000 do GARBAGE = {} end
  collectgarbage("step", 200) collectgarbage "stop"
until os.clock() > stop
]], "quiet,clock=cpu")
    -- A step restarts the collector of 5.1, which may then take one more.
    assert.is_true(profile:line(5).collector_ns > 0.8 * profile.collector_ns)
  end)

  it("is not among the calls in the listing", function()
    local profile = engines.dispatch:profile [[
local a, b, c, d, e, f = type, tostring, select, tonumber, next, os.time
for i = 1, 1e6 do _ = { i } end _ = a(1), b(1), c "#", d "", e {}, f()
]]
    assert.matches("%-> %(garbage collection%)\n", profile:listing "--all")
    -- Six functions and the collector make seven callees, of which four show.
    local folded = profile:listing("--threshold", "0")
    local calls = 0
    for count in folded:gmatch "%-> [^\n]*, (%d+) calls?" do
      calls = calls + tonumber(count)
    end
    assert.equal(6, calls)
  end)

  it("is what calls a finalizer", function()
    local profile = engines.dispatch:profile [[
local function finalize() end
for _ = 1, 7 do local _ = setmetatable({}, { __gc = finalize }) end
collectgarbage()
]]
    assert.equal(7, profile:function_named("finalize").calls)
    assert.is_nil(profile:callees(3).finalize)
  end)
end)
