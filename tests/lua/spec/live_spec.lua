-- Live bytes, against Lua's own count of its heap. They are sampled, and 3 MB
-- has a standard error of 1.6%.
local Profile = require "support.profile"
local engines = require "support.engines"
local text = require "support.text"
local versions = require "support.versions"

local function assert_close(expected, actual)
  assert.is_true(expected > 3e6)
  assert.near(expected, actual, expected * 0.1)
end

-- Line 7 keeps less than a hundredth of what line 3 throws away.
local leak = [[
local sessions, module = {}, require "lineprof"
local function render(page)
  for row = 1, 12 do GARBAGE = page .. row .. #sessions end
end
for id = 1, 4000 do
  render(("x"):rep(1200))
  sessions[id] = { id, id }
  if id == 1000 then module.snapshot():save "early.lineprof" end
end
]]

engines.describe("live memory", function(engine)
  it("per line is what collectgarbage counts", function()
    local profile, result = engine:profile([[
local function heap() collectgarbage() return collectgarbage "count" * 1024 end
local tables, texts, numbers, dropped, sizes = {}, {}, {}, {}, {}
for i = 1, 60000 do tables[i], texts[i], dropped[i] = 0, 0, 0 end
sizes[1] = heap()
for i = 1, 60000 do tables[i] = { i } end
sizes[2] = heap()
for i = 1, 2000 do texts[i] = (texts[i - 1] or "") .. "xx" end
sizes[3] = heap()
for i = 1, 400000 do numbers[i] = i end
sizes[4] = heap()
for i = 1, 60000 do dropped[i] = { i } end
heap() dropped = nil heap()
print(sizes[2] - sizes[1], sizes[3] - sizes[2], sizes[4] - sizes[3])
]], "quiet,live")
    local tables, texts, numbers = result.output:match "(%S+)\t(%S+)\t(%S+)"
    assert_close(tonumber(tables), profile:line(5).live_bytes)
    assert.near(2 * 60000, profile:line(5).live_objects, 12000)
    assert_close(tonumber(texts), profile:line(7).live_bytes)
    -- The line that grows a table owns it.
    assert_close(tonumber(numbers), profile:line(9).live_bytes)
    assert.equal(1, profile:line(9).live_objects)
    assert.is_true(profile:line(11).bytes > 3e6)
    assert.equal(0, profile:line(11).live_bytes)
  end)

  it("ranks a leak first, though garbage is a hundred times more", function()
    local profile, result = engine:profile(leak, "live")
    assert.is_true(profile:line(3).bytes > 100 * profile:line(7).bytes)
    assert.matches("^app.lua:7 keeps ", profile:listing("--format", "memory"))
    assert.matches("^app.lua:3 allocated ",
      profile:listing("--format", "memory", "--sort", "bytes"))
    text.assert_contains(result.errors, "lineprof: app.lua:7 keeps ")
    assert.matches("keep most alive\n[^\n]*\n[^\n]*app.lua:7 ",
      profile:listing())
  end)

  it("is unknown until a collection ends, and forces none", function()
    local profile, result = engine:profile([[
collectgarbage "stop"
local weak = setmetatable({ {} }, { __mode = "v" })
KEPT = {} for i = 1, 6e5 do KEPT[i] = i end
require "lineprof".snapshot()
print(weak[1] ~= nil)
]], "quiet,live")
    assert.equal("true\n", result.output)
    -- The interpreter may collect once as it picks a mode for the collector.
    assert.equal(0, profile:line(3).live_bytes or 0)
    assert.is_true(profile.young_bytes >= 5e6)
  end)

  it("doubts its answer when a leak is too young", function()
    local profile = engine:profile([[
OLD = {} for i = 1, 1e5 do OLD[i] = i end
collectgarbage() collectgarbage "stop"
NEW = {} for i = 1, 2e5 do NEW[i] = i end
]], "quiet,live")
    local view = profile:listing("--format", "memory")
    assert.matches("^app.lua:1 keeps [^\n]* MiB is too young to judge", view)
    assert.matches("allocate most\n[^\n]*\n[^\n]*app.lua:3 ", view)
  end)

  it("says so when no collection has ended", function()
    local workspace = engine:run [[
collectgarbage "stop"
require "lineprof".start { live = true, out = "young.lineprof" }
KEPT = {} for i = 1, 1e3 do KEPT[i] = i end
]]
    local profile = Profile.load(workspace, "young.lineprof")
    assert.is_nil(profile.live_bytes)
    assert.is_nil(profile:line(3).live_bytes)
    text.assert_contains(profile:listing(), "no collection finished")
    assert.matches("^app.lua:3 allocated ",
      profile:listing("--format", "memory"))
  end)

  it("counts a block only after a whole cycle that began to judge it",
    function()
      local workspace = engine:run([[
local lineprof = require "lineprof"
]] .. (versions.since "5.4" and 'collectgarbage "incremental"' or "") .. [[

local function step() collectgarbage("step", 0) collectgarbage "stop" end
lineprof.start { live = true }
collectgarbage() collectgarbage "stop"
local garbage = {} for i = 1, 1e5 do garbage[i] = {} end garbage = nil
local old = {} for i = 1, 2e5 do old[i] = i end
local before = collectgarbage "count"
repeat step() until collectgarbage "count" < before - 100
local new = {} for i = 1, 2e5 do new[i] = i end
lineprof.snapshot():save "sweeping.lineprof"
repeat until collectgarbage("step", 0) collectgarbage "stop"
lineprof.stop():save "swept.lineprof"
return old, new
]])
      local sweeping = Profile.load(workspace, "sweeping.lineprof")
      assert.equal(0, sweeping:line(6).live_bytes)
      assert.equal(0, sweeping:line(7).live_bytes)
      local swept = Profile.load(workspace, "swept.lineprof")
      assert.equal(0, swept:line(6).live_bytes)
      assert.is_true(swept:line(7).live_bytes > 2e6)
      assert.equal(0, swept:line(10).live_bytes)
    end)

  it("sees collections that free nothing, and frees in a pause", function()
    local workspace = engine:run [[
local lineprof = require "lineprof"
lineprof.start { live = true, out = "paused.lineprof" }
local freed = ("x"):rep(1e6)
lineprof.pause()
freed, UNSEEN = nil, ("y"):rep(1e6)
collectgarbage() collectgarbage()
lineprof.resume()
collectgarbage() collectgarbage "stop"
KEPT = { ("z"):rep(100):byte(1, 100) }
collectgarbage() collectgarbage()
]]
    local profile = Profile.load(workspace, "paused.lineprof")
    assert.is_true(profile:line(9).live_bytes > 800)
    assert.is_true(profile.live_bytes < 1e5)
  end)

  it("of a parent is not in its child's profile", function()
    local _, result, workspace = engine:profile([[
local native = require "native"
PARENT = ("x"):rep(1e6) collectgarbage()
local child = native.fork()
if child == 0 then CHILD = ("y"):rep(2e6) collectgarbage() return end
native.wait(child) io.write(child)
]], "quiet,live")
    local child = Profile.load(workspace, "app.lua.lineprof." .. result.output)
    assert.equal(0, child:line(2).live_bytes)
    assert.is_true(child:line(4).live_bytes >= 2e6)
  end)

  it("shows what grew between two snapshots", function()
    local profile, _, workspace = engine:profile(leak, "quiet,live")
    local command = require "support.build".command
    local diff = workspace:run {
      command, "diff", "early.lineprof", "app.lua.lineprof" }
    assert.matches("^Live bytes grew most, by [^\n]* at app.lua:7: ",
      diff.output)
    assert.matches("^app.lua:7 grew by ",
      profile:listing("--format", "memory", "--since", "early.lineprof"))
  end)
end)

describe("live memory under sample", function()
  it("is refused", function()
    local workspace = require "support.workspace".new { ["app.lua"] = "" }
    local result = workspace:run(engines.sample:lua_with("live", { "app.lua" }))
    text.assert_contains(result.errors,
      "the sample engine does not measure live memory")
  end)
end)
