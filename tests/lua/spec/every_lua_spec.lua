-- The command's ways to each version of Lua that was built.
local Profile = require "support.profile"
local Workspace = require "support.workspace"
local build = require "support.build"
local hosts = require "support.hosts"
local text = require "support.text"

local app = [[
local sum = 0
for index = 1, 30 do
  sum = sum + index
end
print(_VERSION, sum)
]]

local function check_profile(workspace, name, version, engine)
  local profile = Profile.load(workspace, name)
  assert.equal(engine or "dispatch", profile.engine)
  assert.equal("Lua " .. version, profile.runtime:sub(1, 7))
  assert.same({ 1, 31, 30, [5] = 1 }, profile:nonzero_hits "app.lua")
end

local function output_of(version) return ("Lua %s\t465\n"):format(version) end

local function run(...) return { build.command, "run", ... } end

local runners = hosts.application "runners"
local plugins = {}

for _, version in ipairs(hosts.versions()) do
  for _, name in ipairs { version, version .. "-c++" } do
    local path = hosts.application("librunner" .. name .. ".so")
    if Workspace.new():has(path) then
      plugins[#plugins + 1] = { name = name, version = version, path = path }
    end
  end

  describe("run on Lua " .. version, function()
    it("is chosen by --lua", function()
      local workspace = Workspace.new { ["app.lua"] = app }
      assert.equal(output_of(version),
        workspace:succeed(run("--lua", version, "app.lua")).output)
      check_profile(workspace, "app.lua.lineprof", version)
    end)

    it("is chosen by the #! line, under auto", function()
      for _, line in ipairs {
        "/usr/bin/lua%s", "/usr/bin/env lua%s", " /opt/luajit/lua-%s -W\r",
      } do
        local workspace =
          Workspace.new { tool = "#!" .. line:format(version) .. "\n" .. app }
        assert.equal(output_of(version),
          workspace:succeed(run("--lua=auto", "tool")).output)
      end
    end)

    -- Debian 12 has no lua5.5, and a sanitized module needs its runtime first.
    local has_stock = version ~= "5.5" and not build.sanitizer_runtime
    local it_with_stock = has_stock and it or function() end

    it_with_stock("falls back to the stock interpreter", function()
      local workspace = Workspace.new { ["app.lua"] = app }
      workspace:succeed { "install", "-D", build.command, "bin/lineprof" }
      workspace:succeed { "ln", "-s", hosts.build_directory .. "/lib", "lib" }
      workspace:succeed { "bin/lineprof", "run", "--lua", version, "app.lua" }
      check_profile(workspace, "app.lua.lineprof", version, "hook")
    end)
  end)
end

describe("run --lua", function()
  it("takes auto for 5.4 where no version is named", function()
    for _, first in ipairs { "-- lua5.1", "#!/bin/env lua", "#!\n--lua51" } do
      local workspace = Workspace.new { tool = first .. "\n" .. app }
      assert.equal(output_of "5.4",
        workspace:succeed(run("--lua", "auto", "tool")).output)
    end
  end)

  it("leaves a script in a pipe unread", function()
    assert.equal(output_of "5.4", Workspace.new({ tool = app }):succeed({
      "sh", "-c", 'cat tool | "$0" run --lua auto /dev/stdin', build.command,
    }).output)
  end)

  it("refuses what is no version", function()
    local workspace = Workspace.new { tool = app }
    for choice, words in pairs {
      ["5.0"] = "bad value '5.0'", ["5.44"] = "bad value", [""] = "bad value",
    } do
      local result = workspace:run(run("--lua", choice, "tool"))
      assert.same({ 2, "" }, { result.status, result.output })
      text.assert_contains(result.errors, words)
    end
  end)
end)

describe("a script whose #! line names another Lua", function()
  local function outcome(code, ...)
    local workspace = Workspace.new { tool = "#!/usr/bin/lua5.1\n" .. code }
    local command = run(...)
    table.insert(command, "tool")
    local result = workspace:run(command)
    local _, hints = result.errors:gsub("use %-%-lua 5.1", "")
    return { result.status, hints }
  end

  it("is told the option when it fails, and keeps its status", function()
    assert.same({ 1, 1 }, outcome "setfenv(1, {})")
    assert.same({ 1, 1 }, outcome "local goto = 1")
    assert.same({ 7, 1 }, outcome "os.exit(7)")
  end)

  it("is not when it succeeds, is quiet, or had its version chosen", function()
    assert.same({ 0, 0 }, outcome [[os.execute(arg[-1] .. " absent.lua")]])
    assert.same({ 1, 0 }, outcome("error()", "-q"))
    assert.same({ 1, 0 }, outcome("error()", "--lua", "5.4"))
  end)
end)

describe("a script that is not Lua", function()
  local workspace = Workspace.new {
    ["x.wren"] = 'System.print("hello")\nvar x = 1\n',
    ["build"] = "#!/bin/sh\necho $HOME\n",
    ["broken.lua"] = "var x = 1\n",
    ["lua.d/broken"] = "var x = 1\n",
    ["works.conf"] = "x = 1\n",
  }

  it("is told what to use, after Lua's own error", function()
    for script, advice in pairs {
      ["x.wren"] = "another language; run takes Lua and Python",
      ["build"] = "another program.*lineprof exec",
      ["/bin/true"] = "compiled program.*lineprof exec",
    } do
      local result = workspace:run(run(script))
      assert.equal(1, result.status)
      assert.matches("ran on Lua 5.4, but .*" .. advice, result.errors)
    end
  end)

  it("is not what faulty Lua, or Lua by another name, is taken for", function()
    for _, script in ipairs { "broken.lua", "lua.d/broken", "works.conf" } do
      assert.not_matches("ran on Lua", workspace:run(run(script)).errors)
    end
  end)
end)

describe("exec", function()
  local function exec(...)
    -- gcc 12's LeakSanitizer can misjudge a plug-in's thread-local storage.
    local environment = { ASAN_OPTIONS = "intercept_tls_get_addr=0" }
    return hosts.exec {
      environment = environment, "-q", "-o", "out", runners, ...
    }
  end

  for _, plugin in ipairs(plugins) do
    it("finds the library for a plug-in on Lua " .. plugin.name, function()
      local workspace = Workspace.new { ["app.lua"] = app }
      local result = workspace:succeed(exec(plugin.path, "app.lua"))
      assert.same({ output_of(plugin.version), "" },
        { result.output, result.errors })
      check_profile(workspace, "out", plugin.version)
    end)

    if plugin.name ~= plugin.version then
      it("lets errors unwind C++ frames on Lua " .. plugin.name, function()
        local workspace = Workspace.new { ["app.lua"] = [[
for _ = 1, 2 do
  assert(not pcall(fail))
  assert(not coroutine.resume(coroutine.create(function() fail() end)))
end
]] }
        assert.equal(("unwound\n"):rep(4),
          workspace:succeed(exec(plugin.path, "app.lua")).output)
        assert.equal(2, Profile.load(workspace, "out"):line(2).hits)
      end)
    end
  end

  local function every_plugin()
    local command = exec()
    for _, plugin in ipairs(plugins) do
      table.move({ plugin.path, "app.lua" }, 1, 2, #command + 1, command)
    end
    return command
  end

  local function check_every_profile(workspace)
    for index, plugin in ipairs(plugins) do
      check_profile(workspace, index == 1 and "out" or "out." .. index,
        plugin.version)
    end
  end

  it("gives every library in one process its own profile", function()
    local workspace = Workspace.new { ["app.lua"] = app }
    assert.equal("", workspace:succeed(every_plugin()).errors)
    check_every_profile(workspace)
  end)

  it("saves them all when a signal ends that process", function()
    local workspace = Workspace.new {
      ["app.lua"] = app,
      ["wait.lua"] = 'io.open("ready", "w"):close() io.read()',
    }
    local command = every_plugin()
    table.move({ plugins[1].path, "wait.lua" }, 1, 2, #command + 1, command)
    local server <close> = hosts.start(workspace, command)
    server:await_file "ready"
    assert.equal(1, server:end_by("HUP", 1).signal)
    check_every_profile(workspace)
  end)
end)

describe("profiles of different versions", function()
  local versions = hosts.versions()
  local it_with_several = #versions > 1 and it or pending
  local workspace = Workspace.new { ["app.lua"] = [[
local one, two = function() return 1 end, function() return 2 end
for _ = 1, 10 do
  one()
  two(two())
end
]] }

  local function lineprof(...) return workspace:run { build.command, ... } end

  local function record(engine)
    for _, version in ipairs(versions) do
      workspace:succeed(
        run("--engine", engine, "--lua", version, "-o", version, "app.lua"))
    end
  end

  for _, engine in ipairs { "dispatch", "hook" } do
    it_with_several("add up by source, under " .. engine, function()
      record(engine)
      assert.equal(0, lineprof("merge", "-osum", table.unpack(versions)).status)
      assert.equal(0, lineprof("merge", "-osum", versions[1], "sum").status)
      local sum, runs = Profile.load(workspace, "sum"), #versions + 1
      assert.equal(#versions, select(2, sum.runtime:gsub("Lua", "")))
      assert.equal(10 * runs, sum:line(3).hits)
      assert.equal(10 * runs, sum:function_named("one").calls)
      assert.equal(20 * runs, sum:function_named("two").calls)
      text.assert_contains(sum:all_notes(), "instructions are left out")
      local refused = lineprof("report", "--format=bytecode", "sum")
      text.assert_contains(refused.errors, "adds up different runtimes")
    end)
  end

  it_with_several("compare by hits", function()
    record "dispatch"
    local result = lineprof("diff", versions[1], versions[2])
    assert.matches("^Same work[^\n]*: hits", result.output)
    text.assert_contains(result.output, "instructions are left out",
      "each runtime defines a hit", "Lua " .. versions[2])
    assert.equal(0, result.status)
  end)
end)
