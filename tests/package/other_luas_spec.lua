-- A Lua that loads another's module is told so. TEST_REFUSED_LUA names one more
-- to try, which is not 5.4.
local Workspace = require "support.workspace"
local build = require "support.build"
local hosts = require "support.hosts"
local packages = require "support.packages"
local text = require "support.text"

local module = build.module_path:gsub("?", "lineprof")

for _, lua in ipairs {
  "lua5.1", "lua5.2", "lua5.3", "luajit", os.getenv "TEST_REFUSED_LUA",
} do
  describe(lua, function()
    local workspace = Workspace.new { ["app.lua"] = "print 'ran'" }
    local banner = packages.shell(workspace, '"$1" -v 2>&1', lua)
    local name = banner:match "^LuaJIT" or banner:match "^Lua [%d.]+"

    local function assert_refused(command)
      local result = workspace:run(command)
      assert.same({ 1, "" }, { result.status, result.output })
      text.assert_contains(result.errors,
        ("lineprof: this is %s, and "):format(name))
    end

    for _, version in ipairs(hosts.versions()) do
      if (name == "LuaJIT" and "5.1" or name:sub(5, 7)) ~= version then
        it("is refused by the module for Lua " .. version, function()
          local path = ("%s/lib/lua/%s/?.so")
            :format(hosts.build_directory, version)
          assert_refused {
            lua, "-l", "lineprof", "app.lua",
            environment = { LUA_CPATH = path, LINEPROF = "1" },
          }
        end)
      end
    end

    it("can catch the refusal, and go on", function()
      assert.equal("false\n", workspace:succeed({
        lua, "-e", "print((pcall(require, 'lineprof')))",
        environment = { LUA_CPATH = build.module_path },
      }).output)
    end)

    it("is refused by lineprof run, when it goes by lua5.4", function()
      packages.shell(workspace, [[mkdir -p bin lib/lua/5.4
        cp "$1" bin && cp "$2" lib/lua/5.4
        ln -s "$(command -v "$3")" bin/lua5.4]], build.command, module, lua)
      assert_refused {
        "bin/lineprof", "run", "app.lua",
        environment = { PATH = workspace:path "bin" },
      }
    end)
  end)
end

describe("a program that hides a part of Lua 5.4", function()
  it("is told which function the module lacks", function()
    local workspace = Workspace.new {
      ["exports.map"] = "{ global: lua*; local: lua_copy; };",
      ["main.c"] = [[
#include <lauxlib.h>
#include <lualib.h>
int main(void) {
  lua_State *state = luaL_newstate();
  luaL_openlibs(state);
  return luaL_dostring(state, "print(select(2, pcall(require, 'lineprof')))");
}
]],
    }
    packages.shell(workspace, [[cc main.c $(pkg-config --cflags lua5.4) \
      -l:liblua5.4.a -lm -Wl,-E,--version-script=exports.map]])
    text.assert_contains(workspace:succeed({
      "./a.out", environment = { LUA_CPATH = build.module_path },
    }).output, "lineprof: this program does not export lua_copy")
  end)
end)
