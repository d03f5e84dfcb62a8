#include "os/interruption.h"

#include <errno.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

/* The two bytes of the `syscall` instruction leave their end in rcx. */
bool lp_interrupted_system_call(int number, const void *context) {
#ifdef __x86_64__
  const greg_t *saved = ((const ucontext_t *)context)->uc_mcontext.gregs;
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

/* The kernel sends it in the writer's own name. */
bool lp_is_broken_pipe(const siginfo_t *information) {
  return information->si_signo == SIGPIPE && information->si_code == SI_USER &&
         information->si_pid == getpid();
}
