/*
 * The parts of LuaJIT 2.1 that the host reads, in its GC64 form on x86-64. What
 * differs between builds is in `raw_layout`, which check.c measures.
 */
#ifndef LINEPROF_LUAJIT_VM_MIRROR_H
#define LINEPROF_LUAJIT_VM_MIRROR_H

#include "vm/api.h"

#include <string.h>

/* From luajit.h, which the host is built without. */
extern int luaJIT_setmode(lua_State *state, int index, int mode)
    __attribute__((weak));
enum { RAW_TURN_OFF = 0, RAW_TURN_ON = 0x100, RAW_FLUSH = 0x200 };

/* ---- Objects ----------------------------------------------------------- */

enum {
  RAW_NIL = 0,
  RAW_STRING = 4,
  RAW_THREAD_TYPE = 6,
  RAW_PROTO_TYPE = 7,
  RAW_FUNCTION = 8,
  RAW_TRACE = 9,
  RAW_TABLE = 11
};

/* The top 17 bits are the complement of the type, and the rest an address. */
typedef uint64_t raw_value;
enum { RAW_ADDRESS_BITS = 47, RAW_TYPE_MASK = 0x1ffff };

static inline unsigned raw_type_of(raw_value value) {
  return (unsigned)(~value >> RAW_ADDRESS_BITS);
}

static inline raw_value raw_value_of(unsigned type, const void *object) {
  return (raw_value)(~type & RAW_TYPE_MASK) << RAW_ADDRESS_BITS |
         (uintptr_t)object;
}

/* NULL unless the value has that type. */
static inline void *raw_object_in(raw_value value, unsigned type) {
  uintptr_t address = value & (((raw_value)1 << RAW_ADDRESS_BITS) - 1);
  return raw_type_of(value) == type ? (void *)address : NULL;
}

#define RAW_HEADER                                                             \
  void *next;                                                                  \
  uint8_t marked;                                                              \
  uint8_t type

typedef struct raw_object {
  RAW_HEADER;
} raw_object;

/* Its bytes follow. */
typedef struct raw_string {
  RAW_HEADER;
  uint32_t id;
  uint32_t hash;
  uint32_t size;
} raw_string;

typedef struct raw_node {
  raw_value value;
  raw_value key;
  void *next;
} raw_node;

typedef struct raw_table {
  RAW_HEADER;
  void *array, *gray, *metatable;
  const raw_node *nodes;
  uint32_t array_size;
  uint32_t node_mask;
} raw_table;

/* Each built-in function has a number of its own, after these two. */
enum { RAW_LUA_FUNCTION, RAW_C_FUNCTION };

typedef struct raw_function {
  RAW_HEADER;
  uint8_t number;
  uint8_t upvalue_count;
  void *environment, *gray;
  const uint32_t *code;  /* in Lua, just past its raw_proto */
  lua_CFunction address; /* not in Lua */
} raw_function;

enum { RAW_NEVER_COMPILED = 0x08, RAW_HAS_BLACKLISTED = 0x10 };

enum { RAW_TRAMPOLINE = 0x6c703a74 };

/* One block holds this, the code, the constants and the names. */
typedef struct raw_proto {
  RAW_HEADER;
  uint8_t parameter_count;
  uint8_t frame_size;
  uint32_t code_size; /* with the header instruction */
  uint32_t unused;    /* by LuaJIT; RAW_TRAMPOLINE in one of the profiler's */
  void *gray;
  const char *constants; /* objects lie under this address, numbers above */
  uint16_t *upvalues;    /* where the parent has each */
  uint32_t object_count;
  uint32_t number_count;
  uint32_t block_size;
  uint8_t upvalue_count;
  uint8_t flags;
  uint16_t trace;
  const raw_string *source;
  int32_t first_line; /* -1 in the built-in functions that are bytecode */
  int32_t line_span;
  const char *lines;
  const char *upvalue_names;
  const char *locals;
} raw_proto;

/* ---- Threads and frames ------------------------------------------------ */

enum {
  RAW_HOOK_IS_RUNNING = 0x10,
  RAW_FINALIZER_IS_RUNNING = 0x40,
  RAW_COMPILER_IS_ON = 0x10
};

/* In `activity`, where any number from 0 up is that of a running trace. */
enum {
  RAW_IN_INTERPRETER = -1,
  RAW_IN_C = -2,
  RAW_IN_COLLECTOR = -3,
  RAW_IN_EXIT = -4
};

typedef struct raw_global {
  lua_Alloc allocate;
  void *allocator_data;
  uint64_t heap_bytes;
  uint64_t threshold;
  uint8_t white;
  uint8_t phase;
  const raw_object *newest;
  char rest_of_collector[72];
  raw_string empty_string;
  uint8_t empty_string_end;
  uint8_t hook_mask;
  uint8_t dispatch_mode;
  uint8_t event_mask;
  uint64_t strings[4];
  int32_t activity;
  struct raw_thread *main;
  char temporaries[72];
  raw_value registry;
} raw_global;

/* The part of it that lies at `raw_layout.running`. */
typedef struct raw_running {
  lua_Hook hook;
  lua_CFunction wrapper, panic;
  uint32_t headers[2];
  lua_State *thread;           /* the last that entered the VM */
  const raw_value *trace_base; /* NULL outside compiled code */
} raw_running;

typedef struct raw_thread {
  RAW_HEADER;
  uint8_t number;
  uint8_t status;
  raw_global *global;
  void *gray;
  const raw_value *base; /* stale while Lua code runs */
  raw_value *top;
  const raw_value *stack_end;
  const raw_value *stack;
  void *open_upvalues, *environment;
  uintptr_t entry; /* its innermost raw_entry and flags; 0 unless it runs */
} raw_thread;

#define RAW_THREAD(state) ((raw_thread *)(state))
#define RAW_GLOBAL(global) ((raw_global *)(global))

/* What a call into the VM keeps on the C stack, at the stack pointer. */
typedef struct raw_entry {
  uint32_t numbers[4];
  lua_State *thread;
  const uint32_t *counter; /* just past the instruction that last saved it */
  uintptr_t previous;
} raw_entry;

enum { RAW_ENTRY_RESUMES = 1, RAW_ENTRY_FLAGS = 3 };

/*
 * Two slots lie under a frame's base: its function, and a link. That is its
 * caller's counter, or else a distance in bytes plus one of these.
 */
enum {
  RAW_FROM_C = 1,
  RAW_FROM_METAMETHOD = 2, /* the caller's counter is two slots lower */
  RAW_FROM_VARARGS = 3,    /* the same call, before it moved its arguments */
  RAW_FROM_PROTECTED_C = 5,
  RAW_LINK_FLAGS = 7,
  RAW_FRAME_SLOTS = 2
};

static inline bool raw_is_counter(raw_value link) { return link % 4 == 0; }

/* ---- Instructions ------------------------------------------------------ */

/* clang-format off */
enum {
  RAW_ISF = 15, RAW_MOV = 18, RAW_LEN = 21, RAW_CAT = 38, RAW_KSTR = 39,
  RAW_UGET = 45, RAW_USETV = 46, RAW_UCLO = 50, RAW_FNEW = 51, RAW_GGET = 54,
  RAW_GSET, RAW_TGETV, RAW_TGETS, RAW_TGETB, RAW_TGETR, RAW_TSETV, RAW_TSETS,
  RAW_TSETB, RAW_TSETM, RAW_TSETR, RAW_CALLM, RAW_CALL, RAW_CALLMT, RAW_CALLT,
  RAW_ITERC, RAW_ITERN, RAW_VARG, RAW_ISNEXT, RAW_RETM, RAW_RET, RAW_RET0,
  RAW_RET1, RAW_FORI, RAW_JFORI, RAW_FORL, RAW_IFORL, RAW_JFORL, RAW_ITERL,
  RAW_IITERL, RAW_JITERL, RAW_LOOP, RAW_ILOOP, RAW_JLOOP, RAW_JMP
};
/* clang-format on */

static inline int raw_opcode(uint32_t code) { return (int)(code & 0xff); }
static inline int raw_a(uint32_t code) { return (int)(code >> 8 & 0xff); }
static inline int raw_b(uint32_t code) { return (int)(code >> 24); }
static inline int raw_c(uint32_t code) { return (int)(code >> 16 & 0xff); }
static inline int raw_d(uint32_t code) { return (int)(code >> 16); }

/* How far a jump goes, from the instruction itself. */
static inline int raw_jump(uint32_t code) { return raw_d(code) - 0x8000 + 1; }

/* ---- Traces ------------------------------------------------------------ */

enum {
  RAW_IR_LAST_COMPARISON = 9,
  RAW_IR_NOTHING = 12,
  RAW_IR_LOOP = 17,
  RAW_IR_LINE_MARK = 21,
  RAW_IR_OBJECT = 24,
  RAW_IR_NULL = 27, /* unlike the others from OBJECT to INTEGER, one word */
  RAW_IR_NUMBER = 28,
  RAW_IR_INTEGER = 29,
  RAW_IR_FIRST = 0x8000 /* constants lie under this reference */
};

/* test byte [r14 - offset], 0x80: the flag of LuaJIT's own profiler. */
enum { RAW_MARK_SIZE = 8 };

static inline bool raw_is_mark(const uint8_t *code) {
  return code[1] == 0xf6 && code[0] == 0x41 && code[2] == 0x86 &&
         code[5] == 0xff && code[6] == 0xff && code[7] == 0x80;
}

/* A constant of 64 bits is in the next one. */
typedef struct raw_operation {
  uint32_t operands;
  uint8_t type;
  uint8_t opcode;
  uint16_t registers;
} raw_operation;

/* What the interpreter would need, from one point in a trace to the next. */
typedef struct raw_snapshot {
  uint32_t map_start; /* its slots, and then its counter and base */
  uint16_t operation; /* the first that it covers */
  uint16_t code_start;
  uint8_t slot_count;
  uint8_t top_slot;
  uint8_t entry_count;
  uint8_t exit_count;
} raw_snapshot;

typedef struct raw_trace {
  RAW_HEADER;
  uint16_t snapshot_count;
  uint32_t operation_end;
  uint32_t unused;
  void *gray;
  const raw_operation *operations;
  uint32_t first_constant;
  uint32_t map_size;
  const raw_snapshot *snapshots;
  const uint32_t *map;
  const void *start_proto, *start_counter;
  uint32_t start_instruction;
  uint32_t code_size;
  uintptr_t code;
  uint32_t loop_start;
  uint16_t child_count;
  uint16_t stack_bytes;
  uint16_t number;
} raw_trace;

typedef struct raw_trace_list {
  const raw_trace *const *traces;
  uint32_t first_free;
  uint32_t size;
} raw_trace_list;

typedef struct raw_exit {
  uint32_t trace;
  uint32_t snapshot;
} raw_exit;

/* Near the end of the compiler's state. */
typedef struct raw_marking {
  const raw_proto *last_proto;
  int32_t last_line;
  int32_t mode; /* 'l': a mark and a snapshot before each line */
} raw_marking;

/* ---- What differs between builds --------------------------------------- */

typedef struct raw_layout {
  /* Offsets from the global state. All but the first are 0 with no compiler. */
  size_t running;
  size_t trace_list;
  size_t exit;
  size_t marking;
  size_t snapshot_limit;

  size_t state_size;     /* from the global state to the end of its block */
  size_t entry_size;     /* with the saved registers and the return address */
  uintptr_t resumers[2]; /* that address, under coroutine.resume and wrap */

  /* The numbers of built-in functions. */
  uint8_t pcall, xpcall, yield, turn_off;
  uint8_t foreign_call, first_foreign,
      last_foreign; /* metamethods of the FFI */
} raw_layout;

/* Filled in by the first vm_check. */
extern raw_layout raw_build;

static inline void *raw_part(const vm_global *global, size_t offset) {
  return (char *)global + offset;
}

/* A built-in function has no address of its own, so its number stands in. */
static inline lua_CFunction raw_native_numbered(uintptr_t number) {
  return (lua_CFunction)number;
}

#endif
