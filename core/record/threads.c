#include "record/threads.h"

#include "base/bounds.h"
#include "record/coroutines.h"
#include "record/stacks.h"

/* A thread with frames on its stacks, while another has the VM. */
typedef struct lp_absence {
  lineprof_stack *bottom; /* its stacks keep their links */
  lp_cpu_clock cpu;
  int64_t clock_ns;  /* it has had its time up to these readings */
  int64_t others_ns; /* of the recorder's clock */
  int64_t program_ns;
  struct lp_absence *next;
} lp_absence;

static void mark_stacks(lineprof_stack *bottom, bool live) {
  for (lineprof_stack *stack = bottom; stack != NULL; stack = stack->above) {
    stack->live = live;
  }
}

/* Returns the bottom one of the stacks that ran before. */
static lineprof_stack *exchange(lineprof_recorder *recorder,
                                lineprof_stack *bottom) {
  lineprof_stack *before = recorder->bottom;
  lp_stacks_suspend_all(recorder);
  mark_stacks(before, false);
  mark_stacks(bottom, true);
  recorder->bottom = recorder->running = bottom;
  while (recorder->running->above != NULL) {
    recorder->running = recorder->running->above;
  }
  recorder->top = recorder->running->top;
  lp_stacks_resume_all(recorder);
  return before;
}

static void take_readings(lineprof_recorder *recorder, lp_absence *absence) {
  absence->others_ns = lp_stopwatch_time(&recorder->stopwatch);
  absence->clock_ns = recorder->stopwatch.cpu != NULL
                          ? lp_cpu_clock_read(&absence->cpu)
                          : absence->others_ns;
  absence->program_ns = lp_program_time(recorder);
}

static void book_own_time(lineprof_recorder *recorder, int64_t time_ns) {
  lp_book(recorder, time_ns);
  recorder->overlap_ns += time_ns;
  /* Its spans are given that time directly, and not by samples. */
  if (recorder->spans.due_ns != INT64_MAX) {
    recorder->spans.due_ns += time_ns;
  }
}

/*
 * The thread's stacks run. Outside a native function it most likely waited for
 * its turn, which the others' overhead made longer than it would have been.
 */
static void book_absence(lineprof_recorder *recorder, lp_absence *absence) {
  lp_absence before = *absence;
  take_readings(recorder, absence);
  if (recorder->paused) {
    return;
  }
  int64_t own_ns = absence->clock_ns - before.clock_ns;
  int64_t program_ns = absence->program_ns - before.program_ns;
  bool waited = recorder->stopwatch.cpu == NULL &&
                recorder->top->function->kind == LP_FUNCTION_SCRIPT;
  int64_t time_ns = waited ? lp_smaller(own_ns, program_ns) : own_ns;
  lineprof_frame row = {.function = recorder->rows[LINEPROF_ROW_WAITING]};
  size_t depth = waited && time_ns > 0;
  lp_push_all(recorder, &row, depth);
  book_own_time(recorder, lp_larger(time_ns, 0));
  lp_spans_after_absence(recorder, own_ns,
                         absence->others_ns - before.others_ns);
  lp_pop_all(recorder, depth);
}

static void add_absence(lineprof_recorder *recorder) {
  lp_absence *absence = lineprof_resize(recorder, NULL, sizeof *absence);
  if (absence != NULL) {
    *absence = (lp_absence){.bottom = recorder->bottom,
                            .cpu = recorder->turn_cpu,
                            .next = recorder->absences};
    take_readings(recorder, absence);
    recorder->absences = absence;
  }
}

static bool has_stack(const lp_absence *absence, const lineprof_stack *stack) {
  const lineprof_stack *own = absence->bottom;
  while (own != NULL && own != stack) {
    own = own->above;
  }
  return own != NULL;
}

/* Takes the absence out of the list, for the caller to free. */
static lp_absence *take_absence(lineprof_recorder *recorder,
                                const lineprof_stack *stack) {
  lp_absence **link = &recorder->absences;
  while (*link != NULL && stack != NULL && !has_stack(*link, stack)) {
    link = &(*link)->next;
  }
  lp_absence *absence = *link;
  *link = absence != NULL ? absence->next : NULL;
  return absence;
}

void lp_threads_switch(lineprof_recorder *recorder, lineprof_stack *stack) {
  if (lp_depth(recorder) > 0 || recorder->running != recorder->bottom) {
    add_absence(recorder);
  }
  lp_absence *absence = take_absence(recorder, stack);
  if (absence != NULL) {
    exchange(recorder, absence->bottom);
    book_absence(recorder, absence);
    lineprof_resize(recorder, absence, 0);
  } else if (!stack->live) {
    stack->beneath = stack->above = NULL;
    exchange(recorder, stack);
  }
}

void lp_threads_settle(lineprof_recorder *recorder) {
  for (lp_absence *absence = recorder->absences; absence != NULL;
       absence = absence->next) {
    lineprof_stack *present = exchange(recorder, absence->bottom);
    book_absence(recorder, absence);
    exchange(recorder, present);
  }
}

void lp_threads_forget(lineprof_recorder *recorder,
                       const lineprof_stack *stack) {
  for (lp_absence *absence; (absence = take_absence(recorder, stack));) {
    lineprof_resize(recorder, absence, 0);
  }
}
