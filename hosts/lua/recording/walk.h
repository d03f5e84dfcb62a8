/* The one walk down a thread's frames, as the recorder's functions and lines.
 */
#ifndef LINEPROF_LUA_RECORDING_WALK_H
#define LINEPROF_LUA_RECORDING_WALK_H

#include "recording/recording.h"

typedef struct lp_walk {
  lp_recording *recording;
  vm_reader *reader;
  vm_thread_view thread;
  vm_frame_view frame;
  vm_frame_view top;
  const vm_frame *collecting; /* the frame under the collector, if known */
  size_t steps;
  bool torn; /* the stack was not whole, or has moved under a copy */
} lp_walk;

/* Starts at the thread's top frame. */
lp_walk lp_walk_start(lp_recording *recording, vm_reader *reader,
                      lua_State *thread);

/* Whether `frame` is one that counts. If not, it is the floor, or torn. */
bool lp_walk_has_frame(const lp_walk *walk);
void lp_walk_down(lp_walk *walk);

/* Adds the frame's function if it is new. */
lineprof_frame lp_walk_describe(lp_walk *walk);

/* Lists the frames that are left for `trace`, and returns false if torn. */
bool lp_walk_trace(lp_walk *walk);

/* The session's callback of that name. Its context is the recording. */
lineprof_tracing lp_trace_suspended(void *context, const void *coroutine);

/* Describes one frame in place, for the VM's own thread. */
lineprof_frame lp_describe(lp_recording *recording, lua_State *thread,
                           const vm_frame *frame);

/* Whether that frame is under the first one that counts. */
bool lp_is_floor(const lp_recording *recording, lua_State *thread,
                 const vm_frame *frame);

/*
 * Adds a function if it is new, for the VM's own thread. Do so as soon as a
 * chunk is loaded: the program may edit the file, or change directory, before
 * it runs the chunk. `text` may be the string that it was loaded from, or NULL.
 */
lp_code *lp_code_of(lp_recording *recording, const vm_proto *proto,
                    const vm_string *text);

#endif
