#include "timing/pace.h"

#include "base/bounds.h"

#define SHORTEST_INTERVAL (150 * LP_MICROSECOND)

/*
 * A sample costs the kernel some 20 us. So the interval is the geometric mean
 * of this and the time recorded, and the number of samples grows with the
 * square root of a run's length: about 600 in a second and 1,700 in ten.
 */
#define PACE INT64_C(16000)

/* Once there are spans: a frame of 16 ms then has samples to explain it. */
#define LONGEST_FOR_SPANS (2 * LP_MILLISECOND)

/* A short run gets more, about 200 in 50 ms: no interval is a larger part. */
enum { LEAST_PARTS = 100 };

/* Deep stacks slow the pace down, to cost one part in this many. */
enum { USUAL_SHARE = 50, SHARE_AT_FIXED_RATE = 4 };

static int64_t geometric_mean(int64_t left, int64_t right, int64_t guess) {
  for (int round = 0; round < 3; round++) {
    guess = (guess + left * right / guess) / 2 + 1;
  }
  return guess;
}

static int64_t rest_after(const lp_pace *pace, int64_t cost_ns) {
  return cost_ns * (pace->rate > 0 ? SHARE_AT_FIXED_RATE : USUAL_SHARE);
}

static void set_interval(lp_pace *pace) {
  int64_t interval = LP_LONGEST_INTERVAL;
  if (pace->rate > 0) {
    interval = LP_SECOND / pace->rate;
  } else if (pace->sampled_ns < interval * interval / PACE) {
    interval =
        geometric_mean(pace->sampled_ns, PACE, lp_larger(pace->interval, 1));
    interval = lp_larger(lp_smaller(interval, pace->sampled_ns / LEAST_PARTS),
                         SHORTEST_INTERVAL);
  }
  if (pace->serves_spans && pace->rate == 0) {
    interval = lp_smaller(interval, LONGEST_FOR_SPANS);
  }
  pace->interval = lp_larger(interval, rest_after(pace, pace->placing_ns));
}

void lp_pace_start(lp_pace *pace, int64_t rate) {
  *pace = (lp_pace){.rate = rate, .random = (uint64_t)lp_wall_time()};
  set_interval(pace);
}

void lp_pace_serve_spans(lp_pace *pace) {
  if (!pace->serves_spans) {
    pace->serves_spans = true;
    set_interval(pace);
  }
}

void lp_pace_add_time(lp_pace *pace, int64_t time_ns) {
  pace->sampled_ns += time_ns;
  set_interval(pace);
}

/* It rises slowly, because being preempted once is not a deep stack. */
void lp_pace_add_cost(lp_pace *pace, int64_t cost_ns) {
  pace->placing_ns = lp_smaller(cost_ns, 2 * pace->placing_ns + LP_MICROSECOND);
  set_interval(pace);
}

/* It rises slowly too: naming a function that is new is done only once. */
void lp_pace_add_copying(lp_pace *pace, int64_t cost_ns) {
  pace->rest_ns =
      lp_smaller(rest_after(pace, cost_ns), 4 * pace->rest_ns + LP_MILLISECOND);
}

/* So that no loop keeps in step with the samples. */
int64_t lp_pace_jitter(lp_pace *pace, int64_t interval) {
  uint64_t random = pace->random * UINT64_C(6364136223846793005) + 1;
  pace->random = random;
  return interval - interval / 4 +
         (int64_t)((random >> 16) % (uint64_t)(interval / 2 + 1));
}
