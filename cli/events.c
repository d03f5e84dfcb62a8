#include "cli/events.h"

#include "base/bounds.h"
#include "os/clock.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

bool lp_events_start(lp_events *events, lineprof_error *error) {
  static const int numbers[] = {SIGINT,  SIGTERM,  SIGQUIT,
                                SIGTSTP, SIGWINCH, SIGCONT};
  sigset_t taken;
  sigemptyset(&taken);
  for (size_t index = 0; index < sizeof numbers / sizeof *numbers; index++) {
    sigaddset(&taken, numbers[index]);
  }
  /* Under nohup, a hangup is no reason to end. */
  struct sigaction on_hangup;
  if (sigaction(SIGHUP, NULL, &on_hangup) == 0 &&
      on_hangup.sa_handler != SIG_IGN) {
    sigaddset(&taken, SIGHUP);
  }
  sigprocmask(SIG_BLOCK, &taken, NULL);
  *events = (lp_events){.signals = signalfd(-1, &taken, SFD_CLOEXEC)};
  return events->signals >= 0 ||
         lineprof_fail(error, LINEPROF_ERROR_SYSTEM,
                       "cannot wait for signals: %s", strerror(errno));
}

static lp_event take_signal(const lp_events *events) {
  struct signalfd_siginfo signal;
  if (read(events->signals, &signal, sizeof signal) != sizeof signal) {
    return LP_EVENT_TIME;
  }
  if (signal.ssi_signo == SIGWINCH || signal.ssi_signo == SIGCONT) {
    return LP_EVENT_REDRAW;
  }
  return signal.ssi_signo == SIGTSTP ? LP_EVENT_SUSPEND : LP_EVENT_END;
}

static lp_event take_keys(lp_events *events) {
  char keys[64];
  ssize_t count = read(STDIN_FILENO, keys, sizeof keys);
  events->reads_keys = count > 0;
  return count > 0 && memchr(keys, 'q', (size_t)count) ? LP_EVENT_END
                                                       : LP_EVENT_TIME;
}

static lp_event await_any(lp_events *events, int64_t until) {
  struct pollfd sources[] = {{.fd = events->signals, .events = POLLIN},
                             {.fd = STDIN_FILENO, .events = POLLIN}};
  struct timespec limit = lp_timespec(lp_larger(until - lp_wall_time(), 0));
  if (ppoll(sources, events->reads_keys ? 2 : 1, &limit, NULL) <= 0) {
    return LP_EVENT_TIME;
  }
  return sources[0].revents != 0 ? take_signal(events) : take_keys(events);
}

lp_event lp_await_event(lp_events *events, int64_t until) {
  lp_event event = events->owes_suspension && !events->must_not_suspend
                       ? LP_EVENT_SUSPEND
                       : await_any(events, until);
  if (event == LP_EVENT_SUSPEND) {
    events->owes_suspension = events->must_not_suspend;
    return events->owes_suspension ? LP_EVENT_TIME : event;
  }
  return event;
}

void lp_suffer(int number) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  raise(number);
  sigprocmask(SIG_UNBLOCK, &only, NULL);
  sigprocmask(SIG_BLOCK, &only, NULL);
}
