#include "vm/live.h"

void vm_mark_native(lua_State *state, bool marked) {
#if LUA_VERSION_NUM > 501
  RAW_THREAD(state)->frame->context = marked;
#else
  (void)state;
  (void)marked;
#endif
}

const vm_proto *vm_proto_at(lua_State *state, int index) {
  const raw_closure *closure = lua_topointer(state, index);
  return (const vm_proto *)closure->proto;
}

/* A searcher returns the file's name after the function. */
const vm_proto *vm_loaded_proto(lua_State *state, const vm_string **argument) {
  const raw_thread *thread = RAW_THREAD(state);
  const raw_value *first = thread->frame->function + 1;
  for (const raw_value *slot = thread->top - 1;
       slot >= first && slot + 2 >= thread->top; slot--) {
    if (raw_proto_in(slot) != NULL) {
      bool is_text = first < slot && raw_is_string(first->tag);
      *argument = is_text ? (const vm_string *)first->as.string : NULL;
      return (const vm_proto *)raw_proto_in(slot);
    }
  }
  return NULL;
}
