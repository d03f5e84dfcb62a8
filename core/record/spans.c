#include "record/spans.h"

#include "base/bounds.h"
#include "record/stacks.h"

/*
 * The last sample comes a little before a span's end, and its lines are
 * stretched over that gap. A longer one may hide a wait, and stays unexplained.
 */
#define LONGEST_GAP (5 * LP_MILLISECOND)

/* In one coroutine. Ending any but the newest takes a walk over the newer. */
enum { MOST_OPEN = 1000 };

static _Atomic lineprof_span last_number;

static lp_open_span *find_span(const lineprof_recorder *recorder,
                               lineprof_span number) {
  lp_open_span *span = NULL;
  HASH_FIND(hh, recorder->spans.open, &number, sizeof number, span);
  return span;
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
  return innermost_frame(lp_find_coroutine(recorder, coroutine));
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
  lp_settle_absence(recorder, coroutine);
  coroutine->count++;
  return coroutine->newest = span;
}

lineprof_span lp_spans_open(lineprof_recorder *recorder,
                            lp_series_record *series,
                            const lineprof_span_info *info) {
  lp_coroutine *coroutine = lp_find_coroutine(recorder, info->coroutine);
  if (coroutine != NULL && info->function &&
      is_inside(coroutine, info->function)) {
    return 0;
  }
  coroutine =
      coroutine ? coroutine : lp_add_coroutine(recorder, info->coroutine);
  lp_open_span *span = coroutine != NULL && coroutine->count < MOST_OPEN
                           ? add_span(recorder, coroutine)
                           : NULL;
  if (span == NULL) {
    series->unfinished++;
    if (coroutine != NULL) {
      lp_drop_if_unused(recorder, coroutine);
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
  span->start = lp_stopwatch_time(&recorder->stopwatch);
  span->overhead_ns = lp_own_overhead(recorder, span, span->start);
  return span->number;
}

void lp_spans_called(lineprof_recorder *recorder) {
  lineprof_function *function = recorder->top->function;
  lp_series_record *series = lp_series_of(recorder, function);
  if (series != NULL) {
    lp_spans_open(recorder, series,
                  &(lineprof_span_info){.function = function,
                                        .coroutine = lp_key_of_stack(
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
  lp_drop_if_unused(recorder, coroutine);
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
  int64_t now = end_time(recorder);
  int64_t duration_ns = lp_larger(now - span->start, 0);
  int64_t overhead_ns =
      lp_own_overhead(recorder, span, now) - span->overhead_ns;
  return (lp_span){
      .start_ns = lp_larger(span->start - recorder->spans.began, 0),
      .duration_ns = duration_ns,
      .overhead_ns = lp_smaller(lp_larger(overhead_ns, 0), duration_ns)};
}

static void end_span(lineprof_recorder *recorder, lp_open_span *span) {
  lp_settle_absence(recorder, span->coroutine);
  lp_span ended = measure(recorder, span);
  lp_ledger *ledger = NULL;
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
  for (lp_coroutine *found; (found = lp_find_coroutine(recorder, coroutine));) {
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
  const lp_coroutine *found = lp_find_coroutine(recorder, coroutine);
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
    lp_spans_leave_frame(recorder, lp_key_of_stack(recorder, stack),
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
