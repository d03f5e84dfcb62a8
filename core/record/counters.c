/*
 * An instruction is a hit when it is on another line than the one fetched
 * before it, or does not come after that one. So each way into an instruction
 * is either always a hit or never one. Jumps are counted as they are taken, and
 * what is left of an instruction's fetches fell through to it. Working back
 * from the fetches keeps this exact when an error cuts a line short.
 */
#include "record/counters.h"

#include "base/bounds.h"

typedef struct lp_tally {
  int count;
  lineprof_counter *counters; /* these three by instruction, from 1 */
  lineprof_flow *flows;
  int64_t *added_hits; /* what the tables have from it */
} lp_tally;

enum { CALLS_PER_BLOCK = 128 };

typedef struct call_site {
  lineprof_frame caller;
  lineprof_function *callee;
  lineprof_call_counter added; /* what the tables have from it */
} call_site;

/* The counters lie together, which suits the processor's cache and a copy. */
typedef struct lp_call_block {
  lineprof_call_counter counters[CALLS_PER_BLOCK];
  call_site sites[CALLS_PER_BLOCK];
  size_t count;
  struct lp_call_block *older;
} lp_call_block;

static lp_tally *new_tally(lineprof_recorder *recorder, int count) {
  size_t size = (size_t)count + 1;
  lp_tally *tally = lp_recorder_allocate(recorder, 1, sizeof *tally);
  if (tally == NULL) {
    return NULL;
  }
  *tally = (lp_tally){
      count, lp_recorder_allocate(recorder, size, sizeof *tally->counters),
      lp_recorder_allocate(recorder, size, sizeof *tally->flows),
      lp_recorder_allocate(recorder, size, sizeof *tally->added_hits)};
  return tally->counters && tally->flows && tally->added_hits ? tally : NULL;
}

lineprof_counter *lineprof_add_counters(lineprof_recorder *recorder,
                                        lineprof_function *function,
                                        const lineprof_flow *flows, int count) {
  if (function->tally == NULL && count > 0 &&
      (function->tally = new_tally(recorder, count)) != NULL) {
    memcpy(function->tally->flows + 1, flows, (size_t)count * sizeof *flows);
  }
  /* Functions that were lost share an overflow row, but not its counters. */
  bool fits = function->tally != NULL && function->tally->count == count;
  return fits ? function->tally->counters : NULL;
}

lineprof_call_counter *lineprof_add_call_counter(lineprof_recorder *recorder,
                                                 lineprof_function *caller,
                                                 int line,
                                                 lineprof_function *callee) {
  lp_call_block *block = recorder->call_counters;
  if (block == NULL || block->count == CALLS_PER_BLOCK) {
    if ((block = lp_recorder_allocate(recorder, 1, sizeof *block)) == NULL) {
      return NULL;
    }
    block->older = recorder->call_counters;
    recorder->call_counters = block;
  }
  block->sites[block->count] =
      (call_site){.caller = {caller, line, 0}, .callee = callee};
  return &block->counters[block->count++];
}

bool lp_counters_locate(lineprof_frame *frame, const void *position) {
  const lp_tally *tally = frame->function->tally;
  if (tally == NULL) {
    return false;
  }
  size_t at = ((uintptr_t)position - (uintptr_t)tally->counters) /
              sizeof *tally->counters;
  if (at > (size_t)tally->count) {
    return false;
  }
  frame->instruction = at > 0 ? (int)at : 1;
  frame->line = tally->flows[frame->instruction].line;
  return true;
}

/* ---- Adding up --------------------------------------------------------- */

/*
 * The VM takes no lock to count, so another thread reads through a checked
 * copy. Counters only grow, and are never freed under it: the copy is at worst
 * a few instructions behind.
 */
static void read_counters(void *to, const void *from, size_t size) {
  if (!lineprof_on_timer_thread() || !lineprof_copy_memory(to, from, size)) {
    memcpy(to, from, size);
  }
}

/* The ways into one instruction. */
typedef struct arrivals {
  int64_t jumps;
  int64_t jump_hits;
  int64_t unfetched; /* runs as part of another's jump */
  int before;        /* the one that falls through to it, or 0 */
} arrivals;

typedef struct sum {
  const lp_tally *tally;
  lineprof_counter *counters; /* a copy */
  arrivals *into;
} sum;

/* A flow that leads out of the function leads to entry 0, which is not read. */
static arrivals *arrivals_at(const sum *self, int64_t at) {
  return &self->into[at > 0 && at <= self->tally->count ? at : 0];
}

static int64_t next_after(const sum *self, int at) {
  return (int64_t)at + 1 + self->tally->flows[at].skipped;
}

static void follow_flow(const sum *self, int at) {
  const lineprof_flow *flows = self->tally->flows;
  const lineprof_counter *counter = &self->counters[at];
  bool always = flows[at].flags & LINEPROF_FLOW_ALWAYS_JUMPS;
  int64_t jumps = (int64_t)(always ? counter->fetched : counter->taken);
  arrivals *target = arrivals_at(self, flows[at].target);
  ptrdiff_t to = target - self->into;
  target->jumps += jumps;
  if (to <= at || flows[to].line != flows[at].line) {
    target->jump_hits += jumps;
  }
  arrivals_at(self, flows[at].through)->unfetched += jumps;
  arrivals *next = arrivals_at(self, next_after(self, at));
  next->before = next->before != 0 ? next->before : at;
}

static int64_t fell_through(const sum *self, const arrivals *into) {
  int64_t fetched = (int64_t)self->counters[into - self->into].fetched;
  return lp_larger(fetched - into->jumps, 0);
}

static int64_t hits_at(const sum *self, int at) {
  const lineprof_flow *flows = self->tally->flows;
  const arrivals *into = &self->into[at];
  const lineprof_flow *before =
      &flows[into->before > 0 ? into->before : at - 1];
  if (flows[at].flags & LINEPROF_FLOW_PROLOGUE) {
    return 0;
  }
  bool starts_line = at == 1 || before->line != flows[at].line ||
                     (before->flags & LINEPROF_FLOW_PROLOGUE);
  int64_t hits = into->jump_hits + (starts_line ? fell_through(self, into) : 0);
  /* An error can come between a jump and its target. */
  return lp_smaller(hits, (int64_t)self->counters[at].fetched);
}

static int64_t executions_at(const sum *self, int at) {
  const lineprof_counter *counter = &self->counters[at];
  if (self->tally->flows[at].flags & LINEPROF_FLOW_NOT_FETCHED) {
    return (int64_t)counter->taken +
           fell_through(self, arrivals_at(self, next_after(self, at)));
  }
  return (int64_t)counter->fetched + self->into[at].unfetched;
}

static void add_up_tally(lineprof_recorder *recorder,
                         lineprof_function *function, const sum *self) {
  const lp_tally *tally = self->tally;
  size_t size = (size_t)tally->count + 1;
  read_counters(self->counters, tally->counters, size * sizeof *self->counters);
  memset(self->into, 0, size * sizeof *self->into);
  for (int at = 1; at <= tally->count; at++) {
    follow_flow(self, at);
  }
  for (int at = 1; at <= tally->count; at++) {
    int64_t hits = hits_at(self, at);
    lineprof_add_hits(recorder, function, tally->flows[at].line,
                      hits - tally->added_hits[at]);
    tally->added_hits[at] = hits;
    lineprof_set_executions(function, at, executions_at(self, at));
  }
}

static void add_up_function(lineprof_recorder *recorder,
                            lineprof_function *function) {
  size_t size = (size_t)function->tally->count + 1;
  sum self = {function->tally,
              lineprof_resize(recorder, NULL, size * sizeof *self.counters),
              lineprof_resize(recorder, NULL, size * sizeof *self.into)};
  if (self.counters != NULL && self.into != NULL) {
    add_up_tally(recorder, function, &self);
  }
  lineprof_resize(recorder, self.counters, 0);
  lineprof_resize(recorder, self.into, 0);
}

static void add_up_calls(lineprof_recorder *recorder, lp_call_block *block) {
  lineprof_call_counter counters[CALLS_PER_BLOCK];
  read_counters(counters, block->counters, sizeof counters);
  for (size_t index = 0; index < block->count; index++) {
    call_site *site = &block->sites[index];
    lineprof_call_counter now = counters[index];
    lineprof_add_calls(recorder, site->caller.function, site->caller.line,
                       site->callee, (int64_t)(now.calls - site->added.calls),
                       (int64_t)(now.tail_calls - site->added.tail_calls));
    site->added = now;
  }
}

void lp_counters_add_up(lineprof_recorder *recorder) {
  for (lineprof_function *function = recorder->functions; function != NULL;
       function = function->hh.next) {
    if (function->tally != NULL) {
      add_up_function(recorder, function);
    }
  }
  for (lp_call_block *block = recorder->call_counters; block != NULL;
       block = block->older) {
    add_up_calls(recorder, block);
  }
}

void lp_counters_forget_totals(lineprof_recorder *recorder) {
  for (lineprof_function *function = recorder->functions; function != NULL;
       function = function->hh.next) {
    for (int at = 1; function->tally && at <= function->tally->count; at++) {
      function->tally->added_hits[at] = 0;
    }
  }
  for (lp_call_block *block = recorder->call_counters; block != NULL;
       block = block->older) {
    for (size_t index = 0; index < block->count; index++) {
      block->sites[index].added = (lineprof_call_counter){0};
    }
  }
}

void lp_counters_reset(lineprof_recorder *recorder) {
  for (lineprof_function *function = recorder->functions; function != NULL;
       function = function->hh.next) {
    for (int at = 1; function->tally && at <= function->tally->count; at++) {
      function->tally->counters[at] = (lineprof_counter){0};
    }
  }
  for (lp_call_block *block = recorder->call_counters; block != NULL;
       block = block->older) {
    memset(block->counters, 0, sizeof block->counters);
  }
}
