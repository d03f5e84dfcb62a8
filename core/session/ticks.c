#include "session/ticks.h"

#include "base/bounds.h"
#include "record/frames.h"

/* A program that has not blocked for this long is taken to be computing. */
#define CALM (500 * LP_MILLISECOND)

/* The kernel's own tick delays a timer by far less. */
#define LATE (100 * LP_MILLISECOND)

/* ---- Waits, which a timer on CPU time never fires in -------------------- */

static void add_weight(lp_weight *weight, int64_t time_ns, int64_t count) {
  weight->time_ns += time_ns;
  weight->count += count;
}

static void book_wait(lp_sampler *sampler, int64_t time_ns, int64_t count) {
  lp_wait *wait = &sampler->wait;
  lp_claim_wait(sampler, time_ns);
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
  wait->since = wait->cpu == now.cpu ? wait->since : now.wall;
  wait->cpu = now.cpu;
  wait->activity = host->interrupt(host->context, NULL);
  wait->tracing =
      host->trace != NULL ? lp_take_trace(sampler) : LINEPROF_TRACED;
  lp_trace spare = wait->trace;
  wait->trace = sampler->recorder->trace;
  sampler->recorder->trace = spare;
  return wait->tracing != LINEPROF_TRACE_LATER;
}

/*
 * The time off the processor since the last look goes to the wait that was seen
 * then or to the one seen now, and half to each if there are two.
 */
void lp_ticks_look_for_wait(lp_sampler *sampler) {
  lp_wait *wait = &sampler->wait;
  lp_moment now = lp_read_moment(sampler);
  bool asleep = lp_is_asleep(&sampler->sleep, &sampler->recorder->cpu, now.cpu);
  if (wait->is_open && !(asleep && now.cpu == wait->cpu)) {
    book_wait(sampler, lp_unclaimed_wait(sampler, now) / (asleep ? 2 : 1), 0);
  }
  /* On the CPU clock too, since the state may be running on another thread. */
  wait->is_open = asleep && open_wait(sampler, now);
  if (wait->is_open && !sampler->recorder->cpu_clock) {
    book_wait(sampler, lp_unclaimed_wait(sampler, now), 1);
  }
  if (asleep) {
    sampler->calm_from = now.wall + CALM;
  }
  if (asleep && (sampler->host->trace == NULL || wait->trace.depth > 0)) {
    sampler->script_waits_until = now.wall + CALM;
  }
}

/*
 * Time off the processor belongs to running code only if the scheduler took it.
 * If the thread blocked, the time is kept for the next wait that a look finds.
 */
static int64_t claim_preemption(lp_sampler *sampler, lp_moment now,
                                long blocks) {
  int64_t wait = lp_unclaimed_wait(sampler, now);
  if (blocks != sampler->blocks) {
    sampler->blocks = blocks;
    sampler->calm_from = now.wall + CALM;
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

void lp_ticks_arm(lp_sampler *sampler, int64_t time_ns) {
  sampler->armed_ns = time_ns;
  lp_cpu_timer_arm(sampler->cpu_timer, time_ns);
}

void lp_ticks_explain(lp_sampler *sampler, int64_t cpu) {
  if (cpu > LATE / 4 + 2 * sampler->pace.interval &&
      !lineprof_on_timer_thread() && lp_cpu_timer_is_blocked()) {
    note_blocked_signal(sampler);
  }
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
  int64_t preempted =
      claim_preemption(sampler, sampler->halted, lp_own_usage().blocks);
  double factor = (double)preempted / (double)total;
  for (int kind = 0; kind < LP_TICK_KINDS; kind++) {
    samples[kind].time_ns += (int64_t)(factor * (double)samples[kind].time_ns);
  }
}

static void book_kept_stack(lp_sampler *sampler, unsigned slot,
                            lineprof_sample sample) {
  const lineprof_host *host = sampler->host;
  lineprof_recorder *recorder = sampler->recorder;
  lp_trace_begin(recorder);
  lineprof_tracing tracing = host->trace_kept(host->context, slot);
  lp_trace_finish(recorder);
  if (tracing == LINEPROF_TRACED) {
    lp_trace_book(recorder, &recorder->trace, sample);
  } else if (tracing == LINEPROF_TRACE_LATER) {
    lp_book_row(sampler, LINEPROF_ROW_TORN, sample);
  }
}

static void book_kept_tick(lp_sampler *sampler, unsigned slot) {
  static const int rows[LP_TICK_KINDS] = {
      [LINEPROF_ACTIVITY_IDLE] = LINEPROF_ROW_OUTSIDE,
      [LINEPROF_ACTIVITY_HIDDEN] = LINEPROF_ROW_TORN,
      [LP_TICK_WAS_LATE] = LP_ROW_UNSAMPLED};
  const lp_kept_tick *tick = &sampler->kept[slot];
  lineprof_sample sample = {
      NULL, tick->time_ns + claim_preemption(sampler, tick->at, tick->blocks),
      tick->kind != LP_TICK_WAS_LATE};
  sampler->recorder->sampling_overhead_ns += tick->cost_ns;
  lp_pace_add_cost(&sampler->pace, tick->cost_ns);
  if (tick->kind == LINEPROF_ACTIVITY_RUNNING) {
    book_kept_stack(sampler, slot, sample);
  } else {
    lp_book_row(sampler, rows[tick->kind], sample);
  }
}

void lp_ticks_book_kept(lp_sampler *sampler) {
  for (unsigned added = sampler->kept_added; sampler->kept_booked != added;
       sampler->kept_booked++) {
    book_kept_tick(sampler, sampler->kept_booked % LINEPROF_KEPT_STACKS);
  }
}

void lp_ticks_collect(lp_sampler *sampler) {
  lineprof_sample samples[LP_TICK_KINDS];
  lp_ticks_book_kept(sampler);
  if (sampler->wait.is_open) {
    book_wait(sampler, lp_unclaimed_wait(sampler, sampler->halted), 0);
    sampler->wait.is_open = false;
  }
  for (int kind = 0; kind < LP_TICK_KINDS; kind++) {
    lp_weight *weight = &sampler->ticks[kind];
    samples[kind] =
        (lineprof_sample){NULL, atomic_exchange(&weight->time_ns, 0),
                          atomic_exchange(&weight->count, 0)};
  }
  add_preemption(sampler, samples);
  lp_book_row(sampler, LINEPROF_ROW_OUTSIDE, samples[LINEPROF_ACTIVITY_IDLE]);
  lp_book_row(sampler, LINEPROF_ROW_UNSEEN, samples[LINEPROF_ACTIVITY_HIDDEN]);
  if (samples[LP_TICK_WAS_LATE].time_ns > 0) {
    lp_book_row(sampler, LP_ROW_UNSAMPLED, samples[LP_TICK_WAS_LATE]);
  }
  if (atomic_exchange(&sampler->was_blocked, false)) {
    note_blocked_signal(sampler);
  }
  lineprof_sample running = samples[LINEPROF_ACTIVITY_RUNNING];
  if (running.count > 0 || running.time_ns > 0) {
    lp_add_pending(sampler, running);
  }
}

/*
 * A long system call delays a tick too, but that is no time in user code. A
 * hypervisor's stall can count as such time, and is not the program's doing.
 */
static bool is_late(lp_sampler *sampler, const lineprof_registers *registers,
                    int64_t claimed, int64_t user_ns) {
  int64_t ran = user_ns - atomic_exchange(&sampler->user_ns, user_ns);
  bool late = claimed > LATE + 2 * sampler->armed_ns && ran > claimed / 2;
  if (late && lp_tick_may_be_unblocked(registers)) {
    sampler->was_blocked = true;
  }
  return late;
}

/* While the ring is full, the time is left for the next tick to claim. */
static void keep_tick(lp_sampler *sampler,
                      const lineprof_registers *registers) {
  const lineprof_host *host = sampler->host;
  unsigned slot = sampler->kept_added % LINEPROF_KEPT_STACKS;
  if (!sampler->on ||
      sampler->kept_added - sampler->kept_booked == LINEPROF_KEPT_STACKS) {
    return;
  }
  lp_kept_tick *tick = &sampler->kept[slot];
  tick->at = lp_read_moment(sampler);
  tick->time_ns = lp_claim_cpu(sampler, tick->at.cpu);
  lp_thread_usage usage = lp_own_usage();
  tick->blocks = usage.blocks;
  tick->kind = is_late(sampler, registers, tick->time_ns, usage.user_ns)
                   ? LP_TICK_WAS_LATE
                   : (int)host->keep(host->context, registers, slot);
  tick->cost_ns =
      lp_claim_cpu(sampler, lp_cpu_clock_read(&sampler->recorder->cpu));
  sampler->kept_added++;
}

void lp_ticks_take(lp_sampler *sampler, const lineprof_registers *registers) {
  const lineprof_host *host = sampler->host;
  if (registers != NULL && host->keep != NULL) {
    keep_tick(sampler, registers);
  } else if (registers != NULL) {
    lineprof_activity activity = host->interrupt(host->context, registers);
    if (sampler->on) {
      int64_t cpu = lp_cpu_clock_read(&sampler->recorder->cpu);
      int64_t claimed = lp_claim_cpu(sampler, cpu);
      bool late = is_late(sampler, registers, claimed, lp_own_usage().user_ns);
      add_weight(&sampler->ticks[late ? LP_TICK_WAS_LATE : (int)activity],
                 claimed, !late);
    }
  }
  if (sampler->on) {
    lp_ticks_arm(sampler,
                 lp_pace_jitter(&sampler->pace, sampler->pace.interval));
  }
}
