#include "vm/function.h"

#include "vm/version.h"

/* Lua's compiler stops at 200. */
enum { DEEPEST_NESTING = 256 };

enum { MOST_FOREIGN_LINES = 1 << 21 };

static uint64_t hash_word(uint64_t hash, uint64_t word) {
  return lineprof_hash(hash, &word, sizeof word);
}

uint64_t vm_placed_fingerprint(const vm_function *function) {
  return hash_word(function->fingerprint, (uint64_t)function->first_line);
}

static void add_text(vm_function *function, vm_text text) {
  if (text.bytes != NULL) {
    function->fingerprint =
        lineprof_hash(function->fingerprint, text.bytes, text.size);
  }
}

static vm_constant read_constant(vm_reader *reader, const raw_value *value,
                                 vm_function *function) {
  if (raw_is_string(value->tag)) {
    vm_text text = vm_read_string(reader, (const vm_string *)value->as.string);
    add_text(function, text);
    return (vm_constant){text.bytes ? VM_STRING : VM_OTHER_CONSTANT,
                         {.text = text}};
  }
  bool is_number = value->tag == RAW_INTEGER || value->tag == RAW_FLOAT;
  bool is_true = value->tag == RAW_BOOLEAN && value->as.boolean;
  function->fingerprint =
      hash_word(hash_word(function->fingerprint, (uint64_t)value->tag),
                is_number ? (uint64_t)value->as.integer : is_true);
  if (value->tag == RAW_INTEGER) {
    return (vm_constant){VM_INTEGER, {.integer = value->as.integer}};
  }
  return is_number ? (vm_constant){VM_FLOAT, {.number = value->as.number}}
                   : (vm_constant){.kind = VM_OTHER_CONSTANT};
}

static bool read_constants(vm_reader *reader, const raw_proto *raw,
                           vm_function *function) {
  int count = function->constant_count = raw->constant_count;
  const raw_value *values =
      vm_fetch(reader, raw->constants, count, sizeof *values);
  function->constants = vm_allocate(reader, count, sizeof(vm_constant));
  if (values == NULL || function->constants == NULL) {
    return false;
  }
  for (int index = 0; index < count; index++) {
    function->constants[index] =
        read_constant(reader, &values[index], function);
  }
  return true;
}

static vm_text read_name(vm_reader *reader, const raw_string *name,
                         vm_function *function) {
  vm_text text = vm_read_string(reader, (const vm_string *)name);
  add_text(function, text);
  return text;
}

static bool read_locals(vm_reader *reader, const raw_proto *raw,
                        vm_function *function) {
  int count = function->local_count = raw->local_count;
  const raw_local *locals =
      vm_fetch(reader, raw->locals, count, sizeof *locals);
  function->locals = vm_allocate(reader, count, sizeof(vm_local));
  if (locals == NULL || function->locals == NULL) {
    return false;
  }
  for (int index = 0; index < count; index++) {
    function->locals[index] =
        (vm_local){read_name(reader, locals[index].name, function),
                   locals[index].start, locals[index].end};
  }
  return true;
}

static bool read_upvalues(vm_reader *reader, const raw_proto *raw,
                          vm_function *function) {
  int count = function->upvalue_count = raw->upvalue_count;
  const raw_upvalue *upvalues =
      vm_fetch(reader, raw->upvalues, count, sizeof *upvalues);
  function->upvalue_names = vm_allocate(reader, count, sizeof(vm_text));
  if (upvalues == NULL || function->upvalue_names == NULL) {
    return false;
  }
  for (int index = 0; index < count; index++) {
    function->upvalue_names[index] =
        read_name(reader, upvalues[index].name, function);
  }
  return true;
}

/*
 * The recorder keeps a word for each line up to a function's last, and another
 * for each in its span. Another process could name any line.
 */
static bool afford_lines(vm_reader *reader, const vm_function *function) {
  int64_t lowest = MOST_FOREIGN_LINES;
  int64_t highest = function->last_line;
  for (int at = 0; at < function->size; at++) {
    int line = function->lines[at];
    lowest = line > 0 && line < lowest ? line : lowest;
    highest = line > highest ? line : highest;
  }
  return function->size > 0 && function->first_line >= 0 &&
         function->first_line <= function->last_line &&
         highest < MOST_FOREIGN_LINES &&
         (highest < lowest ||
          vm_reserve(reader, highest - lowest + 1, sizeof(void *)));
}

static bool read_code(vm_reader *reader, const raw_proto *raw,
                      vm_function *function) {
  int size = function->size = raw->instruction_count;
  function->code = vm_fetch(reader, raw->instructions, size, sizeof(uint32_t));
  function->lines = vm_allocate(reader, size, sizeof(int));
  if (function->code == NULL || function->lines == NULL) {
    return false;
  }
  function->fingerprint = lineprof_hash(function->fingerprint, function->code,
                                        (size_t)size * sizeof(uint32_t));
  return raw_read_lines(reader, raw, function) &&
         (reader->memory == NULL || afford_lines(reader, function));
}

static bool read_level(vm_reader *reader, const vm_proto *proto, int levels,
                       vm_function *function);

static bool read_children(vm_reader *reader, const raw_proto *raw, int levels,
                          vm_function *function) {
  int count = function->child_count = raw->child_count;
  const vm_proto *const *children =
      vm_fetch(reader, raw->children, count, sizeof(vm_proto *));
  function->children = vm_allocate(reader, count, sizeof(vm_function));
  if (children == NULL || function->children == NULL) {
    return false;
  }
  for (int index = 0; index < count; index++) {
    vm_function *child = &function->children[index];
    child->source = function->source;
    if (!read_level(reader, children[index], levels, child)) {
      return false;
    }
    function->tree_fingerprint =
        hash_word(function->tree_fingerprint, child->tree_fingerprint);
  }
  return true;
}

/* The order of these reads is that of the fingerprint, so it must stay. */
static bool read_level(vm_reader *reader, const vm_proto *proto, int levels,
                       vm_function *function) {
  raw_proto copy;
  const raw_proto *raw = vm_peek(reader, proto, &copy, sizeof copy);
  if (raw == NULL || raw->type != RAW_PROTO_TYPE) {
    return false;
  }
  *function = (vm_function){
      .address = proto,
      .source = function->source.bytes != NULL && raw->first_line != 0
                    ? function->source
                    : vm_read_string(reader, (const vm_string *)raw->source),
      .first_line = raw->first_line,
      .last_line = raw->last_line,
      .parameter_count = raw->parameter_count,
      .fingerprint =
          hash_word((uint64_t)raw->first_line, (uint64_t)raw->last_line)};
  bool read = read_code(reader, raw, function) &&
              read_constants(reader, raw, function) &&
              read_locals(reader, raw, function) &&
              read_upvalues(reader, raw, function);
  function->tree_fingerprint = function->fingerprint;
  return read &&
         (levels == 0 || read_children(reader, raw, levels - 1, function));
}

bool vm_read_function(vm_reader *reader, const vm_proto *proto,
                      vm_function *function) {
  function->source = (vm_text){0};
  return read_level(reader, proto, 0, function);
}

/* Two copies that agree were not torn. */
bool vm_read_tree(vm_reader *reader, const vm_proto *proto,
                  vm_function *function) {
  vm_function again = {0};
  function->source = (vm_text){0};
  return read_level(reader, proto, DEEPEST_NESTING, function) &&
         (!reader->copies ||
          (read_level(reader, proto, DEEPEST_NESTING, &again) &&
           again.tree_fingerprint == function->tree_fingerprint));
}
