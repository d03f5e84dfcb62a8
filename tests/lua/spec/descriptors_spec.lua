-- Descriptors that are closed, and go to the program's own files.
local Profile = require "support.profile"
local Workspace = require "support.workspace"
local build = require "support.build"
local engines = require "support.engines"
local hosts = require "support.hosts"

-- Its file is still open when the profile is saved.
local program = [[
if arg[1] then require("native").close(tonumber(arg[1])) end
data = assert(io.open("data", "w"))
data:write("mine"):flush()
require("native").sleep(0.05)
os.remove "gone/file" os.remove "gone"
os.exit(0)
]]

local function run(redirection, command)
  local workspace = Workspace.new {
    ["app.lua"] = program,
    ["open.lua"] = 'data = io.open("data", "w") data:write("mine"):flush()',
    ["gone/file"] = "",
  }
  local result = workspace:succeed(hosts.prefixed({
    "sh", "-c", 'exec "$@" ' .. redirection, "sh",
  }, command))
  assert.equal("mine", workspace:read "data")
  return workspace, result
end

engines.describe("the program's own file", function(engine)
  for _, setting in ipairs { "1", "quiet,listing=-", "quiet,out=gone/out" } do
    it(("on descriptor 2 gets nothing of %s"):format(setting), function()
      run("2>&-", engine:lua_with(setting, { "app.lua" }))
      run("", engine:lua_with(setting, { "app.lua", "2" }))
    end)
  end

  it("on descriptor 2 leaves the profile whole", function()
    local workspace = run("2>&-", engine:lua_with("1", { "app.lua" }))
    assert.equal(1, Profile.load(workspace, "app.lua.lineprof"):line(3).hits)
  end)

  for setting, number in pairs {
    ["listing=/dev/stdout"] = "1",
    ["out=/dev/stdout,every=0.01"] = "1",
    ["out=/dev/fd/3"] = "3",
  } do
    it(("is not taken for %s"):format(setting), function()
      local _, result = run("3>third",
        engine:lua_with("quiet," .. setting, { "app.lua", number }))
      assert.matches("not saved: descriptor " .. number, result.errors)
    end)
  end
end)

describe("lineprof run", function()
  it("saves to a descriptor, after snapshots", function()
    local workspace, result = run("3>third", {
      build.command, "run", "-q", "--every", "0.01", "-o", "/dev/fd/3",
      "app.lua",
    })
    assert.equal("", result.errors)
    assert.same({ "third" }, workspace:list "third")
    assert.equal(1, Profile.load(workspace, "third"):line(6).hits)
  end)
end)

describe("the wired library", function()
  it("does not warn of a state in the program's own file", function()
    run("2>&-", hosts.exec {
      "env", "LINEPROF=mistake", hosts.application "direct",
      "leave-open", "open.lua", "run", "gone/file",
      environment = { ASAN_OPTIONS = "detect_leaks=0" },
    })
  end)
end)
