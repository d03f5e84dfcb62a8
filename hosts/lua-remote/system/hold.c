#include "system/hold.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

/* Waking from a sleep would take longer than most stops do. */
#define SPINNING (30 * REMOTE_MICROSECOND)
#define PATIENCE (50 * REMOTE_MILLISECOND)

/* ---- Registers --------------------------------------------------------- */

#ifdef __x86_64__

enum { KNOWS_REGISTERS = true };

/* The kernel's own results for a call that it will start again. */
enum { RESTART_FIRST = 512, RESTART_UNLESS_HANDLED = 514, RESTART_LAST = 516 };

/*
 * After any stop, epoll_wait and a few other calls fail with EINTR. The result
 * that poll has there starts them again, and still fails them if a handler
 * runs. Only close has done its work by then.
 */
static void mend_call(remote_hold *hold, long result) {
  bool failed = result == -EINTR && hold->call.number != SYS_close;
  if (failed) {
    ptrace(PTRACE_POKEUSER, hold->task, offsetof(struct user, regs.rax),
           -(long)RESTART_UNLESS_HANDLED);
  }
  hold->was_waiting =
      failed || (result <= -RESTART_FIRST && result >= -RESTART_LAST);
}

static void read_registers(remote_hold *hold) {
  struct user_regs_struct all = {0};
  ptrace(PTRACE_GETREGS, hold->task, NULL, &all);
  hold->registers = (lineprof_registers){
      {all.rbx, all.rbp, all.r12, all.r13, all.r14, all.r15, all.rax, all.rcx,
       all.rdx, all.rsi, all.rdi, all.r8, all.r9, all.r10, all.r11, all.rip},
      16};
  hold->stack = all.rsp;
  hold->call = (remote_system_call){(long)all.orig_rax,
                                    {all.rdi, all.rsi, all.rdx, all.r10}};
  hold->was_waiting = false;
  if (hold->call.number >= 0) {
    mend_call(hold, (long)all.rax);
  }
}

#else

/* On arm64, a failed wait has lost its first argument, and cannot be mended. */
enum { KNOWS_REGISTERS = false };

static void read_registers(remote_hold *hold) { (void)hold; }

#endif

/* ---- Stopping ---------------------------------------------------------- */

/*
 * The report of a stop is only looked at. Taking it would clear the signal that
 * the thread was about to receive, which would be lost if this process died.
 */
static remote_grip look_for_stop(remote_hold *hold) {
  const int flags = WEXITED | WSTOPPED | WNOHANG | __WALL;
  siginfo_t report = {0};
  if (waitid(P_PID, (id_t)hold->task, &report, flags | WNOWAIT) != 0) {
    /* A thread that calls execve takes its process's id. */
    bool may_be_renamed = hold->task != hold->process;
    hold->task = hold->process;
    return may_be_renamed && ptrace(PTRACE_INTERRUPT, hold->task, 0, 0) == 0
               ? REMOTE_LATE
               : REMOTE_FREE;
  }
  if (report.si_pid == 0) {
    return REMOTE_LATE;
  }
  if (report.si_code == CLD_TRAPPED) {
    bool is_event = report.si_status >> 8 != 0;
    hold->signal = is_event ? 0 : report.si_status;
    read_registers(hold);
    return REMOTE_HELD;
  }
  /* Its parent hears of its end only after its tracer has. */
  if (!hold->is_our_child || hold->task != hold->process) {
    waitid(P_PID, (id_t)hold->task, &report, flags);
  }
  return REMOTE_FREE;
}

static remote_grip await_stop(remote_hold *hold) {
  sigset_t wanted;
  sigemptyset(&wanted);
  sigaddset(&wanted, SIGCHLD);
  int64_t started = remote_now();
  remote_grip grip = REMOTE_LATE;
  for (int64_t waited = 0;
       (grip = look_for_stop(hold)) == REMOTE_LATE && waited < PATIENCE;
       waited = remote_now() - started) {
    if (waited > SPINNING) {
      sigtimedwait(&wanted, NULL, &(struct timespec){0, PATIENCE - waited});
    }
  }
  return grip;
}

/* Ctrl-Z must not stop this process while it holds another. */
static void block_signals(remote_hold *hold) {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &hold->own_mask);
}

static void unblock_signals(const remote_hold *hold) {
  sigprocmask(SIG_SETMASK, &hold->own_mask, NULL);
}

bool remote_can_take(void) { return KNOWS_REGISTERS; }

remote_grip remote_take(remote_hold *hold) {
  if (!KNOWS_REGISTERS) {
    return REMOTE_REFUSED;
  }
  block_signals(hold);
  remote_grip grip = REMOTE_LATE;
  if (ptrace(PTRACE_SEIZE, hold->task, 0, 0) != 0) {
    grip = errno == ESRCH ? REMOTE_FREE : REMOTE_REFUSED;
  } else {
    ptrace(PTRACE_INTERRUPT, hold->task, 0, 0);
    grip = await_stop(hold);
  }
  if (grip != REMOTE_HELD) {
    unblock_signals(hold);
  }
  return grip;
}

/* Only SIGKILL ends a stop, and then the thread's end must be passed on. */
void remote_release(remote_hold *hold) {
  if (ptrace(PTRACE_DETACH, hold->task, 0, (long)hold->signal) != 0) {
    await_stop(hold);
  }
  unblock_signals(hold);
}

remote_grip remote_retake(remote_hold *hold) {
  block_signals(hold);
  remote_grip grip = look_for_stop(hold);
  if (grip != REMOTE_HELD) {
    unblock_signals(hold);
  }
  return grip;
}

bool remote_reads_cpu_time(const remote_system_call *call) {
  return call->number == SYS_clock_gettime || call->number == SYS_getrusage ||
         call->number == SYS_times;
}

/* ---- Calls that a stop would cut short --------------------------------- */

static bool may_wait_halfway(const remote_system_call *call) {
  switch (call->number) {
  case SYS_write:
    return call->arguments[2] > PIPE_BUF;
  case SYS_sendto:
    return call->arguments[2] > PIPE_BUF &&
           !(call->arguments[3] & MSG_DONTWAIT);
  case SYS_recvfrom:
    return call->arguments[3] & MSG_WAITALL;
  case SYS_recvmsg:
    return call->arguments[2] & MSG_WAITALL;
  case SYS_writev:
  case SYS_sendmsg:
  case SYS_sendfile:
    return true;
  default:
    return false;
  }
}

bool remote_is_delicate(remote_task task, const remote_system_call *call) {
  if (!may_wait_halfway(call)) {
    return false;
  }
  char name[64];
  char text[128];
  struct stat status;
  int file = (int)call->arguments[0];
  snprintf(name, sizeof name, "task/%ld/fd/%d", task.id, file);
  if (fstatat(task.folder, name, &status, 0) != 0 || S_ISREG(status.st_mode)) {
    return false;
  }
  snprintf(name, sizeof name, "fdinfo/%d", file);
  const char *flags = remote_read_entry(task, name, text, sizeof text)
                          ? strstr(text, "flags:")
                          : NULL;
  return flags && !(strtol(flags + strlen("flags:"), NULL, 8) & O_NONBLOCK);
}

bool remote_writes_much(remote_task task) {
  long calls = remote_read_field(task, "io", "syscw");
  return calls > 0 && remote_read_field(task, "io", "wchar") / calls > PIPE_BUF;
}
