/*
 * What `lineprof exec` preloads into every process, to notice LuaJIT's states.
 *
 * A LuaJIT that is linked statically calls none of its own functions through
 * the dynamic loader. But however it is linked, it asks the C library for
 * LUA_CPATH as it opens its package library. This stands in for getenv, and
 * loads the module only then.
 */
#include "exec/opening.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

static const char module_path[] = "../lua/5.1/lineprof/jit.so";

/* Otherwise a program with AddressSanitizer refuses to start after a preload.
 */
EXPORTED const char *__asan_default_options(void);
const char *__asan_default_options(void) { return "verify_asan_link_order=0"; }

/* A plug-in may have brought LuaJIT in for itself, where no module finds it. */
static bool expose_luajit(const void *caller) {
  Dl_info origin, found;
  if (!dladdr(caller, &origin)) {
    return false;
  }
  void *library = dlopen(origin.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  void *symbol = dlsym(library ? library : RTLD_DEFAULT, "luaJIT_setmode");
  bool is_luajit = symbol != NULL && dladdr(symbol, &found) &&
                   found.dli_fbase == origin.dli_fbase;
  if (is_luajit && library != NULL) {
    dlopen(origin.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
  }
  if (library != NULL) {
    dlclose(library);
  }
  dlerror();
  return is_luajit;
}

static lp_opening *load_module(void) {
  Dl_info own = {.dli_fname = ""};
  char path[PATH_MAX];
  dladdr(module_path, &own);
  const char *slash = strrchr(own.dli_fname, '/');
  snprintf(path, sizeof path, "%.*s%s",
           slash != NULL ? (int)(slash + 1 - own.dli_fname) : 0, own.dli_fname,
           module_path);
  void *module = dlopen(path, RTLD_NOW);
  lp_opening *opening = NULL;
  *(void **)&opening = module ? dlsym(module, "lineprof_luajit_opening") : NULL;
  if (opening == NULL) {
    fprintf(stderr, "lineprof: a Lua state is not profiled: %s\n", dlerror());
  }
  return opening;
}

/* The module opens states of its own, which must not come back here. */
__attribute__((noinline)) static void notice_state(const void *caller,
                                                   void *const *end) {
  static _Thread_local bool is_busy;
  if (is_busy) {
    return;
  }
  int saved_errno = errno;
  is_busy = true;
  lp_opening *opening = expose_luajit(caller) ? load_module() : NULL;
  if (opening != NULL) {
    void *const *start = __builtin_frame_address(0);
    opening(start, ((uintptr_t)end - (uintptr_t)start) / sizeof *start);
  }
  is_busy = false;
  errno = saved_errno;
}

/* The caller still needs its state, so that is in a register that this saves.
 */
EXPORTED char *getenv(const char *name) {
  __builtin_unwind_init();
  if (strcmp(name, "LUA_CPATH") == 0 && secure_getenv("LINEPROF") != NULL) {
    notice_state(__builtin_return_address(0), __builtin_frame_address(0));
  }
  return secure_getenv(name);
}
