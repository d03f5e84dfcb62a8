/* A coroutine cannot yield from under a C function, so the wrapper is Lua. */
#include "recording/wrap.h"

#include "code/codes.h"

/* Passing the results on keeps the wrapper's frame during the call. */
static const char wrapper[] = "local call = ...\n"
                              "local function pass(...) return ... end\n"
                              "return function(...)\n"
                              "  return pass(call(...))\n"
                              "end";

/* The engines know the wrapper by its code, and it calls no C function. */
int lp_call_wrapped(lua_State *state) { return lua_gettop(state); }

void lp_wrap(lua_State *state) {
  if (luaL_loadbuffer(state, wrapper, sizeof wrapper - 1,
                      lp_wrapper_chunk_name) != LUA_OK) {
    lua_error(state);
  }
  lua_insert(state, -2);
  lua_call(state, 1, 1);
}
