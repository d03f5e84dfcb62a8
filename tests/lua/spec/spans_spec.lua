-- Every fault here lasts far longer than a busy machine can hold a program up.
local Profile = require "support.profile"
local Workspace = require "support.workspace"
local build = require "support.build"
local engines = require "support.engines"
local versions = require "support.versions"

local prelude = 'local lineprof, native = require "lineprof", require "native" '

local function record(engine, program, setting)
  local workspace = Workspace.new { ["app.lua"] = prelude .. program }
  local command = engine:lua_with(setting or "quiet", { "app.lua" })
  command.environment.LUA_CPATH = command.environment.LUA_CPATH
    or build.test_module_path
  local result = workspace:succeed(command)
  local profile = Profile.load(workspace, "app.lua.lineprof")
  local spans = {}
  for _, series in ipairs(profile.spans or {}) do
    spans[series.name] = series
    for _, span in ipairs(series.slowest) do
      assert.equal(span.duration_ns, span.running_ns + span.suspended_ns
        + (span.collecting_ns or 0) + span.unsampled_ns + span.overhead_ns)
    end
  end
  return spans, profile, result
end

local function answer(profile)
  return profile:listing("--format", "spans"):match "^[^\n]*"
end

local function seconds_on(span, number)
  for _, line in ipairs(span.lines) do
    if line.line == number then return line.time_ns / 1e9 end
  end
  return 0
end

local function counts(spans)
  local found = {}
  for name, series in pairs(spans) do
    found[name] = series.count .. "+" .. series.unfinished
  end
  return found
end

engines.describe_all("spans", function(engine)
  it("do nothing, and allocate nothing, without a recording", function()
    local _, result = engine:run [[
local lineprof = require "lineprof"
collectgarbage "stop"
if jit then jit.off() end
lineprof.span("frame"):finish()
local before = collectgarbage "count"
for _ = 1, 1000 do lineprof.span("frame"):finish() end
print(collectgarbage "count" == before, (pcall(lineprof.span("x").finish)))
]]
    assert.equal("true\tfalse\n", result.output)
  end)

  it("explain the slow one by its excess, not by the hottest line", function()
    local spans, profile, result = record(engine, [[
local function spin(seconds)
  local stop = os.clock() + seconds repeat until os.clock() > stop
end
local function load_level() native.sleep(0.4) end
for frame = 1, 100 do
  local span = lineprof.span "frame"
  spin(0.005)
  if frame == 70 then load_level() end
  span:finish()
  span:finish()
end
]], "1")
    local slowest = spans.frame.slowest[1]
    assert.same({ frame = "100+0" }, counts(spans))
    assert.is_true(spans.frame.p50_ns >= 4.9e6 and spans.frame.p50_ns < 1e8)
    assert.equal(slowest.duration_ns, spans.frame.max_ns)
    assert.is_true(slowest.start_ns > 0.34e9 and slowest.duration_ns > 0.4e9)
    assert.equal(4, slowest.lines[1].line)
    assert.is_true(slowest.lines[1].excess_ns > 0.3e9)
    assert.equal(8, slowest.lines[1].callers[1].line)
    assert.matches("^frame took .* of the excess was on app.lua:4, in ",
      answer(profile))
    assert.matches(answer(profile), result.errors, 1, true)
  end)

  it("give an outer span the lines of the inner, in any order", function()
    local spans = record(engine, [[
local outer, inner = lineprof.span "outer", lineprof.span "inner"
native.sleep(0.2)
outer:finish()
native.sleep(0.2)
inner:finish()
]])
    assert.is_true(seconds_on(spans.outer.slowest[1], 2) > 0.1)
    assert.equal(0, seconds_on(spans.outer.slowest[1], 4))
    assert.is_true(seconds_on(spans.inner.slowest[1], 2) > 0.1)
    assert.is_true(seconds_on(spans.inner.slowest[1], 4) > 0.1)
  end)

  it("keep interleaved requests apart, and blame the one that ran", function()
    local spans, profile = record(engine, [[
local function serve(id)
  local span = lineprof.span "request"
  coroutine.yield()
  if id == 20 then native.sleep(0.6) end
  coroutine.yield()
  span:finish()
end
local requests = {}
for id = 1, 30 do requests[id] = coroutine.wrap(serve) end
for round = 1, 3 do
  for step = 1, 30 do
    -- The slow request is the last to begin and the first to end.
    local id = round == 1 and (step + 19) % 30 + 1 or (step + 18) % 30 + 1
    requests[id](id)
  end
  native.sleep(round == 3 and 0 or 0.02)
end
]])
    local culprits = 0
    for _, span in ipairs(spans.request.slowest) do
      if seconds_on(span, 4) > 0.3 then
        culprits = culprits + 1
      else
        assert.is_true(span.suspended_ns > 0.3e9)
        assert.is_true(seconds_on(span, 3) > 0.3)
        assert.is_true(span.lines[1].suspended)
      end
      assert.equal(0, seconds_on(span, 16))
    end
    assert.same({ request = "30+0" }, counts(spans))
    assert.equal(1, culprits)
    assert.matches("was on app.lua:4, in ", answer(profile))
    -- 29 requests waited on line 3 while the slow one ran.
    assert.is_true(profile:line(3).suspended_ns > 29 * 0.3e9)
    assert.is_true(profile:line(3).total_ns < 0.3e9)
    assert.matches("suspended", profile:listing())
  end)

  it("count as suspended what the profiler does for others", function()
    local spans = record(engine, [[
local request = coroutine.wrap(function()
  local span = lineprof.span "request"
  coroutine.yield()
  span:finish()
end)
request()
local stop, count = os.clock() + 0.3, 0
repeat for _ = 1, 1000 do count = count + 1 end until os.clock() > stop
request()
]])
    local span = spans.request.slowest[1]
    assert.is_true(span.suspended_ns > 0.7 * span.duration_ns)
  end)

  it("count what a resumed coroutine does as running", function()
    local spans = record(engine, [[
coroutine.wrap(function()
  local span = lineprof.span "job"
  coroutine.wrap(function() native.sleep(0.3) end)()
  span:finish()
end)()
]])
    assert.is_true(seconds_on(spans.job.slowest[1], 3) > 0.2)
    assert.is_true(spans.job.slowest[1].suspended_ns < 0.1e9)
  end)

  it("count those that nothing finished, and do not time them", function()
    local spans, profile = record(engine, [[
for _ = 1, 50 do
  coroutine.wrap(function()
    local _ = lineprof.span "dropped"
    coroutine.yield()
  end)()
end
collectgarbage()
native.sleep(0.02)
local paused = lineprof.span "paused"
lineprof.pause()
lineprof.span("unseen"):finish()
lineprof.resume()
paused:finish()
kept = lineprof.span "open"
]])
    assert.same({ dropped = "0+50", paused = "0+1", open = "0+1" },
      counts(spans))
    assert.is_nil(spans.open.p50_ns)
    assert.matches("Left out: 50 spans of dropped",
      profile:listing("--format", "spans"))
  end)

  versions.it_since("5.4", "end when their variable is closed", function()
    local spans = record(engine, [[
pcall(function() local _ <close> = lineprof.span "closed" error "stop" end)
local request = coroutine.create(function()
  local _ <close> = lineprof.span "cancelled"
  coroutine.yield()
end)
coroutine.resume(request)
native.sleep(0.4)
coroutine.close(request)
]])
    assert.same({ closed = "1+0", cancelled = "1+0" }, counts(spans))
    assert.is_true(spans.cancelled.max_ns > 0.4e9)
    assert.is_true(spans.closed.max_ns < 0.3e9)
  end)

  it("send names past the limit to one row", function()
    local spans, profile = record(engine, [[
for number = 1, 300 do lineprof.span("GET /" .. number):finish() end
]])
    assert.equal(257, #profile.spans)
    assert.equal(44, spans["(overflow: other spans)"].count)
  end)

  it("start afresh in a forked child", function()
    local workspace = select(2, record(engine, [[
for _ = 1, 3 do lineprof.span("job"):finish() end
local inherited = lineprof.span "job"
local child = native.fork()
inherited:finish()
lineprof.span("job"):finish()
if child ~= 0 then native.wait(child) end
]])).workspace
    local child = workspace:list "lineprof%.%d+$"[1]
    assert.equal(1, Profile.load(workspace, child).spans[1].count)
    assert.equal(5, Profile.load(workspace, "app.lua.lineprof").spans[1].count)
  end)
end)

engines.describe("spans", function(engine)
  local function check_ends_early(program, setting, expected)
    local spans = record(engine, program .. "\nnative.sleep(0.4)", setting)
    assert.same(expected, counts(spans))
    for name, series in pairs(spans) do
      assert.is_true((series.max_ns or 0) < 0.3e9, name)
    end
  end

  it("end when an error drops their function", function()
    check_ends_early([[
local kept = {}
local function begin(name) kept[name] = lineprof.span(name) end
local function marked() error "stop" end
local function fail(name) begin(name) marked() end
pcall(fail, "caught")
coroutine.resume(coroutine.create(fail), "in a coroutine")
coroutine.wrap(function() pcall(fail, "caught there") native.sleep(0.4) end)()
pcall(coroutine.wrap(function()
  begin "outer"
  coroutine.wrap(fail) "inner"
end))
]], "span=marked,quiet", {
      caught = "1+0", ["in a coroutine"] = "1+0", ["caught there"] = "1+0",
      outer = "1+0", inner = "1+0", marked = "4+0",
    })
  end)

  it("outlast their function's return, and the errors of others", function()
    local spans = record(engine, [[
local function begin() return (lineprof.span "request") end
local function deeper() local span = begin() return span end
local _, span = pcall(deeper)
pcall(function() pcall(error) error "unrelated" end)
native.sleep(0.2)
span:finish()
]])
    assert.is_true(spans.request.max_ns > 0.2e9)
  end)

  it("are made of functions, by name, glob and place", function()
    check_ends_early([[
local game = {}
function game.update(depth) if depth > 0 then game.update(depth - 1) end end
local function draw_sky() end
local function draw_sea() return draw_sky() end
local anonymous = { function() math.floor(1) end }
for _ = 1, 7 do game.update(3) draw_sea() anonymous[1]() end
]], "span=update,span=draw_*,span=app.lua:5,span=math.floor,quiet", {
      ["game.update"] = "7+0", draw_sky = "7+0", draw_sea = "7+0",
      ["app.lua:5"] = "7+0", ["math.floor"] = "7+0",
    })
  end)

  it("last through a tail call and a yield", function()
    local spans = record(engine, [[
local function wait() coroutine.yield() native.sleep(0.1) end
local function handle() return wait() end
local resume = coroutine.wrap(function() handle() native.sleep(0.6) end)
resume()
native.sleep(0.2)
resume()
]], "span=handle,quiet")
    local span = spans.handle.slowest[1]
    assert.is_true(span.duration_ns > 0.3e9 and span.duration_ns < 0.85e9)
    assert.is_true(span.suspended_ns > 0.1e9 and span.running_ns > 0.05e9)
  end)

  it("tell two functions of one name apart, and a name of none", function()
    local spans, profile = record(engine, [[
do local function update() end update() end
do local function update() end update() update() end
]], "span=update,span=updaet,quiet")
    local name = "update (" .. profile.workspace:path "":match "([^/]+)/$"
    assert.same({ [name .. "/app.lua:1)"] = "1+0",
      [name .. "/app.lua:2)"] = "2+0" }, counts(spans))
    assert.matches("No function that span=updaet names", profile:all_notes())
    assert.not_matches("span=update", profile:all_notes())
  end)

  it("take a list of functions from Lua", function()
    local workspace = engine:run [[
local lineprof = require "lineprof"
local function first() end
local function second() end
lineprof.start { span = { "first", "second" }, engine = jit and "hook" }
first() second()
lineprof.stop():save "own.lineprof"
first()
]]
    assert.equal(2, #Profile.load(workspace, "own.lineprof").spans)
  end)
end)

if build.is_luajit then return end

it("refuses span=FUNCTION under an engine that sees no calls", function()
  local workspace = Workspace.new { ["app.lua"] = "" }
  local result =
    workspace:run(engines.sample:lua_with("span=update", { "app.lua" }))
  assert.not_equal(0, result.status)
  assert.matches("sample engine .* sees no calls", result.errors)
end)
