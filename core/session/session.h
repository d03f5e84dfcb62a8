/*
 * A session, as the files that make it up share it.
 *
 * The timer thread posts requests, and the VM carries them out when it next
 * polls. A VM that is blocked or idle never polls, and then the timer thread
 * acts for it from outside. docs/threads.md has the rules.
 */
#ifndef LINEPROF_SESSION_SESSION_H
#define LINEPROF_SESSION_SESSION_H

#include "os/cpu_timer.h"
#include "os/mutex.h"
#include "record/recorder.h"
#include "session/destination.h"
#include "session/sampler.h"
#include "session/windows.h"

typedef enum lp_request {
  LP_REQUEST_FOLLOW = 1 << 0, /* the wish to record may have changed */
  LP_REQUEST_SAVE = 1 << 1,
  LP_REQUEST_FINISH = 1 << 2,
  LP_REQUEST_RESET = 1 << 3 /* this is a forked child */
} lp_request;

/* How often a host samples its allocations. */
typedef struct lp_allocation_pace {
  int64_t bytes; /* that all of the samples stand for */
  int64_t gap;   /* in bytes */
  int64_t last;  /* the wall time of the last */
} lp_allocation_pace;

struct lineprof_session {
  lineprof_host host;
  lineprof_options *options;
  lineprof_recorder *recorder;
  lp_sampler sampler;
  lp_allocation_pace allocation_pace;
  lp_cpu_timer cpu_timer;
  lp_destination destination;
  lp_windows windows;

  lp_mutex mutex;
  int lock_depth; /* of the brackets whose time is overhead */
  int saved_errno;
  atomic_bool inside; /* in one of those: a signal must keep out */

  bool begun; /* the host is ready for callbacks */
  bool resumed;
  bool held; /* by the `delay` or the `signal` option */
  bool wrapped_running;
  bool wrapped_ran;
  atomic_bool recording;
  bool followed; /* what the host was last told */
  atomic_bool finished;
  bool stopped;
  bool from_outside; /* callbacks now run without the VM having called */

  atomic_uint requests; /* lp_request */
  int64_t requested_at;
  int64_t last_cpu; /* the VM's CPU clock, at the timer thread's last visit */
  int64_t delay_until; /* wall times, or 0 */
  int64_t next_save;
  int toggle_signal;
  unsigned toggles_seen;
  bool save_failed;

  lineprof_session *next; /* in the process's list */
};

/* A host that keeps stacks does not poll, so nothing should wait for that. */
static inline bool lp_session_needs_no_vm(const lineprof_session *session) {
  return session->host.keep != NULL && session->host.follow == NULL;
}

/* Has events take the mutex while the recorder's gate is closed. */
void lp_session_keep_gate(lineprof_session *session);

/* Locks the session for work that reads the figures, or stops the clock. */
void lp_session_lock_up_to_date(lineprof_session *session);

/* Posts requests and interrupts the VM. The mutex is held. */
void lp_session_request(lineprof_session *session, unsigned requests);

/* Carries out the requests on the calling thread. The mutex is held. */
void lp_session_serve(lineprof_session *session);

/* The same where the VM has not called: at exit, or on the timer thread. */
void lp_session_serve_from_outside(lineprof_session *session);

lp_cpu_timer_handler lp_session_on_signal;

/* The session's own part of the public functions with these names. */
lineprof_profile *lp_session_snapshot(lineprof_session *session,
                                      lineprof_error *error);
lineprof_profile *lp_session_stop(lineprof_session *session,
                                  lineprof_error *error);

#endif
