local Profile = require "support.profile"
local Workspace = require "support.workspace"
local build = require "support.build"
local engines = require "support.engines"
local hosts = require "support.hosts"

local program = [[
#!/usr/bin/env luajit
local sum = 0
for step = 1, 4e6 do
  sum = sum + math.sin(step)
end
print(jit.status(), ...)
]]

local function check(workspace, name, engine)
  local profile = Profile.load(workspace, name)
  assert.matches("^LuaJIT 2", profile.runtime)
  assert.equal(engine, profile.engine)
  assert.equal(4, hosts.busiest_line(profile, "app.lua"))
end

-- A sanitized module needs its runtime first, and no path to a module.
local environment = {
  LD_PRELOAD = build.sanitizer_runtime,
  ASAN_OPTIONS = engines.hook.environment.ASAN_OPTIONS,
}

describe("LuaJIT is profiled by", function()
  for _, choice in ipairs { "jit", "auto" } do
    it("run --lua " .. choice, function()
      local workspace = Workspace.new { ["app.lua"] = program }
      assert.equal("true\tword\n", workspace:succeed({
        build.command, "run", "-q", "--lua", choice, "app.lua", "word",
        environment = environment,
      }).output)
      check(workspace, "app.lua.lineprof", "sample")
    end)
  end

  it("exec, though it is static, a grandchild and told -E", function()
    local workspace = Workspace.new { ["app.lua"] = program }
    local result = workspace:succeed(hosts.exec {
      "-q", "-o", "out", "sh", "-c", '"$0" -E app.lua; true', build.stock_lua,
      environment = environment,
    })
    assert.same({ "true\n", "" }, { result.output, result.errors })
    check(workspace, workspace:list "^out"[1], "sample")
  end)

  it("exec under hook, which offers the module", function()
    local workspace = Workspace.new {
      ["app.lua"] = "for _ = 1, 500 do\nmath.abs(1)\nend\n"
        .. "print(require 'lineprof'.running(), debug.gethook())",
    }
    assert.equal("true\tnil\t\t0\n", workspace:succeed(hosts.exec {
      "-q", "-o", "out", "--engine=hook", build.stock_lua, "app.lua",
      environment = environment,
    }).output)
    assert.equal(500, Profile.load(workspace, "out"):line(2).hits)
  end)
end)

it("names LuaJIT's engines to whoever asks for dispatch", function()
  local workspace = Workspace.new { ["app.lua"] = "" }
  local result = workspace:run {
    build.command, "run", "--lua=jit", "--engine=dispatch", "app.lua",
    environment = environment,
  }
  assert.equal(2, result.status)
  assert.matches("^lineprof: LuaJIT has no dispatch engine; [^\n]*\n$",
    result.errors)
end)

it("leaves `arg` as it would be, and the script in sight", function()
  local workspace = Workspace.new { ["app.lua"] = "print(arg[-2], arg[-1])" }
  assert.equal("nil\tluajit\n", workspace:succeed({
    build.command, "run", "-q", "--lua=jit", "app.lua",
    environment = environment,
  }).output)
  assert.matches("Command: +luajit [^\n]* app.lua\n",
    Profile.load(workspace, "app.lua.lineprof"):listing())
end)

describe("the C API, on three states in three threads,", function()
  local embedder = hosts.build_directory .. "/tests/luajit/luajit_embedder"

  local function run(engine, rounds)
    local workspace = Workspace.new()
    for index, name in ipairs { "a", "b", "c" } do
      workspace:write(name, ("\n"):rep(index - 1) .. ([[
local sum = 0 for step = 1, %d do
  sum = sum + math.sin(step)
end]]):format(rounds * index))
    end
    workspace:succeed { embedder, engine, "a", "b", "c" }
    return workspace
  end

  it("samples each", function()
    local workspace = run("sample", 3e6)
    for index, name in ipairs { "a", "b", "c" } do
      local profile = Profile.load(workspace, name .. ".lineprof")
      assert.equal(1, #profile.files)
      assert.equal(index + 1, hosts.busiest_line(profile, name))
      assert.is_true(profile:share(profile.compiled_ns) > 0.5)
    end
  end)

  it("counts each", function()
    local workspace = run("hook", 5e4)
    for index, name in ipairs { "a", "b", "c" } do
      assert.equal(5e4 * index,
        Profile.load(workspace, name .. ".lineprof"):line(index + 1, name).hits)
    end
  end)
end)
