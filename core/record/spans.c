#include "record/spans.h"

#include "base/bounds.h"
#include "record/stacks.h"

/* Between two samples of a host that reports events. */
#define GRAIN (20 * LP_MICROSECOND)

/*
 * The last sample comes a little before a span's end, and its lines are
 * stretched over that gap. A longer one may hide a wait, and stays unexplained.
 */
#define LONGEST_GAP (5 * LP_MILLISECOND)

/* Sampled time that pays for one look at a suspended coroutine. */
#define TIME_PER_LOOK (200 * LP_MICROSECOND)

/* In one coroutine. Ending any but the newest takes a walk over the newer. */
enum { MOST_OPEN = 1000 };

typedef struct lp_open_span {
  lineprof_span number;
  lp_series_record *series;
  lineprof_span_info info; /* without its name */
  struct lp_coroutine *coroutine;
  struct lp_open_span *older;
  int64_t start;
  int64_t tally_ns;  /* what read_tally gave then */
  lp_ledger *ledger; /* without what the newer open ones have */
  UT_hash_handle hh;
} lp_open_span;

/* One that has open spans. */
typedef struct lp_coroutine {
  const void *key;
  lp_open_span *newest;
  int count;
  int64_t settled_ns; /* on the spans' clock: it has had its time up to here */
  lp_place waits_at;
  UT_hash_handle hh;
} lp_coroutine;

static const lp_place nowhere = {.suspended = true};

static _Atomic lineprof_span last_number;

static lp_coroutine *find_coroutine(const lineprof_recorder *recorder,
                                    const void *key) {
  lp_coroutine *coroutine = NULL;
  HASH_FIND_PTR(recorder->spans.coroutines, &key, coroutine);
  return coroutine;
}

static lp_open_span *find_span(const lineprof_recorder *recorder,
                               lineprof_span number) {
  lp_open_span *span = NULL;
  HASH_FIND(hh, recorder->spans.open, &number, sizeof number, span);
  return span;
}

/* ---- Giving time to spans ----------------------------------------------- */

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

/* The samples that it was not in are time that it spent suspended. */
static void settle(lineprof_recorder *recorder, lp_coroutine *coroutine) {
  lp_spans *spans = &recorder->spans;
  int64_t absence_ns = spans->clock_ns - coroutine->settled_ns;
  if (absence_ns > 0) {
    coroutine->settled_ns = spans->clock_ns;
    credit(recorder, coroutine, coroutine->waits_at, absence_ns);
    lp_ledger_add(recorder, &spans->suspensions, coroutine->waits_at,
                  absence_ns);
  }
}

/* The caller then moves the spans' clock on by as much. */
static void give_sample(lineprof_recorder *recorder, const void *key,
                        const lp_frame *top, int64_t time_ns) {
  lp_coroutine *coroutine = find_coroutine(recorder, key);
  if (coroutine != NULL && coroutine->settled_ns <= recorder->spans.clock_ns) {
    settle(recorder, coroutine);
    credit(recorder, coroutine, lp_place_of(top, false), time_ns);
    coroutine->settled_ns += time_ns;
    coroutine->waits_at = nowhere;
  }
}

void lp_spans_sample_events(lineprof_recorder *recorder) {
  lp_spans *spans = &recorder->spans;
  int64_t time_ns = recorder->booked_ns - (spans->due_ns - GRAIN);
  for (const lineprof_stack *stack = recorder->running; stack != NULL;
       stack = stack->beneath) {
    give_sample(recorder, lp_coroutine_of(recorder, stack), recorder->top,
                time_ns);
  }
  spans->clock_ns += time_ns;
  spans->due_ns = recorder->booked_ns + GRAIN;
}

void lp_spans_sample_idle(lineprof_recorder *recorder, int64_t time_ns) {
  lp_spans_before_switch(recorder);
  give_sample(recorder, NULL, recorder->first_stack->frames, time_ns);
  recorder->spans.clock_ns += time_ns;
}

void lp_spans_before_switch(lineprof_recorder *recorder) {
  recorder->running->top = recorder->top;
  for (const lineprof_stack *stack = recorder->running; stack != NULL;
       stack = stack->beneath) {
    lp_coroutine *coroutine =
        find_coroutine(recorder, lp_coroutine_of(recorder, stack));
    if (coroutine != NULL) {
      settle(recorder, coroutine);
      coroutine->waits_at = lp_place_of(stack->top, true);
    }
  }
}

/* With no trace to tell which coroutines ran, none counts as suspended. */
void lp_spans_sample(lineprof_recorder *recorder, int64_t time_ns) {
  lp_spans *spans = &recorder->spans;
  const lp_trace *trace = spans->present;
  const lp_coroutine *main = find_coroutine(recorder, NULL);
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
  spans->clock_ns += time_ns;
}

void lineprof_add_coroutine(lineprof_recorder *recorder,
                            const void *coroutine) {
  lp_trace *trace = &recorder->trace;
  if (trace->coroutine_count < LP_TRACED_COROUTINES &&
      find_coroutine(recorder, coroutine) != NULL) {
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
  lp_coroutine *found = find_coroutine(recorder, coroutine);
  const lp_trace *trace = &recorder->trace;
  lp_push_all(recorder, trace->frames, trace->depth);
  found->waits_at = lp_place_of(recorder->top, true);
  lp_pop_all(recorder, trace->depth);
  settle(recorder, found);
}

/* ---- Frames ------------------------------------------------------------- */

static const void *innermost_frame(const lp_coroutine *coroutine) {
  const lp_open_span *span = coroutine != NULL ? coroutine->newest : NULL;
  while (span != NULL && span->info.frame == NULL) {
    span = span->older;
  }
  return span != NULL ? span->info.frame : NULL;
}

const void *lp_spans_frame(const lineprof_recorder *recorder,
                           const void *coroutine) {
  return innermost_frame(find_coroutine(recorder, coroutine));
}

static lineprof_stack *stack_of(const lineprof_recorder *recorder,
                                const void *coroutine) {
  return coroutine ? (lineprof_stack *)coroutine : recorder->first_stack;
}

/* For a host that reports events, a frame is known by its depth. */
static void watch_stack(lineprof_recorder *recorder, const void *coroutine) {
  if (lp_recorder_is_timed(recorder)) {
    stack_of(recorder, coroutine)->span_depth =
        (uintptr_t)lp_spans_frame(recorder, coroutine);
  }
}

/* ---- Beginning ---------------------------------------------------------- */

/* The program's time where that is booked exactly, and else the profiler's. */
static int64_t read_tally(const lineprof_recorder *recorder) {
  return lp_recorder_is_timed(recorder)
             ? recorder->booked_ns + recorder->idle_ns
             : recorder->sampling_overhead_ns;
}

static lp_coroutine *add_coroutine(lineprof_recorder *recorder,
                                   const void *key) {
  lp_spans *spans = &recorder->spans;
  lp_coroutine *coroutine = lineprof_resize(recorder, NULL, sizeof *coroutine);
  if (coroutine == NULL) {
    return NULL;
  }
  *coroutine = (lp_coroutine){
      .key = key, .settled_ns = spans->clock_ns, .waits_at = nowhere};
  HASH_ADD_PTR(spans->coroutines, key, coroutine);
  if (coroutine->hh.tbl == NULL) {
    return lineprof_resize(recorder, coroutine, 0);
  }
  if (lp_recorder_is_timed(recorder) && spans->due_ns == INT64_MAX) {
    spans->due_ns = recorder->booked_ns + GRAIN;
  }
  return coroutine;
}

static void drop_if_unused(lineprof_recorder *recorder,
                           lp_coroutine *coroutine) {
  lp_spans *spans = &recorder->spans;
  if (coroutine->count > 0) {
    return;
  }
  spans->turn = spans->turn == coroutine ? coroutine->hh.next : spans->turn;
  HASH_DEL(spans->coroutines, coroutine);
  lineprof_resize(recorder, coroutine, 0);
  spans->due_ns = spans->coroutines != NULL ? spans->due_ns : INT64_MAX;
}

static bool is_inside(const lp_coroutine *coroutine,
                      const lineprof_function *function) {
  const lp_open_span *span = coroutine->newest;
  while (span != NULL && span->info.function != function) {
    span = span->older;
  }
  return span != NULL;
}

static lp_open_span *add_span(lineprof_recorder *recorder,
                              lp_coroutine *coroutine) {
  lp_open_span *span = lineprof_resize(recorder, NULL, sizeof *span);
  if (span == NULL) {
    return NULL;
  }
  *span = (lp_open_span){.number = ++last_number,
                         .coroutine = coroutine,
                         .older = coroutine->newest};
  HASH_ADD(hh, recorder->spans.open, number, sizeof span->number, span);
  if (span->hh.tbl == NULL) {
    return lineprof_resize(recorder, span, 0);
  }
  settle(recorder, coroutine);
  coroutine->count++;
  return coroutine->newest = span;
}

lineprof_span lp_spans_open(lineprof_recorder *recorder,
                            lp_series_record *series,
                            const lineprof_span_info *info) {
  lp_coroutine *coroutine = find_coroutine(recorder, info->coroutine);
  if (coroutine != NULL && info->function &&
      is_inside(coroutine, info->function)) {
    return 0;
  }
  coroutine = coroutine ? coroutine : add_coroutine(recorder, info->coroutine);
  lp_open_span *span = coroutine != NULL && coroutine->count < MOST_OPEN
                           ? add_span(recorder, coroutine)
                           : NULL;
  if (span == NULL) {
    series->unfinished++;
    if (coroutine != NULL) {
      drop_if_unused(recorder, coroutine);
    }
    return 0;
  }
  span->series = series;
  span->info = *info;
  if (lp_recorder_is_timed(recorder)) {
    const lineprof_stack *stack = stack_of(recorder, info->coroutine);
    span->info.frame =
        (const void *)(stack == recorder->running ? lp_depth(recorder)
                                                  : lp_depth_of(stack));
  }
  watch_stack(recorder, info->coroutine);
  span->tally_ns = read_tally(recorder);
  span->start = lp_stopwatch_time(&recorder->stopwatch);
  return span->number;
}

void lp_spans_called(lineprof_recorder *recorder) {
  lineprof_function *function = recorder->top->function;
  lp_series_record *series = lp_series_of(recorder, function);
  if (series != NULL) {
    lp_spans_open(recorder, series,
                  &(lineprof_span_info){.function = function,
                                        .coroutine = lp_coroutine_of(
                                            recorder, recorder->running)});
  }
}

/* ---- Ending ------------------------------------------------------------- */

static void remove_span(lineprof_recorder *recorder, lp_open_span *span) {
  lp_coroutine *coroutine = span->coroutine;
  lp_open_span **link = &coroutine->newest;
  while (*link != span) {
    link = &(*link)->older;
  }
  *link = span->older;
  coroutine->count--;
  if (span->older != NULL) {
    lp_ledger_add_all(recorder, &span->older->ledger, span->ledger);
  }
  lp_ledger_clear(recorder, &span->ledger);
  HASH_DEL(recorder->spans.open, span);
  lineprof_resize(recorder, span, 0);
  watch_stack(recorder, coroutine->key);
  drop_if_unused(recorder, coroutine);
}

/* A host that defers has only now learnt what happened at its last event. */
static int64_t end_time(lineprof_recorder *recorder) {
  lp_stopwatch *watch = &recorder->stopwatch;
  int64_t ticks = recorder->deferred && recorder->timed && watch->cpu == NULL
                      ? lp_stopwatch_ticks(watch) - recorder->since
                      : 0;
  return lp_stopwatch_time(watch) -
         (int64_t)((double)ticks * (double)watch->scale / LP_FINE);
}

static lp_span measure(lineprof_recorder *recorder, const lp_open_span *span) {
  int64_t duration_ns = lp_larger(end_time(recorder) - span->start, 0);
  int64_t tally_ns = lp_smaller(
      lp_larger(read_tally(recorder) - span->tally_ns, 0), duration_ns);
  return (lp_span){
      .start_ns = lp_larger(span->start - recorder->spans.began, 0),
      .duration_ns = duration_ns,
      .overhead_ns =
          lp_recorder_is_timed(recorder) ? duration_ns - tally_ns : tally_ns};
}

static void end_span(lineprof_recorder *recorder, lp_open_span *span) {
  lp_span ended = measure(recorder, span);
  lp_ledger *ledger = NULL;
  settle(recorder, span->coroutine);
  for (const lp_open_span *inner = span->coroutine->newest;
       inner != span->older; inner = inner->older) {
    lp_ledger_add_all(recorder, &ledger, inner->ledger);
  }
  int64_t program_ns = ended.duration_ns - ended.overhead_ns;
  if (program_ns - lp_ledger_total(ledger) <= LONGEST_GAP) {
    lp_ledger_scale(ledger, program_ns);
  }
  lp_series_add(recorder, span->series, ended, ledger);
  remove_span(recorder, span);
}

static void abandon_span(lineprof_recorder *recorder, lp_open_span *span) {
  span->series->unfinished++;
  remove_span(recorder, span);
}

void lp_spans_finish(lineprof_recorder *recorder, lineprof_span number) {
  lp_open_span *span = find_span(recorder, number);
  if (span != NULL) {
    end_span(recorder, span);
  }
}

void lp_spans_abandon(lineprof_recorder *recorder, lineprof_span number) {
  lp_open_span *span = find_span(recorder, number);
  if (span != NULL) {
    abandon_span(recorder, span);
  }
}

void lp_spans_forget(lineprof_recorder *recorder, const void *coroutine) {
  for (lp_coroutine *found; (found = find_coroutine(recorder, coroutine));) {
    abandon_span(recorder, found->newest);
  }
}

void lp_spans_forget_all(lineprof_recorder *recorder) {
  while (recorder->spans.coroutines != NULL) {
    abandon_span(recorder, recorder->spans.coroutines->newest);
  }
}

void lp_spans_leave_frame(lineprof_recorder *recorder, const void *coroutine,
                          const void *caller, bool has_failed) {
  const lp_coroutine *found = find_coroutine(recorder, coroutine);
  const void *frame = innermost_frame(found);
  lp_open_span *span = frame != NULL ? found->newest : NULL;
  while (span != NULL && (!span->info.frame || span->info.frame == frame)) {
    lp_open_span *older = span->older;
    if (span->info.frame != NULL && (has_failed || span->info.function)) {
      end_span(recorder, span);
    } else if (span->info.frame != NULL) {
      span->info.frame = caller;
    }
    span = older;
  }
  watch_stack(recorder, coroutine);
}

void lp_spans_popped(lineprof_recorder *recorder, bool has_failed) {
  const lineprof_stack *stack = recorder->running;
  size_t depth = lp_depth(recorder);
  while (stack->span_depth > depth) {
    lp_spans_leave_frame(recorder, lp_coroutine_of(recorder, stack),
                         (const void *)depth, has_failed);
  }
}

/* ---- The recorder's life ------------------------------------------------ */

void lp_spans_reset(lineprof_recorder *recorder) {
  lp_spans_forget_all(recorder);
  lp_series_reset(recorder);
  lp_ledger_clear(recorder, &recorder->spans.suspensions);
}

void lp_spans_free(lineprof_recorder *recorder) {
  lp_spans_reset(recorder);
  HASH_CLEAR(hh, recorder->spans.series);
}
