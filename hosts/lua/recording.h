/* One recording of one Lua state: what all three engines have in common. */
#ifndef LINEPROF_LUA_RECORDING_H
#define LINEPROF_LUA_RECORDING_H

#include "code/chunks.h"
#include "code/natives.h"
#include "heap.h"
#include "stock/threads.h"

typedef struct lp_recording lp_recording;

typedef struct lp_engine {
  lineprof_host host;   /* each callback's context is the recording */
  size_t size;          /* of the zeroed block that `own` points to */
  bool uses_debug_hook; /* and so needs to know the threads */
  bool (*start)(lp_recording *recording, lineprof_error *error);
  void (*stop)(lp_recording *recording); /* even if `start` failed */

  /* The rest are optional. From the allocator, for the `memory` option: */
  void (*allocated)(lp_recording *recording, size_t bytes);

  /* For the stock engines: a chunk is being compiled; a thread is freed. */
  void (*loading)(lp_recording *recording);
  void (*thread_freed)(lp_recording *recording, void *data);

  /* The program has set or cleared a thread's hook. */
  void (*hook_changed)(lp_recording *recording, vm_thread *thread,
                       bool was_foreign);

  /* Handles an event that came by way of a Lua hook function. */
  void (*relay)(lp_recording *recording, vm_thread *thread, lua_Debug *event);
} lp_engine;

extern const lp_engine lp_hook_engine;
extern const lp_engine lp_sample_engine;

/* NULL unless this code is linked with the wired Lua. */
extern const lp_engine *const lp_dispatch_engine;

struct lp_recording {
  lineprof_session *session;
  lineprof_recorder *recorder;
  const lp_engine *engine;
  void *own;
  vm_global *global;
  vm_thread *main;
  vm_sizes sizes;
  lua_State *scratch;
  lp_chunks chunks;
  lp_natives natives;
  lp_heap heap;
  lp_threads threads;
  lua_Hook hook; /* a stock engine's */

  /* The host's own C function under every script, which is left out. */
  lua_CFunction launcher;

  /* The row of the finalizer that ends the recording, which is left out. */
  lineprof_function *own_finalizer;

  bool measures_memory;
  bool wrapped_only;
  vm_thread *wrapper_thread; /* where the outermost wrapped call runs */

  /* The timer thread may act for the VM, so changes need the session's lock. */
  atomic_bool watched;

  lineprof_frame *trace; /* the stack being sampled */
  size_t trace_depth;
  size_t trace_capacity;
};

lp_recording *lp_recording_start(lua_State *state,
                                 const lineprof_options *options,
                                 lineprof_error *error);

/* Frees the recording in any case. */
lineprof_profile *lp_recording_stop(lp_recording *recording, lua_State *state,
                                    lineprof_error *error);

/* The state's recording, or NULL. It needs one free slot on the stack. */
lp_recording *lp_recording_of(lua_State *state);

/* Runs the session's poll, after which the timer thread no longer watches. */
static inline void lp_recording_poll(lp_recording *recording) {
  atomic_store_explicit(&recording->watched, false, memory_order_relaxed);
  lineprof_session_poll(recording->session);
}

#endif
