/* Waits for a moment, a key or a signal, for the commands that run on. */
#ifndef LINEPROF_CLI_EVENTS_H
#define LINEPROF_CLI_EVENTS_H

#include <lineprof/lineprof.h>

typedef enum lp_event {
  LP_EVENT_TIME,
  LP_EVENT_END,     /* Ctrl-C or another signal that ends programs; or q */
  LP_EVENT_SUSPEND, /* Ctrl-Z: the caller is to suffer SIGTSTP */
  LP_EVENT_REDRAW   /* the terminal has changed size, or been another's */
} lp_event;

typedef struct lp_events {
  int signals;
  bool reads_keys;       /* from standard input */
  bool must_not_suspend; /* while the caller sets it, Ctrl-Z is put off */
  bool owes_suspension;
} lp_events;

/* From here on, these signals are events and have no other effect. */
bool lp_events_start(lp_events *events, lineprof_error *error);

/* `until` is a wall time. */
lp_event lp_await_event(lp_events *events, int64_t until);

/* Has a blocked signal's default effect on this process. */
void lp_suffer(int number);

#endif
