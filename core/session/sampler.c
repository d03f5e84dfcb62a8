#include "session/sampler.h"

#include "base/bounds.h"
#include "session/ticks.h"

enum {
  WATCH_FACTOR = 4, /* looking for waits needs fewer looks than sampling */
  SPAN_FACTOR = 2,
  CALM_FACTOR = 3 /* and fewer still while there are none */
};

/* A host that is idle for long is looked at less and less, down to this. */
#define LONGEST_WHEN_IDLE (100 * LP_MILLISECOND)
enum { IDLE_TIME_PER_LOOK = 8 };

static bool is_sampled(const lp_sampler *sampler) {
  return sampler->host->timing != LINEPROF_TIMING_EVENTS;
}

void lp_sampler_start(lp_sampler *sampler) {
  lp_moment now = lp_read_moment(sampler);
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
    sampler->halted = lp_read_moment(sampler);
  }
}

/* Moves the claims past the time since the halt, as if it had not been. */
static void skip_to_now(lp_sampler *sampler) {
  lp_moment now = lp_read_moment(sampler);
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

void lp_sampler_go_on(lp_sampler *sampler) {
  if (is_sampled(sampler) && sampler->on) {
    skip_to_now(sampler);
    if (lp_uses_signal(sampler) && !sampler->cpu_timer->armed) {
      lp_ticks_arm(sampler, sampler->pace.interval);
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

void lp_sampler_settle(lp_sampler *sampler) {
  if (lp_uses_signal(sampler)) {
    lp_ticks_collect(sampler);
  }
  if (sampler->pending_count > 0) {
    int64_t start = lp_wall_time();
    lp_place_pending(sampler);
    if (!lineprof_on_timer_thread()) {
      lp_pace_add_cost(&sampler->pace, lp_wall_time() - start);
    }
  }
  if (is_sampled(sampler)) {
    lp_look_at_suspended(sampler);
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
  if (lp_uses_signal(sampler)) {
    lp_ticks_explain(sampler, cpu);
  }
  if (!is_sampled(sampler) || sampler->filters) {
    return 0;
  }
  int64_t time_ns = cpu + lp_unclaimed_wait(sampler, sampler->halted);
  for (size_t index = 0; index < sampler->pending_count; index++) {
    time_ns += sampler->pending[index].time_ns;
  }
  return time_ns;
}

/*
 * The scheduler sets a thread aside at certain system calls, so that place says
 * little of where its CPU time went. The time waits for a better look, but not
 * for ever.
 */
static bool is_bad_moment(lp_sampler *sampler, int64_t cpu) {
  enum { MOST_INTERVALS = 16 };
  lp_cpu_clock *clock = &sampler->recorder->cpu;
  return lp_is_asleep(&sampler->sleep, clock, cpu) ||
         (cpu - sampler->cpu_claimed <
              MOST_INTERVALS * sampler->pace.interval &&
          lp_stands_still(clock, cpu));
}

static void sample_position(lp_sampler *sampler) {
  const lineprof_host *host = sampler->host;
  lineprof_recorder *recorder = sampler->recorder;
  lp_moment now = lp_read_moment(sampler);
  /* The VM may have moved to another thread, which only a poll can reveal. */
  if (recorder->cpu_clock && is_bad_moment(sampler, now.cpu)) {
    host->interrupt(host->context, NULL);
    return;
  }
  int64_t weight = lp_claim_cpu(sampler, now.cpu) +
                   lp_claim_wait(sampler, lp_unclaimed_wait(sampler, now));
  /* Last, because from here on the VM waits for the mutex. */
  lineprof_sample sample = {host->position(host->context), weight, 1};
  if (sample.position == LINEPROF_POSITION_IDLE) {
    lp_book_row(sampler, LINEPROF_ROW_OUTSIDE, sample);
  } else {
    lp_add_pending(sampler, sample);
  }
}

static int64_t look_interval(const lp_sampler *sampler, int64_t now) {
  int64_t interval = sampler->pace.interval;
  if (!lp_uses_signal(sampler)) {
    /* Short resumptions need looks too, but a long pause must stay cheap. */
    return sampler->on ? interval : lp_larger(interval, LP_MILLISECOND);
  }
  /* A wait that no look falls in would leave its span unexplained. */
  if (sampler->pace.serves_spans) {
    return interval * SPAN_FACTOR;
  }
  interval = lp_larger(lp_smaller(interval * WATCH_FACTOR, LP_LONGEST_INTERVAL),
                       interval);
  /* A server's event loop waits all the time, but on no line. */
  const lp_wait *wait = &sampler->wait;
  bool only_host_waits = wait->since != 0 && wait->trace.depth == 0 &&
                         now >= sampler->script_waits_until;
  if (only_host_waits && wait->is_open) {
    int64_t idle_ns = (now - wait->since) / IDLE_TIME_PER_LOOK;
    return lp_larger(interval * CALM_FACTOR,
                     lp_smaller(idle_ns, LONGEST_WHEN_IDLE));
  }
  return now < sampler->calm_from && !only_host_waits ? interval
                                                      : interval * CALM_FACTOR;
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
  if (sampler->on && lp_uses_signal(sampler)) {
    lp_ticks_book_kept(sampler);
    int64_t start = lp_own_cpu_time();
    lp_ticks_look_for_wait(sampler);
    lp_look_at_suspended(sampler);
    lp_pace_add_copying(&sampler->pace, lp_own_cpu_time() - start);
  } else if (sampler->on) {
    sample_position(sampler);
  }
  int64_t interval = held ? LP_LONGEST_INTERVAL : look_interval(sampler, now);
  return sampler->next_look =
             now + lp_pace_jitter(&sampler->pace,
                                  lp_larger(interval, sampler->pace.rest_ns));
}
