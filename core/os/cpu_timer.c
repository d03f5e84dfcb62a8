#include "os/cpu_timer.h"

#include "os/interruption.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

/* The name that the manual gives, which glibc lacks. */
#ifndef sigev_notify_thread_id
#define sigev_notify_thread_id _sigev_un._tid
#endif

/*
 * Few programs use this signal, and it is ignored by default. So a tick that
 * outlives its handler, across an exec for one, does no harm.
 */
enum { TICK_SIGNAL = SIGURG, MAX_TIMERS = 4096 };

/* A signal can outlive its timer, so it names a slot and not a session. */
typedef struct lp_cpu_timer_slot {
  lp_cpu_timer *_Atomic timer;
  atomic_int handlers;
  bool used;
} lp_cpu_timer_slot;

static lp_cpu_timer_slot slots[MAX_TIMERS];
static int timer_count;
static struct sigaction previous_action;

/* A released struct cannot grow, so the rest lies after it. */
typedef struct all_registers {
  lineprof_registers listed;
  uintptr_t stack;
  const ucontext_t *context;
} all_registers;

uintptr_t lineprof_stack_pointer(const lineprof_registers *registers) {
  return registers->count > 0 ? ((const all_registers *)registers)->stack : 0;
}

bool lp_tick_may_be_unblocked(const lineprof_registers *registers) {
  return registers->count == 0 ||
         lp_came_after_system_call(((const all_registers *)registers)->context);
}

static all_registers read_registers(const ucontext_t *context) {
  lineprof_registers registers = {.count = 0};
#if defined __x86_64__
  static const int order[] = {
      REG_RBX, REG_RBP, REG_R12, REG_R13, REG_R14, REG_R15, REG_RAX, REG_RCX,
      REG_RDX, REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11, REG_RIP};
  for (; registers.count < sizeof order / sizeof *order; registers.count++) {
    registers.values[registers.count] =
        (uintptr_t)context->uc_mcontext.gregs[order[registers.count]];
  }
  return (all_registers){
      registers, (uintptr_t)context->uc_mcontext.gregs[REG_RSP], context};
#elif defined __aarch64__
  /* Not all fit. After the callee-saved ones come those that gcc uses first. */
  static const int order[] = {19, 20, 21, 22, 23, 24, 25, 26,
                              27, 28, 0,  1,  2,  3,  4};
  for (; registers.count < sizeof order / sizeof *order; registers.count++) {
    registers.values[registers.count] =
        context->uc_mcontext.regs[order[registers.count]];
  }
  registers.values[registers.count++] = context->uc_mcontext.pc;
  return (all_registers){registers, context->uc_mcontext.sp, context};
#else
  return (all_registers){registers, 0, context};
#endif
}

static void call_handler(lp_cpu_timer_slot *slot,
                         const lineprof_registers *registers, bool is_tick) {
  slot->handlers++;
  lp_cpu_timer *timer = slot->timer;
  if (timer != NULL && is_tick) {
    timer->armed = false;
  }
  if (timer != NULL && (is_tick || timer->thread == gettid())) {
    timer->handler(timer->context, registers, is_tick);
  }
  slot->handlers--;
}

static void on_tick(int number, siginfo_t *information, void *context) {
  (void)number;
  int index = information->si_value.sival_int;
  if (information->si_code == SI_TIMER && index >= 0 && index < MAX_TIMERS) {
    int saved_errno = errno;
    all_registers registers = read_registers(context);
    call_handler(&slots[index], &registers.listed, true);
    errno = saved_errno;
  }
}

void lp_cpu_timers_nudge(void) {
  lineprof_registers none = {.count = 0};
  for (int index = 0; index < MAX_TIMERS; index++) {
    if (slots[index].timer != NULL) {
      call_handler(&slots[index], &none, false);
    }
  }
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

static bool create_timer(lp_cpu_timer *timer) {
  struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                           .sigev_signo = TICK_SIGNAL,
                           .sigev_value.sival_int = (int)(timer->slot - slots)};
  event.sigev_notify_thread_id = timer->thread = gettid();
  timer->armed = false;
  timer->has_timer =
      timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer->id) == 0;
  return timer->has_timer;
}

/* Waits for a handler on another thread, which may still use the timer. */
static void detach(lp_cpu_timer *timer) {
  timer->slot->timer = NULL;
  while (timer->slot->handlers > 0) {
    sched_yield();
  }
  if (atomic_exchange(&timer->has_timer, false)) {
    timer_delete(timer->id);
  }
}

static lp_cpu_timer_slot *find_free_slot(void) {
  for (int index = 0; index < MAX_TIMERS; index++) {
    if (!slots[index].used) {
      return &slots[index];
    }
  }
  return NULL;
}

bool lp_cpu_timer_start(lp_cpu_timer *timer, lp_cpu_timer_handler *handler,
                        void *context, lineprof_error *error) {
  lp_cpu_timer_slot *slot = find_free_slot();
  if (slot == NULL) {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                         "at most %d recordings can be sampled at once; stop "
                         "one first",
                         MAX_TIMERS);
  }
  if (!install(error)) {
    return false;
  }
  timer_count++;
  slot->used = true;
  timer->slot = slot;
  timer->handler = handler;
  timer->context = context;
  if (!create_timer(timer)) {
    lineprof_fail(error, LINEPROF_ERROR_SYSTEM,
                  "cannot create a CPU timer: %s; choose another engine",
                  strerror(errno));
    lp_cpu_timer_stop(timer);
    return false;
  }
  slot->timer = timer;
  return true;
}

void lp_cpu_timer_stop(lp_cpu_timer *timer) {
  if (timer->slot == NULL) {
    return;
  }
  detach(timer);
  timer->slot->used = false;
  timer->slot = NULL;
  if (--timer_count == 0 && is_installed()) {
    sigaction(TICK_SIGNAL, &previous_action, NULL);
  }
}

void lp_cpu_timer_move(lp_cpu_timer *timer) {
  if (timer->slot != NULL) {
    detach(timer);
    create_timer(timer);
    timer->slot->timer = timer;
  }
}

void lp_cpu_timer_forget(lp_cpu_timer *timer) {
  timer->has_timer = false;
  if (timer->slot != NULL) {
    timer->slot->handlers = 0;
  }
}

void lp_cpu_timer_arm(lp_cpu_timer *timer, int64_t time_ns) {
  struct itimerspec once = {.it_value = lp_timespec(time_ns > 0 ? time_ns : 1)};
  if (timer->has_timer) {
    timer->armed = true;
    timer_settime(timer->id, 0, &once, NULL);
  }
}

bool lp_cpu_timer_was_taken(const lp_cpu_timer *timer) {
  return timer->slot != NULL && !is_installed();
}

bool lp_cpu_timer_is_blocked(void) {
  sigset_t blocked;
  return pthread_sigmask(SIG_BLOCK, NULL, &blocked) == 0 &&
         sigismember(&blocked, TICK_SIGNAL) == 1;
}
