-- What is only for x86-64 says so elsewhere. scripts/portability runs this.
local Workspace = require "support.workspace"
local build = require "support.build"
local hosts = require "support.hosts"
local text = require "support.text"

local it_on_arm64 = build.system == "emulator" and it or pending

local function refusal(command)
  local workspace = Workspace.new { ["app.lua"] = "print 'ran'" }
  local result = workspace:run(command)
  assert.not_equal(0, result.status)
  assert.same({ "", {} }, { result.output, workspace:list "lineprof" })
  return result.errors
end

describe("on arm64", function()
  it_on_arm64("the remote engine refuses to stop threads", function()
    for _, command in ipairs {
      { "sh", "-c", '"$0" attach $$; exit $?', build.command },
      hosts.exec { "--engine", "remote", build.stock_lua, "app.lua" },
    } do
      text.assert_contains(refusal(command), "only on x86-64")
    end
  end)

  local it_with_5_1 = hosts.versions()[1] == "5.1" and it_on_arm64 or pending

  it_with_5_1("the module refuses LuaJIT", function()
    text.assert_contains(refusal {
      build.stock_lua:gsub("[^/]*$", "luajit", 1), "-l", "lineprof", "app.lua",
      environment = {
        LINEPROF = "1",
        LUA_CPATH = hosts.build_directory .. "/lib/lua/5.1/?.so",
      },
    }, "for x86-64")
  end)
end)
