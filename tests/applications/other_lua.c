/* Stands for an application's own Lua, and says whether one got in beside it.
 */
#include "actions.h"

#include <dlfcn.h>
#include <stdio.h>

int perform_actions(char **words) {
  (void)words;
  puts(dlsym(RTLD_DEFAULT, "luaL_newstate") != NULL ? "mixed" : "alone");
  return 0;
}
