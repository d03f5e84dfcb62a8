/* Lua's frames, as the recorder's functions and lines. */
#ifndef LINEPROF_LUA_FRAMES_H
#define LINEPROF_LUA_FRAMES_H

#include "recording.h"

/* These add what is new, and lock the session to do so. */
lp_code *lp_code_of(lp_recording *recording, const vm_proto *proto);
lineprof_frame lp_describe(lp_recording *recording, vm_thread *thread,
                           const vm_frame *frame);

/*
 * Adds a chunk that was just loaded, while its text can still be had: the
 * program may edit the file, or change directory, before it runs the chunk.
 * `loader` is the frame of the C function that loaded it.
 */
void lp_notice_chunk(lp_recording *recording, const vm_value *chunk,
                     const vm_thread *thread, const vm_frame *loader);

/* The frame under a thread's first one that counts. */
static inline vm_frame *lp_floor_of(const lp_recording *recording,
                                    vm_thread *thread) {
  vm_frame *first = thread->base.next;
  bool launched = thread == recording->main && recording->launcher != NULL &&
                  thread->frame != &thread->base && !vm_is_lua(first) &&
                  vm_frame_native(first) == recording->launcher;
  return launched ? first : &thread->base;
}

/* Appends to the recording's trace. Frames are dropped when out of memory. */
void lp_trace_append(lp_recording *recording, lineprof_frame frame);

/* Appends a thread's frames up to `top`, and returns whether that has one. */
bool lp_trace_thread(lp_recording *recording, vm_thread *thread,
                     const vm_frame *top);

#endif
