/*
 * Finds a thread's frames. Each function takes structures that are either in
 * place or copies, so it follows no pointer.
 */
#ifndef LINEPROF_LUA_VM_FRAMES_H
#define LINEPROF_LUA_VM_FRAMES_H

#include "vm/mirror.h"
#include "vm/views.h"

#if LUA_VERSION_NUM == 501

/*
 * The array moves as it grows. So a frame is known by its thread's address,
 * with its index added to the upper half.
 */
#define RAW_FRAME_STEP ((uintptr_t)1 << sizeof(uintptr_t) * 4)

static inline void raw_find_frames(vm_thread_view *thread,
                                   const raw_thread *raw) {
  uintptr_t index =
      ((uintptr_t)raw->frame - (uintptr_t)raw->frames) / sizeof(raw_frame);
  thread->base = (const vm_frame *)thread->address;
  thread->top =
      (const vm_frame *)((uintptr_t)thread->base + index * RAW_FRAME_STEP);
  thread->frames = raw->frames;
  thread->top_counter = raw->next_instruction;
  thread->trace = thread->address;
}

static inline raw_frame *raw_frame_at(const vm_thread_view *thread,
                                      const vm_frame *id) {
  uintptr_t index = ((uintptr_t)id - (uintptr_t)thread->base) / RAW_FRAME_STEP;
  return (raw_frame *)((uintptr_t)thread->frames + index * sizeof(raw_frame));
}

static inline const vm_frame *raw_frame_below(const vm_frame *id) {
  return (const vm_frame *)((uintptr_t)id - RAW_FRAME_STEP);
}

static inline vm_frame_view raw_view_frame(const vm_thread_view *thread,
                                           const vm_frame *id,
                                           const raw_frame *raw) {
  return (vm_frame_view){.id = id,
                         .below = raw_frame_below(id),
                         .saved_counter = id == thread->top
                                              ? thread->top_counter
                                              : raw->next_instruction,
                         .slot = raw->function};
}

/* Only its function tells of which kind a frame is. */
static inline bool raw_may_be(const raw_frame *raw, bool is_lua) {
  (void)raw;
  (void)is_lua;
  return true;
}

#else

static inline void raw_find_frames(vm_thread_view *thread,
                                   const raw_thread *raw) {
  thread->base = (const vm_frame *)&RAW_THREAD(thread->address)->base;
  thread->trace = thread->top = (const vm_frame *)raw->frame;
}

static inline raw_frame *raw_frame_at(const vm_thread_view *thread,
                                      const vm_frame *id) {
  (void)thread;
  return (raw_frame *)id;
}

/* This one reads in place. */
static inline const vm_frame *raw_frame_below(const vm_frame *id) {
  return (const vm_frame *)((const raw_frame *)id)->previous;
}

static inline vm_frame_view raw_view_frame(const vm_thread_view *thread,
                                           const vm_frame *id,
                                           const raw_frame *raw) {
  vm_frame_view frame = {.id = id,
                         .below = (const vm_frame *)raw->previous,
                         .saved_counter = raw->next_instruction,
                         .runs_finalizer =
                             raw->status & RAW_FRAME_RUNS_FINALIZER,
                         .is_marked = raw->context != 0,
                         .slot = raw->function};
#if VM_IS_CLASSIC
  /* A yield moves the frame up, so that it holds only the yielded values. */
  if (VM_UNLIKELY(thread->has_yielded) && id == thread->top) {
    frame.slot = thread->stack + raw->yielded_function;
  }
#else
  (void)thread;
#endif
  return frame;
}

static inline bool raw_may_be(const raw_frame *raw, bool is_lua) {
  return raw_is_lua(raw) == is_lua;
}

#endif

static inline vm_thread_view raw_view_thread(const raw_thread *raw,
                                             const lua_State *address) {
  vm_thread_view thread = {.address = (lua_State *)address,
                           .global = (const vm_global *)raw->global,
                           .has_yielded = raw->status == LUA_YIELD,
                           .hook = raw->hook,
                           .protection = (uintptr_t)raw->error_jump,
                           .stack = (const char *)raw->stack,
                           .stack_end = (const char *)raw->stack_end,
                           .handler = raw->handler};
  raw_find_frames(&thread, raw);
  thread.is_active =
      raw->status == LUA_OK && raw->frame != NULL && thread.top != thread.base;
  return thread;
}

#endif
