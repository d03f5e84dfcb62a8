-- The views of spans, on profiles whose every figure is written out here.
local Profile = require "support.profile"
local Workspace = require "support.workspace"
local build = require "support.build"
local json = require "dkjson"

local ms = 1 << 20 -- near enough, and the lower edge of a bucket
local name = 'GET "/a"\27[2J'

-- The buckets of 1, 4 and 48 of those, by the rule in docs/format.md.
local one, four, forty_eight = 15 * 64, 17 * 64, 20 * 64 + 32

-- Line 1 calls line 2. A typical span spends 3 on line 1 and 1 on line 2, and
-- the slow one 30 and 18. So line 1 has 27 of the excess, and line 2 has 17.
local function profile_text(buckets, change)
  local series = {
    name = name, origin = 0, unfinished = 0, period_bits = 30,
    buckets = buckets,
    periods = { 0, 99, 396 * ms, 4 * ms, 2, 1, 48 * ms, 48 * ms },
    bands = { { band = 17, duration_ns = 8 * ms,
      parts = { 0, 0, 6 * ms, 1, 0, 2 * ms } } },
    slowest = { { start_ns = 1 << 31, duration_ns = 48 * ms, overhead_ns = 0,
      suspended_ns = 0, parts = { 0, 0, 30 * ms, 1, 0, 18 * ms } } },
  }
  if change then change(series) end
  return json.encode {
    format = "lineprof", version = 1, command = "app", runtime = "Test",
    engine = "test", clock = "wall", runs = 1, incomplete = 0, notes = {},
    overhead_ns = 0, user_ns = 0, system_ns = 0, samples = 0, sample_ns = 0,
    collections = 0, peak_bytes = 0, growth_bytes = 0, opcodes = {},
    measures = { "counts" }, elapsed_ns = 0, edges = {},
    sources = { { name = "app", is_file = 0, text = "outer()\ninner()\n" } },
    functions = { { name = "main", kind = "script", source = 0, first_line = 0,
      last_line = 2, identity = "0", instructions = {}, operands = {},
      sites = { 0, 0, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 2, 1, 0, 0, 0, 0 } } },
    nodes = { -1, 0, 1, 0, 0, 0, 0, 2, 1, 0 },
    spans = { series }, suspensions = {},
  }
end

local function near(expected, actual)
  assert.near(expected, actual, expected * 0.01)
end

describe("the reports of spans", function()
  local workspace = Workspace.new {
    slow = profile_text { four, 99, forty_eight, 1 },
    fast = profile_text({ one, 300 }, function(series)
      series.bands, series.slowest = {}, {}
      series.period_bits, series.periods = 28, { 9, 300, 300 * ms, ms }
    end),
  }

  local function lineprof(...)
    return workspace:succeed({ build.command, ... }).output
  end

  it("take a typical span's time off each line", function()
    local series = Profile.load(workspace, "slow").spans[1]
    local lines = series.slowest[1].lines
    assert.same({ 100, 48 * ms }, { series.count, series.max_ns })
    near(4 * ms, series.p99_ns)
    assert.same({ 1, 2, 1 },
      { lines[1].line, lines[2].line, lines[2].callers[1].line })
    near(27 * ms, lines[1].excess_ns)
    near(17 * ms, lines[2].excess_ns)
    assert.is_nil(series.slowest[1].collecting_ns)
  end)

  it("open with the answer, and keep a name as text", function()
    local view = lineprof("report", "--format", "spans", "slow")
    assert.equal('GET "/a"\\x1b[2J took 50.3 ms against a typical 4.23 ms, and '
      .. "28.3 ms of the excess was on app:1", view:match "^[^\n]*")
    assert.not_matches("\27", view)
  end)

  it("say so if the slowest span's lines are not in the profile", function()
    workspace:write("part",
      profile_text { four, 98, forty_eight, 1, forty_eight + 64, 1 })
    assert.matches("^[^\n]* took up to 101 ms, but that span's lines were not",
      lineprof("report", "--format", "spans", "part"))
  end)

  it("take percentiles of a sum over all of its spans", function()
    lineprof("merge", "-o", "sum", "fast", "slow")
    local series = Profile.load(workspace, "sum").spans[1]
    assert.same({ 400, 48 * ms }, { series.count, series.max_ns })
    near(ms, series.p50_ns)
    near(4 * ms, series.p90_ns)
    assert.equal(30 * ms, series.slowest[1].lines[1].time_ns)
    -- The ninth period of the one lies in the second of the other.
    assert.same({ 0, 99, 396 * ms, 4 * ms, 2, 301, 348 * ms, 48 * ms },
      json.decode(workspace:read "sum").spans[1].periods)
  end)

  it("compare percentiles", function()
    local changes = workspace:run { build.command, "diff", "slow", "fast" }
    assert.matches("Change +%-75%% +%-75%% +%-75%% +%-98%%\n", changes.output)
  end)

  it("give a trace a slice for each slow span, in microseconds", function()
    local trace = json.decode(lineprof("report", "--format", "trace", "slow"))
    local events = {}
    for _, event in ipairs(trace.traceEvents) do
      events[event.ph] = event
    end
    assert.same({ name, events.b.id }, { events.e.name, events.e.id })
    assert.near((1 << 31) / 1000, events.b.ts, 0.001)
    assert.near(48 * ms / 1000, events.e.ts - events.b.ts, 0.002)
    assert.equal("app:1", events.b.args.lines[1].line)
    assert.near(48 * ms / 1e6, events.C.args.longest, 1e-6)
  end)

  it("refuse spans that do not add up", function()
    for _, damage in ipairs {
      function(series) series.slowest[1].parts[1] = 2 end,
      function(series) series.slowest[1].parts[3] = 31 * ms end,
      function(series) series.buckets = { forty_eight, 1, four, 99 } end,
      function(series) series.buckets = {} end,
      function(series) series.periods[1] = 256 end,
      function(series) series.origin = 1 end,
    } do
      workspace:write("bad", profile_text({ four, 99, forty_eight, 1 }, damage))
      local result = workspace:run { build.command, "report", "bad" }
      assert.equal(2, result.status)
      assert.matches("damaged", result.errors)
    end
  end)

  it("say how to get spans when there are none", function()
    workspace:write("app.lua", "return")
    lineprof("run", "--quiet", "app.lua")
    for _, format in ipairs { "spans", "trace" } do
      local result = workspace:run {
        build.command, "report", "--format", format, "app.lua.lineprof",
      }
      assert.equal(2, result.status)
      assert.matches("no spans; record with %-%-span", result.errors)
    end
  end)
end)
