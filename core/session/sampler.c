#include "session/sampler.h"

#include "base/bounds.h"
#include "options/options.h"
#include "session/session.h"

#include <sys/resource.h>

#define SHORTEST_INTERVAL (150 * LP_MICROSECOND)
#define LONGEST_INTERVAL (10 * LP_MILLISECOND)

/*
 * The interval is the geometric mean of this and the time recorded, so the
 * number of samples grows with the square root of a run's length: about 200 in
 * 50 ms, 1,000 in a second and 3,000 in ten.
 */
#define PACE INT64_C(4000)

/* A program that has not blocked for this long is taken to be computing. */
#define CALM (500 * LP_MILLISECOND)

enum {
  SETTLING_SHARE = 50, /* deep stacks slow the pace down to cost 1 part in 50 */
  WATCH_FACTOR = 4,    /* looking for waits needs fewer ticks than sampling */
  CALM_FACTOR = 3      /* and fewer still while there are none */
};

static bool uses_signal(const lineprof_session *session) {
  return session->host.timing == LINEPROF_TIMING_SIGNAL;
}

static bool is_sampled(const lineprof_session *session) {
  return session->host.timing != LINEPROF_TIMING_EVENTS;
}

static lp_moment read_moment(lineprof_session *session) {
  lineprof_recorder *recorder = session->recorder;
  bool needs_cpu = recorder->cpu_clock || uses_signal(session);
  int64_t cpu = needs_cpu ? lp_cpu_clock_read(&recorder->cpu) : 0;
  return (lp_moment){lp_wall_time(), cpu};
}

static int64_t claim_cpu(lp_sampler *sampler, int64_t cpu) {
  return lp_larger(cpu - atomic_exchange(&sampler->cpu_claimed, cpu), 0);
}

static int64_t unclaimed_wait(const lineprof_session *session, lp_moment now) {
  int64_t wait = now.wall - now.cpu - session->sampler.wait_claimed;
  return session->recorder->cpu_clock ? 0 : lp_larger(wait, 0);
}

static int64_t claim_wait(lineprof_session *session, lp_moment now) {
  int64_t wait = unclaimed_wait(session, now);
  session->sampler.wait_claimed += wait;
  session->sampler.unseen_wait = 0;
  return wait;
}

/* How often the calling thread has given up its processor to wait. */
static long count_blocks(void) {
  struct rusage usage = {.ru_nvcsw = 0};
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_nvcsw;
}

/* Whether the VM's thread has blocked since its last sample. */
static bool notice_blocks(lp_sampler *sampler) {
  long before = sampler->blocks;
  if (!lineprof_on_timer_thread()) {
    sampler->blocks = count_blocks();
  }
  if (sampler->blocks != before) {
    sampler->calm_from = sampler->halted.wall + CALM;
  }
  return sampler->blocks != before;
}

/*
 * Time off the CPU belongs to the running code only if the scheduler took it.
 * If the thread blocked, the time is kept for the next wait that a tick sees.
 */
static int64_t claim_time_off(lineprof_session *session) {
  lp_sampler *sampler = &session->sampler;
  bool has_blocked = notice_blocks(sampler);
  if (sampler->saw_wait) {
    return claim_wait(session, sampler->halted);
  }
  int64_t wait = unclaimed_wait(session, sampler->halted);
  if (has_blocked) {
    sampler->unseen_wait = wait;
  }
  int64_t preempted = lp_larger(wait - sampler->unseen_wait, 0);
  sampler->wait_claimed += preempted;
  return preempted;
}

/* From half to one and a half times, so that no loop keeps in step. */
static int64_t jitter(lp_sampler *sampler, int64_t interval) {
  uint64_t random = sampler->random * UINT64_C(6364136223846793005) + 1;
  sampler->random = random;
  return interval / 2 + (int64_t)((random >> 16) % (uint64_t)(interval + 1));
}

static int64_t geometric_mean(int64_t left, int64_t right, int64_t guess) {
  for (int round = 0; round < 3; round++) {
    guess = (guess + left * right / guess) / 2 + 1;
  }
  return guess;
}

static void set_pace(lineprof_session *session) {
  lp_sampler *sampler = &session->sampler;
  int64_t rate = lp_options_number(session->options, LP_OPTION_RATE);
  int64_t interval = LONGEST_INTERVAL;
  if (rate > 0) {
    interval = LP_SECOND / rate;
  } else if (sampler->sampled_ns < LONGEST_INTERVAL * LONGEST_INTERVAL / PACE) {
    interval = lp_larger(SHORTEST_INTERVAL,
                         geometric_mean(sampler->sampled_ns, PACE,
                                        lp_larger(sampler->interval, 1)));
  }
  int64_t least = sampler->settling_ns * (rate > 0 ? 4 : SETTLING_SHARE);
  sampler->interval = lp_larger(interval, least);
}

void lp_sampler_start(lineprof_session *session) {
  lp_sampler *sampler = &session->sampler;
  lp_moment now = read_moment(session);
  *sampler = (lp_sampler){.cpu_claimed = now.cpu,
                          .wait_claimed = now.wall - now.cpu,
                          .halted = now,
                          .last_tick = now.wall,
                          .blocks = count_blocks(),
                          .random = (uint64_t)now.wall};
  set_pace(session);
}

void lp_sampler_halt(lineprof_session *session) {
  lp_sampler *sampler = &session->sampler;
  if (is_sampled(session) && session->recording) {
    sampler->halted = read_moment(session);
  }
}

void lp_sampler_moved(lineprof_session *session) {
  if (is_sampled(session) && session->recording &&
      session->recorder->cpu_clock) {
    lineprof_add_loss(session->recorder,
                      "The program moved to another OS thread, and its CPU "
                      "time there was missed until the move was noticed. The "
                      "wall clock misses nothing.");
  }
}

/* Moves the claims past the time since the halt, as if it had not been. */
static void skip_to_now(lineprof_session *session) {
  lp_sampler *sampler = &session->sampler;
  lp_moment now = read_moment(session);
  int64_t wall = now.wall - sampler->halted.wall;
  int64_t cpu = now.cpu - sampler->halted.cpu;
  sampler->cpu_claimed += cpu;
  sampler->wait_claimed += wall - cpu;
  sampler->halted = now;
  if (session->recording) {
    session->recorder->sampling_overhead_ns +=
        session->recorder->cpu_clock ? cpu : wall;
  }
}

void lp_sampler_account(lineprof_session *session) {
  if (is_sampled(session)) {
    skip_to_now(session);
  }
}

void lp_sampler_go_on(lineprof_session *session) {
  if (is_sampled(session) && session->recording) {
    skip_to_now(session);
    if (uses_signal(session) && !session->ticker.armed) {
      lp_ticker_arm(&session->ticker, session->sampler.interval);
    }
  }
}

/* A host that filters by stack wants no time that has none. */
static bool wants_stackless_time(const lineprof_session *session) {
  return !uses_signal(session) || !session->options->values[LP_OPTION_WRAPPED];
}

int64_t lp_sampler_unclaimed(lineprof_session *session) {
  const lp_sampler *sampler = &session->sampler;
  if (!is_sampled(session) || !wants_stackless_time(session)) {
    return 0;
  }
  return lp_larger(sampler->halted.cpu - sampler->cpu_claimed, 0) +
         unclaimed_wait(session, sampler->halted);
}

static lineprof_sample take_weight(lp_weight *weight) {
  return (lineprof_sample){NULL, atomic_exchange(&weight->time_ns, 0),
                           atomic_exchange(&weight->count, 0)};
}

static void settle_row(lineprof_session *session, lineprof_activity activity,
                       lineprof_row row) {
  lineprof_sample sample = take_weight(&session->sampler.weights[activity]);
  lineprof_frame frame = {.function = session->recorder->rows[row]};
  if ((sample.time_ns > 0 || sample.count > 0) &&
      wants_stackless_time(session)) {
    lineprof_add_stack(session->recorder, &frame, row != LINEPROF_ROW_OUTSIDE,
                       sample.time_ns, sample.count);
  }
}

static lp_weight *heaviest_weight(lp_sampler *sampler) {
  lp_weight *heaviest = sampler->weights;
  for (int activity = 1; activity < LP_ACTIVITIES; activity++) {
    if (sampler->weights[activity].time_ns > heaviest->time_ns) {
      heaviest = &sampler->weights[activity];
    }
  }
  return heaviest;
}

/* A tick outside scripts has the next script poll, so kinds seldom mix. */
static void add_time_off(lineprof_session *session) {
  lp_sampler *sampler = &session->sampler;
  lp_weight *weight = sampler->blocked
                          ? &sampler->weights[LINEPROF_ACTIVITY_RUNNING]
                          : heaviest_weight(sampler);
  if (weight->count > 0) {
    weight->time_ns += claim_time_off(session);
    sampler->blocked = sampler->saw_wait = false;
  }
}

static void collect_signals(lineprof_session *session) {
  lp_sampler *sampler = &session->sampler;
  add_time_off(session);
  settle_row(session, LINEPROF_ACTIVITY_IDLE, LINEPROF_ROW_OUTSIDE);
  settle_row(session, LINEPROF_ACTIVITY_HIDDEN, LINEPROF_ROW_UNSEEN);
  lineprof_sample sample =
      take_weight(&sampler->weights[LINEPROF_ACTIVITY_RUNNING]);
  if (sample.count > 0) {
    sampler->pending[sampler->pending_count++] = sample;
  }
}

void lp_sampler_settle(lineprof_session *session) {
  lp_sampler *sampler = &session->sampler;
  if (uses_signal(session)) {
    collect_signals(session);
  }
  size_t count = sampler->pending_count;
  if (count > 0) {
    int64_t start = lp_wall_time();
    sampler->pending_count = 0;
    session->host.sample(session->host.context, sampler->pending, count);
    /* It rises slowly, because being preempted once is not a deep stack. */
    int64_t cost = lp_wall_time() - start;
    int64_t most = 2 * sampler->settling_ns + LP_MICROSECOND;
    sampler->settling_ns = lp_smaller(cost, most);
    set_pace(session);
  }
}

static bool clock_moves(lineprof_session *session, int64_t since) {
  return lp_cpu_clock_read(&session->recorder->cpu) > since;
}

/*
 * A thread whose CPU clock stands still is blocked, unless this very thread
 * has taken its processor. Stepping aside for a moment tells which.
 */
static bool is_blocked(lineprof_session *session, int64_t cpu) {
  if (clock_moves(session, cpu)) {
    return false;
  }
  if (cpu != session->sampler.blocked_cpu) {
    lp_sleep(20 * LP_MICROSECOND);
    if (clock_moves(session, cpu)) {
      return false;
    }
  }
  session->sampler.blocked_cpu = cpu;
  return true;
}

/* The VM may have moved to another thread, which only a poll can reveal. */
static void ask_for_thread(lineprof_session *session) {
  session->host.interrupt(session->host.context, NULL);
}

static void watch_for_moves(lineprof_session *session) {
  int64_t before = session->sampler.blocked_cpu;
  session->sampler.blocked_cpu = lp_cpu_clock_read(&session->recorder->cpu);
  if (session->sampler.blocked_cpu == before) {
    ask_for_thread(session);
  }
}

static void sample_position(lineprof_session *session) {
  lp_sampler *sampler = &session->sampler;
  lp_moment now = read_moment(session);
  if (session->recorder->cpu_clock && is_blocked(session, now.cpu)) {
    ask_for_thread(session);
    return;
  }
  int64_t weight = claim_cpu(sampler, now.cpu) + claim_wait(session, now);
  /* Last, because from here on the VM waits for the mutex. */
  const void *position = session->host.position(session->host.context);
  size_t count = sampler->pending_count;
  if (count == 0 || (count < LP_MAX_PENDING &&
                     sampler->pending[count - 1].position != position)) {
    sampler->pending[count++] = (lineprof_sample){.position = position};
  }
  sampler->pending[count - 1].time_ns += weight;
  sampler->pending[count - 1].count++;
  sampler->pending_count = count;
}

/* The CPU timer never fires in a blocked call, whose wall time counts too. */
static void watch_for_waits(lineprof_session *session) {
  lp_sampler *sampler = &session->sampler;
  lp_moment now = read_moment(session);
  if (is_blocked(session, now.cpu)) {
    lineprof_activity activity =
        session->host.interrupt(session->host.context, NULL);
    sampler->weights[activity].time_ns += claim_wait(session, now);
    sampler->weights[activity].count++;
    sampler->blocked |= activity == LINEPROF_ACTIVITY_RUNNING;
    sampler->saw_wait = true;
    sampler->last_blocked = now.wall;
  }
}

static int64_t watch_interval(const lp_sampler *sampler, int64_t now) {
  int64_t interval = sampler->interval;
  interval = lp_larger(lp_smaller(interval * WATCH_FACTOR, LONGEST_INTERVAL),
                       interval);
  return now < sampler->calm_from ? interval : interval * CALM_FACTOR;
}

int64_t lp_sampler_tick(lineprof_session *session, int64_t now) {
  lp_sampler *sampler = &session->sampler;
  if (!is_sampled(session) || session->finished) {
    return INT64_MAX;
  }
  /* Ticking a little early lets many sessions share one wake-up. */
  if (now < sampler->next_tick - sampler->interval / 2) {
    return sampler->next_tick;
  }
  if (session->recording) {
    sampler->sampled_ns += now - sampler->last_tick;
  }
  sampler->last_tick = now;
  set_pace(session);
  int64_t interval = sampler->interval;
  if (session->held) {
    interval = LONGEST_INTERVAL;
  } else if (uses_signal(session)) {
    interval = watch_interval(sampler, now);
  } else if (!session->recording) {
    /* Short resumptions need ticks too, but a long pause must stay cheap. */
    interval = lp_larger(interval, LP_MILLISECOND);
  }
  sampler->next_tick = now + jitter(sampler, interval);
  if (session->recording && !uses_signal(session)) {
    sample_position(session);
  } else if (session->recording && !session->recorder->cpu_clock) {
    watch_for_waits(session);
  } else if (session->recording) {
    watch_for_moves(session);
  }
  return sampler->next_tick;
}

void lp_sampler_signal(lineprof_session *session,
                       const lineprof_registers *registers) {
  lp_sampler *sampler = &session->sampler;
  bool sampling = uses_signal(session) && session->recording;
  if (!session->inside && !session->finished) {
    lineprof_activity activity =
        session->host.interrupt(session->host.context, registers);
    if (sampling) {
      int64_t cpu = lp_cpu_clock_read(&session->recorder->cpu);
      sampler->weights[activity].time_ns += claim_cpu(sampler, cpu);
      sampler->weights[activity].count++;
    }
  }
  if (sampling) {
    lp_ticker_arm(&session->ticker, jitter(sampler, sampler->interval));
  }
}
