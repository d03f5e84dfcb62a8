#include "session/samples.h"

#include "base/bounds.h"
#include "record/coroutines.h"
#include "record/frames.h"

/* ---- Claiming time ----------------------------------------------------- */

lp_moment lp_read_moment(lp_sampler *sampler) {
  lineprof_recorder *recorder = sampler->recorder;
  bool needs_cpu = recorder->cpu_clock || lp_uses_signal(sampler);
  int64_t cpu = needs_cpu ? lp_cpu_clock_read(&recorder->cpu) : 0;
  return (lp_moment){lp_wall_time(), cpu};
}

int64_t lp_claim_cpu(lp_sampler *sampler, int64_t cpu) {
  return lp_larger(cpu - atomic_exchange(&sampler->cpu_claimed, cpu), 0);
}

int64_t lp_unclaimed_wait(const lp_sampler *sampler, lp_moment now) {
  int64_t wait = now.wall - now.cpu - sampler->wait_claimed;
  return sampler->recorder->cpu_clock ? 0 : lp_larger(wait, 0);
}

int64_t lp_claim_wait(lp_sampler *sampler, int64_t time_ns) {
  sampler->wait_claimed += time_ns;
  sampler->unseen_wait = 0;
  return time_ns;
}

/* ---- Placing samples --------------------------------------------------- */

/* A host that filters by stack wants no time that has none. */
void lp_book_row(lp_sampler *sampler, int row, lineprof_sample sample) {
  lineprof_frame frame = {.function = sampler->recorder->rows[row]};
  if ((sample.time_ns > 0 || sample.count > 0) && !sampler->filters) {
    lineprof_add_stack(sampler->recorder, &frame, row != LINEPROF_ROW_OUTSIDE,
                       sample.time_ns, sample.count);
  }
}

lineprof_tracing lp_take_trace(lp_sampler *sampler) {
  lp_trace_begin(sampler->recorder);
  lineprof_tracing tracing = sampler->host->trace(sampler->host->context);
  lp_trace_finish(sampler->recorder);
  return tracing;
}

void lp_place_pending(lp_sampler *sampler) {
  const lineprof_host *host = sampler->host;
  size_t count = sampler->pending_count;
  if (host->trace == NULL) {
    sampler->pending_count = 0;
    host->sample(host->context, sampler->pending, count);
    return;
  }
  lineprof_tracing tracing = lp_take_trace(sampler);
  for (size_t index = 0; tracing == LINEPROF_TRACED && index < count; index++) {
    lp_trace_book(sampler->recorder, &sampler->recorder->trace,
                  sampler->pending[index]);
  }
  sampler->pending_count = tracing == LINEPROF_TRACE_LATER ? count : 0;
}

void lp_add_pending(lp_sampler *sampler, lineprof_sample sample) {
  size_t count = sampler->pending_count;
  if (count == 0 || (count < LP_MAX_PENDING &&
                     sampler->pending[count - 1].position != sample.position)) {
    sampler->pending[count++] = (lineprof_sample){.position = sample.position};
  }
  sampler->pending[count - 1].time_ns += sample.time_ns;
  sampler->pending[count - 1].count += sample.count;
  sampler->pending_count = count;
}

void lp_look_at_suspended(lp_sampler *sampler) {
  const lineprof_host *host = sampler->host;
  lineprof_recorder *recorder = sampler->recorder;
  size_t count = host->trace_suspended ? lp_spans_looks_due(recorder) : 0;
  while (count-- > 0) {
    const void *coroutine = lp_spans_next_absent(recorder);
    lp_trace_begin(recorder);
    if (coroutine != NULL &&
        host->trace_suspended(host->context, coroutine) == LINEPROF_TRACED) {
      lp_trace_finish(recorder);
      lp_spans_found(recorder, coroutine);
    }
  }
}
