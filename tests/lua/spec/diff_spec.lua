local Workspace = require "support.workspace"
local build = require "support.build"
local engines = require "support.engines"
local json = require "dkjson"
local text = require "support.text"

local function record(workspace, name, ...)
  workspace:succeed { build.command, "run", "-q", "-o", name, ... }
end

local function diff(workspace, ...)
  local command = { build.command, "diff", ... }
  table.move({ "old", "new" }, 1, 2, #command + 1, command)
  return workspace:run(command)
end

-- Records two texts of app.lua, each in a directory of its own.
local function record_both(old, new, ...)
  local workspace = Workspace.new { ["one/app.lua"] = old,
    ["two/app.lua"] = new }
  for name, script in pairs { old = "one/app.lua", new = "two/app.lua" } do
    local words = { ... }
    words[#words + 1] = script
    record(workspace, name, table.unpack(words))
  end
  return workspace
end

local function row_with(output, part)
  for row in output:gmatch "[^\n]+" do
    if row:find(part, 1, true) then return (row:gsub(" +", " ")) end
  end
  error(("no row has %q in:\n%s"):format(part, output), 2)
end

local function assert_same_work(result)
  assert.equal(0, result.status, result.output)
  assert.matches("^Same work", result.output)
end

local function assert_trouble(result, ...)
  assert.equal(2, result.status)
  assert.equal("", result.output)
  text.assert_contains(result.errors, ...)
end

local double = "local function double(n)\n  local r = n\n  return r * 2\nend\n"
local triple = "local function triple(n)\n  local r = n\n  return r * 3\nend\n"
local calls = [[
local apply = pcall
for n = 1, 1000 do
  double(n)
  apply(function()
    return n
  end)
end
triple(1)
]]
local app = double .. triple .. calls

engines.describe("lineprof diff", function(engine)
  local function compare(old, new, ...)
    return diff(record_both(old, new, "--engine", engine.name), ...)
  end

  it("sees no change in comments, indentation or line ends", function()
    local edited = app:gsub("\n *", "\r\n\r\n-- A comment.\r\n\t\t")
    assert_same_work(compare(app, "-- A title.\n" .. edited))
  end)

  it("follows functions that moved", function()
    local first = "x = 1\n"
    assert_same_work(compare(first .. app, first .. triple .. double .. calls))
  end)

  it("follows a function and a variable that were renamed", function()
    local renamed = app:gsub("double", "twice"):gsub("apply", "try")
    assert_same_work(compare(app, renamed))
  end)

  it("shows what changed, biggest first, at its new place", function()
    local result = compare(app, "-- A title.\n" .. app:gsub("1000", "400")
      :gsub("triple%(1%)", "triple(triple(1))"))
    assert.equal(1, result.status)
    assert.matches("^Less work", result.output)
    text.assert_contains(row_with(result.output, "app.lua:4  return r * 2"),
      " -600 -60.0%")
    text.assert_contains(row_with(result.output, "triple (two/app.lua:6)"),
      " +2 +100% +1 +100%")
    assert.matches("r %* 2.*r %* 3", result.output)
    text.assert_contains(result.output, "< one/app.lua:10  for n = 1, 1000 do",
      "> two/app.lua:11  for n = 1, 400 do")
  end)

  it("marks lines and functions that came or went", function()
    local shorter = app:gsub("  apply%(.-end%)\n", "")
    local workspace = record_both(app, shorter, "--engine", engine.name)
    text.assert_contains(row_with(diff(workspace).output, "return n"),
      "-1,000 -100%", " - one/app.lua:13")
    local reverse = workspace:run { build.command, "diff", "new", "old" }
    assert.matches("^More work", reverse.output)
    text.assert_contains(row_with(reverse.output, "pcall"), "+1,000 new", " + ")
  end)
end)

describe("pairing files", function()
  local main = 'local root = arg[0]:match ".*/"\n'
    .. 'dofile(root .. "x/init.lua") dofile(root .. "y/init.lua")'

  it("tells namesakes apart in two checkouts", function()
    local workspace = Workspace.new {
      ["ci/1/main.lua"] = main, ["work/main.lua"] = main,
      ["ci/1/x/init.lua"] = app, ["work/x/init.lua"] = "-- x\n" .. app,
      ["ci/1/y/init.lua"] = double, ["work/y/init.lua"] = "-- y\n" .. double,
    }
    record(workspace, "old", "ci/1/main.lua")
    record(workspace, "new", "work/main.lua")
    assert_same_work(diff(workspace))
  end)

  it("knows a file that was renamed and edited", function()
    local workspace =
      Workspace.new { ["slow.lua"] = app, ["fast.lua"] = "-- Fast.\n" .. app }
    record(workspace, "old", "slow.lua")
    record(workspace, "new", "fast.lua")
    assert_same_work(diff(workspace))
  end)

  it("pairs code that has no text by its line numbers", function()
    local dumped = ("load(string.dump(load(%q, '=chunk')))()"):format(app)
    local stripped = ("load(string.dump(load(%q), true))()"):format(app)
    local result = diff(record_both(dumped .. stripped, dumped .. stripped))
    assert_same_work(result)
    text.assert_contains(result.output, "paired by number")
  end)
end)

describe("the tables of a diff", function()
  it("obey --top and the filters, which change no status", function()
    local workspace = record_both(app, (app:gsub("1000", "2000")))
    text.assert_contains(diff(workspace, "--top=1").output, "smaller; --top")
    local result = diff(workspace, "--exclude=app.lua", "--fail-above=5")
    assert.equal(1, result.status)
    text.assert_lacks(result.output, "app.lua")
    text.assert_contains(result.output, "hidden by the filters")
  end)

  it("keep a terminal's control codes out", function()
    local output = diff(record_both("", "print() -- \27[2J")).output
    text.assert_contains(output, "print() --")
    text.assert_lacks(output, "\27")
  end)
end)

describe("time in a diff", function()
  -- Makes a saved profile say that one line took `samples` of 1 ms.
  local function set_time(workspace, name, samples)
    local profile, time = json.decode(workspace:read(name)), samples * 1000000
    profile.functions = { profile.functions[1] }
    local main = profile.functions[1]
    main.sites = { 0, 0, 0, 0, 0, 0, 1, 0, time, 0, 0, 0 }
    main.kind, main.source = "script", 0
    profile.edges, profile.nodes = {}, { -1, 0, 1, 0, time }
    profile.elapsed_ns, profile.overhead_ns = time, 0
    profile.samples, profile.sample_ns = samples, 1000000
    workspace:write(name, json.encode(profile))
  end

  local function compare(old, new)
    local script = "repeat until os.clock() > 0.03"
    local workspace = record_both(script, script, "--engine=sample")
    set_time(workspace, "old", old)
    set_time(workspace, "new", new)
    local result = diff(workspace)
    assert.equal(0, result.status, result.errors)
    text.assert_lacks(result.output, "hits", "Hits", "nstructions")
    return result.output:match "[^\n]*", row_with(result.output, "repeat")
  end

  it("is noise when there are few samples", function()
    local answer, row = compare(10, 5)
    assert.equal("No clear change: time -50.0% (within noise)", answer)
    text.assert_contains(row, "-50.0%~")
  end)

  it("is noise when the machine's speed could explain it", function()
    assert.matches("^No clear change", (compare(100000, 105000)))
  end)

  it("is a finding otherwise", function()
    local answer, row = compare(1000, 500)
    assert.equal("Faster: time -50.0%", answer)
    text.assert_lacks(row, "~")
    assert.equal("Slower: time +100%", (compare(500, 1000)))
  end)

  it("is left out between clocks, or the diff refused if it is all", function()
    local workspace = record_both(app, app)
    record(workspace, "new", "--clock=cpu", "two/app.lua")
    local output = diff(workspace).output
    assert.matches("^Same work: instructions 0%%\n", output)
    text.assert_contains(output, "times are left out")
    record(workspace, "new", "--engine=sample", "two/app.lua")
    assert_trouble(diff(workspace), "share no count")
  end)
end)

describe("--fail-above", function()
  -- Each line is one hit.
  local function statements(count)
    return ("x = 1\n"):rep(count)
  end

  it("fails just above the limit, and not at it", function()
    local workspace =
      record_both(statements(1000), statements(1007), "--engine=hook")
    for limit, status in pairs { ["0.7"] = 0, ["0.7%"] = 0, ["250"] = 0,
      ["0.699"] = 1, ["0"] = 1 } do
      local result = diff(workspace, "--fail-above", limit)
      assert.equal(status, result.status, limit)
      text.assert_contains(result.output,
        (status == 0 and "Gate passed" or "Gate failed") .. ": hits +0.7%")
    end
  end)

  it("shows enough digits to tell the growth from the limit", function()
    -- 1 in 300 is 0.333...%, and 2 in 300 is 0.666...%.
    for _, case in ipairs {
      { 301, "0.3", "Gate failed: hits +0.33%, above the limit of +0.3%" },
      { 301, "0.333", "Gate failed: hits +0.3333%, above the limit" },
      { 302, "0.68", "Gate passed: hits +0.67%, within the limit of +0.68%" },
      { 601, "100", "Gate failed: hits +100.3%, above the limit of +100%" },
    } do
      local workspace =
        record_both(statements(300), statements(case[1]), "--engine=hook")
      text.assert_contains(diff(workspace, "--fail-above", case[2]).output,
        case[3])
    end
  end)

  it("passes the same work, and less", function()
    assert.equal(0, diff(record_both(app, app), "--fail-above=0").status)
    assert.equal(0, diff(record_both(app, double), "--fail-above=0").status)
  end)

  it("counts instructions if both profiles have them, else hits", function()
    local workspace = record_both("x = 1", "x = 1 x = 2 x = 3")
    local result = diff(workspace, "--fail-above=10")
    assert.equal(1, result.status)
    text.assert_contains(result.output, "Gate failed: instructions")
    record(workspace, "old", "--engine=hook", "one/app.lua")
    result = diff(workspace, "--fail-above=10")
    assert.equal(0, result.status)
    text.assert_contains(result.output, "Gate passed: hits 0%")
  end)

  it("refuses a profile without counts, or with none recorded", function()
    local workspace = record_both(app, app)
    record(workspace, "new", "--engine=sample", "two/app.lua")
    assert_trouble(diff(workspace, "--fail-above=1"), "'new' has none", "hook")
    record(workspace, "new", "--wrapped", "two/app.lua")
    assert_trouble(diff(workspace, "--fail-above=1"), "'new' counted no")
  end)

  it("refuses a loss that could hide work, but no other", function()
    local script = app .. [[
      local function down(n) if n > 0 then down(n - 1) end end
      down(100)
      for n = 1, 10 do load("return " .. n)() end]]
    local workspace = record_both(script, script, "--engine=hook")
    local function gate_with(limit)
      record(workspace, "new", "--engine=hook", limit, "two/app.lua")
      return diff(workspace, "--fail-above=0")
    end
    assert_trouble(gate_with "--max-sources=2", "incomplete", "max_sources")
    assert_trouble(gate_with "--max-depth=20", "incomplete", "max_depth")
    text.assert_contains(diff(workspace).output, "profile is incomplete")
    local result = gate_with "--max-paths=2"
    assert.equal(0, result.status, result.errors)
    text.assert_contains(result.output, "max_paths")
  end)

  it("warns when a change in time was spent off the CPU", function()
    local workspace = record_both("", "os.execute 'sleep 0.3'", "--engine=hook")
    local warning = "the old run was off the CPU for"
    text.assert_contains(diff(workspace).output, warning)
    -- The same wall time, as if it had all been spent computing.
    for _, name in ipairs { "old", "new" } do
      local saved = workspace:read(name)
      workspace:write(name, (saved:gsub('"user_ns": ?%d+',
        '"user_ns":' .. json.decode(saved).elapsed_ns)))
    end
    text.assert_contains(diff(workspace).output, "slower")
    text.assert_lacks(diff(workspace).output, warning)
  end)

  it("gives 2 for bad arguments", function()
    local workspace = Workspace.new()
    for _, limit in ipairs { "-1", "", "nan", "1e3", "0x1", "5%%", "1.2.3" } do
      assert_trouble(diff(workspace, "--fail-above=" .. limit), "percentage")
    end
    assert_trouble(diff(workspace), "cannot read 'old'")
    assert_trouble(diff(workspace, "third"), "needs two profiles")
  end)
end)
