#include "vm/trampolines.h"

#include "vm/live.h"

static const void **object_slots(const vm_proto *proto) {
  const raw_proto *raw = (const raw_proto *)proto;
  return (const void **)raw->constants - raw->object_count;
}

const vm_proto *vm_child_of(const vm_proto *proto, size_t *position) {
  while (*position < ((const raw_proto *)proto)->object_count) {
    const raw_object *object = object_slots(proto)[(*position)++];
    if (object->type == RAW_PROTO_TYPE) {
      return (const vm_proto *)object;
    }
  }
  return NULL;
}

static const void **slot_of(const vm_proto *parent, const vm_proto *child) {
  const void **slot = object_slots(parent);
  while (*slot != child) {
    slot++;
  }
  return slot;
}

static const vm_proto *only_child_of(const vm_proto *proto) {
  return vm_child_of(proto, &(size_t){0});
}

/* The same names in the same order make the same upvalues. */
static void push_upvalue_list(lua_State *state, const raw_proto *proto) {
  const char *name = proto->upvalue_names;
  lua_pushstring(state, proto->upvalue_count > 0 ? name : "");
  for (int index = 1; index < proto->upvalue_count; index++) {
    name += strlen(name) + 1;
    lua_pushfstring(state, ",%s", name);
    lua_concat(state, 2);
  }
}

static void push_template(lua_State *state, const raw_proto *inner) {
  push_upvalue_list(state, inner);
  const char *names = lua_tostring(state, -1);
  const char *text = lua_pushfstring(
      state,
      "local %s return function(...) "
      "local lineprof_spans = ('')['" VM_TRAMPOLINE_KEY "'] "
      "local spanned_function = function() return %s end "
      "if not (lineprof_spans and lineprof_spans.begin(spanned_function)) "
      "then return spanned_function(...) end "
      "return lineprof_spans.finish(spanned_function, spanned_function(...)) "
      "end",
      *names != '\0' ? names : "_", names);
  if (luaL_loadbuffer(state, text, strlen(text), "=lineprof") != LUA_OK) {
    lua_error(state);
  }
  lua_replace(state, -3);
  lua_pop(state, 1);
}

vm_trampoline vm_make_trampoline(lua_State *state, const vm_proto *parent,
                                 const vm_proto *function) {
  const raw_proto *inner = (const raw_proto *)function;
  push_template(state, inner);
  const vm_proto *proto = only_child_of(vm_proto_at(state, -1));
  raw_proto *outer = (raw_proto *)proto;
  *slot_of(proto, only_child_of(proto)) = inner;
  memcpy(outer->upvalues, inner->upvalues,
         inner->upvalue_count * sizeof *inner->upvalues);
  outer->source = inner->source;
  outer->first_line = inner->first_line;
  outer->unused = RAW_TRAMPOLINE;
  return (vm_trampoline){slot_of(parent, function), proto, function};
}

/* Inside the trampoline, each upvalue is that one's of the same number. */
void vm_put_trampoline(const vm_trampoline *trampoline, bool is_in) {
  const raw_proto *outer = (const raw_proto *)trampoline->outer;
  const raw_proto *inner = (const raw_proto *)trampoline->inner;
  for (uint16_t index = 0; index < inner->upvalue_count; index++) {
    inner->upvalues[index] = is_in ? index : outer->upvalues[index];
  }
  *trampoline->slot = is_in ? outer : inner;
}
