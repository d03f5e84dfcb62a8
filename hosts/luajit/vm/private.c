#include "vm/private.h"

#include "vm/calls.h"
#include "vm/check.h"

/* A state keeps this where the period of its hook goes, for any copy to see. */
enum { PRIVATE_MARK = 0x6c70726f };

lua_State *vm_new_private_state(lua_Alloc allocate, void *data) {
  lua_State *state = lua_newstate(allocate, data);
  if (state != NULL) {
    lua_sethook(state, NULL, 0, PRIVATE_MARK);
  }
  return state;
}

bool vm_is_private(lua_State *state) {
  return lua_gethookcount(state) == PRIVATE_MARK;
}

static bool is_opening(const void *address, uintptr_t stack_pointer) {
  enum { FARTHEST_ENTRY = 4096 };
  const vm_reader reader = {.copies = true};
  raw_thread thread;
  raw_value function = 0;
  vm_call call;
  return vm_peek(&reader, address, &thread, sizeof thread) &&
         thread.type == RAW_THREAD_TYPE &&
         thread.entry - stack_pointer < FARTHEST_ENTRY &&
         vm_peek(&reader, thread.base - RAW_FRAME_SLOTS, &function,
                 sizeof function) &&
         raw_read_callable(&reader, function, &call) &&
         call.native == luaopen_package;
}

/* The words are another function's, between which a sanitizer leaves gaps. */
lua_State *vm_find_opening_state(void *const *words, size_t count) {
  for (size_t index = 0; index < count; index++) {
    void *word = NULL;
    if (lineprof_copy_memory(&word, words + index, sizeof word) &&
        is_opening(word, (uintptr_t)words)) {
      return word;
    }
  }
  return NULL;
}
