#include "vm/stack.h"

#include "vm/frames.h"
#include "vm/values.h"

bool vm_read_thread(const vm_reader *reader, const vm_global *global,
                    lua_State *address, vm_thread_view *thread) {
  raw_thread copy;
  const raw_thread *raw = vm_peek(reader, address, &copy, sizeof copy);
  if (raw == NULL || raw->type != RAW_THREAD_TYPE ||
      raw->global != (const raw_global *)global || raw->frame == NULL) {
    return false;
  }
  *thread = raw_view_thread(raw, address);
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
  vm_read_callable(reader, frame->slot, &frame->proto, &frame->native);
  if (frame->native != NULL) {
    return raw_may_be(raw, false);
  }
  int64_t next = find_counter(reader, frame->proto, frame->saved_counter);
  frame->instruction = next > 0 ? (int)next - 1 : 0;
  return next >= 0 && raw_may_be(raw, true);
}

bool vm_read_frame(const vm_reader *reader, const vm_thread_view *thread,
                   const vm_frame *id, vm_frame_view *frame) {
  raw_frame copy;
  const raw_frame *raw =
      vm_peek(reader, raw_frame_at(thread, id), &copy, sizeof copy);
  if (raw == NULL) {
    return false;
  }
  *frame = raw_view_frame(thread, id, raw);
  const char *slot = frame->slot;
  return id == thread->base ||
         (slot >= thread->stack && slot < thread->stack_end &&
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
