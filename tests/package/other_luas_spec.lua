-- A Lua that is not 5.4 is told so. TEST_REFUSED_LUA names one more to try.
local Workspace = require "support.workspace"
local build = require "support.build"
local packages = require "support.packages"
local text = require "support.text"

local module = build.module_path:gsub("?", "lineprof")

for _, lua in ipairs {
  "lua5.1", "lua5.3", "luajit", os.getenv "TEST_REFUSED_LUA",
} do
  describe(lua, function()
    local workspace = Workspace.new { ["app.lua"] = "print 'ran'" }

    local function assert_refused(command)
      local banner = packages.shell(workspace, '"$1" -v 2>&1', lua)
      local name = banner:match "^LuaJIT" or banner:match "^Lua [%d.]+"
      local result = workspace:run(command)
      assert.same({ 1, "" }, { result.status, result.output })
      text.assert_contains(result.errors,
        ("lineprof: this is %s, and lineprof needs Lua 5.4"):format(name))
    end

    it("is refused by the module", function()
      assert_refused {
        lua, "-l", "lineprof", "app.lua",
        environment = { LUA_CPATH = build.module_path, LINEPROF = "1" },
      }
    end)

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
      ["exports.map"] = "{ global: lua*; local: lua_toclose; };",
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
    }).output, "lineprof: this program does not export lua_toclose")
  end)
end)
