#include "vm/values.h"

#include "vm/calls.h"
#include "vm/live.h"

enum { MOST_FIELDS = 8192 };

vm_text vm_read_string(vm_reader *reader, const vm_string *string) {
  raw_string copy;
  const raw_string *header = vm_peek(reader, string, &copy, sizeof copy);
  if (header == NULL || header->type != RAW_STRING) {
    return (vm_text){0};
  }
  const char *bytes = vm_fetch(reader, (const raw_string *)string + 1,
                               (int64_t)header->size + 1, 1);
  return bytes != NULL && bytes[header->size] == '\0'
             ? (vm_text){bytes, header->size}
             : (vm_text){0};
}

vm_fields vm_list_fields(vm_reader *reader, const vm_table *table) {
  raw_table copy;
  const raw_table *header = vm_peek(reader, table, &copy, sizeof copy);
  if (header == NULL || header->type != RAW_TABLE ||
      header->node_mask >= MOST_FIELDS) {
    return (vm_fields){0};
  }
  size_t count = header->node_mask + 1;
  const void *nodes =
      vm_fetch(reader, header->nodes, (int64_t)count, sizeof(raw_node));
  return (vm_fields){nodes, nodes != NULL ? count : 0};
}

/* Most fields hold Lua functions, whose prototypes no search needs. */
static lua_CFunction native_in(const vm_reader *reader, raw_value value) {
  raw_function copy;
  const raw_function *function =
      vm_peek(reader, raw_object_in(value, RAW_FUNCTION), &copy, sizeof copy);
  return function != NULL ? raw_native_of(function) : NULL;
}

bool vm_next_field(const vm_reader *reader, vm_fields *fields,
                   vm_field *field) {
  while (fields->left > 0) {
    const raw_node *node = fields->next;
    *fields = (vm_fields){node + 1, fields->left - 1};
    const vm_string *key = raw_object_in(node->key, RAW_STRING);
    /* The key of an empty node may have been freed. */
    if (key != NULL && raw_type_of(node->value) != RAW_NIL) {
      *field = (vm_field){.key = key,
                          .table = raw_object_in(node->value, RAW_TABLE),
                          .native = native_in(reader, node->value)};
      return true;
    }
  }
  return false;
}

const vm_table *vm_read_registry(const vm_reader *reader,
                                 const vm_global *global) {
  raw_global copy;
  const raw_global *raw = vm_peek(reader, global, &copy, sizeof copy);
  return raw != NULL ? raw_object_in(raw->registry, RAW_TABLE) : NULL;
}

int64_t vm_read_heap_bytes(const vm_reader *reader, const vm_global *global) {
  raw_global copy;
  const raw_global *raw = vm_peek(reader, global, &copy, sizeof copy);
  return raw != NULL && raw_type_of(raw->registry) == RAW_TABLE
             ? (int64_t)raw->heap_bytes
             : -1;
}

static raw_value value_at(lua_State *state, int index) {
  const raw_thread *thread = RAW_THREAD(state);
  return index < 0 ? thread->top[index] : thread->base[index - 1];
}

static vm_call call_of(raw_value value) {
  vm_call call = {0};
  raw_read_callable(&(vm_reader){0}, value, &call);
  return call;
}

lua_CFunction vm_native_at(lua_State *state, int index) {
  return call_of(value_at(state, index)).native;
}

lua_CFunction vm_frame_native(const lua_State *state, const vm_frame *frame) {
  (void)state;
  return call_of(((const raw_value *)frame)[-RAW_FRAME_SLOTS]).native;
}

const vm_proto *vm_proto_at(lua_State *state, int index) {
  const vm_proto *proto = raw_object_in(value_at(state, index), RAW_PROTO_TYPE);
  return proto != NULL ? proto : call_of(value_at(state, index)).proto;
}
