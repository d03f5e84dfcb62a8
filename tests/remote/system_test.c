/* Holding a thread, and what is said when that is not allowed. */
#include "system/access.h"
#include "system/hold.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

typedef struct ledger {
  atomic_long rounds;
  atomic_long failures;
  atomic_long handled;
  atomic_bool is_done;
} ledger;

static ledger *shared;

static void count_signal(int number) {
  (void)number;
  shared->handled++;
}

static bool raise_one(void) {
  long before = shared->handled;
  raise(SIGUSR1);
  return shared->handled == before + 1;
}

static bool wait_a_little(void) {
  struct epoll_event event;
  int events = epoll_create1(0);
  int count = epoll_wait(events, &event, 1, 2);
  close(events);
  return count == 0;
}

static void await_round(void) {
  for (long seen = shared->rounds; shared->rounds < seen + 2;) {
    remote_sleep(REMOTE_MILLISECOND);
  }
}

static pid_t start(bool (*round)(void)) {
#ifndef __x86_64__
  print_message("No thread is stopped on this processor.\n");
  skip();
#endif
  shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE,
                MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = count_signal}, NULL);
    for (; !shared->is_done; shared->rounds++) {
      shared->failures += !round();
    }
    _exit(7);
  }
  await_round();
  return child;
}

static void expect_unharmed(pid_t child) {
  int status = 0;
  await_round();
  shared->is_done = true;
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_int_equal(status, 7 << 8);
  assert_int_equal(shared->failures, 0);
}

static remote_hold take(pid_t child) {
  remote_hold hold = {.process = child, .task = child, .is_our_child = true};
  for (remote_grip grip = remote_take(&hold); grip != REMOTE_HELD;
       grip = remote_retake(&hold)) {
    assert_int_equal(grip, REMOTE_LATE);
    remote_sleep(REMOTE_MILLISECOND);
  }
  return hold;
}

static void a_wait_that_was_cut_starts_again(void **unused) {
  (void)unused;
  pid_t child = start(wait_a_little);
  for (int caught = 0; caught < 20; await_round()) {
    remote_hold hold = take(child);
    caught += hold.was_waiting;
    remote_release(&hold);
  }
  expect_unharmed(child);
}

/* Tries for a few seconds. On one processor, that may never happen. */
static bool take_with_signal(pid_t child, remote_hold *hold) {
  for (int64_t end = remote_now() + 5 * REMOTE_SECOND; remote_now() < end;
       remote_release(hold)) {
    *hold = take(child);
    if (hold->signal != 0) {
      return true;
    }
  }
  return false;
}

static void a_signal_that_was_caught_arrives(void **unused) {
  (void)unused;
  pid_t child = start(raise_one);
  remote_hold hold;
  bool caught = take_with_signal(child, &hold);
  if (caught) {
    assert_int_equal(hold.signal, SIGUSR1);
    remote_release(&hold);
  }
  expect_unharmed(child);
  if (!caught) {
    skip();
  }
}

static void it_arrives_though_the_holder_is_killed(void **unused) {
  (void)unused;
  pid_t child = start(raise_one);
  pid_t holder = fork();
  if (holder == 0) {
    remote_hold hold;
    if (take_with_signal(child, &hold)) {
      raise(SIGKILL);
    }
    _exit(0);
  }
  int status = 0;
  waitpid(holder, &status, 0);
  expect_unharmed(child);
  if (!WIFSIGNALED(status)) {
    skip();
  }
}

static void a_stop_during_a_hold_takes_effect(void **unused) {
  (void)unused;
  int status = 0;
  pid_t child = start(raise_one);
  remote_hold hold = take(child);
  kill(child, SIGSTOP);
  remote_release(&hold);
  assert_int_equal(waitpid(child, &status, WUNTRACED), child);
  assert_true(WIFSTOPPED(status));

  /* And a hold does not end a stop. */
  long rounds = shared->rounds;
  hold = take(child);
  remote_release(&hold);
  remote_sleep(20 * REMOTE_MILLISECOND);
  assert_int_equal(shared->rounds, rounds);
  kill(child, SIGCONT);
  expect_unharmed(child);
}

static void the_status_of_a_child_killed_in_a_hold_is_kept(void **unused) {
  (void)unused;
  int status = 0;
  pid_t child = start(raise_one);
  remote_hold hold = take(child);
  kill(child, SIGKILL);
  remote_release(&hold);
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_int_equal(status, SIGKILL);
}

static void each_refusal_has_its_cause_and_remedy(void **unused) {
  static const struct {
    remote_standing standing;
    const char *cause;
    const char *remedy;
  } cases[] = {{{1, 1000, 0, false, 1}, "another user", "sudo"},
               {{1, 1000, 1000, true, 0}, "changed its user", "sudo"},
               {{1, 1000, 1000, false, 1}, "Yama", "ptrace_scope=0"},
               {{1, 1000, 1000, false, 2}, "only root", "sudo"},
               {{1, 0, 0, false, 3}, "all tracing", "lineprof exec"},
               {{1, 0, 1000, false, 1}, "container", "--cap-add SYS_PTRACE"}};
  (void)unused;
  for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
    lineprof_error error;
    assert_false(remote_explain_refusal(&cases[index].standing, &error));
    assert_non_null(strstr(error.message, cases[index].cause));
    assert_non_null(strstr(error.message, cases[index].remedy));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_wait_that_was_cut_starts_again),
      cmocka_unit_test(a_signal_that_was_caught_arrives),
      cmocka_unit_test(it_arrives_though_the_holder_is_killed),
      cmocka_unit_test(a_stop_during_a_hold_takes_effect),
      cmocka_unit_test(the_status_of_a_child_killed_in_a_hold_is_kept),
      cmocka_unit_test(each_refusal_has_its_cause_and_remedy)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
