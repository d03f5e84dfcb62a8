#include "vm/function.h"

#include "vm/mirror.h"
#include "vm/shapes.h"

/* LuaJIT's compiler stops at 200. */
enum { DEEPEST_NESTING = 256 };

/* A hidden local, such as a loop's limit, has a number in place of a name. */
enum { FIRST_NAME_BYTE = 7 };

/* A prototype's block, in place or copied. */
typedef struct block {
  const raw_proto *proto;
  const char *address; /* in the VM */
} block;

/* Returns where `size` bytes at an address of the VM's are, or NULL. */
static const void *within(block whole, const char *address, size_t size) {
  size_t offset = (uintptr_t)address - (uintptr_t)whole.address;
  size_t room = whole.proto->block_size;
  return offset <= room && size <= room - offset
             ? (const char *)whole.proto + offset
             : NULL;
}

static uint64_t hash_word(uint64_t hash, uint64_t word) {
  return lineprof_hash(hash, &word, sizeof word);
}

/* The compiler rewrites loops and returns as it goes, and operands are lost. */
static uint32_t lasting_part(uint32_t code) {
  int opcode = raw_opcode(code);
  if (opcode == RAW_ISNEXT || opcode == RAW_JMP || opcode == RAW_FORI ||
      opcode == RAW_JFORI) {
    return (uint32_t)raw_d(code) << 16 | RAW_JMP;
  }
  bool may_change = opcode == RAW_ITERC || opcode == RAW_ITERN ||
                    (opcode >= RAW_RET && opcode <= RAW_JLOOP);
  return may_change ? RAW_LOOP : code;
}

uint64_t vm_shape_of(const vm_function *function) {
  uint64_t hash = (uint64_t)function->parameter_count;
  for (int at = 0; at < function->size; at++) {
    hash = (hash ^ lasting_part(function->code[at])) * UINT64_C(0x100000001b3);
    hash ^= hash >> 32;
  }
  for (int index = 0; index < function->constant_count; index++) {
    const vm_constant *constant = &function->constants[index];
    hash = constant->kind == VM_STRING
               ? lineprof_hash(hash, constant->text.bytes, constant->text.size)
               : hash_word(hash, (uint64_t)constant->integer);
  }
  return hash;
}

/* The fingerprint has the lines in it already. */
uint64_t vm_placed_fingerprint(const vm_function *function) {
  return function->fingerprint;
}

bool vm_is_stripped(const vm_function *function) {
  return function->lines[0] == 0;
}

static bool read_lines(vm_reader *reader, block whole, vm_function *function) {
  const raw_proto *proto = whole.proto;
  size_t width = proto->line_span < 0x100     ? 1
                 : proto->line_span < 0x10000 ? 2
                                              : 4;
  size_t count = (size_t)function->size;
  const char *offsets = within(whole, proto->lines, count * width);
  function->lines = vm_allocate(reader, function->size, sizeof(int));
  for (size_t at = 0; function->lines != NULL && at < count; at++) {
    uint32_t offset = 0;
    if (offsets != NULL) {
      memcpy(&offset, offsets + at * width, width);
    }
    function->lines[at] = (int)((uint32_t)proto->first_line + offset);
  }
  return function->lines != NULL;
}

static bool read_level(vm_reader *reader, const vm_proto *proto, int levels,
                       vm_function *function);

/* A constant that is an inner function holds that one's index. */
static bool read_object(vm_reader *reader, const void *address, int levels,
                        vm_function *function, vm_constant *constant) {
  raw_object copy;
  const raw_object *object = vm_peek(reader, address, &copy, sizeof copy);
  *constant = (vm_constant){.kind = VM_OTHER_CONSTANT};
  if (object != NULL && object->type == RAW_STRING) {
    *constant =
        (vm_constant){VM_STRING, {.text = vm_read_string(reader, address)}};
    return constant->text.bytes != NULL;
  }
  if (object == NULL || object->type != RAW_PROTO_TYPE) {
    return object != NULL;
  }
  constant->integer = function->child_count++;
  if (levels == 0) {
    return true;
  }
  vm_function *child = &function->children[constant->integer];
  child->source = function->source;
  return read_level(reader, address, levels - 1, child);
}

static int count_closures(const vm_function *function) {
  int count = 0;
  for (int at = 0; at < function->size; at++) {
    count += raw_opcode(function->code[at]) == RAW_FNEW;
  }
  return count;
}

/* The objects come first, by the numbers that instructions give them. */
static bool read_constants(vm_reader *reader, block whole, int levels,
                           vm_function *function) {
  const raw_proto *proto = whole.proto;
  size_t objects = proto->object_count;
  size_t count = objects + proto->number_count;
  const uint64_t *words = within(
      whole, proto->constants - objects * sizeof *words, count * sizeof *words);
  int closures = count_closures(function);
  if (words == NULL ||
      !(function->constants =
            vm_allocate(reader, (int64_t)count, sizeof(vm_constant))) ||
      !(function->children = vm_allocate(reader, levels > 0 ? closures + 1 : 0,
                                         sizeof(vm_function)))) {
    return false;
  }
  function->constant_count = (int)count;
  for (size_t index = 0; index < count; index++) {
    vm_constant *constant = &function->constants[index];
    if (index >= objects) {
      *constant = (vm_constant){VM_FLOAT, {.integer = (int64_t)words[index]}};
    } else if (!read_object(reader, (const void *)words[objects - 1 - index],
                            levels, function, constant) ||
               function->child_count > closures) {
      return false;
    }
  }
  return true;
}

/* The rest of a block, which names are taken from one after another. */
typedef struct names {
  const char *next;
  const char *end;
} names;

static names names_at(block whole, const char *address) {
  const char *start = within(whole, address, 0);
  return (names){start,
                 start ? (const char *)whole.proto + whole.proto->block_size
                       : NULL};
}

static vm_text take_name(names *rest) {
  const char *start = rest->next;
  const char *end = start != rest->end
                        ? memchr(start, '\0', (size_t)(rest->end - start))
                        : NULL;
  rest->next = end != NULL ? end + 1 : rest->end;
  return end != NULL ? (vm_text){start, (size_t)(end - start)} : (vm_text){0};
}

/* Seven bits at a time, the lowest first. */
static uint32_t take_number(names *rest) {
  uint32_t number = 0;
  for (int shift = 0; rest->next != rest->end && shift < 32; shift += 7) {
    uint8_t byte = (uint8_t)*rest->next++;
    number |= (byte & 0x7fU) << shift;
    if (byte < 0x80) {
      break;
    }
  }
  return number;
}

/* Counts the locals, and fills them in if there is room. */
static int list_locals(names rest, vm_local *locals) {
  int count = 0;
  uint32_t start = 0;
  for (; rest.next != rest.end && *rest.next != '\0'; count++) {
    vm_text name = {"(hidden)", strlen("(hidden)")};
    if ((uint8_t)*rest.next >= FIRST_NAME_BYTE) {
      name = take_name(&rest);
    } else {
      rest.next++;
    }
    start += take_number(&rest);
    uint32_t end = start + take_number(&rest);
    if (locals != NULL) {
      locals[count] = (vm_local){name, (int)(start - 1), (int)(end - 1)};
    }
  }
  return count;
}

static bool read_names(vm_reader *reader, block whole, vm_function *function) {
  names locals = names_at(whole, whole.proto->locals);
  names upvalues = names_at(whole, whole.proto->upvalue_names);
  function->local_count = list_locals(locals, NULL);
  function->upvalue_count = whole.proto->upvalue_count;
  if (!(function->locals =
            vm_allocate(reader, function->local_count, sizeof(vm_local))) ||
      !(function->upvalue_names =
            vm_allocate(reader, function->upvalue_count, sizeof(vm_text)))) {
    return false;
  }
  list_locals(locals, function->locals);
  for (int index = 0; index < function->upvalue_count; index++) {
    function->upvalue_names[index] = take_name(&upvalues);
  }
  return true;
}

static void take_fingerprints(vm_function *function, int levels) {
  uint64_t hash =
      hash_word(vm_shape_of(function), (uint64_t)function->first_line);
  hash = lineprof_hash(hash, function->lines,
                       (size_t)function->size * sizeof(int));
  for (int index = 0; index < function->local_count; index++) {
    vm_text name = function->locals[index].name;
    hash = name.bytes ? lineprof_hash(hash, name.bytes, name.size) : hash;
  }
  function->fingerprint = hash;
  for (int index = 0; levels > 0 && index < function->child_count; index++) {
    hash = hash_word(hash, function->children[index].tree_fingerprint);
  }
  function->tree_fingerprint = hash;
}

static block fetch_block(vm_reader *reader, const vm_proto *proto) {
  raw_proto copy;
  const raw_proto *header = vm_peek(reader, proto, &copy, sizeof copy);
  if (header == NULL || header->type != RAW_PROTO_TYPE ||
      header->code_size < 2 ||
      header->block_size < sizeof copy + header->code_size * sizeof(uint32_t)) {
    return (block){0};
  }
  const raw_proto *whole = vm_fetch(reader, proto, header->block_size, 1);
  bool agrees = whole != NULL && whole->block_size == header->block_size &&
                whole->code_size == header->code_size;
  return (block){agrees ? whole : NULL, (const char *)proto};
}

/* A trampoline reads as the one function inside it. */
static bool read_behind(vm_reader *reader, block whole, int levels,
                        vm_function *function) {
  size_t count = whole.proto->object_count;
  const vm_proto *const *objects =
      within(whole, whole.proto->constants - count * sizeof(void *),
             count * sizeof(void *));
  for (size_t index = 0; objects != NULL && index < count; index++) {
    raw_object copy;
    const raw_object *inner =
        vm_peek(reader, objects[index], &copy, sizeof copy);
    if (inner != NULL && inner->type == RAW_PROTO_TYPE) {
      return read_level(reader, objects[index], levels > 0 ? levels - 1 : 0,
                        function);
    }
  }
  return false;
}

/* The header instruction is left out, as no hook sees it. */
static bool read_level(vm_reader *reader, const vm_proto *proto, int levels,
                       vm_function *function) {
  block whole = fetch_block(reader, proto);
  const raw_proto *raw = whole.proto;
  if (raw == NULL) {
    return false;
  }
  if (raw->unused == RAW_TRAMPOLINE) {
    return read_behind(reader, whole, levels, function);
  }
  *function = (vm_function){
      .address = proto,
      .source = function->source.bytes != NULL
                    ? function->source
                    : vm_read_string(reader, (const vm_string *)raw->source),
      .first_line = raw->first_line,
      .last_line = (int)((uint32_t)raw->first_line + (uint32_t)raw->line_span),
      .parameter_count = raw->parameter_count,
      .code = (const uint32_t *)(raw + 1) + 1,
      .size = (int)raw->code_size - 1};
  if (function->source.bytes == NULL || !read_lines(reader, whole, function) ||
      !read_constants(reader, whole, levels, function) ||
      !read_names(reader, whole, function)) {
    return false;
  }
  take_fingerprints(function, levels);
  function->child_count = levels > 0 ? function->child_count : 0;
  return true;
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
