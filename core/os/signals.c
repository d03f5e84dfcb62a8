#include "os/signals.h"

#include "os/clock.h"
#include "os/wakeup.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

/* `timeout` and others signal twice at once. Later, it means impatience. */
#define PATIENCE LP_SECOND

/* A save that hangs, as on a full pipe, must not keep the process alive. */
#define LONGEST_SAVE (10 * LP_SECOND)

enum { SIGNAL_LIMIT = 32 };

static const int endings[] = {SIGTERM, SIGINT, SIGHUP};

static atomic_int owner; /* the process that has the timer thread, or 0 */
static atomic_int ending;
static _Atomic int64_t ending_at;
static atomic_bool announced;
static _Atomic pthread_t blocked_thread;
static atomic_uint toggles[SIGNAL_LIMIT];
static _Atomic int64_t first_toggles[SIGNAL_LIMIT];
static void (*before_toggle[SIGNAL_LIMIT])(int);

static void (*current_handler(int number))(int) {
  struct sigaction action = {.sa_handler = SIG_ERR};
  sigaction(number, NULL, &action);
  return action.sa_handler;
}

static void handle_ending(int number, siginfo_t *information, void *context);

/* That handler as `signal` and `sa_handler` show it. */
#define ON_ENDING ((void (*)(int))(void (*)(void))handle_ending)

static sigset_t ending_set(void) {
  sigset_t set;
  sigemptyset(&set);
  for (size_t index = 0; index < sizeof endings / sizeof *endings; index++) {
    sigaddset(&set, endings[index]);
  }
  return set;
}

/* Puts back a handler that the program installed in the same instant. */
static void replace(int number, void (*expected)(int), void (*handler)(int)) {
  struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
  struct sigaction old;
  if (handler == ON_ENDING) {
    action.sa_flags |= SA_SIGINFO;
    /* A second signal must not take the handler's wait for the program's. */
    action.sa_mask = ending_set();
  }
  if (current_handler(number) == expected &&
      sigaction(number, &action, &old) == 0 && old.sa_handler != expected) {
    sigaction(number, &old, NULL);
  }
}

static void die_by(int number) {
  struct sigaction action = {.sa_handler = SIG_DFL};
  sigset_t set;
  sigaction(number, &action, NULL);
  sigemptyset(&set);
  sigaddset(&set, number);
  pthread_sigmask(SIG_UNBLOCK, &set, NULL);
  raise(number);
}

/*
 * Whether the thread comes from a wait that the signal made fail, from the call
 * that sent it, or from a read that is about to restart. The two bytes of the
 * `syscall` instruction leave their end in rcx.
 */
static bool is_in_system_call(int number, const ucontext_t *context) {
#ifdef __x86_64__
  const greg_t *saved = context->uc_mcontext.gregs;
  bool sent = saved[REG_RAX] == 0 && saved[REG_RDI] == getpid() &&
              (saved[REG_RSI] == number || saved[REG_RDX] == number);
  return saved[REG_RCX] == saved[REG_RIP]
             ? sent || saved[REG_RAX] == -EINTR
             : saved[REG_RCX] == saved[REG_RIP] + 2 &&
                   saved[REG_RAX] == SYS_read;
#else
  (void)number;
  (void)context;
  return false;
#endif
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

static void handle_ending(int number, siginfo_t *information, void *context) {
  struct sigaction action = {.sa_handler = SIG_ERR};
  (void)information;
  sigaction(number, NULL, &action);
  /* A handler of the program's may call the one that it replaced. */
  if (action.sa_handler != ON_ENDING) {
    return;
  }
  int saved_errno = errno;
  int none = 0;
  int64_t now = lp_wall_time();
  if (owner != getpid() || (ending != 0 && now - ending_at > PATIENCE)) {
    die_by(number);
  } else if (ending == 0) {
    ending_at = now;
    atomic_compare_exchange_strong(&ending, &none, number);
    lp_timer_wake();
  }
  /* A program that put this handler back with `signal` dropped that flag. */
  if ((action.sa_flags & SA_SIGINFO) && is_in_system_call(number, context)) {
    stay_blocked();
  }
  await_announcement();
  errno = saved_errno;
}

static void on_toggle(int number) {
  int saved_errno = errno;
  if (current_handler(number) == on_toggle) {
    int64_t never = 0;
    atomic_compare_exchange_strong(&first_toggles[number], &never,
                                   lp_wall_time());
    toggles[number]++;
    lp_timer_wake();
  }
  errno = saved_errno;
}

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

void lp_signals_set_timer(bool running) { owner = running ? getpid() : 0; }

void lp_signals_take_endings(void) {
  /* The first process of a container ignores these by default. */
  for (size_t index = 0; owner != 1 && index < sizeof endings / sizeof *endings;
       index++) {
    replace(endings[index], SIG_DFL, ON_ENDING);
  }
}

void lp_signals_take_toggle(int number) {
  void (*found)(int) = current_handler(number);
  if (found == SIG_DFL || found == SIG_IGN || found == ON_ENDING) {
    before_toggle[number] = found == SIG_IGN ? SIG_IGN : SIG_DFL;
    replace(number, found, on_toggle);
  }
}

void lp_signals_give_back(int kept_toggle) {
  for (int number = 1; number < SIGNAL_LIMIT; number++) {
    void (*handler)(int) = current_handler(number);
    if (handler == ON_ENDING ||
        (handler == on_toggle && number != kept_toggle)) {
      replace(number, handler,
              handler == on_toggle ? before_toggle[number] : SIG_DFL);
    }
  }
}

bool lp_signals_has_toggle(int number) {
  return current_handler(number) == on_toggle;
}

unsigned lp_signals_toggles(int number) { return toggles[number]; }

int64_t lp_signals_first_toggle(int number) { return first_toggles[number]; }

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

void lp_signals_forget(void) {
  owner = 0;
  ending = 0;
  announced = false;
  blocked_thread = 0;
}
