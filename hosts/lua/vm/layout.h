/*
 * The private structures of Lua 5.4.4 to 5.4.8, as far as the profiler reads
 * them. Lua's public API is too slow for a hook, and cannot be used where an
 * allocation or an error would be unsafe. layout.c checks these mirrors against
 * that API before anything relies on them.
 */
#ifndef LINEPROF_LUA_VM_LAYOUT_H
#define LINEPROF_LUA_VM_LAYOUT_H

#include <lineprof/lineprof.h>

#include <lua.h>
#include <signal.h>

#define VM_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* Type tags with their variant and "collectable" bits. */
enum {
  VM_INTEGER = 0x03,
  VM_FLOAT = 0x13,
  VM_SHORT_STRING = 0x44,
  VM_LONG_STRING = 0x54,
  VM_TABLE = 0x45,
  VM_LUA_CLOSURE = 0x46,
  VM_LIGHT_FUNCTION = 0x16,
  VM_C_CLOSURE = 0x66,
  VM_COLLECTABLE = 0x40,
  VM_PROTO_TYPE = LUA_NUMTYPES + 1 /* what an allocator is told of a new one */
};

enum {
  VM_FRAME_IS_C = 1 << 1,
  VM_FRAME_IS_TAIL = 1 << 5,
  VM_FRAME_RUNS_FINALIZER = 1 << 7,
  VM_FRAME_HAS_RESULTS = 1 << 8
};

enum { VM_COLLECTOR_CLOSING = 4 };

#define VM_HEADER                                                              \
  struct vm_object *next;                                                      \
  unsigned char type;                                                          \
  unsigned char marks

typedef struct vm_object {
  VM_HEADER;
} vm_object;

typedef struct vm_string {
  VM_HEADER;
  unsigned char extra;
  unsigned char short_length;
  unsigned hash;
  size_t long_length;
  char bytes[];
} vm_string;

typedef union vm_payload {
  vm_string *string;
  struct vm_table *table;
  struct vm_closure *closure;
  lua_CFunction function;
  lua_Integer integer;
  lua_Number number;
} vm_payload;

typedef struct vm_value {
  vm_payload as;
  unsigned char tag;
} vm_value;

typedef struct vm_node {
  vm_payload value;
  unsigned char value_tag;
  unsigned char key_tag;
  int next;
  vm_payload key;
} vm_node;

typedef struct vm_table {
  VM_HEADER;
  unsigned char flags;
  unsigned char log_node_count;
  unsigned array_limit;
  vm_value *array;
  vm_node *nodes;
} vm_table;

typedef struct vm_upvalue {
  vm_string *name;
  unsigned char details[3];
} vm_upvalue;

typedef struct vm_local {
  vm_string *name;
  int start;
  int end;
} vm_local;

typedef struct vm_line_anchor {
  int instruction;
  int line;
} vm_line_anchor;

typedef struct vm_proto {
  VM_HEADER;
  unsigned char parameter_count;
  unsigned char is_vararg;
  unsigned char register_count;
  int upvalue_count;
  int constant_count;
  int instruction_count;
  int line_step_count;
  int child_count;
  int local_count;
  int line_anchor_count;
  int first_line;
  int last_line;
  vm_value *constants;
  uint32_t *instructions;
  struct vm_proto **children;
  vm_upvalue *upvalues;
  signed char *line_steps;
  vm_line_anchor *line_anchors;
  vm_local *locals;
  vm_string *source;
  vm_object *gray;
  struct lineprof_counter *counters; /* only in a wired VM */
} vm_proto;

typedef struct vm_closure {
  VM_HEADER;
  unsigned char upvalue_count;
  vm_object *gray;
  union {
    vm_proto *proto;
    lua_CFunction function;
  };
} vm_closure;

/* A CallInfo. */
typedef struct vm_frame {
  vm_value *function;
  vm_value *top;
  struct vm_frame *previous;
  struct vm_frame *next;
  union {
    struct {
      const uint32_t *next_instruction;
      volatile sig_atomic_t trap;
      int extra_arguments;
    };
    struct {
      lua_KFunction continuation;
      ptrdiff_t old_handler;
      lua_KContext context;
    };
  };
  union {
    int results;
    unsigned short first_result;
  };
  short wanted;
  unsigned short status;
} vm_frame;

/* The start of a global_State. */
typedef struct vm_global {
  lua_Alloc allocate;
  void *allocator_data;
  ptrdiff_t paid_bytes;
  ptrdiff_t debt;
  size_t estimates[2];
  struct {
    void *buckets;
    int counts[2];
  } strings;
  vm_value registry;
  vm_value nil;
  unsigned seed;
  unsigned char collector_modes[6];
  unsigned char collector_stop;
  unsigned char collector_settings[4];
  vm_object *objects;
  vm_object **sweep;
  vm_object *objects_with_finalizers;
  vm_object *gray_lists[5];
  vm_object *objects_to_finalize;
} vm_global;

/* A lua_State. */
typedef struct vm_thread {
  VM_HEADER;
  unsigned char status;
  unsigned char allows_hook;
  unsigned short frame_count;
  vm_value *top;
  vm_global *global;
  vm_frame *frame;
  vm_value *stack_end;
  vm_value *stack;
  void *upvalue_lists[4];
  void *error_jump; /* on the C stack of whoever runs it */
  vm_frame base;
  lua_Hook hook;
  ptrdiff_t handler;
  uint32_t c_calls;
  int hooked_instruction;
  int hook_period;
  int hook_countdown;
  sig_atomic_t hook_mask;
} vm_thread;

/* What the allocator sees, which depends on how Lua was compiled. */
typedef struct vm_sizes {
  size_t proto;
  size_t thread;
  size_t thread_offset; /* of the lua_State within its block */
} vm_sizes;

/* Fails with a message if `state`'s Lua is not laid out as mirrored here. */
bool vm_check_layout(vm_sizes *sizes, lineprof_error *error);

/* Such as "Lua 5.4.6", for the Lua that is running and not its headers. */
void vm_release(char name[static 32]);

/* Opens a state of the profiler's own, which a wired Lua must not record. */
lua_State *vm_new_private_state(lua_Alloc allocate, void *data);
bool vm_is_opening_private_state(void);

/* Fills in the line of each instruction, which is 0 in stripped code. */
void vm_decode_lines(const vm_proto *proto, int *lines);

static inline vm_thread *vm_thread_of(lua_State *state) {
  return (vm_thread *)state;
}

static inline lua_State *vm_state_of(vm_thread *thread) {
  return (lua_State *)thread;
}

static inline size_t vm_string_size(const vm_string *string) {
  bool is_short = (string->type | VM_COLLECTABLE) == VM_SHORT_STRING;
  return is_short ? string->short_length : string->long_length;
}

/* NULL unless the value is a string. */
static inline const vm_string *vm_as_string(unsigned char tag, vm_payload as) {
  return tag == VM_SHORT_STRING || tag == VM_LONG_STRING ? as.string : NULL;
}

/* NULL unless the value is a C function. */
static inline lua_CFunction vm_as_native(unsigned char tag, vm_payload as) {
  if (tag == VM_LIGHT_FUNCTION) {
    return as.function;
  }
  return tag == VM_C_CLOSURE ? as.closure->function : NULL;
}

static inline bool vm_is_lua(const vm_frame *frame) {
  return !(frame->status & VM_FRAME_IS_C);
}

static inline vm_proto *vm_frame_proto(const vm_frame *frame) {
  return frame->function->as.closure->proto;
}

static inline lua_CFunction vm_frame_native(const vm_frame *frame) {
  return vm_as_native(frame->function->tag, frame->function->as);
}

/* The instruction that a Lua frame last saved, from 0. */
static inline int vm_frame_instruction(const vm_frame *frame) {
  ptrdiff_t next =
      frame->next_instruction - vm_frame_proto(frame)->instructions;
  return next > 0 ? (int)next - 1 : 0;
}

/* Whether the thread runs, or waits for one that it resumed. */
static inline bool vm_is_active(const vm_thread *thread) {
  return thread->status == LUA_OK && thread->frame != NULL &&
         thread->frame != &thread->base;
}

#endif
