/* Where the sample engine puts time, in hosts that make that hard. */
#include "fixture.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/time.h>

/* It allocates nothing, and so can only be reached by a tick. */
static const char hot[] = "x = x / k * k / k * k / k * k / k * k";
static const char script[] =
    "function compute(seconds)\n"
    "  local x, k, deadline = 1.0, 1.0000001, now() + seconds\n"
    "  while now() < deadline do for _ = 1, 1e5 do\n"
    "    x = x / k * k / k * k / k * k / k * k\n"
    "  end end\n"
    "  return x\n"
    "end\n";

static int now(lua_State *state) {
  struct timespec time = {0};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  lua_pushnumber(state, (double)time.tv_sec + (double)time.tv_nsec / 1e9);
  return 1;
}

static lua_State *open_sampled(const char *options) {
  lua_State *state = prepare(luaL_newstate());
  lua_register(state, "now", now);
  run(state, script);
  start(state, "sample", options);
  return state;
}

static lineprof_profile *close_sampled(lua_State *state) {
  lineprof_profile *profile = lineprof_lua_stop(state, NULL);
  REQUIRE(profile != NULL);
  lua_close(state);
  return profile;
}

static void push_call(lua_State *state, double seconds) {
  lua_getglobal(state, "compute");
  lua_pushnumber(state, seconds);
}

static void compute(lua_State *state, double seconds) {
  push_call(state, seconds);
  REQUIRE(lua_pcall(state, 1, 0, 0) == LUA_OK);
}

static void assert_blames_the_loop(lineprof_profile *profile) {
  require_whole(profile);
  assert_true(share_of(profile, script, hot) > 0.5);
  lineprof_profile_free(profile);
}

static void an_unprotected_call_blames_the_loop(void **unused) {
  (void)unused;
  for (int in_coroutine = 0; in_coroutine < 2; in_coroutine++) {
    lua_State *state = open_sampled("quiet,clock=cpu");
    lua_State *thread = in_coroutine ? lua_newthread(state) : state;
    push_call(thread, 0.4);
    lua_call(thread, 1, 0);
    assert_blames_the_loop(close_sampled(state));
  }
}

/* ---- SIGURG ------------------------------------------------------------ */

static void mask_ticks(int how) {
  sigset_t ticks;
  sigemptyset(&ticks);
  sigaddset(&ticks, SIGURG);
  REQUIRE(pthread_sigmask(how, &ticks, NULL) == 0);
}

static void a_signal_blocked_for_good_is_named(void **unused) {
  (void)unused;
  mask_ticks(SIG_BLOCK);
  lua_State *state = open_sampled("quiet");
  compute(state, 0.2);
  lineprof_profile *profile = close_sampled(state);
  mask_ticks(SIG_UNBLOCK);
  assert_true(profile->incomplete && has_note(profile, "blocked SIGURG"));
  lineprof_profile_free(profile);
}

static void a_signal_blocked_for_a_while_is_named(void **unused) {
  (void)unused;
  lua_State *state = open_sampled("quiet,clock=cpu");
  mask_ticks(SIG_BLOCK);
  compute(state, 0.3);
  mask_ticks(SIG_UNBLOCK);
  compute(state, 0.1);
  lineprof_profile *profile = close_sampled(state);
  assert_true(profile->incomplete && has_note(profile, "blocked SIGURG"));
  assert_true(row_share(profile, "(after the last sample)") > 0.5);
  lineprof_profile_free(profile);
}

/* To a tick this is a hypervisor's stall: CPU time passes between two
 * instructions. */
static void stall(int number) {
  (void)number;
  for (clock_t end = clock() + CLOCKS_PER_SEC / 3; clock() < end;) {
    for (volatile int round = 0; round < 1000000; round++) {
    }
  }
}

static void a_stall_is_blamed_on_no_line_and_no_program(void **unused) {
  (void)unused;
  struct sigaction action = {.sa_handler = stall};
  struct itimerval soon = {.it_value.tv_usec = 30000};
  lua_State *state = open_sampled("quiet,clock=cpu");
  sigfillset(&action.sa_mask);
  REQUIRE(sigaction(SIGVTALRM, &action, NULL) == 0);
  REQUIRE(setitimer(ITIMER_VIRTUAL, &soon, NULL) == 0);
  compute(state, 0.45);
  lineprof_profile *profile = close_sampled(state);
  assert_false(has_note(profile, "blocked SIGURG"));
  assert_true(row_share(profile, "(after the last sample)") > 0.3);
  lineprof_profile_free(profile);
}

/* The sampler backs off under a deep stack, so the next tick is long in coming.
 */
static void a_tick_that_was_put_off_was_not_blocked(void **unused) {
  (void)unused;
  lua_State *state = open_sampled("quiet");
  run(state, "local function dive(depth)\n"
             "  if depth == 0 then return compute(1) end\n"
             "  return 1 + dive(depth - 1)\n"
             "end\n"
             "dive(190000) compute(1.5)");
  lineprof_profile *profile = close_sampled(state);
  assert_false(has_note(profile, "blocked SIGURG"));
  lineprof_profile_free(profile);
}

/* ---- Other OS threads -------------------------------------------------- */

static atomic_bool is_over;

static void *compute_here(void *state) {
  compute(state, 0.5);
  is_over = true;
  return NULL;
}

static void *allocate_and_compute_here(void *state) {
  run(state, "for _ = 1, 50 do local _ = {} compute(0.01) end");
  is_over = true;
  return NULL;
}

static void *spin(void *unused) {
  while (!is_over) {
  }
  return unused;
}

static lineprof_profile *hand_over(void *(*task)(void *), bool stays_busy) {
  lua_State *state = open_sampled("quiet");
  is_over = false;
  pthread_t thread = start_thread(task, state);
  if (stays_busy) {
    spin(NULL);
  }
  join_thread(thread);
  return close_sampled(state);
}

static void a_state_that_allocates_is_followed_to_a_thread(void **unused) {
  (void)unused;
  for (int stays_busy = 0; stays_busy < 2; stays_busy++) {
    lineprof_profile *profile =
        hand_over(allocate_and_compute_here, stays_busy);
    assert_true(share_of(profile, script, hot) > 0.3);
    lineprof_profile_free(profile);
  }
}

static void any_other_is_followed_or_said_to_be_lost(void **unused) {
  (void)unused;
  for (int stays_busy = 0; stays_busy < 2; stays_busy++) {
    lineprof_profile *profile = hand_over(compute_here, stays_busy);
    assert_true(
        share_of(profile, script, hot) > 0.3 ||
        (profile->incomplete && has_note(profile, "another OS thread")));
    lineprof_profile_free(profile);
  }
}

static void stand_still(int number) {
  (void)number;
  nap(300);
}

/* From outside, this is a thread that a busy machine keeps off its processor.
 */
static void a_thread_that_stands_still_is_not_lost(void **unused) {
  (void)unused;
  struct sigevent event = {.sigev_notify = SIGEV_SIGNAL,
                           .sigev_signo = SIGUSR1};
  timer_t timer;
  lua_State *state = open_sampled("quiet,rate=1000");
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = stand_still}, NULL);
  REQUIRE(timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0);
  timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, 50000000}},
                NULL);
  compute(state, 0.1);
  timer_delete(timer);
  lineprof_profile *profile = close_sampled(state);
  assert_false(profile->incomplete);
  lineprof_profile_free(profile);
}

/* ---- A rival for the processor ----------------------------------------- */

static int burn_in_script(lua_State *state) {
  (void)state;
  burn(20000);
  return 0;
}

/*
 * The rivals take three quarters of the processor, and the host has four fifths
 * of the rest. If scripts paid for all of the rivals' time, it would have a
 * fifth.
 */
static void *sample_beside_rivals(void *share) {
  enum { RIVALS = 3 };
  pthread_t rivals[RIVALS];
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET((size_t)sched_getcpu(), &one);
  REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);
  is_over = false;
  for (int index = 0; index < RIVALS; index++) {
    rivals[index] = start_thread(spin, NULL);
  }
  lua_State *state = open_sampled("quiet");
  for (int frame = 0; frame < 5; frame++) {
    burn(80000);
    lua_pushcfunction(state, burn_in_script);
    lua_call(state, 0, 0);
  }
  lineprof_profile *profile = close_sampled(state);
  *(double *)share = row_share(profile, "(outside scripts)");
  lineprof_profile_free(profile);
  is_over = true;
  for (int index = 0; index < RIVALS; index++) {
    join_thread(rivals[index]);
  }
  return NULL;
}

static void scripts_do_not_pay_for_a_preempted_host(void **unused) {
  (void)unused;
  double share = 0;
  join_thread(start_thread(sample_beside_rivals, &share));
  assert_in_range((int)(100 * share), 50, 100);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(an_unprotected_call_blames_the_loop),
      cmocka_unit_test(a_signal_blocked_for_good_is_named),
      cmocka_unit_test(a_signal_blocked_for_a_while_is_named),
      cmocka_unit_test(a_stall_is_blamed_on_no_line_and_no_program),
      cmocka_unit_test(a_tick_that_was_put_off_was_not_blocked),
      cmocka_unit_test(a_state_that_allocates_is_followed_to_a_thread),
      cmocka_unit_test(any_other_is_followed_or_said_to_be_lost),
      cmocka_unit_test(a_thread_that_stands_still_is_not_lost),
      cmocka_unit_test(scripts_do_not_pay_for_a_preempted_host)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
