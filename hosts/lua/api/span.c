#include "api/span.h"

#include "vm/portable.h"

#include <lineprof/lua.h>

/*
 * Keys in the registry. A span that is open has the first metatable, and one
 * that is over has the second, which has no finalizer. That table is also the
 * one span that stands for all that are not recorded.
 */
static const char open_key;
static const char over_key;

/* Returns 0 for a span that is over already. */
static lineprof_span take_number(lua_State *state) {
  if (!lua_getmetatable(state, 1)) {
    lua_pushnil(state);
  }
  vm_push_registered(state, &over_key);
  if (lua_rawequal(state, -1, -2)) {
    return 0;
  }
  vm_push_registered(state, &open_key);
  luaL_argcheck(state, lua_isuserdata(state, 1) && lua_rawequal(state, -1, -3),
                1, "span expected, as in span:finish()");
  lua_pop(state, 1);
  lua_setmetatable(state, 1);
  return *(lineprof_span *)lua_touserdata(state, 1);
}

static int finish(lua_State *state) {
  lineprof_span span = take_number(state);
  if (span != 0) {
    lineprof_lua_span_finish(state, span);
  }
  return 0;
}

/* When it ended is not known, so it is only counted. */
static int abandon(lua_State *state) {
  lineprof_span span = take_number(state);
  const lp_recording *recording = lp_recording_of(state);
  if (recording != NULL) {
    lineprof_span_abandon(recording->recorder, span);
  }
  return 0;
}

int lp_begin_span(lua_State *state) {
  const char *name = luaL_checkstring(state, 1);
  if (lp_recording_of(state) == NULL) {
    vm_push_registered(state, &over_key);
    return 1;
  }
  /* First, so that neither an error nor a collection falls inside the span. */
  lineprof_span *span = lua_newuserdata(state, sizeof *span);
  *span = lineprof_lua_span_begin(state, name);
  vm_push_registered(state, *span != 0 ? &open_key : &over_key);
  lua_setmetatable(state, -2);
  return 1;
}

static void push_metatable(lua_State *state) {
  lua_newtable(state);
  lua_pushcfunction(state, finish);
  lua_setfield(state, -2, "finish");
  lua_pushcfunction(state, finish);
  lua_setfield(state, -2, "__close");
  lua_pushvalue(state, -1);
  lua_setfield(state, -2, "__index");
}

/* Spans that exist must stay spans if the module is loaded again. */
void lp_span_register(lua_State *state) {
  vm_push_registered(state, &open_key);
  bool is_done = !lua_isnil(state, -1);
  lua_pop(state, 1);
  if (is_done) {
    return;
  }
  push_metatable(state);
  lua_pushvalue(state, -1);
  lua_setmetatable(state, -2);
  vm_register(state, &over_key);
  push_metatable(state);
  lua_pushcfunction(state, abandon);
  lua_setfield(state, -2, "__gc");
  vm_register(state, &open_key);
}

void lp_span_declare(lp_natives *natives) {
  lp_natives_declare(natives, finish, "span:finish");
  lp_natives_declare(natives, abandon, "span:__gc");
}
