#include "os/interruption.h"

#include "os/memory.h"

#include <errno.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

/* What the registers show of a system call. */
typedef struct system_call {
  bool has_returned; /* just now */
  long result;
  bool sends;    /* its arguments are those that send the signal */
  bool unblocks; /* or those that put a signal mask back */
  bool is_read_ahead;
} system_call;

enum { KERNEL_MASK_SIZE = 8 };

#if defined __x86_64__

/* The two bytes of the `syscall` instruction leave their end in rcx. */
static system_call read_call(int number, const ucontext_t *context) {
  const greg_t *saved = context->uc_mcontext.gregs;
  return (system_call){
      .has_returned = saved[REG_RCX] == saved[REG_RIP],
      .result = (long)saved[REG_RAX],
      .sends = saved[REG_RDI] == getpid() &&
               (saved[REG_RSI] == number || saved[REG_RDX] == number),
      .unblocks = saved[REG_RDI] == SIG_SETMASK && saved[REG_RDX] == 0 &&
                  saved[REG_R10] == KERNEL_MASK_SIZE,
      .is_read_ahead =
          saved[REG_RCX] == saved[REG_RIP] + 2 && saved[REG_RAX] == SYS_read};
}

#elif defined __aarch64__

static bool is_call_instruction(uintptr_t address) {
  const uint32_t svc = 0xd4000001;
  uint32_t word = 0;
  return lineprof_copy_memory(&word, (const void *)address, sizeof word) &&
         word == svc;
}

/* The result takes the first argument's place, and the number stays in x8. */
static system_call read_call(int number, const ucontext_t *context) {
  const mcontext_t *saved = &context->uc_mcontext;
  long call = (long)saved->regs[8];
  return (system_call){
      .has_returned = is_call_instruction(saved->pc - sizeof(uint32_t)),
      .result = (long)saved->regs[0],
      .sends = (call == SYS_kill && (int)saved->regs[1] == number) ||
               (call == SYS_tgkill && (int)saved->regs[2] == number),
      .unblocks = call == SYS_rt_sigprocmask,
      .is_read_ahead = call == SYS_read && is_call_instruction(saved->pc)};
}

#else

static system_call read_call(int number, const ucontext_t *context) {
  (void)number;
  (void)context;
  return (system_call){.has_returned = false};
}

#endif

/* musl's raise blocks the signal, which then arrives as the mask is put back.
 */
static bool comes_from_raise(const siginfo_t *information, system_call call) {
#ifdef __GLIBC__
  call.unblocks = false;
#endif
  return call.unblocks && information->si_code == SI_TKILL &&
         information->si_pid == getpid();
}

bool lp_interrupted_system_call(const siginfo_t *information,
                                const void *context) {
  system_call call = read_call(information->si_signo, context);
  bool sent =
      call.result == 0 && (call.sends || comes_from_raise(information, call));
  return call.has_returned ? sent || call.result == -EINTR : call.is_read_ahead;
}

bool lp_came_after_system_call(const void *context) {
  return read_call(0, context).has_returned;
}

/* The kernel sends it in the writer's own name. */
bool lp_is_broken_pipe(const siginfo_t *information) {
  return information->si_signo == SIGPIPE && information->si_code == SI_USER &&
         information->si_pid == getpid();
}
