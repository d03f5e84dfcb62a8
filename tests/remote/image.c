#include "image.h"

#include "natives.h"
#include "target.h"

#include <lauxlib.h>
#include <string.h>

/* Its stack is: the chunk, outer, run, and in a coroutine the rest. */
const char image_script[] = "local limits = { 1.5, 20, 'some text', true }\n"
                            "local object = { name = 'object' }\n"
                            "function object:descend(depth, ...)\n"
                            "  if depth == 0 then return (tools.freeze()) end\n"
                            "  for index = 1, limits[2] do\n"
                            "    self:descend(depth - 1, index)\n"
                            "    break\n"
                            "  end\n"
                            "end\n"
                            "local function outer()\n"
                            "  run(function() object:descend(1) end)\n"
                            "end\n"
                            "outer()\n";

static image pristine;
static _Alignas(16) uintptr_t arena[IMAGE_WORDS];
static size_t used;

/* Nothing is reused, so freed objects stay in the image as they would. */
static void *allocate(void *unused, void *old, size_t old_size, size_t size) {
  (void)unused;
  if (size == 0 || (old != NULL && size <= old_size)) {
    return size > 0 ? old : NULL;
  }
  void *block = &arena[used];
  used += (size + 15) / 16 * 16 / sizeof *arena;
  assert(used <= IMAGE_WORDS);
  return old != NULL ? memcpy(block, old, old_size) : block;
}

static int freeze(lua_State *state) {
  pristine.address = (uintptr_t)arena;
  pristine.count = used;
  pristine.threads[1] = (uintptr_t)state;
  pristine.stack = (uintptr_t)__builtin_frame_address(0);
  memcpy(pristine.words, arena, sizeof arena);
  return 0;
}

static int run(lua_State *state) {
  lua_State *thread = lua_newthread(state);
  lua_pushvalue(state, 1);
  lua_xmove(state, thread, 1);
  int status = resume_thread(thread, state);
  assert(status == 0);
  return 0;
}

/* One C function is in a module, and only its caller names the other. */
static void add_natives(lua_State *state) {
  lua_register(state, "run", run);
  lua_newtable(state);
  lua_newtable(state);
  lua_pushcfunction(state, freeze);
  lua_setfield(state, -2, "freeze");
  lua_pushvalue(state, -1);
  lua_setglobal(state, "tools");
  lua_setfield(state, -2, "tools");
  lua_setfield(state, LUA_REGISTRYINDEX, "_LOADED");
}

const image *pristine_image(void) {
  if (pristine.count > 0) {
    return &pristine;
  }
#if LUA_VERSION_NUM < 505
  lua_State *state = lua_newstate(allocate, NULL);
#else
  lua_State *state = lua_newstate(allocate, NULL, 1);
#endif
  pristine.threads[0] = (uintptr_t)state;
  add_natives(state);
  int status =
      luaL_loadbuffer(state, image_script, strlen(image_script), "@script") ||
      lua_pcall(state, 0, 0, 0);
  assert(status == 0 && pristine.count > 0);
  return &pristine;
}
