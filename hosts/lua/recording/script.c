#include "recording/script.h"

#include "vm/portable.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* Pushes a key and its value. It searches, since making the key could fail. */
static bool push_field(lua_State *state, const char *name) {
  for (lua_pushnil(state); lua_next(state, -2); lua_pop(state, 1)) {
    if (lua_type(state, -2) == LUA_TSTRING &&
        strcmp(lua_tostring(state, -2), name) == 0) {
      return true;
    }
  }
  return false;
}

/* The standalone interpreter keeps it in arg[0]. */
static char *read_arg(lua_State *state) {
  char *name = NULL;
  int top = lua_gettop(state);
  vm_push_globals(state);
  if (lua_istable(state, -1) && push_field(state, "arg") &&
      lua_istable(state, -1)) {
    lua_rawgeti(state, -1, 0);
    name = lua_type(state, -1) == LUA_TSTRING ? strdup(lua_tostring(state, -1))
                                              : NULL;
  }
  lua_settop(state, top);
  return name;
}

/* The first word that is neither the program, an option nor an option's value.
 */
static char *read_command_line(void) {
  FILE *words = fopen("/proc/self/cmdline", "re");
  char *word = NULL;
  size_t size = 0;
  bool found = false;
  for (bool skips = true;
       words != NULL && !found && getdelim(&word, &size, '\0', words) > 0;) {
    found = !skips && (word[0] != '-' || word[1] == '\0');
    skips = !skips && (strcmp(word, "-e") == 0 || strcmp(word, "-l") == 0);
  }
  if (words != NULL) {
    fclose(words);
  }
  if (!found) {
    free(word);
  }
  return found ? word : NULL;
}

char *lp_find_script(lua_State *state) {
  char *name = read_arg(state);
  if (name == NULL && VM_SETS_ARG_LATE &&
      (fnmatch("*lua", program_invocation_name, 0) == 0 ||
       fnmatch("*lua5*[12]", program_invocation_name, 0) == 0)) {
    name = read_command_line();
  }
  if (name != NULL && strcmp(name, "-") == 0) {
    free(name);
    return strdup("stdin");
  }
  return name;
}
