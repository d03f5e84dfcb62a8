-- Lua 5.4 built with another luaconf.h works, or is refused with the cause.
local Profile = require "support.profile"
local Workspace = require "support.workspace"
local build = require "support.build"
local hosts = require "support.hosts"
local packages = require "support.packages"
local text = require "support.text"

local embedder = [[
#include <lauxlib.h>
#include <lineprof/lua.h>
#include <lualib.h>
int main(void) {
  lineprof_error error;
  lua_State *state = luaL_newstate();
  luaL_openlibs(state);
  puts(lineprof_lua_attach(state, &error) ? "attached" : error.message);
  puts(lineprof_lua_start(state, NULL, &error) ? "started" : error.message);
  int status = luaL_dostring(state, "print(6 * 7)");
  lua_close(state);
  return status;
}
]]

-- Returns a workspace with the programs `lua` and `embedder`. The source that
-- the build was given may be a folder or a tarball.
local function build_lua(name, value)
  local workspace = Workspace.new { ["embedder.c"] = embedder }
  packages.shell(workspace, [[
    source=$(sed -n 's/^LINEPROF_LUA_SOURCE:[A-Z]*=//p' "$3/CMakeCache.txt")
    mkdir source
    if [ -d "$source" ]; then cp -RL "$source/." source
    else tar -C source -xf "$source"; fi
    cd "$(dirname "$(find source -name lvm.c | head -n 1)")"
    sed -i -E "s/^#define $1\s.*/#define $1 $2/" luaconf.h
    grep -qx "#define $1 $2" luaconf.h
    echo '#define DEB_HOST_MULTIARCH ""' >lua5.4-deb-multiarch.h
    rm -f -- *.o luac.c ltests.c onelua.c
    cc -DLUA_USE_LINUX -c l*.c
    cc -o "$OLDPWD/lua" l*.o -Wl,-E -lm -ldl
    rm lua.o
    cc -o "$OLDPWD/embedder" -I. -I"$4/include" "$OLDPWD/embedder.c" l*.o \
      -L"$3/lib" -Wl,-E,-rpath,"$3/lib" -llineprof_lua -lm -ldl
  ]], name, value, hosts.build_directory, build.source_directory)
  return workspace
end

local function run_module(workspace, setting)
  return workspace:run {
    "./lua", "-l", "lineprof", "app.lua",
    environment = { LUA_CPATH = build.module_path, LINEPROF = setting },
  }
end

describe("a Lua with a larger LUA_IDSIZE", function()
  local workspace = build_lua("LUA_IDSIZE", "4096")

  -- Lua copies as much of a chunk's name into a lua_Debug as it has room for.
  workspace:write("app.lua", [[
local spin = load("for _ = 1, 1e5 do end", "=" .. ("name "):rep(800))
repeat
  coroutine.wrap(spin)()
until os.clock() > 0.2
for _ = 1, 7 do
  spin()
end
]])

  for _, engine in ipairs { "hook", "sample" } do
    it("is profiled under " .. engine, function()
      assert.equal(0, run_module(workspace, "quiet,engine=" .. engine).status)
      local profile = Profile.load(workspace, "app.lua.lineprof")
      assert.is_true(profile:seconds(3) > 0)
      assert.equal(engine == "hook" and 7 or nil, profile:line(6).hits)
    end)
  end

  it("is accepted by the C API", function()
    assert.equal("attached\nstarted\n42\n",
      workspace:succeed({ "./embedder" }).output)
  end)
end)

for _, case in ipairs {
  { "LUA_32BITS", "1" },
  { "LUAI_MAXSTACK", "15000" },
  { "LUAI_MAXSTACK", "8000000" },
} do
  local name, value = table.unpack(case)

  describe(("a Lua with %s at %s"):format(name, value), function()
    local workspace = build_lua(name, value)
    workspace:write("app.lua", "print 'ran'")

    it("is refused by the module", function()
      local result = run_module(workspace, "1")
      assert.same({ 1, "" }, { result.status, result.output })
      text.assert_contains(result.errors, "lineprof: ", name)
    end)

    it("is refused by the C API, and goes on", function()
      local refusal = "[^\n]*" .. name .. "[^\n]*\n"
      assert.matches("^" .. refusal:rep(2) .. "42\n$",
        workspace:succeed({ "./embedder" }).output)
    end)
  end)
end
