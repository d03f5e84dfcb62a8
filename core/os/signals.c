#include "os/signals.h"

#include "os/clock.h"
#include "os/cpu_timer.h"
#include "os/disguise.h"
#include "os/interruption.h"
#include "os/wakeup.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* `timeout` and others signal twice at once. Later, it means impatience. */
#define PATIENCE LP_SECOND

/* A save that hangs, as on a full pipe, must not keep the process alive. */
#define LONGEST_SAVE (10 * LP_SECOND)

/* The program's time to set up handlers, where it would see the profiler's. */
#define HEAD_START (250 * LP_MILLISECOND)

enum { SIGNAL_LIMIT = 32 };

static const int endings[] = {SIGTERM, SIGINT, SIGHUP, SIGPIPE};
enum { ENDING_COUNT = sizeof endings / sizeof *endings };

static atomic_int owner; /* the process that has the timer thread, or 0 */
static _Atomic int64_t wanted_since; /* 0 while the endings are given back */
static atomic_bool has_disguise;
static atomic_bool disguise_works;

static atomic_int ending;
static _Atomic int64_t ending_at;
static atomic_bool announced;
static _Atomic pthread_t blocked_thread;
static _Atomic pthread_t flushing_thread;

static atomic_uint toggles[SIGNAL_LIMIT];
static _Atomic int64_t first_toggles[SIGNAL_LIMIT];
static lp_handler *before_toggle[SIGNAL_LIMIT];

static void handle_ending(int number, siginfo_t *information, void *context);
static void on_toggle(int number);

/* That handler as `signal` and `sa_handler` show it. */
#define ON_ENDING ((lp_handler *)(void (*)(void))handle_ending)

/* ---- Actions, and their disguise --------------------------------------- */

void lp_disguise_offer(void) { has_disguise = true; }

lp_handler *lp_disguise_handler(lp_handler *handler) {
  return handler == ON_ENDING ? SIG_DFL : handler;
}

/* sa_restorer is not for programs to use, so it can mark the disguise. */
#define DISGUISED ((void (*)(void))handle_ending)

void lp_disguise_action(struct sigaction *action) {
  disguise_works = true;
  if (action->sa_handler == ON_ENDING) {
    *action =
        (struct sigaction){.sa_handler = SIG_DFL, .sa_restorer = DISGUISED};
  }
}

/* Sees through the disguise, since the stand-in answers this call too. */
static bool swap_action(int number, const struct sigaction *action,
                        struct sigaction *old) {
  *old = (struct sigaction){.sa_handler = SIG_ERR};
  bool swapped = sigaction(number, action, old) == 0;
  if (old->sa_handler == SIG_DFL && old->sa_restorer == DISGUISED) {
    old->sa_handler = ON_ENDING;
    old->sa_flags = SA_RESTART | SA_SIGINFO;
  }
  return swapped;
}

static lp_handler *current_handler(int number) {
  struct sigaction action;
  swap_action(number, NULL, &action);
  return action.sa_handler;
}

static sigset_t ending_set(void) {
  sigset_t set;
  sigemptyset(&set);
  for (int index = 0; index < ENDING_COUNT; index++) {
    sigaddset(&set, endings[index]);
  }
  return set;
}

/* Puts back a handler that the program installed in the same instant. */
static void replace(int number, lp_handler *expected, lp_handler *handler) {
  struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
  struct sigaction old;
  if (handler == ON_ENDING) {
    action.sa_flags |= SA_SIGINFO;
    /* A second signal must not take the handler's wait for the program's. */
    action.sa_mask = ending_set();
  }
  if (current_handler(number) == expected &&
      swap_action(number, &action, &old) && old.sa_handler != expected) {
    sigaction(number, &old, NULL);
  }
}

/* ---- Taking signals, and giving them back ------------------------------ */

void lp_signals_set_timer(bool running) { owner = running ? getpid() : 0; }

static bool is_left_to_program(int number) {
  return (number == SIGINT || number == SIGTERM) && has_disguise &&
         !disguise_works && lp_wall_time() - wanted_since < HEAD_START;
}

static void take_ending(int number) {
  /* The first process of a container ignores these by default. */
  if (owner != 1 && current_handler(number) == SIG_DFL &&
      !is_left_to_program(number)) {
    replace(number, SIG_DFL, ON_ENDING);
  }
}

void lp_signals_take_endings(void) {
  if (wanted_since == 0) {
    wanted_since = lp_wall_time();
  }
  for (int index = 0; index < ENDING_COUNT; index++) {
    take_ending(endings[index]);
  }
}

void lp_disguise_renew(int number) {
  sigset_t set = ending_set();
  if (wanted_since != 0 && sigismember(&set, number) == 1 &&
      owner == getpid()) {
    take_ending(number);
  }
}

void lp_signals_take_toggle(int number) {
  lp_handler *found = current_handler(number);
  if (found == SIG_DFL || found == SIG_IGN || found == ON_ENDING) {
    before_toggle[number] = found == SIG_IGN ? SIG_IGN : SIG_DFL;
    replace(number, found, on_toggle);
  }
}

void lp_signals_give_back(int kept_toggle) {
  wanted_since = 0;
  for (int number = 1; number < SIGNAL_LIMIT; number++) {
    lp_handler *handler = current_handler(number);
    if (handler == ON_ENDING ||
        (handler == on_toggle && number != kept_toggle)) {
      replace(number, handler,
              handler == on_toggle ? before_toggle[number] : SIG_DFL);
    }
  }
}

void lp_signals_forget(void) {
  owner = 0;
  ending = 0;
  announced = false;
  blocked_thread = flushing_thread = 0;
}

/* ---- Endings ----------------------------------------------------------- */

static void die_by(int number) {
  struct sigaction action = {.sa_handler = SIG_DFL};
  sigset_t set;
  wanted_since = 0;
  sigaction(number, &action, NULL);
  sigemptyset(&set);
  sigaddset(&set, number);
  pthread_sigmask(SIG_UNBLOCK, &set, NULL);
  raise(number);
}

/* The program must not go on, so the timer thread saves and ends it. */
static void stay_blocked(void) {
  sigset_t impatient = ending_set();
  pthread_sigmask(SIG_UNBLOCK, &impatient, NULL);
  blocked_thread = pthread_self();
  while (lp_wall_time() - ending_at < LONGEST_SAVE) {
    lp_sleep(10 * LP_MILLISECOND);
  }
  lp_signals_die();
}

/* Any other thread runs on to a safe point, once its VM has been told. */
static void await_announcement(void) {
  while (!announced && lp_wall_time() - ending_at < PATIENCE / 2) {
    lp_sleep(LP_MILLISECOND);
  }
}

/* A second write to a broken pipe is nobody's wish to hurry. */
static void begin_ending(int number, bool is_broken_pipe) {
  int none = 0;
  int64_t now = lp_wall_time();
  if (owner != getpid() ||
      (ending != 0 && !is_broken_pipe && now - ending_at > PATIENCE)) {
    die_by(number);
  } else if (ending == 0) {
    ending_at = now;
    atomic_compare_exchange_strong(&ending, &none, number);
    lp_timer_wake();
  }
}

static void stop_this_thread(bool is_broken_pipe, const siginfo_t *information,
                             const void *context) {
  if (pthread_equal(flushing_thread, pthread_self())) {
    return;
  }
  if (is_broken_pipe ||
      (context != NULL && lp_interrupted_system_call(information, context))) {
    stay_blocked();
  }
  await_announcement();
}

static void handle_ending(int number, siginfo_t *information, void *context) {
  int saved_errno = errno;
  struct sigaction action;
  swap_action(number, NULL, &action);
  /* A handler of the program's may call the one that it replaced. */
  if (action.sa_handler == ON_ENDING) {
    /* A program that put this handler back with `signal` dropped that flag. */
    bool informed = action.sa_flags & SA_SIGINFO;
    bool is_broken_pipe =
        informed ? lp_is_broken_pipe(information) : number == SIGPIPE;
    begin_ending(number, is_broken_pipe);
    stop_this_thread(is_broken_pipe, information, informed ? context : NULL);
  }
  errno = saved_errno;
}

int lp_signals_ending(void) { return ending; }

bool lp_signals_hold(lp_thread thread) {
  return ending != 0 && pthread_equal(blocked_thread, thread);
}

/* The timer sends the signal again, which then counts as impatience. */
void lp_signals_announce(void) {
  struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = ending};
  struct itimerspec once = {.it_value = lp_timespec(LONGEST_SAVE)};
  timer_t timer;
  if (!atomic_exchange(&announced, true) &&
      timer_create(CLOCK_MONOTONIC, &event, &timer) == 0) {
    timer_settime(timer, 0, &once, NULL);
  }
}

void lp_signals_die(void) { die_by(ending); }

void lp_signals_await_death(void) {
  while (ending != 0) {
    lp_timer_wake();
    lp_sleep(2 * LP_MILLISECOND);
  }
}

/* The stream's lock keeps this to one thread at a time. */
void lp_signals_flush_output(void) {
  if (ftrylockfile(stdout) == 0) {
    flushing_thread = pthread_self();
    fflush(stdout);
    flushing_thread = 0;
    funlockfile(stdout);
  }
}

/* ---- Toggles ----------------------------------------------------------- */

int lp_signal_number(const char *name) {
  static const struct {
    const char *name;
    int number;
  } known[] = {{"USR1", SIGUSR1}, {"USR2", SIGUSR2},   {"HUP", SIGHUP},
               {"QUIT", SIGQUIT}, {"WINCH", SIGWINCH}, {"PROF", SIGPROF}};
  for (size_t index = 0; index < sizeof known / sizeof *known; index++) {
    if (strcmp(known[index].name, name) == 0) {
      return known[index].number;
    }
  }
  return 0;
}

static void on_toggle(int number) {
  int saved_errno = errno;
  if (current_handler(number) == on_toggle) {
    int64_t never = 0;
    atomic_compare_exchange_strong(&first_toggles[number], &never,
                                   lp_wall_time());
    toggles[number]++;
    lp_cpu_timers_nudge();
    lp_timer_wake();
  }
  errno = saved_errno;
}

bool lp_signals_has_toggle(int number) {
  return current_handler(number) == on_toggle;
}

unsigned lp_signals_toggles(int number) { return toggles[number]; }

int64_t lp_signals_first_toggle(int number) { return first_toggles[number]; }
