#include "session/sampler.h"

#include "base/bounds.h"
#include "record/frames.h"

/* A program that has not blocked for this long is taken to be computing. */
#define CALM (500 * LP_MILLISECOND)

/* The kernel's own tick delays a timer by far less. */
#define LATE (100 * LP_MILLISECOND)

enum {
  WATCH_FACTOR = 4, /* looking for waits needs fewer looks than sampling */
  CALM_FACTOR = 3   /* and fewer still while there are none */
};

static bool uses_signal(const lp_sampler *sampler) {
  return sampler->host->timing == LINEPROF_TIMING_SIGNAL;
}

static bool is_sampled(const lp_sampler *sampler) {
  return sampler->host->timing != LINEPROF_TIMING_EVENTS;
}

/* ---- Claiming time ----------------------------------------------------- */

static lp_moment read_moment(lp_sampler *sampler) {
  lineprof_recorder *recorder = sampler->recorder;
  bool needs_cpu = recorder->cpu_clock || uses_signal(sampler);
  int64_t cpu = needs_cpu ? lp_cpu_clock_read(&recorder->cpu) : 0;
  return (lp_moment){lp_wall_time(), cpu};
}

static int64_t claim_cpu(lp_sampler *sampler, int64_t cpu) {
  return lp_larger(cpu - atomic_exchange(&sampler->cpu_claimed, cpu), 0);
}

static int64_t unclaimed_wait(const lp_sampler *sampler, lp_moment now) {
  int64_t wait = now.wall - now.cpu - sampler->wait_claimed;
  return sampler->recorder->cpu_clock ? 0 : lp_larger(wait, 0);
}

static int64_t claim_wait(lp_sampler *sampler, int64_t time_ns) {
  sampler->wait_claimed += time_ns;
  sampler->unseen_wait = 0;
  return time_ns;
}

void lp_sampler_start(lp_sampler *sampler) {
  lp_moment now = read_moment(sampler);
  lp_thread_usage usage = lp_own_usage();
  *sampler = (lp_sampler){.host = sampler->host,
                          .recorder = sampler->recorder,
                          .cpu_timer = sampler->cpu_timer,
                          .rate = sampler->rate,
                          .filters = sampler->filters,
                          .on = sampler->on,
                          .wait.trace = sampler->wait.trace,
                          .cpu_claimed = now.cpu,
                          .wait_claimed = now.wall - now.cpu,
                          .halted = now,
                          .last_look = now.wall,
                          .user_ns = usage.user_ns,
                          .blocks = usage.blocks};
  lp_pace_start(&sampler->pace, sampler->rate);
}

void lp_sampler_free(lp_sampler *sampler) {
  if (sampler->recorder != NULL) {
    lineprof_resize(sampler->recorder, sampler->wait.trace.frames, 0);
  }
}

void lp_sampler_halt(lp_sampler *sampler) {
  if (is_sampled(sampler) && sampler->on) {
    sampler->halted = read_moment(sampler);
  }
}

/* Moves the claims past the time since the halt, as if it had not been. */
static void skip_to_now(lp_sampler *sampler) {
  lp_moment now = read_moment(sampler);
  int64_t wall = now.wall - sampler->halted.wall;
  int64_t cpu = now.cpu - sampler->halted.cpu;
  sampler->cpu_claimed += cpu;
  sampler->wait_claimed += wall - cpu;
  sampler->halted = now;
  if (sampler->on) {
    sampler->recorder->sampling_overhead_ns +=
        sampler->recorder->cpu_clock ? cpu : wall;
  }
}

static void arm(lp_sampler *sampler, int64_t time_ns) {
  sampler->armed_ns = time_ns;
  lp_cpu_timer_arm(sampler->cpu_timer, time_ns);
}

void lp_sampler_go_on(lp_sampler *sampler) {
  if (is_sampled(sampler) && sampler->on) {
    skip_to_now(sampler);
    if (uses_signal(sampler) && !sampler->cpu_timer->armed) {
      arm(sampler, sampler->pace.interval);
    }
  }
}

void lp_sampler_moved(lp_sampler *sampler) {
  lp_thread_usage usage = lp_own_usage();
  sampler->user_ns = usage.user_ns;
  if (is_sampled(sampler) && sampler->on && sampler->recorder->cpu_clock) {
    lineprof_add_loss(sampler->recorder,
                      "The program moved to another OS thread, and its CPU "
                      "time there was missed until the move was noticed. The "
                      "wall clock misses nothing.");
  }
}

/* ---- Placing samples --------------------------------------------------- */

/* A host that filters by stack wants no time that has none. */
static void book_row(lp_sampler *sampler, int row, lineprof_sample sample) {
  lineprof_frame frame = {.function = sampler->recorder->rows[row]};
  if ((sample.time_ns > 0 || sample.count > 0) && !sampler->filters) {
    lineprof_add_stack(sampler->recorder, &frame, row != LINEPROF_ROW_OUTSIDE,
                       sample.time_ns, sample.count);
  }
}

static lineprof_tracing trace(lp_sampler *sampler) {
  sampler->recorder->trace.depth = 0;
  lineprof_tracing tracing = sampler->host->trace(sampler->host->context);
  lp_trace_finish(sampler->recorder);
  return tracing;
}

static void place_pending(lp_sampler *sampler) {
  const lineprof_host *host = sampler->host;
  size_t count = sampler->pending_count;
  if (host->trace == NULL) {
    sampler->pending_count = 0;
    host->sample(host->context, sampler->pending, count);
    return;
  }
  lineprof_tracing tracing = trace(sampler);
  for (size_t index = 0; tracing == LINEPROF_TRACED && index < count; index++) {
    lp_trace_book(sampler->recorder, &sampler->recorder->trace,
                  sampler->pending[index]);
  }
  sampler->pending_count = tracing == LINEPROF_TRACE_LATER ? count : 0;
}

static void add_pending(lp_sampler *sampler, lineprof_sample sample) {
  size_t count = sampler->pending_count;
  if (count == 0 || (count < LP_MAX_PENDING &&
                     sampler->pending[count - 1].position != sample.position)) {
    sampler->pending[count++] = (lineprof_sample){.position = sample.position};
  }
  sampler->pending[count - 1].time_ns += sample.time_ns;
  sampler->pending[count - 1].count += sample.count;
  sampler->pending_count = count;
}

/* ---- Waits, which a timer on CPU time never fires in -------------------- */

static void add_weight(lp_weight *weight, int64_t time_ns, int64_t count) {
  weight->time_ns += time_ns;
  weight->count += count;
}

static void book_wait(lp_sampler *sampler, int64_t time_ns, int64_t count) {
  lp_wait *wait = &sampler->wait;
  claim_wait(sampler, time_ns);
  if (sampler->host->trace == NULL) {
    add_weight(&sampler->ticks[wait->activity], time_ns, count);
  } else if (wait->tracing == LINEPROF_TRACED) {
    lp_trace_book(sampler->recorder, &wait->trace,
                  (lineprof_sample){NULL, time_ns, count});
  }
}

/* The wait keeps the frames, and the recorder gets its old buffer. */
static bool open_wait(lp_sampler *sampler, lp_moment now) {
  const lineprof_host *host = sampler->host;
  lp_wait *wait = &sampler->wait;
  wait->cpu = now.cpu;
  wait->activity = host->interrupt(host->context, NULL);
  wait->tracing = host->trace != NULL ? trace(sampler) : LINEPROF_TRACED;
  lp_trace spare = wait->trace;
  wait->trace = sampler->recorder->trace;
  sampler->recorder->trace = spare;
  return wait->tracing != LINEPROF_TRACE_LATER;
}

/*
 * The time off the processor since the last look goes to the wait that was seen
 * then or to the one seen now, and half to each if there are two.
 */
static void look_for_wait(lp_sampler *sampler) {
  lp_wait *wait = &sampler->wait;
  lp_moment now = read_moment(sampler);
  bool asleep = lp_is_asleep(&sampler->sleep, &sampler->recorder->cpu, now.cpu);
  if (wait->is_open && !(asleep && now.cpu == wait->cpu)) {
    book_wait(sampler, unclaimed_wait(sampler, now) / (asleep ? 2 : 1), 0);
  }
  /* On the CPU clock too, since the state may be running on another thread. */
  wait->is_open = asleep && open_wait(sampler, now);
  if (wait->is_open && !sampler->recorder->cpu_clock) {
    book_wait(sampler, unclaimed_wait(sampler, now), 1);
  }
  if (asleep) {
    sampler->calm_from = now.wall + CALM;
  }
}

/*
 * Time off the processor belongs to running code only if the scheduler took it.
 * If the thread blocked, the time is kept for the next wait that a look finds.
 */
static int64_t claim_preemption(lp_sampler *sampler) {
  int64_t wait = unclaimed_wait(sampler, sampler->halted);
  long blocks = lp_own_usage().blocks;
  if (blocks != sampler->blocks) {
    sampler->blocks = blocks;
    sampler->calm_from = sampler->halted.wall + CALM;
    sampler->unseen_wait = wait;
  }
  int64_t preempted = lp_larger(wait - sampler->unseen_wait, 0);
  sampler->wait_claimed += preempted;
  return preempted;
}

/* ---- Ticks of the CPU timer -------------------------------------------- */

static void note_blocked_signal(lp_sampler *sampler) {
  lineprof_add_loss(sampler->recorder,
                    "The program blocked SIGURG, which sampling needs. The "
                    "time that it ran meanwhile is in (after the last sample). "
                    "Leave that signal unblocked, or choose another engine.");
}

/* Each kind of tick has its share of the time that the scheduler took. */
static void add_preemption(lp_sampler *sampler, lineprof_sample *samples) {
  int64_t total = 0;
  for (int kind = 0; kind < LP_TICK_KINDS; kind++) {
    total += samples[kind].time_ns;
  }
  if (total == 0 || lineprof_on_timer_thread()) {
    return;
  }
  double factor = (double)claim_preemption(sampler) / (double)total;
  for (int kind = 0; kind < LP_TICK_KINDS; kind++) {
    samples[kind].time_ns += (int64_t)(factor * (double)samples[kind].time_ns);
  }
}

static void collect_ticks(lp_sampler *sampler) {
  lineprof_sample samples[LP_TICK_KINDS];
  if (sampler->wait.is_open) {
    book_wait(sampler, unclaimed_wait(sampler, sampler->halted), 0);
    sampler->wait.is_open = false;
  }
  for (int kind = 0; kind < LP_TICK_KINDS; kind++) {
    lp_weight *weight = &sampler->ticks[kind];
    samples[kind] =
        (lineprof_sample){NULL, atomic_exchange(&weight->time_ns, 0),
                          atomic_exchange(&weight->count, 0)};
  }
  add_preemption(sampler, samples);
  book_row(sampler, LINEPROF_ROW_OUTSIDE, samples[LINEPROF_ACTIVITY_IDLE]);
  book_row(sampler, LINEPROF_ROW_UNSEEN, samples[LINEPROF_ACTIVITY_HIDDEN]);
  if (samples[LP_TICK_WAS_BLOCKED].time_ns > 0) {
    book_row(sampler, LP_ROW_UNSAMPLED, samples[LP_TICK_WAS_BLOCKED]);
    note_blocked_signal(sampler);
  }
  lineprof_sample running = samples[LINEPROF_ACTIVITY_RUNNING];
  if (running.count > 0 || running.time_ns > 0) {
    add_pending(sampler, running);
  }
}

/* A long system call delays a tick too, but that is no time in user code. */
static bool was_blocked(lp_sampler *sampler, int64_t claimed) {
  int64_t user_ns = lp_own_usage().user_ns;
  int64_t ran = user_ns - atomic_exchange(&sampler->user_ns, user_ns);
  return claimed > LATE + 2 * sampler->armed_ns && ran > claimed / 2;
}

void lp_sampler_tick(lp_sampler *sampler, const lineprof_registers *registers) {
  const lineprof_host *host = sampler->host;
  if (registers != NULL) {
    lineprof_activity activity = host->interrupt(host->context, registers);
    if (sampler->on) {
      int64_t cpu = lp_cpu_clock_read(&sampler->recorder->cpu);
      int64_t claimed = claim_cpu(sampler, cpu);
      bool blocked = was_blocked(sampler, claimed);
      add_weight(&sampler->ticks[blocked ? LP_TICK_WAS_BLOCKED : (int)activity],
                 claimed, !blocked);
    }
  }
  if (sampler->on) {
    arm(sampler, lp_pace_jitter(&sampler->pace, sampler->pace.interval));
  }
}

/* ---- What the session calls -------------------------------------------- */

void lp_sampler_settle(lp_sampler *sampler) {
  if (uses_signal(sampler)) {
    collect_ticks(sampler);
  }
  if (sampler->pending_count > 0) {
    int64_t start = lp_wall_time();
    place_pending(sampler);
    if (!lineprof_on_timer_thread()) {
      lp_pace_add_cost(&sampler->pace, lp_wall_time() - start);
    }
  }
}

void lp_sampler_switch(lp_sampler *sampler, bool on) {
  lp_sampler_settle(sampler);
  if (is_sampled(sampler)) {
    skip_to_now(sampler);
  }
  sampler->on = on;
}

int64_t lp_sampler_unplaced(lp_sampler *sampler) {
  int64_t cpu = lp_larger(sampler->halted.cpu - sampler->cpu_claimed, 0);
  if (uses_signal(sampler) && cpu > LATE / 4 + 2 * sampler->pace.interval &&
      !lineprof_on_timer_thread() && lp_cpu_timer_is_blocked()) {
    note_blocked_signal(sampler);
  }
  if (!is_sampled(sampler) || sampler->filters) {
    return 0;
  }
  int64_t time_ns = cpu + unclaimed_wait(sampler, sampler->halted);
  for (size_t index = 0; index < sampler->pending_count; index++) {
    time_ns += sampler->pending[index].time_ns;
  }
  return time_ns;
}

static void sample_position(lp_sampler *sampler) {
  const lineprof_host *host = sampler->host;
  lineprof_recorder *recorder = sampler->recorder;
  lp_moment now = read_moment(sampler);
  /* The VM may have moved to another thread, which only a poll can reveal. */
  if (recorder->cpu_clock &&
      lp_is_asleep(&sampler->sleep, &recorder->cpu, now.cpu)) {
    host->interrupt(host->context, NULL);
    return;
  }
  int64_t weight = claim_cpu(sampler, now.cpu) +
                   claim_wait(sampler, unclaimed_wait(sampler, now));
  /* Last, because from here on the VM waits for the mutex. */
  lineprof_sample sample = {host->position(host->context), weight, 1};
  if (sample.position == LINEPROF_POSITION_IDLE) {
    book_row(sampler, LINEPROF_ROW_OUTSIDE, sample);
  } else {
    add_pending(sampler, sample);
  }
}

static int64_t look_interval(const lp_sampler *sampler, int64_t now) {
  int64_t interval = sampler->pace.interval;
  if (!uses_signal(sampler)) {
    /* Short resumptions need looks too, but a long pause must stay cheap. */
    return sampler->on ? interval : lp_larger(interval, LP_MILLISECOND);
  }
  interval = lp_larger(lp_smaller(interval * WATCH_FACTOR, LP_LONGEST_INTERVAL),
                       interval);
  return now < sampler->calm_from ? interval : interval * CALM_FACTOR;
}

int64_t lp_sampler_look(lp_sampler *sampler, int64_t now, bool held) {
  if (!is_sampled(sampler)) {
    return INT64_MAX;
  }
  /* Looking a little early lets many sessions share one wake-up. */
  if (now < sampler->next_look - sampler->pace.interval / 2) {
    return sampler->next_look;
  }
  lp_pace_add_time(&sampler->pace, sampler->on ? now - sampler->last_look : 0);
  sampler->last_look = now;
  if (sampler->on && uses_signal(sampler)) {
    int64_t start = lp_own_cpu_time();
    look_for_wait(sampler);
    lp_pace_add_copying(&sampler->pace, lp_own_cpu_time() - start);
  } else if (sampler->on) {
    sample_position(sampler);
  }
  int64_t interval = held ? LP_LONGEST_INTERVAL : look_interval(sampler, now);
  return sampler->next_look =
             now + lp_pace_jitter(&sampler->pace,
                                  lp_larger(interval, sampler->pace.rest_ns));
}
