#include "vm/values.h"

#include "vm/mirror.h"

enum { LARGEST_TABLE_LOG = 13 };

static vm_text locate_text(const vm_reader *reader, const raw_string *header,
                           const raw_string *address) {
  bool is_long = LUA_VERSION_NUM < 503 ||
                 (header->type | RAW_COLLECTABLE) == RAW_LONG_STRING;
  vm_text text = {(const char *)(address + 1),
                  is_long ? header->length : header->short_length};
  if (LUA_VERSION_NUM >= 505 && is_long) {
    const char *copy = NULL;
    const char *const *pointer =
        vm_peek(reader, text.bytes, &copy, sizeof copy);
    text.bytes = pointer != NULL ? *pointer : NULL;
  }
  return text;
}

vm_text vm_locate_string(const vm_reader *reader, const vm_string *string) {
  raw_string copy;
  const raw_string *header = vm_peek(reader, string, &copy, sizeof copy);
  return header != NULL && raw_is_string(header->type | RAW_COLLECTABLE)
             ? locate_text(reader, header, (const raw_string *)string)
             : (vm_text){0};
}

vm_text vm_read_string(vm_reader *reader, const vm_string *string) {
  vm_text text = vm_locate_string(reader, string);
  text.bytes = text.bytes != NULL && text.size < INT64_MAX
                   ? vm_fetch(reader, text.bytes, (int64_t)text.size + 1, 1)
                   : NULL;
  return text.bytes && text.bytes[text.size] == '\0' ? text : (vm_text){0};
}

static void describe(const vm_reader *reader, int tag, raw_payload value,
                     vm_field *field) {
  raw_closure copy;
  const raw_closure *closure = NULL;
  if (tag == RAW_TABLE) {
    field->table = (const vm_table *)value.table;
  } else if (tag == RAW_LIGHT_FUNCTION) {
    field->native = value.function;
  } else if (tag == RAW_LUA_CLOSURE || tag == RAW_C_CLOSURE) {
    closure = vm_peek(reader, value.closure, &copy, sizeof copy);
  }
  if (closure == NULL || (closure->type | RAW_COLLECTABLE) != tag) {
    return;
  }
  if (tag == RAW_LUA_CLOSURE && raw_has_proto(closure)) {
    field->proto = (const vm_proto *)closure->proto;
  } else {
    field->native = closure->function;
  }
}

void vm_read_callable(const vm_reader *reader, const void *slot,
                      const vm_proto **proto, lua_CFunction *native) {
  raw_value copy;
  vm_field found = {0};
  const raw_value *value = vm_peek(reader, slot, &copy, sizeof copy);
  if (value != NULL) {
    describe(reader, value->tag, value->as, &found);
  }
  *proto = found.proto;
  *native = found.native;
}

#if LUA_VERSION_NUM == 501

static bool is_in_order(const raw_table *table) {
  uintptr_t used = (uintptr_t)table->last_free - (uintptr_t)table->nodes;
  return table->log_node_count < 32 && table->nodes != NULL &&
         used % sizeof(raw_node) == 0 &&
         used / sizeof(raw_node) <= (size_t)1 << table->log_node_count;
}

/* A table that makes no sense as it stands may have Redis's layout. */
static const raw_table *peek_table(const vm_reader *reader,
                                   const vm_table *table, raw_table *copy) {
  const raw_table *header = vm_peek(reader, table, copy, sizeof *copy);
  if (header == NULL || header->type != LUA_TTABLE || is_in_order(header)) {
    return header;
  }
  raw_lockable_table other_copy;
  const raw_lockable_table *other =
      vm_peek(reader, table, &other_copy, sizeof other_copy);
  if (other == NULL) {
    return NULL;
  }
  *copy = (raw_table){.type = other->type,
                      .log_node_count = other->log_node_count,
                      .nodes = other->nodes,
                      .last_free = other->last_free};
  return is_in_order(copy) ? copy : NULL;
}

#else

static const raw_table *peek_table(const vm_reader *reader,
                                   const vm_table *table, raw_table *copy) {
  return vm_peek(reader, table, copy, sizeof *copy);
}

#endif

vm_fields vm_list_fields(vm_reader *reader, const vm_table *table) {
  raw_table copy;
  const raw_table *header = peek_table(reader, table, &copy);
  if (header == NULL || header->type != LUA_TTABLE ||
      header->log_node_count > LARGEST_TABLE_LOG) {
    return (vm_fields){0};
  }
  int count = 1 << header->log_node_count;
  const void *nodes = vm_fetch(reader, header->nodes, count, sizeof(raw_node));
  return (vm_fields){nodes, nodes != NULL ? (size_t)count : 0};
}

bool vm_next_field(const vm_reader *reader, vm_fields *fields,
                   vm_field *field) {
  while (fields->left > 0) {
    const raw_node *node = fields->next;
    *fields = (vm_fields){node + 1, fields->left - 1};
    /* The key of an empty node may have been freed. */
    if ((node->value_tag & 0x0f) != LUA_TNIL && raw_is_string(node->key_tag)) {
      *field = (vm_field){.key = (const vm_string *)node->key.string};
      describe(reader, node->value_tag, node->value, field);
      return true;
    }
  }
  return false;
}

const vm_table *vm_read_registry(const vm_reader *reader,
                                 const vm_global *global) {
  raw_global copy;
  const raw_global *raw = vm_peek(reader, global, &copy, sizeof copy);
  return raw != NULL ? (const vm_table *)raw->registry.as.table : NULL;
}

int64_t vm_read_heap_bytes(const vm_reader *reader, const vm_global *global) {
  raw_global copy;
  const raw_global *raw = vm_peek(reader, global, &copy, sizeof copy);
  return raw != NULL && raw->registry.tag == RAW_TABLE ? raw_heap_bytes(raw)
                                                       : -1;
}

lua_CFunction vm_native_at(lua_State *state, int index) {
  return lua_tocfunction(state, index);
}
