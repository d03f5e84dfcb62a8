#include "vm/version.h"

#include "vm/layout.h"

#include <dlfcn.h>
#include <string.h>

/* It calls nothing of Lua's but luaL_error, which is the same in all. */
static void require_release(lua_State *state) {
  char name[32] = "LuaJIT";
  if (lua_ident != NULL) {
    vm_release(name);
  } else if (dlsym(RTLD_DEFAULT, "luaJIT_setmode") == NULL) {
    strcpy(name, "an unknown Lua");
  }
  if (strncmp(name, "Lua 5.4.", 8) != 0) {
    luaL_error(state,
               "lineprof: this is %s, and lineprof needs Lua 5.4; run the "
               "program with lua5.4 or lineprof-lua",
               name);
  }
}

#define DESCRIBE(symbol) {#symbol, &(symbol) != NULL},

/* An application may export only the part of Lua that it uses itself. */
static void require_symbols(lua_State *state) {
  const struct {
    const char *name;
    bool present;
  } symbols[] = {VM_WEAK_SYMBOLS(DESCRIBE)};
  for (size_t index = 0; index < sizeof symbols / sizeof *symbols; index++) {
    if (!symbols[index].present) {
      luaL_error(state,
                 "lineprof: this program does not export %s; link it with the "
                 "whole of Lua 5.4, and with -Wl,-E",
                 symbols[index].name);
    }
  }
}

void vm_require_version(lua_State *state) {
  require_release(state);
  require_symbols(state);
  luaL_checkversion(state);
}
