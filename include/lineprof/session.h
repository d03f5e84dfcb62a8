/* A recording's life, and what it asks of its host. */
#ifndef LINEPROF_SESSION_H
#define LINEPROF_SESSION_H

#include <lineprof/host.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Sessions ---------------------------------------------------------- */

typedef enum lineprof_timing {
  LINEPROF_TIMING_EVENTS, /* the host calls the event functions */
  LINEPROF_TIMING_THREAD, /* the timer thread reads the host's `position` */
  LINEPROF_TIMING_SIGNAL  /* a signal on the thread's CPU time samples it */
} lineprof_timing;

/* What a host finds when it is interrupted. */
typedef enum lineprof_activity {
  LINEPROF_ACTIVITY_RUNNING, /* guest code is on the stack, and will poll */
  LINEPROF_ACTIVITY_IDLE,    /* none is: the time is LINEPROF_ROW_OUTSIDE */
  LINEPROF_ACTIVITY_HIDDEN   /* it cannot poll: LINEPROF_ROW_UNSEEN */
} lineprof_activity;

typedef struct lineprof_sample {
  const void *position; /* from the host's `position`, or NULL */
  int64_t time_ns;
  int64_t count;
} lineprof_sample;

/* What `position` returns while the VM runs no script. */
#define LINEPROF_POSITION_IDLE ((const void *)1)

typedef enum lineprof_tracing {
  LINEPROF_TRACED,
  LINEPROF_TRACE_LATER,   /* the stack is not whole: the samples wait */
  LINEPROF_TRACE_UNWANTED /* it has no wrapped call: they are dropped */
} lineprof_tracing;

/* The registers at a signal: callee-saved ones first, and the counter last. */
typedef struct lineprof_registers {
  uintptr_t values[16];
  size_t count; /* 0 on a processor whose registers are not known */
} lineprof_registers;

/* For the very registers that a callback was given, and not a copy; or 0. */
LINEPROF_API uintptr_t
lineprof_stack_pointer(const lineprof_registers *registers);

/* How many stacks a host with a `keep` callback needs room for. */
enum { LINEPROF_KEPT_STACKS = 64 };

/*
 * What a session asks of its host. A host that only calls the event functions
 * needs none of the callbacks. Each is given `context`, and runs with the
 * session locked unless it says otherwise.
 *
 * A VM that is blocked or idle does not poll. So `trace`, `sample`, `flush` and
 * `catch_up` are also called from outside it: on the timer thread, where it may
 * start to move at any moment, and at exit, when its memory may be gone. There
 * they must read it through lineprof_copy_memory. lineprof_vm_is_calling tells.
 */
typedef struct lineprof_host {
  size_t size; /* sizeof(lineprof_host), so that it can grow */
  lineprof_engine engine;
  lineprof_timing timing;
  const char *script; /* names the output file; NULL: the program does */
  void *context;

  /*
   * Asks the VM to call lineprof_session_poll before its stack next changes.
   * It is called from the timer thread, and in a forked child, with `registers`
   * NULL; and unlocked from a signal handler on the VM's thread, with
   * `registers` set. It may be that another thread runs the VM by then. When
   * this callback is NULL, the event functions poll.
   */
  lineprof_activity (*interrupt)(void *context,
                                 const lineprof_registers *registers);

  /*
   * Under LINEPROF_TIMING_THREAD: does what `interrupt` does, and returns a
   * token for the running instruction. It is called from the timer thread.
   */
  const void *(*position)(void *context);

  /*
   * In place of `trace`: passes the present stack, with these weights, to
   * lineprof_add_stack. From outside, it is called only after 0.2 s with no
   * poll.
   */
  void (*sample)(void *context, const lineprof_sample *samples, size_t count);

  /* Hands the host's counters over, before a snapshot. */
  void (*flush)(void *context);

  /* Switches the host's counting on or off. It runs on the VM's thread. */
  void (*follow)(void *context, bool recording);

  /* Zeroes the host's counters, at a forked child's first poll. */
  void (*reset)(void *context);

  /* Reports events that it has yet to report, before a snapshot or a pause. */
  void (*catch_up)(void *context);

  /* Lists the present stack with lineprof_add_frame. */
  lineprof_tracing (*trace)(void *context);

  /*
   * Under LINEPROF_TIMING_SIGNAL, for a VM that can run for long without a
   * poll. A tick calls `keep` in place of `interrupt`, to copy the stack into a
   * slot there and then. `trace_kept` lists it later, on any thread, and
   * `trace` serves only for waits. Either says that it cannot read the stack
   * with LINEPROF_ACTIVITY_HIDDEN or LINEPROF_TRACE_LATER.
   */
  lineprof_activity (*keep)(void *context, const lineprof_registers *registers,
                            unsigned slot);
  lineprof_tracing (*trace_kept)(void *context, unsigned slot);

  /*
   * For spans: lists the stack of a coroutine, or says LINEPROF_TRACE_LATER if
   * that is not suspended or cannot be read. Like `trace`, it runs anywhere.
   */
  lineprof_tracing (*trace_suspended)(void *context, const void *coroutine);

  /* A sampled host opens spans for the functions of lineprof_is_span. */
  bool follows_span_option;
} lineprof_host;

/* In a callback: whether the VM's own call led here, so that it cannot move. */
LINEPROF_API bool lineprof_vm_is_calling(const lineprof_session *session);

/*
 * Brackets a host's own work around an event, so that no callback runs on
 * another thread meanwhile. It is far cheaper than a lock. Do not poll inside.
 */
LINEPROF_API void lineprof_begin_event(lineprof_recorder *recorder);
LINEPROF_API void lineprof_end_event(lineprof_recorder *recorder);

/* Whether a callback runs on the timer thread, beside the VM's own. */
LINEPROF_API bool lineprof_on_timer_thread(void);

/*
 * Starts a session on the calling thread. It fails at once if the output cannot
 * be written, or the options ask for another engine or for more than this one
 * measures. The session is paused until lineprof_session_resume, so that the
 * host can set itself up first; no callback runs before that call.
 */
LINEPROF_API lineprof_session *
lineprof_session_start(const lineprof_host *host,
                       const lineprof_options *options, lineprof_error *error);

/*
 * Replaces the host's `context`, before the first resume. It lets a host
 * allocate its context with lineprof_resize.
 */
LINEPROF_API void lineprof_session_set_context(lineprof_session *session,
                                               void *context);

/* The session's recorder, which lasts until lineprof_session_free. */
LINEPROF_API lineprof_recorder *
lineprof_session_recorder(lineprof_session *session);

/*
 * A session records while it is resumed, unless the `delay` or `signal`
 * option holds it back, or the `wrapped` option is on and the host has not
 * said that a wrapped function is running. Under LINEPROF_TIMING_SIGNAL a
 * host may instead say so once, and drop the samples that are not inside one.
 */
LINEPROF_API void lineprof_session_pause(lineprof_session *session);
LINEPROF_API void lineprof_session_resume(lineprof_session *session);
LINEPROF_API void lineprof_session_set_wrapped(lineprof_session *session,
                                               bool running);

/* Does what the timer has left for the VM's thread. It keeps errno. */
LINEPROF_API void lineprof_session_poll(lineprof_session *session);

typedef struct lineprof_allocation_sample {
  const void *position; /* as the host's `position` would have returned */
  int64_t bytes;        /* that the sample stands for */
  int64_t cycle_bytes;  /* of all samples since a collection last ended */
  int64_t heap_bytes;
} lineprof_allocation_sample;

/*
 * For a host with a `trace` callback, on the VM's thread: a sampled allocation
 * was made on the present stack. Returns the mean number of bytes to leave
 * between the next samples.
 */
LINEPROF_API int64_t lineprof_session_allocated(
    lineprof_session *session, const lineprof_allocation_sample *sample);

/*
 * Brackets a host's own bookkeeping, and every call to the recorder other than
 * the event functions. The timer thread keeps out, and the time between is
 * overhead. Locks nest, and the pair keeps errno.
 */
LINEPROF_API void lineprof_session_lock(lineprof_session *session);
LINEPROF_API void lineprof_session_unlock(lineprof_session *session);

/* Only keeps the timer thread out: the time between is still the program's. */
LINEPROF_API void lineprof_session_hold(lineprof_session *session);
LINEPROF_API void lineprof_session_release(lineprof_session *session);

/* Returns everything recorded so far. Recording goes on. */
LINEPROF_API lineprof_profile *
lineprof_session_snapshot(lineprof_session *session, lineprof_error *error);

/*
 * Ends the recording, writes the outputs that the options name, and returns
 * the profile. A failure to write goes to standard error, and the profile is
 * still returned. No callback runs afterwards. A session that is still running
 * when the process exits, or when SIGTERM, SIGINT, SIGHUP or SIGPIPE would
 * kill it, writes its outputs then.
 */
LINEPROF_API lineprof_profile *lineprof_session_stop(lineprof_session *session,
                                                     lineprof_error *error);

/* Frees a session and its recorder. If it was not stopped, nothing is saved. */
LINEPROF_API void lineprof_session_free(lineprof_session *session);

/*
 * Prints "lineprof: ", `context` and `message` as a line on standard error. It
 * prints nothing once the program has closed or redirected that, because the
 * descriptor may then be a file of the program's own.
 */
LINEPROF_API void lineprof_warn(const char *context, const char *message);

#ifdef __cplusplus
}
#endif

#endif
