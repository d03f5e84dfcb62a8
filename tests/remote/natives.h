/* All that a script can call in the target, which has no standard library. */
#ifndef LINEPROF_TESTS_REMOTE_NATIVES_H
#define LINEPROF_TESTS_REMOTE_NATIVES_H

#include <lua.h>
#include <stdatomic.h>

/* Set when standard input has ended. Scripts ask with `done()`. */
extern atomic_bool is_done;

/* Makes them globals, in a module `_G` as Lua's own libraries would. */
void open_natives(lua_State *state);

static inline int resume_thread(lua_State *thread, lua_State *from) {
#if LUA_VERSION_NUM == 501
  (void)from;
  return lua_resume(thread, 0);
#elif LUA_VERSION_NUM < 504
  return lua_resume(thread, from, 0);
#else
  int results = 0;
  return lua_resume(thread, from, 0, &results);
#endif
}

#endif
