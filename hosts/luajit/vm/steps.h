/* The instruction that a count hook comes before. */
#ifndef LINEPROF_LUAJIT_VM_STEPS_H
#define LINEPROF_LUAJIT_VM_STEPS_H

#include "vm/calls.h"

static inline const uint32_t *vm_next_instruction(const lua_State *state) {
  uintptr_t entry = RAW_THREAD(state)->entry & ~(uintptr_t)RAW_ENTRY_FLAGS;
  return ((const raw_entry *)entry)->counter - 1;
}

static inline const uint32_t *vm_first_instruction(const vm_call *call) {
  return raw_code_of(call);
}

/* Like a cursor's place, but above any variable arguments. */
static inline size_t vm_running_place(const lua_State *state) {
  return (size_t)(RAW_THREAD(state)->base - RAW_THREAD(state)->stack);
}

typedef enum vm_step_kind {
  VM_STEP_PLAIN,
  VM_STEP_BRANCH,
  VM_STEP_CALL,
  VM_STEP_TAIL_CALL,
  VM_STEP_RETURN
} vm_step_kind;

static inline vm_step_kind vm_kind_of_step(uint32_t code) {
  int opcode = raw_opcode(code);
  if (opcode < RAW_CALLM) {
    return opcode <= RAW_ISF || opcode == RAW_UCLO ? VM_STEP_BRANCH
                                                   : VM_STEP_PLAIN;
  }
  if (opcode <= RAW_ITERC) {
    return opcode == RAW_CALLMT || opcode == RAW_CALLT ? VM_STEP_TAIL_CALL
                                                       : VM_STEP_CALL;
  }
  return opcode >= RAW_RETM && opcode <= RAW_RET1 ? VM_STEP_RETURN
                                                  : VM_STEP_BRANCH;
}

/* A call that is about to be made. */
typedef struct vm_callee {
  vm_call call; /* has no function for a value that is called by a metamethod */
  size_t height; /* of its frame, above the first that the instruction makes */
  const raw_value *slot;
  int argument_count; /* or -1 if it varies */
} vm_callee;

static inline void raw_read_callee(vm_callee *callee) {
  static const vm_reader in_place;
  const raw_function *function = raw_object_in(*callee->slot, RAW_FUNCTION);
  callee->call = (vm_call){.instruction = -1};
  if (function != NULL && function->number != RAW_LUA_FUNCTION) {
    callee->call.native = raw_native_of(function);
  } else if (function != NULL) {
    const raw_proto *proto = (const raw_proto *)function->code - 1;
    callee->call.proto = (const vm_proto *)proto;
    if (proto->first_line < 0) {
      vm_read_call(&in_place, callee->call.proto, &callee->call);
    }
  }
}

/* Returns the place of the new frame, unless this is a tail call. */
static inline size_t vm_find_callee(const lua_State *state, uint32_t code,
                                    vm_callee *callee) {
  enum { ITERATOR_SLOTS = 3 };
  int opcode = raw_opcode(code);
  callee->height = 0;
  callee->slot = RAW_THREAD(state)->base + raw_a(code) -
                 (opcode == RAW_ITERC ? ITERATOR_SLOTS : 0);
  callee->argument_count = opcode == RAW_CALL    ? raw_c(code) - 1
                           : opcode == RAW_CALLT ? raw_d(code) - 1
                                                 : -1;
  raw_read_callee(callee);
  return vm_running_place(state) + (size_t)raw_a(code) + RAW_FRAME_SLOTS;
}

static inline bool raw_is_numbered(const vm_callee *callee, uint8_t number) {
  return callee->call.native == raw_native_numbered(number);
}

/* Replaces pcall or xpcall with what it will call, or fails. */
static inline bool vm_look_through(const lua_State *state, vm_callee *callee) {
  bool has_handler = raw_is_numbered(callee, raw_build.xpcall);
  if ((!has_handler && !raw_is_numbered(callee, raw_build.pcall)) ||
      callee->height > 0 || callee->argument_count == 0 ||
      callee->slot + RAW_FRAME_SLOTS >= RAW_THREAD(state)->top) {
    return false;
  }
  callee->slot += RAW_FRAME_SLOTS;
  callee->height = RAW_FRAME_SLOTS + (size_t)has_handler;
  raw_read_callee(callee);
  return true;
}

static inline bool vm_will_yield(const vm_callee *callee) {
  return raw_is_numbered(callee, raw_build.yield);
}

static inline bool vm_will_stop_compiler(const vm_callee *callee) {
  return raw_is_numbered(callee, raw_build.turn_off) &&
         callee->argument_count == 0;
}

/* The thread may have been freed. */
static inline bool vm_has_yielded(const lua_State *thread) {
  raw_thread copy;
  return lineprof_copy_memory(&copy, thread, sizeof copy) &&
         copy.type == RAW_THREAD_TYPE && copy.status == LUA_YIELD;
}

/* The state's hook, or NULL; for any reader. */
static inline lua_Hook vm_read_hook(const vm_reader *reader,
                                    const vm_global *global) {
  raw_running copy;
  const raw_running *running =
      vm_peek(reader, raw_part(global, raw_build.running), &copy, sizeof copy);
  return running != NULL ? running->hook : NULL;
}

#endif
