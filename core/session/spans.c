/* The public calls for spans. Each books the time before it first. */
#include "record/spans.h"
#include "record/intervals.h"
#include "session/session.h"

static void begin_edge(lineprof_recorder *recorder) {
  lineprof_session *session = recorder->session;
  if (session == NULL) {
    lp_interval_close(recorder);
    return;
  }
  lp_session_lock_up_to_date(session);
  lp_sampler_settle(&session->sampler);
}

static void end_edge(lineprof_recorder *recorder) {
  if (recorder->session != NULL) {
    lineprof_session_unlock(recorder->session);
  }
}

/* For what books no time, and so needs only to keep the timer thread out. */
static void hold(lineprof_recorder *recorder) {
  if (recorder->session != NULL) {
    lineprof_session_hold(recorder->session);
  }
}

static void release(lineprof_recorder *recorder) {
  if (recorder->session != NULL) {
    lineprof_session_release(recorder->session);
  }
}

static const lineprof_source *running_source(lineprof_recorder *recorder) {
  lineprof_session *session = recorder->session;
  if (lp_recorder_is_timed(recorder)) {
    return lp_stacks_script_site(recorder)->function->source;
  }
  const lp_trace *trace = &recorder->trace;
  size_t depth = session != NULL && session->host.trace != NULL &&
                         lp_take_trace(&session->sampler) == LINEPROF_TRACED
                     ? trace->depth
                     : 0;
  while (depth > 0 && trace->frames[depth - 1].function->source == NULL) {
    depth--;
  }
  return depth > 0 ? trace->frames[depth - 1].function->source : NULL;
}

static lp_series_record *find_series(lineprof_recorder *recorder,
                                     const lineprof_span_info *info) {
  lp_series_record *series = info->function
                                 ? lp_series_of(recorder, info->function)
                                 : lp_series_named(recorder, info->name);
  if (series != NULL && !series->has_sought_origin) {
    series->has_sought_origin = true;
    series->origin = running_source(recorder);
  }
  return series;
}

lineprof_span lineprof_span_open(lineprof_recorder *recorder,
                                 const lineprof_span_info *info) {
  begin_edge(recorder);
  lp_series_record *series =
      recorder->paused ? NULL : find_series(recorder, info);
  lineprof_span span = series ? lp_spans_open(recorder, series, info) : 0;
  if (span != 0 && recorder->session != NULL) {
    lp_pace_serve_spans(&recorder->session->sampler.pace);
  }
  end_edge(recorder);
  return span;
}

lineprof_span lineprof_span_begin(lineprof_recorder *recorder,
                                  const char *name) {
  begin_edge(recorder);
  lineprof_span span = lineprof_span_open(
      recorder, &(lineprof_span_info){
                    .name = name,
                    .coroutine = lp_key_of_stack(recorder, recorder->running)});
  end_edge(recorder);
  return span;
}

void lineprof_span_finish(lineprof_recorder *recorder, lineprof_span span) {
  if (span != 0) {
    begin_edge(recorder);
    lp_spans_finish(recorder, span);
    end_edge(recorder);
  }
}

void lineprof_span_abandon(lineprof_recorder *recorder, lineprof_span span) {
  hold(recorder);
  lp_spans_abandon(recorder, span);
  release(recorder);
}

void lineprof_forget_coroutine(lineprof_recorder *recorder,
                               const void *coroutine) {
  hold(recorder);
  lp_spans_forget(recorder, coroutine);
  release(recorder);
}

const void *lineprof_span_frame(lineprof_recorder *recorder,
                                const void *coroutine) {
  hold(recorder);
  const void *frame = lp_spans_frame(recorder, coroutine);
  release(recorder);
  return frame;
}

void lineprof_span_return(lineprof_recorder *recorder, const void *coroutine,
                          const void *caller) {
  begin_edge(recorder);
  lp_spans_leave_frame(recorder, coroutine, caller, false);
  end_edge(recorder);
}

void lineprof_span_unwind(lineprof_recorder *recorder, const void *coroutine) {
  begin_edge(recorder);
  lp_spans_leave_frame(recorder, coroutine, NULL, true);
  end_edge(recorder);
}
