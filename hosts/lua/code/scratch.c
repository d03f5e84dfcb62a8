#include "code/scratch.h"

#include "vm/check.h"
#include "vm/portable.h"

#include <string.h>

static void *allocate(void *recorder, void *block, size_t old_size,
                      size_t size) {
  (void)old_size;
  return lineprof_resize(recorder, block, size);
}

static int open_libraries(lua_State *scratch) {
  luaL_openlibs(scratch);
  return 0;
}

lua_State *lp_scratch_open(lineprof_recorder *recorder) {
  lua_State *scratch = vm_new_private_state(allocate, recorder);
  if (scratch == NULL) {
    return NULL;
  }
  if (vm_protect(scratch, open_libraries, NULL) != LUA_OK) {
    lua_close(scratch);
    return NULL;
  }
  return scratch;
}

bool lp_scratch_run(lua_State *scratch, const char *program) {
  if (luaL_loadbuffer(scratch, program, strlen(program), "=lineprof") ||
      lua_pcall(scratch, 0, 1, 0)) {
    lua_pop(scratch, 1);
    return false;
  }
  return true;
}
