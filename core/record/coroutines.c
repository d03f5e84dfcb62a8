#include "record/coroutines.h"

#include "base/bounds.h"
#include "record/stacks.h"

/* Between two samples of a host that reports events. */
#define GRAIN (20 * LP_MICROSECOND)

/* Sampled time that pays for one look at a suspended coroutine. */
#define TIME_PER_LOOK (200 * LP_MICROSECOND)

static const lp_place nowhere = {.suspended = true};

lp_coroutine *lp_find_coroutine(const lineprof_recorder *recorder,
                                const void *key) {
  lp_coroutine *coroutine = NULL;
  HASH_FIND_PTR(recorder->spans.coroutines, &key, coroutine);
  return coroutine;
}

/* ---- Giving time to spans ----------------------------------------------- */

/* Only its differences mean anything. */
static int64_t read_overhead(const lineprof_recorder *recorder, int64_t now) {
  return lp_recorder_is_timed(recorder) ? now - lp_program_time(recorder)
                                        : recorder->sampling_overhead_ns;
}

static int64_t overhead_now(lineprof_recorder *recorder) {
  return read_overhead(recorder, lp_stopwatch_time(&recorder->stopwatch));
}

/* Once a sample has been given to those that it belongs to. */
static void advance(lineprof_recorder *recorder, int64_t time_ns) {
  recorder->spans.clock_ns += time_ns;
  recorder->spans.overhead_ns = overhead_now(recorder);
}

/* A sample stands for the time before it, some of which an older span had. */
static void credit(lineprof_recorder *recorder, const lp_coroutine *coroutine,
                   lp_place place, int64_t time_ns) {
  int64_t now = lp_stopwatch_time(&recorder->stopwatch);
  int64_t given_ns = 0;
  for (lp_open_span *span = coroutine->newest; span && given_ns < time_ns;
       span = span->older) {
    int64_t due_ns = lp_smaller(time_ns, now - span->start);
    lp_ledger_add(recorder, &span->ledger, place, due_ns - given_ns);
    given_ns = lp_larger(given_ns, due_ns);
  }
}

void lp_settle_absence(lineprof_recorder *recorder, lp_coroutine *coroutine) {
  lp_spans *spans = &recorder->spans;
  int64_t absence_ns = spans->clock_ns - coroutine->settled_ns;
  if (absence_ns > 0) {
    int64_t overhead_ns =
        lp_larger(spans->overhead_ns - coroutine->settled_overhead_ns, 0);
    coroutine->settled_ns = spans->clock_ns;
    coroutine->settled_overhead_ns += overhead_ns;
    coroutine->absent_overhead_ns += overhead_ns;
    absence_ns += overhead_ns;
    credit(recorder, coroutine, coroutine->waits_at, absence_ns);
    lp_ledger_add(recorder, &spans->suspensions, coroutine->waits_at,
                  absence_ns);
  }
}

static void give_sample(lineprof_recorder *recorder, const void *key,
                        const lp_frame *top, int64_t time_ns) {
  lp_coroutine *coroutine = lp_find_coroutine(recorder, key);
  if (coroutine != NULL && coroutine->settled_ns <= recorder->spans.clock_ns) {
    lp_settle_absence(recorder, coroutine);
    credit(recorder, coroutine, lp_place_of(top, false), time_ns);
    coroutine->settled_ns += time_ns;
    coroutine->settled_overhead_ns = overhead_now(recorder);
    coroutine->waits_at = nowhere;
  }
}

void lp_spans_sample_events(lineprof_recorder *recorder) {
  lp_spans *spans = &recorder->spans;
  int64_t time_ns = recorder->booked_ns - (spans->due_ns - GRAIN);
  for (const lineprof_stack *stack = recorder->running; stack != NULL;
       stack = stack->beneath) {
    give_sample(recorder, lp_key_of_stack(recorder, stack), recorder->top,
                time_ns);
  }
  advance(recorder, time_ns);
  spans->due_ns = recorder->booked_ns + GRAIN;
}

void lp_spans_sample_idle(lineprof_recorder *recorder, int64_t time_ns) {
  lp_spans_before_switch(recorder);
  give_sample(recorder, NULL, recorder->first_stack->frames, time_ns);
  advance(recorder, time_ns);
}

void lp_spans_before_switch(lineprof_recorder *recorder) {
  recorder->running->top = recorder->top;
  for (const lineprof_stack *stack = recorder->running; stack != NULL;
       stack = stack->beneath) {
    lp_coroutine *coroutine =
        lp_find_coroutine(recorder, lp_key_of_stack(recorder, stack));
    if (coroutine != NULL) {
      lp_settle_absence(recorder, coroutine);
      coroutine->waits_at = lp_place_of(stack->top, true);
    }
  }
}

static void rejoin(lineprof_recorder *recorder, lp_coroutine *coroutine,
                   int64_t own_ns, int64_t others_ns) {
  int64_t overhead_ns = overhead_now(recorder);
  for (lp_open_span *span = coroutine->newest; span; span = span->older) {
    span->start += others_ns - own_ns;
  }
  coroutine->settled_ns = recorder->spans.clock_ns;
  coroutine->absent_overhead_ns += overhead_ns - coroutine->settled_overhead_ns;
  coroutine->settled_overhead_ns = overhead_ns;
  credit(recorder, coroutine, lp_place_of(recorder->top, false), own_ns);
}

void lp_spans_after_absence(lineprof_recorder *recorder, int64_t own_ns,
                            int64_t others_ns) {
  for (const lineprof_stack *stack = recorder->running; stack != NULL;
       stack = stack->beneath) {
    lp_coroutine *coroutine =
        lp_find_coroutine(recorder, lp_key_of_stack(recorder, stack));
    if (coroutine != NULL) {
      rejoin(recorder, coroutine, own_ns, others_ns);
    }
  }
}

/* With no trace to tell which coroutines ran, none counts as suspended. */
void lp_spans_sample(lineprof_recorder *recorder, int64_t time_ns) {
  lp_spans *spans = &recorder->spans;
  const lp_trace *trace = spans->present;
  const lp_coroutine *main = lp_find_coroutine(recorder, NULL);
  if (recorder->top->function == recorder->rows[LP_ROW_UNSAMPLED]) {
    return;
  }
  if (trace == NULL && lp_depth(recorder) > 0) {
    if (main != NULL) {
      credit(recorder, main, lp_place_of(recorder->top, false), time_ns);
    }
    return;
  }
  give_sample(recorder, NULL, recorder->top, time_ns);
  for (size_t index = 0; trace && index < trace->coroutine_count; index++) {
    give_sample(recorder, trace->coroutines[index], recorder->top, time_ns);
  }
  advance(recorder, time_ns);
}

void lineprof_add_coroutine(lineprof_recorder *recorder,
                            const void *coroutine) {
  lp_trace *trace = &recorder->trace;
  if (trace->coroutine_count < LP_TRACED_COROUTINES &&
      lp_find_coroutine(recorder, coroutine) != NULL) {
    trace->coroutines[trace->coroutine_count++] = coroutine;
  }
}

/* ---- Looking at suspended coroutines ------------------------------------ */

size_t lp_spans_looks_due(lineprof_recorder *recorder) {
  lp_spans *spans = &recorder->spans;
  int64_t time_ns = spans->clock_ns - spans->looked_ns;
  spans->looked_ns = spans->clock_ns;
  return (size_t)lp_smaller((time_ns + TIME_PER_LOOK - 1) / TIME_PER_LOOK,
                            HASH_COUNT(spans->coroutines));
}

const void *lp_spans_next_absent(lineprof_recorder *recorder) {
  lp_spans *spans = &recorder->spans;
  const lp_coroutine *next = spans->turn ? spans->turn : spans->coroutines;
  spans->turn = next->hh.next;
  return next->settled_ns < spans->clock_ns ? next->key : NULL;
}

void lp_spans_found(lineprof_recorder *recorder, const void *coroutine) {
  lp_coroutine *found = lp_find_coroutine(recorder, coroutine);
  const lp_trace *trace = &recorder->trace;
  lp_push_all(recorder, trace->frames, trace->depth);
  found->waits_at = lp_place_of(recorder->top, true);
  lp_pop_all(recorder, trace->depth);
  lp_settle_absence(recorder, found);
}

/* ---- Coming and going -------------------------------------------------- */

/* What the profiler does while a coroutine is suspended does not delay it. */
int64_t lp_own_overhead(const lineprof_recorder *recorder,
                        const lp_open_span *span, int64_t now) {
  return read_overhead(recorder, now) - span->coroutine->absent_overhead_ns;
}

lp_coroutine *lp_add_coroutine(lineprof_recorder *recorder, const void *key) {
  lp_spans *spans = &recorder->spans;
  lp_coroutine *coroutine = lineprof_resize(recorder, NULL, sizeof *coroutine);
  if (coroutine == NULL) {
    return NULL;
  }
  *coroutine = (lp_coroutine){.key = key,
                              .settled_ns = spans->clock_ns,
                              .settled_overhead_ns = overhead_now(recorder),
                              .waits_at = nowhere};
  HASH_ADD_PTR(spans->coroutines, key, coroutine);
  if (coroutine->hh.tbl == NULL) {
    return lineprof_resize(recorder, coroutine, 0);
  }
  if (lp_recorder_is_timed(recorder) && spans->due_ns == INT64_MAX) {
    spans->due_ns = recorder->booked_ns + GRAIN;
  }
  return coroutine;
}

void lp_drop_if_unused(lineprof_recorder *recorder, lp_coroutine *coroutine) {
  lp_spans *spans = &recorder->spans;
  if (coroutine->count > 0) {
    return;
  }
  spans->turn = spans->turn == coroutine ? coroutine->hh.next : spans->turn;
  HASH_DEL(spans->coroutines, coroutine);
  lineprof_resize(recorder, coroutine, 0);
  spans->due_ns = spans->coroutines != NULL ? spans->due_ns : INT64_MAX;
}
