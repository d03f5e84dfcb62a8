#include "cli/supervise.h"

#include "base/bounds.h"
#include "cli/events.h"
#include "os/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* How signals were when this process started, which is how the child wants. */
typedef struct inheritance {
  sigset_t blocked;
  struct sigaction on_child;
} inheritance;

/* These stops keep their effect, so that a shell sees a job stop. */
static void take_signals(sigset_t *taken, inheritance *inherited) {
  sigfillset(taken);
  sigdelset(taken, SIGTTIN);
  sigdelset(taken, SIGTTOU);
  sigprocmask(SIG_BLOCK, taken, &inherited->blocked);
  /* An ignored SIGCHLD would throw the child's status away. */
  struct sigaction standard = {.sa_handler = SIG_DFL};
  sigaction(SIGCHLD, &standard, &inherited->on_child);
}

static _Noreturn void become(char *const *words, const inheritance *inherited,
                             int failures) {
  char own[24];
  snprintf(own, sizeof own, "%ld", (long)getpid());
  /* SIGKILL is the one signal that cannot be passed on. */
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  sigaction(SIGCHLD, &inherited->on_child, NULL);
  sigprocmask(SIG_SETMASK, &inherited->blocked, NULL);
  if (setenv("LINEPROF_ROOT", own, 1) == 0) {
    execvp(words[0], words);
  }
  int cause = errno;
  ssize_t written = write(failures, &cause, sizeof cause);
  (void)written;
  _exit(EXIT_FAILURE);
}

/* Returns 0 or an errno. A successful exec closes the pipe unwritten. */
static int start(char *const *words, const inheritance *inherited,
                 pid_t *child) {
  int failures[2];
  if (pipe2(failures, O_CLOEXEC) != 0) {
    return errno;
  }
  *child = fork();
  if (*child == 0) {
    become(words, inherited, failures[1]);
  }
  int cause = *child < 0 ? errno : 0;
  close(failures[1]);
  if (read(failures[0], &cause, sizeof cause) > 0) {
    waitpid(*child, NULL, 0);
  }
  close(failures[0]);
  return cause;
}

/* A terminal signals a whole job, and so does a shell that continues one. */
static bool is_for_the_job(const siginfo_t *signal) {
  return signal->si_code == SI_KERNEL || signal->si_signo == SIGCONT;
}

/*
 * A child that makes a process group, as `timeout` does, leaves the job that it
 * would have led without this process. Any other has had the terminal's signals
 * already, but for a hangup, which goes to the session's leader alone.
 */
static void pass_on(const siginfo_t *signal, pid_t child) {
  int number = signal->si_signo;
  if (number == SIGCHLD || signal->si_pid == child) {
    return;
  }
  if (is_for_the_job(signal) && getpgid(child) == child) {
    killpg(child, number);
  } else if (signal->si_code != SI_KERNEL || getpgid(child) != getpgrp() ||
             (number == SIGHUP && getsid(0) == getpid())) {
    kill(child, number);
  }
}

static void await_signal(const sigset_t *taken, pid_t child, lp_watcher watcher,
                         int64_t until) {
  siginfo_t signal;
  struct timespec limit = lp_timespec(lp_larger(until - lp_wall_time(), 0));
  if (sigtimedwait(taken, &signal, until < INT64_MAX ? &limit : NULL) > 0) {
    pass_on(&signal, child);
    watcher.hear(watcher.context, signal.si_signo);
    if (signal.si_signo == SIGTSTP) {
      lp_suffer(SIGTSTP);
    }
  }
}

/*
 * Collects every process that has ended, and says whether `child` was one. The
 * stop of a thread that the watcher traces is left for the watcher.
 */
static bool collect(pid_t child, lp_ending *ending) {
  bool ended = false;
  for (;;) {
    siginfo_t report = {0};
    int status = 0;
    ending->left_others =
        waitid(P_ALL, 0, &report, WEXITED | WNOHANG | WNOWAIT) == 0;
    if (report.si_pid == 0 || report.si_code == CLD_TRAPPED) {
      return ended;
    }
    if (waitpid(report.si_pid, &status, 0) == child) {
      ended = true;
      ending->status = status;
    }
  }
}

/* The watcher may take a SIGCHLD for its own, so it goes first. */
static void follow(pid_t child, const sigset_t *taken, lp_watcher watcher,
                   lp_ending *ending) {
  for (;;) {
    int64_t until = watcher.visit(watcher.context, child);
    if (collect(child, ending)) {
      return;
    }
    await_signal(taken, child, watcher, until);
  }
}

bool lp_supervise(char *const *words, lp_watcher watcher, lp_ending *ending,
                  lineprof_error *error) {
  sigset_t taken;
  inheritance inherited;
  pid_t child = 0;
  take_signals(&taken, &inherited);
  /* Orphans come here, which is how a daemon is told from an early end. */
  prctl(PR_SET_CHILD_SUBREAPER, 1UL);
  int cause = start(words, &inherited, &child);
  if (cause != 0) {
    return lineprof_fail(error, LINEPROF_ERROR_SYSTEM,
                         "cannot run '%.700s': %s; give the path of an "
                         "executable, or use 'lineprof run' for a script",
                         words[0], strerror(cause));
  }
  /* The other end of a pipe must notice when the child closes its own. */
  close(STDIN_FILENO);
  close(STDOUT_FILENO);
  follow(child, &taken, watcher, ending);
  return true;
}

void lp_end_likewise(const lp_ending *ending) {
  if (WIFSIGNALED(ending->status)) {
    int number = WTERMSIG(ending->status);
    /* A core dump of this process would replace the child's. */
    prctl(PR_SET_DUMPABLE, 0UL);
    signal(number, SIG_DFL);
    lp_suffer(number);
    /* The first process of a container cannot be ended that way. */
    exit(128 + number);
  }
  exit(WEXITSTATUS(ending->status));
}
