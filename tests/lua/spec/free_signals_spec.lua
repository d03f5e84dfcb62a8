-- Programs that handle a signal only where they find its default action.
local Profile = require "support.profile"
local Workspace = require "support.workspace"
local build = require "support.build"
local engines = require "support.engines"
local hosts = require "support.hosts"
local systems = require "support.systems"

local module = build.module_path:gsub("%?", "lineprof")
local setting = "quiet,out=out"
local files = {
  ["app.lua"] = "local _ = 1\n",
  ["load.lua"] = "require 'lineprof'\nlocal _ = 1\n",
}

-- Each starts an application of tests/applications/, and leaves a state open.
local function with_wired_library(...)
  return hosts.exec { "-q", "-o", "out", ... }
end

local function with_module(preload)
  local environment = engines.hook:lua_with(setting, {}).environment
  return {
    -- As a word for `env`, so that it goes into no other program.
    ("LD_PRELOAD=%s %s"):format(build.sanitizer_runtime or "", preload),
    hosts.application "direct", "leave-open", "load.lua",
    environment = environment,
  }
end

local applications = {
  { "the wired library", hidden = true, command = function()
    return with_wired_library(hosts.application "direct",
      "leave-open", "app.lua")
  end },
  { "liblineprof_lua", hidden = true, command = function()
    return {
      hosts.application "attached", "leave-open", "app.lua",
      environment = { LINEPROF = setting },
    }
  end },
  { "the preloaded module", hidden = true, command = function()
    return with_module "./module.so"
  end },
  { "the module", command = function() return with_module "" end },
  { "the wired library in a plug-in", command = function()
    return with_wired_library(hosts.application "loader",
      hosts.application "libapplication_plugin.so", "leave-open", "app.lua")
  end },
}

for _, application in ipairs(applications) do
  local function run(actions, expected_signal)
    local workspace = Workspace.new(files)
    -- Through a link, because the build's own path may have a space.
    workspace:succeed { "ln", "-s", module, "module.so" }
    local command = application.command()
    for word in actions:gmatch "%S+" do table.insert(command, word) end
    command.expected_signal = expected_signal
    local result =
      workspace:run(hosts.prefixed({ "env", "--default-signal" }, command))
    return result, workspace
  end

  local function assert_saved(actions)
    local result, workspace = run(actions .. " raise 15 wait 30000", 15)
    assert.equal(15, result.signal)
    assert.is_true(Profile.load(workspace, "out").elapsed_ns > 0)
  end

  describe(("an application with %s"):format(application[1]), function()
    local it_in_time = application.hidden and it
      or systems.it_except { emulator = "starting can outlast the head start" }

    it_in_time("finds SIGINT and SIGTERM free, and gets them", function()
      local result = run "adopt 2 adopt 15 wait 400 raise 15"
      assert.same({ 0, "quit" }, { result.status, result.output })
    end)

    it("that leaves SIGTERM alone has its profile saved", function()
      assert_saved(application.hidden and "" or "wait 1500")
    end)

    if not application.hidden then return end

    it("finds every ending free at any time", function()
      local result = run "wait 400 adopt 1 adopt 2 adopt 13 adopt 15 raise 13"
      assert.same({ 0, "quit" }, { result.status, result.output })
    end)

    it("that puts the default back has its profile saved", function()
      assert_saved "borrow 15"
    end)
  end)
end

describe("a module under lineprof-lua", function()
  it("finds SIGTERM free at any time", function()
    local _, result = engines.dispatch:profile [[
local native = require "native"
native.sleep(0.4)
print(native.catch "TERM")
]]
    assert.equal("true\n", result.output)
  end)
end)
