#include "exec/opening.h"

#include "api/state.h"
#include "vm/check.h"
#include "vm/portable.h"
#include "vm/private.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* `lineprof exec` learns from this file whether any state was seen. */
static void announce_state(void) {
  const char *path = getenv("LINEPROF_WITNESS");
  int file =
      path ? open(path, O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK) : -1;
  if (file >= 0) {
    ssize_t written = write(file, "+", 1);
    (void)written;
    close(file);
  }
}

/* The library has yet to name its table of loaders, but will take this one. */
static int offer_module(lua_State *state) {
  luaL_findtable(state, LUA_REGISTRYINDEX, "_LOADED.package", 0);
  luaL_findtable(state, LUA_REGISTRYINDEX, "_PRELOAD", 4);
  lua_setfield(state, -2, "preload");
  return lp_offer_module(state);
}

void lineprof_luajit_opening(void *const *words, size_t count) {
  lua_State *state = vm_find_opening_state(words, count);
  lineprof_error error;
  vm_sizes sizes;
  if (state != NULL && vm_is_private(state)) {
    return;
  }
  if (!vm_check(&sizes, &error) ||
      (state != NULL && vm_protect(state, offer_module, NULL) == LUA_OK &&
       !lp_follow_environment(state, &error))) {
    announce_state();
    lineprof_warn("a Lua state is not profiled: ", error.message);
  } else if (state != NULL) {
    announce_state();
  }
}
