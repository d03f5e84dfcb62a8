#include "vm/stack.h"

#include "vm/mirror.h"
#include "vm/values.h"

bool vm_read_thread(const vm_reader *reader, const vm_global *global,
                    lua_State *address, vm_thread_view *thread) {
  raw_thread copy;
  const raw_thread *raw = vm_peek(reader, address, &copy, sizeof copy);
  if (raw == NULL || raw->type != RAW_THREAD_TYPE ||
      raw->global != (const raw_global *)global || raw->frame == NULL) {
    return false;
  }
  const raw_frame *base = &((const raw_thread *)address)->base;
  *thread =
      (vm_thread_view){.address = address,
.global = global,
                       .is_active = raw->status == LUA_OK && raw->frame != base,
                       .top = (const vm_frame *)raw->frame,
                       .base = (const vm_frame *)base,
                       .hook = raw->hook,
                       .protection = (uintptr_t)raw->error_jump,
                       .stack = (const char *)raw->stack,
                       .stack_end = (const char *)raw->stack_end,
                       .handler = raw->handler};
  return true;
}

/* Returns how many instructions come before `counter`, or -1. */
static int64_t find_counter(const vm_reader *reader, const vm_proto *proto,
                            const void *counter) {
  raw_proto copy;
  const raw_proto *raw = vm_peek(reader, proto, &copy, sizeof copy);
  if (raw == NULL || raw->type != RAW_PROTO_TYPE) {
    return -1;
  }
  size_t count = ((uintptr_t)counter - (uintptr_t)raw->instructions) /
                 sizeof *raw->instructions;
  return count <= (size_t)raw->instruction_count ? (int64_t)count : -1;
}

bool vm_holds_counter(const vm_reader *reader, const vm_proto *proto,
                      const void *saved_counter) {
  return find_counter(reader, proto, saved_counter) >= 0;
}

static bool read_call(const vm_reader *reader, const raw_frame *raw,
                      vm_frame_view *frame) {
  vm_read_callable(reader, raw->function, &frame->proto, &frame->native);
  if (!raw_is_lua(raw)) {
    frame->is_marked = raw->context != 0;
    return frame->native != NULL;
  }
  int64_t next = find_counter(reader, frame->proto, raw->next_instruction);
  frame->saved_counter = raw->next_instruction;
  frame->instruction = next > 0 ? (int)next - 1 : 0;
  return next >= 0;
}

bool vm_read_frame(const vm_reader *reader, const vm_thread_view *thread,
                   const vm_frame *id, vm_frame_view *frame) {
  raw_frame copy;
  const raw_frame *raw = vm_peek(reader, id, &copy, sizeof copy);
  if (raw == NULL) {
    return false;
  }
  *frame =
      (vm_frame_view){.id = id,
                      .below = (const vm_frame *)raw->previous,
                      .runs_finalizer = raw->status & RAW_FRAME_RUNS_FINALIZER,
                      .slot = raw->function};
  const char *slot = frame->slot;
  return id == thread->base || (slot >= thread->stack &&
                                slot < thread->stack_end &&
                                read_call(reader, raw, frame));
}

bool vm_read_below(const vm_reader *reader, const vm_thread_view *thread,
                   vm_frame_view *frame) {
  const char *above = frame->slot;
  return vm_read_frame(reader, thread, frame->below, frame) &&
         (frame->id == thread->base || (const char *)frame->slot < above);
}

lua_CFunction vm_read_error_handler(const vm_reader *reader,
                                    const vm_thread_view *thread) {
  const vm_proto *proto = NULL;
  lua_CFunction native = NULL;
  /* Resetting a thread can shrink its stack and leave the offset behind. */
  if (thread->handler > 0 &&
      thread->handler < thread->stack_end - thread->stack) {
    vm_read_callable(reader, thread->stack + thread->handler, &proto, &native);
  }
  return native;
}
