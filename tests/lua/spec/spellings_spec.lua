-- One thing has many spellings, and each must mean the same.
local Workspace = require "support.workspace"
local build = require "support.build"
local engines = require "support.engines"
local json = require "dkjson"
local systems = require "support.systems"

local function record(files)
  local workspace = Workspace.new(files)
  workspace:succeed { build.command, "run", "-q", "-o", "saved", "app.lua" }
  return workspace
end

local function report(workspace, ...)
  return workspace:succeed({ build.command, "report", "saved", ... }).output
end

describe("a filter", function()
  local workspace = record {
    ["app.lua"] = "dofile 'src [1]/module.lua'",
    ["src [1]/module.lua"] = "return 1",
  }
  workspace:succeed { "ln", "-s", "src [1]", "link" }

  local function files_with(...)
    local names = {}
    for index, file in ipairs(json.decode(
      report(workspace, "--format", "json", ...)).files) do
      names[index] = file.path:match "[^/]*$"
    end
    return names
  end

  it("finds a file by any path that leads to it", function()
    for _, glob in ipairs {
      "link/module.lua", "link", "link/*", "src [1]//module.lua",
      "link/../src [1]/module.lua", workspace:path "link/*.lua",
    } do
      assert.same({ "module.lua" }, files_with("--include", glob), glob)
      assert.same({ "app.lua" }, files_with("--exclude", glob), glob)
    end
    assert.same({}, files_with("--include", "link/other*"))
  end)
end)

it("takes a function's whole name before a pattern", function()
  local workspace = record { ["app.lua"] = [[
local matrix = {}
matrix["*"] = function() end
function matrix.add() end
matrix["*"]() matrix.add()
]] }
  local function shown(name)
    local text = report(workspace, "--format", "functions", "--function", name)
    return { text:find 'matrix%["%*"%]' ~= nil, text:find "matrix.add" ~= nil }
  end
  assert.same({ true, false }, shown 'matrix["*"]')
  assert.same({ false, true }, shown "matrix.a*")
end)

local it_in_locale = systems.it_except { musl = "it has no decimal comma" }

it_in_locale("reads a fraction alike in a locale that has a comma", function()
  local workspace = Workspace.new { ["app.lua"] = [[
local lineprof = require "lineprof"
assert(os.setlocale "de_DE.ISO-8859-1" and tostring(0.5) == "0,5")
lineprof.start { every = 0.5, delay = 1e-5, out = "saved" }
lineprof.stop():listing { threshold = 0.5 }
print(select(2, pcall(lineprof.start, { every = 0.001 })))
]] }
  workspace:succeed {
    "localedef", "-i", "de_DE", "-f", "ISO-8859-1", "./de_DE.ISO-8859-1",
  }
  local command = engines.dispatch:lua { "app.lua" }
  command.environment.LOCPATH = workspace:path "."
  assert.matches("bad value '0%.001'", workspace:succeed(command).output)
end)

it("skips an unknown member whatever number it holds", function()
  local workspace = record { ["app.lua"] = "return '1e400'" }
  local text, expected = workspace:read "saved", report(workspace, "--all")
  workspace:write("saved", (text:gsub('"version":1,',
    '%0"later":[18446744073709551615,1e400,-1E+999,true],')))
  assert.equal(expected, report(workspace, "--all"))
  workspace:write("saved", (text:gsub('"runs":1', "%08446744073709551615")))
  assert.matches('"runs" is missing or has a bad value',
    workspace:run({ build.command, "report", "saved" }).errors)
end)

it("gives a very large growth as a factor", function()
  local workspace = Workspace.new { ["app.lua"] = "for _ = 1, arg[1] do end" }
  for name, rounds in pairs { old = "1", new = "50000" } do
    workspace:succeed {
      build.command, "run", "-q", "-o", name, "app.lua", rounds,
    }
  end
  local changes = workspace:run({ build.command, "diff", "old", "new" }).output
  assert.matches("\nhits +1 +50,000 +%+49,999 +50,000x\n", changes)
end)

it("shows a title with a path in it whole, as the command", function()
  local workspace = Workspace.new()
  workspace:succeed {
    "bash", "-c", 'exec -a "server: -c conf/site.conf" "$0"', build.wired_lua,
    input = "x = 1", environment = { LINEPROF = "quiet,out=saved" },
  }
  assert.matches("Command: +server: %-c conf/site.conf\n", report(workspace))
end)
