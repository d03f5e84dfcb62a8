-- What the exports refuse, leave out or bound. The figures that real readers
-- get from them are checked in heavy/export_readers_spec.lua.
local Workspace = require "support.workspace"
local build = require "support.build"
local engines = require "support.engines"
local text = require "support.text"

local call_graph_formats =
  { "callgrind", "pprof", "speedscope", "folded", "dprof" }

local function record(files, engine)
  local workspace = Workspace.new(files)
  workspace:succeed { build.command, "run", "-q", "--engine",
    engine or "dispatch", "app.lua" }
  return workspace
end

local function export(workspace, format, ...)
  local words = { build.command, "report", "--format", format, ... }
  words[#words + 1] = "app.lua.lineprof"
  return workspace:run(words)
end

local function assert_refused(result, ...)
  assert.equal(2, result.status)
  assert.equal("", result.output)
  text.assert_contains(result.errors, ...)
end

local function count(whole, pattern)
  return select(2, whole:gsub(pattern, ""))
end

describe("lcov", function()
  local two_files = { ["app.lua"] = 'dofile "b.lua"\n', ["b.lua"] = "x = 1\n" }

  it("names the engines that count", function()
    assert_refused(export(record(two_files, "sample"), "lcov"),
      "--engine dispatch or hook")
  end)

  it("follows the filters", function()
    local workspace = record(two_files)
    assert.equal("TN:\nSF:" .. workspace:path "b.lua"
      .. "\nFNF:0\nFNH:0\nDA:1,1\nLF:1\nLH:1\nend_of_record\n",
      export(workspace, "lcov", "--exclude", "app.lua").output)
    assert_refused(export(workspace, "lcov", "--include", "c.lua"), "filters")
  end)

  -- genhtml 2.1 and later wants that, and merges the functions of one line.
  it("starts each function on a counted line of its own", function()
    local output = export(record { ["app.lua"] = [[
      local function outer()
        return function() end
      end
      function global()
        return 1
      end
      local function never()

        return 2
      end
      outer()
    ]] }, "lcov").output
    text.assert_contains(output, "\nFN:3,outer:1\n", "\nFN:2,anonymous:2\n",
      "\nFN:4,global:4\n", "\nFN:9,never:7\n")
    local counted = {}
    for line in output:gmatch "\nDA:(%d+)" do counted[#counted + 1] = line end
    assert.equal("2 3 4 5 6 9 10 11", table.concat(counted, " "))
  end)

  it("leaves out what a reader could not open", function()
    local workspace = record {
      ["app.lua"] = [[
        dofile "two\nlines.lua"
        load("return 1", "@missing.lua")()
        load("return 2")()
        dofile "empty.lua"
        dofile "returns.lua"
        dofile "windows.lua"
      ]],
      ["empty.lua"] = "",
      ["returns.lua"] = "x = 1\rx = 2\r",
      ["windows.lua"] = "x = 1\r\nx = 2\r\n",
      ["two\nlines.lua"] = "return 3\n",
    }
    local output = export(workspace, "lcov").output
    assert.equal(2, count(output, "SF:"))
    text.assert_contains(output, "SF:" .. workspace:path "app.lua" .. "\n",
      "SF:" .. workspace:path "windows.lua" .. "\n")
  end)

  it("keeps the last text of a file that changed", function()
    local workspace = record { ["app.lua"] = [[
      for _, code in ipairs { "x = 1\nx = 2\n", "\n\nx = 3\n" } do
        io.open("b.lua", "w"):write(code):close()
        dofile "b.lua"
      end
    ]] }
    local output = export(workspace, "lcov", "--include", "b.lua").output
    assert.equal(1, count(output, "DA:"))
    text.assert_contains(output, "\nDA:3,1\n")
  end)
end)

it("the formats of the call graph refuse filters", function()
  local workspace = record { ["app.lua"] = "x = 1\n" }
  for _, format in ipairs(call_graph_formats) do
    assert_refused(export(workspace, format, "--exclude", "b.lua"), "--exclude")
  end
end)

engines.describe("a recording that starts inside a function", function(engine)
  local workspace

  setup(function()
    workspace = engine:run [[
      local lineprof = require "lineprof"
      local function leaf() end
      local function outer()
        lineprof.start()
        leaf()
        leaf()
        lineprof.stop():save "app.lua.lineprof"
      end
      outer()
    ]]
  end)

  it("has that function covered", function()
    text.assert_contains(export(workspace, "lcov").output,
      "FNDA:1,outer:3\n", "FNDA:2,leaf:2\n")
  end)

  it("has its calls in the trace", function()
    local trace = export(workspace, "dprof").output
    local id = trace:match "\n& (%x+) app.lua leaf:2\n"
    assert.equal(2, count(trace, "%+ " .. id .. "\n"))
  end)
end)

it("dprof caps the largest counts, and puts them in the names", function()
  local trace = export(record { ["app.lua"] = [[
    local function often() end
    local function oftener() end
    local function seldom() end
    for _ = 1, 400000 do often() oftener() oftener() end
    for _ = 1, 100000 do seldom() end
  ]] }, "dprof").output
  local function entries(name)
    local id = assert(trace:match("\n& (%x+) app.lua " .. name .. "\n"), name)
    return count(trace, "%+ " .. id .. "\n")
  end
  assert.equal(100000, entries "seldom:3")
  assert.near(200000, entries "often:1%[calls=400000%]", 5)
  assert.near(200000, entries "oftener:2%[calls=800000%]", 5)
  assert.equal(count(trace, "\n%+"), count(trace, "\n%-"))
end)

-- Writes a profile in which each native function calls the next, and takes
-- one nanosecond.
local function chain_of(names)
  local functions, edges, nodes = {}, {}, {}
  for index, name in ipairs(names) do
    local total = #names - index + 1
    functions[index] = ('{"name":"%s","source":-1,"first_line":0,'
      .. '"last_line":0,"kind":"native","identity":"0000000000000000",'
      .. '"sites":[0,0,1,0,0,0],"instructions":[],"operands":[]}'):format(name)
    edges[index] = ("%d,0,%d,1,0,0,%d,%d,1"):format(
      index - 2, index - 1, total, total)
    nodes[index] = ("%d,%d,0,0,1"):format(index - 2, index - 1)
  end
  return Workspace.new { ["app.lua.lineprof"] = ([[
    {"format":"lineprof","version":1,"command":"c","runtime":"r","engine":"e",
     "clock":"cpu","runs":1,"incomplete":0,"elapsed_ns":%d,"overhead_ns":0,
     "user_ns":0,"system_ns":0,"samples":0,"sample_ns":0,"collections":0,
     "peak_bytes":0,"growth_bytes":0,"measures":["counts"],"notes":[],
     "opcodes":[],"sources":[],"functions":[%s],"edges":[%s],"nodes":[%s]}
  ]]):format(#names, table.concat(functions, ","), table.concat(edges, ","),
    table.concat(nodes, ",")) }
end

it("labels stay apart, and none ends like a weight", function()
  local workspace = chain_of { "f", "f", "f#2", "a;b", "a_b", "line 12", " g " }
  text.assert_contains(export(workspace, "folded").output,
    "\nf#1;f#2;f#2#1;a_b#1;a_b#2;line 12#1;_g_ 1\n")
end)

it("a very deep tree is written once or not at all", function()
  local names = {}
  for index = 1, 50000 do names[index] = "f" .. index end
  local workspace = chain_of(names)
  for _, format in ipairs { "callgrind", "speedscope", "dprof" } do
    local result = export(workspace, format)
    assert.equal(0, result.status)
    text.assert_contains(result.output, "f50000")
    assert.is_true(#result.output < 150 * #names)
  end
  for _, format in ipairs { "pprof", "folded" } do
    assert_refused(export(workspace, format), "too deep", "speedscope")
  end
end)

it("a profile of nothing can be exported", function()
  local workspace = chain_of {}
  for _, format in ipairs(call_graph_formats) do
    local result = export(workspace, format)
    assert.same({ 0, "" }, { result.status, result.errors })
  end
end)
