#include "record/frames.h"

#include "record/causes.h"
#include "record/counters.h"

/* Around a call, the position can still be in the caller. */
enum { FRAMES_SEARCHED = 2 };

void lineprof_add_frame(lineprof_recorder *recorder, lineprof_frame frame) {
  lp_trace *trace = &recorder->trace;
  if (trace->depth == trace->capacity) {
    size_t capacity = trace->capacity * 2 + 32;
    lineprof_frame *frames =
        lineprof_resize(recorder, trace->frames, capacity * sizeof frame);
    if (frames == NULL) {
      return;
    }
    trace->frames = frames;
    trace->capacity = capacity;
  }
  trace->frames[trace->depth++] = frame;
}

void lineprof_set_mode(lineprof_recorder *recorder, lineprof_mode mode) {
  recorder->trace.mode = mode;
}

void lineprof_blame_allocations(lineprof_recorder *recorder) {
  recorder->trace.is_owed = true;
}

void lp_trace_begin(lineprof_recorder *recorder) {
  recorder->trace.is_owed = false;
  recorder->trace.depth = recorder->trace.coroutine_count = 0;
  recorder->trace.mode = LINEPROF_MODE_OTHER;
}

void lp_trace_finish(lineprof_recorder *recorder) {
  lineprof_frame *frames = recorder->trace.frames;
  size_t depth = recorder->trace.depth;
  for (size_t index = 0; index < depth / 2; index++) {
    lineprof_frame inner = frames[index];
    frames[index] = frames[depth - 1 - index];
    frames[depth - 1 - index] = inner;
  }
}

static bool has_returned(const lineprof_frame *frame) {
  return frame->function->tally && frame->line == 0 && frame->instruction == 0;
}

/* Returns the depth of the stack that the position is on top of. */
static size_t cut_at(lineprof_frame *frames, size_t depth,
                     const void *position) {
  if (depth > 0 && has_returned(&frames[depth - 1])) {
    if (lp_counters_locate(&frames[depth - 1], position)) {
      return depth;
    }
    depth--;
  }
  for (size_t cut = depth; cut > 0 && depth - cut < FRAMES_SEARCHED &&
                           frames[cut - 1].function->kind == LP_FUNCTION_SCRIPT;
       cut--) {
    if (lp_counters_locate(&frames[cut - 1], position)) {
      return cut;
    }
  }
  return depth;
}

void lp_trace_cut(lp_trace *trace, const void *position) {
  const lineprof_frame *frames = trace->frames;
  bool collects = trace->depth > 0 && frames[trace->depth - 1].function->kind ==
                                          LP_FUNCTION_COLLECTOR;
  trace->depth = cut_at(trace->frames, trace->depth - collects, position);
}

/* Past max_depth, the time goes to another row than the line's. */
static void book_mode(const lineprof_recorder *recorder, const lp_trace *trace,
                      int64_t time_ns) {
  const lineprof_frame *top = &trace->frames[trace->depth - 1];
  lp_site_record *site = lp_site_at(top->function, top->line);
  if (top->function->kind != LP_FUNCTION_SCRIPT ||
      (int64_t)trace->depth > recorder->max_depth) {
    return;
  }
  site->compiled_ns += trace->mode == LINEPROF_MODE_COMPILED ? time_ns : 0;
  site->interpreted_ns +=
      trace->mode == LINEPROF_MODE_INTERPRETED ? time_ns : 0;
}

static void book_frames(lineprof_recorder *recorder, const lp_trace *trace,
                        lineprof_sample sample) {
  if (trace->is_owed && lp_causes_book(recorder, sample)) {
    return;
  }
  /* The trace serves other samples too, so its end is put back afterwards. */
  enum { TOUCHED = FRAMES_SEARCHED + 2 };
  lineprof_frame saved[TOUCHED];
  size_t kept = trace->depth < TOUCHED ? trace->depth : TOUCHED;
  lineprof_frame *end = trace->frames + trace->depth - kept;
  memcpy(saved, end, kept * sizeof *end);

  lineprof_frame last = saved[kept - 1];
  bool collects = last.function->kind == LP_FUNCTION_COLLECTOR;
  size_t depth =
      cut_at(trace->frames, trace->depth - collects, sample.position);
  if (collects) {
    trace->frames[depth++] = last;
  }
  lineprof_add_stack(recorder, trace->frames, depth, sample.time_ns,
                     sample.count);
  memcpy(end, saved, kept * sizeof *end);
  book_mode(recorder, trace, sample.time_ns);
}

void lp_trace_book(lineprof_recorder *recorder, const lp_trace *trace,
                   lineprof_sample sample) {
  recorder->spans.present = trace;
  if (trace->depth > 0) {
    book_frames(recorder, trace, sample);
  } else {
    lineprof_add_stack(recorder, NULL, 0, sample.time_ns, sample.count);
  }
  recorder->spans.present = NULL;
}
