/* One recording of one Lua state, and the interface to its engine. */
#ifndef LINEPROF_LUA_RECORDING_RECORDING_H
#define LINEPROF_LUA_RECORDING_RECORDING_H

#include "code/chunks.h"
#include "code/natives.h"
#include "heap/heap.h"

typedef struct lp_recording lp_recording;

typedef struct lp_engine {
  lineprof_host host; /* each callback's context is the recording */
  size_t size;        /* of the zeroed block that `own` points to */
  unsigned memory;    /* LINEPROF_MEASURES_* that the options can add */

  /* It starts the heap too. `state` is the thread that was passed in. */
  bool (*start)(lp_recording *recording, lua_State *state,
                lineprof_error *error);
  void (*stop)(lp_recording *recording); /* even if `start` failed */

  /* A wrapped call has begun or ended on this thread. It may be NULL. */
  void (*wrappers_changed)(lp_recording *recording, lua_State *state);

  /* It may be NULL, if spans learn nothing of frames. */
  lineprof_span (*begin_span)(lp_recording *recording, lua_State *state,
                              const char *name);
} lp_engine;

struct lp_recording {
  lineprof_session *session;
  lineprof_recorder *recorder;
  const lp_engine *engine;
  void *own;
  vm_global *global;
  lua_State *main;
  const struct lp_anchor *anchor;
  lua_State *scratch;
  lp_chunks chunks;
  lp_natives natives;
  lp_heap heap;

  /* Left out: the host's C function under every script, and our finalizer. */
  lua_CFunction launcher;
  lua_CFunction finalizer;

  atomic_bool has_spans; /* until then, nothing need be told to them */
  bool wrapped_only;
  const vm_proto *_Atomic wrapper; /* where that is a Lua function */
  lua_State *wrapper_thread;       /* where the outermost wrapped call runs */
};

/* The recording is paused until its session is resumed. */
lp_recording *lp_recording_start(lua_State *state, const lp_engine *engine,
                                 const lineprof_options *options,
                                 vm_sizes sizes, lineprof_error *error);

/* Frees the recording in any case. */
lineprof_profile *lp_recording_stop(lp_recording *recording,
                                    lineprof_error *error);

/* For a Proto that is being freed, which may be another state's. */
void lp_recording_forget(lp_recording *recording, const vm_proto *proto);

/*
 * A host that drops a state's memory may put a new state at the same addresses.
 * This tells the two apart by a checked copy, and is safe in a signal handler.
 */
bool lp_recording_has_state(const lp_recording *recording);

/* For a callback: reads in place only if the VM is what called the session. */
static inline vm_reader lp_reader_of(const lp_recording *recording) {
  return (vm_reader){.copies = !lineprof_vm_is_calling(recording->session),
                     .recorder = recording->recorder};
}

/* What spans know a thread by, under an engine that is sampled. */
static inline const void *lp_coroutine_of(const lp_recording *recording,
                                          const lua_State *thread) {
  return thread != recording->main ? thread : NULL;
}

/* For a thread that is being freed. */
static inline void lp_forget_spans(const lp_recording *recording,
                                   const lua_State *thread) {
  if (recording->has_spans) {
    lineprof_forget_coroutine(recording->recorder, thread);
  }
}

/* A state keeps this in its registry. */
typedef struct lp_anchor {
  lp_recording *recording;
  bool followed_environment;
} lp_anchor;

extern const char lp_anchor_key;

/* Each can return NULL, and needs one free slot on the stack. */
lp_anchor *lp_anchor_of(lua_State *state);
lp_recording *lp_recording_of(lua_State *state);

#endif
