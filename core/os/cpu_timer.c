#include "os/cpu_timer.h"

#include "session/sampler.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

/*
 * Few programs use this signal, and it is ignored by default. So a tick that
 * outlives its handler, across an exec for one, does no harm.
 */
enum { TICK_SIGNAL = SIGURG, MAX_TICKERS = 4096 };

/* A signal can outlive its timer, so it names a slot and not a session. */
typedef struct lp_ticker_slot {
  lp_ticker *_Atomic ticker;
  atomic_int handlers;
  bool used;
} lp_ticker_slot;

static lp_ticker_slot slots[MAX_TICKERS];
static int ticker_count;
static struct sigaction previous_action;

static lineprof_registers read_registers(const ucontext_t *context) {
  lineprof_registers registers = {.count = 0};
#ifdef __x86_64__
  static const int order[] = {REG_RBX, REG_RBP, REG_R12, REG_R13, REG_R14,
                              REG_R15, REG_RAX, REG_RCX, REG_RDX, REG_RSI,
                              REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11};
  for (; registers.count < sizeof order / sizeof *order; registers.count++) {
    registers.values[registers.count] =
        (uintptr_t)context->uc_mcontext.gregs[order[registers.count]];
  }
#else
  (void)context;
#endif
  return registers;
}

static void on_tick(int number, siginfo_t *information, void *context) {
  (void)number;
  int index = information->si_value.sival_int;
  if (information->si_code != SI_TIMER || index < 0 || index >= MAX_TICKERS) {
    return;
  }
  int saved_errno = errno;
  slots[index].handlers++;
  lp_ticker *ticker = slots[index].ticker;
  if (ticker != NULL) {
    lineprof_registers registers = read_registers(context);
    ticker->armed = false;
    lp_sampler_signal(ticker->session, &registers);
  }
  slots[index].handlers--;
  errno = saved_errno;
}

static bool is_installed(void) {
  struct sigaction action;
  return sigaction(TICK_SIGNAL, NULL, &action) == 0 &&
         action.sa_sigaction == on_tick;
}

static bool install(lineprof_error *error) {
  struct sigaction action = {.sa_sigaction = on_tick,
                             .sa_flags = SA_SIGINFO | SA_RESTART};
  struct sigaction current;
  if (is_installed()) {
    return true;
  }
  sigaction(TICK_SIGNAL, NULL, &current);
  if (current.sa_handler != SIG_DFL && current.sa_handler != SIG_IGN) {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                         "sampling needs SIGURG, which the program handles "
                         "itself; choose another engine");
  }
  /* No handler of the program's must find the VM half armed. */
  sigfillset(&action.sa_mask);
  sigaction(TICK_SIGNAL, &action, &previous_action);
  return true;
}

static bool create_timer(lp_ticker *ticker) {
  struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                           .sigev_signo = TICK_SIGNAL,
                           .sigev_value.sival_int =
                               (int)(ticker->slot - slots)};
  event._sigev_un._tid = gettid();
  ticker->armed = false;
  ticker->has_timer =
      timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &ticker->timer) == 0;
  return ticker->has_timer;
}

/* Waits for a handler on another thread, which may still use the timer. */
static void detach(lp_ticker *ticker) {
  ticker->slot->ticker = NULL;
  while (ticker->slot->handlers > 0) {
    sched_yield();
  }
  if (atomic_exchange(&ticker->has_timer, false)) {
    timer_delete(ticker->timer);
  }
}

static lp_ticker_slot *find_free_slot(void) {
  for (int index = 0; index < MAX_TICKERS; index++) {
    if (!slots[index].used) {
      return &slots[index];
    }
  }
  return NULL;
}

bool lp_ticker_start(lp_ticker *ticker, lineprof_session *session,
                     lineprof_error *error) {
  lp_ticker_slot *slot = find_free_slot();
  if (slot == NULL) {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                         "at most %d recordings can be sampled at once; stop "
                         "one first",
                         MAX_TICKERS);
  }
  if (!install(error)) {
    return false;
  }
  ticker_count++;
  slot->used = true;
  ticker->slot = slot;
  ticker->session = session;
  if (!create_timer(ticker)) {
    lineprof_fail(error, LINEPROF_ERROR_SYSTEM,
                  "cannot create a CPU timer: %s; choose another engine",
                  strerror(errno));
    lp_ticker_stop(ticker);
    return false;
  }
  slot->ticker = ticker;
  return true;
}

void lp_ticker_stop(lp_ticker *ticker) {
  if (ticker->slot == NULL) {
    return;
  }
  detach(ticker);
  ticker->slot->used = false;
  ticker->slot = NULL;
  if (--ticker_count == 0 && is_installed()) {
    sigaction(TICK_SIGNAL, &previous_action, NULL);
  }
}

void lp_ticker_move(lp_ticker *ticker) {
  if (ticker->slot != NULL) {
    detach(ticker);
    create_timer(ticker);
    ticker->slot->ticker = ticker;
  }
}

void lp_ticker_forget(lp_ticker *ticker) {
  ticker->has_timer = false;
  if (ticker->slot != NULL) {
    ticker->slot->handlers = 0;
  }
}

void lp_ticker_arm(lp_ticker *ticker, int64_t time_ns) {
  struct itimerspec once = {.it_value = lp_timespec(time_ns > 0 ? time_ns : 1)};
  if (ticker->has_timer) {
    ticker->armed = true;
    timer_settime(ticker->timer, 0, &once, NULL);
  }
}

bool lp_ticker_was_taken(const lp_ticker *ticker) {
  return ticker->slot != NULL && !is_installed();
}
