// The same plug-in for Lua's C++ builds. Its scripts can call fail(), which
// raises an error and says whether that unwound its frame.
#include <lua.hpp>

namespace {
struct Witness {
  ~Witness() { puts("unwound"); }
};

int fail(lua_State *state) {
  Witness witness;
  return luaL_error(state, "failed");
}
} // namespace

extern "C" int run_script(const char *path) {
  static lua_State *state;
  state = luaL_newstate();
  luaL_openlibs(state);
  lua_register(state, "fail", fail);
  return luaL_dofile(state, path);
}
