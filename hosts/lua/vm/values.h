/* The strings and tables that the profiler takes names from. */
#ifndef LINEPROF_LUA_VM_VALUES_H
#define LINEPROF_LUA_VM_VALUES_H

#include "vm/api.h"
#include "vm/reader.h"

/* A NUL follows the bytes. They are NULL where there is no string. */
typedef struct vm_text {
  const char *bytes;
  size_t size;
} vm_text;

vm_text vm_read_string(vm_reader *reader, const vm_string *string);

/* Gives the address of the bytes in the VM's memory, and does not read them. */
vm_text vm_locate_string(const vm_reader *reader, const vm_string *string);

/* A table's field that has a string as its key. At most one value is set. */
typedef struct vm_field {
  const vm_string *key;
  const vm_table *table;
  const vm_proto *proto;
  lua_CFunction native;
} vm_field;

typedef struct vm_fields {
  const void *next;
  size_t left;
} vm_fields;

/* A table of over 8,192 fields is data, and not a module: it lists none. */
vm_fields vm_list_fields(vm_reader *reader, const vm_table *table);
bool vm_next_field(const vm_reader *reader, vm_fields *fields, vm_field *field);

const vm_table *vm_read_registry(const vm_reader *reader,
                                 const vm_global *global);

/* As collectgarbage "count" has it, or -1 if it cannot be read. */
int64_t vm_read_heap_bytes(const vm_reader *reader, const vm_global *global);

/* What `native` is, in fields and frames, for the function at `index`. */
lua_CFunction vm_native_at(lua_State *state, int index);

/* Sets one of `proto` and `native` if the value in `slot` is a function. */
void vm_read_callable(const vm_reader *reader, const void *slot,
                      const vm_proto **proto, lua_CFunction *native);

#endif
