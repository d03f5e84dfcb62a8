#include "vm/live.h"

const vm_proto *vm_proto_at(lua_State *state, int index) {
  const raw_closure *closure = lua_topointer(state, index);
  return (const vm_proto *)closure->proto;
}

/* `load` and its like have the text as their first argument. */
static const vm_proto *proto_in(const raw_thread *thread, const raw_value *slot,
                                const vm_string **argument) {
  if (slot >= thread->top || slot->tag != RAW_LUA_CLOSURE) {
    return NULL;
  }
  const raw_value *first = thread->frame->function + 1;
  bool is_text = first < slot && raw_is_string(first->tag);
  *argument = is_text ? (const vm_string *)first->as.string : NULL;
  return (const vm_proto *)slot->as.closure->proto;
}

const vm_proto *vm_returned_proto(lua_State *state,
                                  const vm_string **argument) {
  const raw_thread *thread = RAW_THREAD(state);
  const raw_frame *frame = thread->frame;
  return frame->status & RAW_FRAME_HAS_RESULTS
             ? proto_in(thread, frame->function + frame->first_result, argument)
             : NULL;
}

const vm_proto *vm_loaded_proto(lua_State *state, const vm_string **argument) {
  return proto_in(RAW_THREAD(state), RAW_THREAD(state)->top - 1, argument);
}

void vm_set_traps(lua_State *state, size_t levels) {
  raw_frame *frame = RAW_THREAD(state)->frame;
  for (; levels > 0 && frame != NULL; levels--, frame = frame->previous) {
    if (raw_is_lua(frame)) {
      frame->trap = 1;
    }
  }
}

int raw_never_yielded(lua_State *state, int status, lua_KContext context) {
  (void)state;
  (void)context;
  return status;
}

/*
 * Lua puts the stack's top back after a hook, so the frame grows downward: the
 * argument takes the function's slot, and the slot under it, which is only
 * read if the function raises an error, passes for the function.
 */
void vm_prepend_argument(lua_State *state) {
  raw_thread *thread = RAW_THREAD(state);
  const raw_value *value = --thread->top;
  raw_value *slot = thread->frame->function--;
  slot->as = value->as;
  slot->tag = value->tag;
}

void vm_withdraw_argument(lua_State *state, lua_CFunction function) {
  raw_value *slot = ++RAW_THREAD(state)->frame->function;
  slot->as.function = function;
  slot->tag = RAW_LIGHT_FUNCTION;
}

/* A tail call passes on the number of results that the function gave. */
void vm_keep_one_result(lua_State *state) {
  raw_frame *frame = RAW_THREAD(state)->frame;
  const raw_frame *caller = frame->previous;
  if (frame->wanted == LUA_MULTRET &&
      !(raw_is_lua(caller) && raw_is_tail_call(caller->next_instruction[-1]))) {
    frame->wanted = 1;
  }
}

void vm_each_thread(const vm_global *global,
                    void (*visit)(void *context, lua_State *thread),
                    void *context) {

  raw_object *const lists[] = {RAW_GLOBAL(global)->objects,
                               RAW_GLOBAL(global)->objects_with_finalizers,
                               RAW_GLOBAL(global)->objects_to_finalize};
  for (size_t list = 0; list < sizeof lists / sizeof(raw_object *); list++) {
    for (raw_object *object = lists[list]; object; object = object->next) {
      if (object->type == RAW_THREAD_TYPE) {
        visit(context, (lua_State *)object);
      }
    }
  }
}

void vm_each_finalizable(const vm_global *global, size_t count,
                         void (*visit)(void *context, const vm_table *table),
                         void *context) {
  const raw_object *object = RAW_GLOBAL(global)->objects_with_finalizers;
  for (; object != NULL && count > 0; object = object->next, count--) {
    const raw_table *metatable = object->type == LUA_TTABLE
                                     ? ((const raw_table *)object)->metatable
                                     : ((const raw_userdata *)object)->metatable;
    visit(context, (const vm_table *)metatable);
  }
}
