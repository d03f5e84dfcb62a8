/* Takes the stack of a sampled allocation, and says how often to sample. */
#include "base/bounds.h"
#include "record/causes.h"
#include "record/frames.h"
#include "session/session.h"

enum {
  LEAST_GAP = 1024,     /* bytes */
  COST_FACTOR = 200,    /* the time between samples over that which one takes */
  SAMPLES_IN_HEAP = 32, /* a cycle is paid for by about a heap's worth */
  SAMPLES_IN_HORIZON = 8 /* at least, however small the heap */
};

/* About one sample in a millisecond, whatever the rate of allocation. */
static void adjust(lp_allocation_pace *pace, int64_t start, int64_t end) {
  int64_t wanted = lp_larger(LP_MILLISECOND, (end - start) * COST_FACTOR);
  pace->gap += start - pace->last < wanted ? pace->gap / 4 : -pace->gap / 4;
  pace->gap = lp_larger(lp_smaller(pace->gap, pace->bytes), LEAST_GAP);
  pace->last = end;
}

/*
 * A cycle is owed to what was allocated since the last. The cycles of a small
 * heap are shorter than the gap between samples, so many of them are pooled.
 */
static int64_t horizon_of(const lineprof_allocation_sample *sample,
                          int64_t gap) {
  int64_t pooled = gap * SAMPLES_IN_HORIZON;
  return sample->heap_bytes < pooled ? pooled : sample->cycle_bytes;
}

int64_t lineprof_session_allocated(lineprof_session *session,
                                   const lineprof_allocation_sample *sample) {
  lp_allocation_pace *pace = &session->allocation_pace;
  lineprof_session_lock(session);
  int64_t start = lp_wall_time();
  pace->bytes += sample->bytes;
  /* A heap that was there before must not put off the first samples. */
  int64_t gap = lp_smaller(sample->heap_bytes, pace->bytes) / SAMPLES_IN_HEAP;
  gap = lp_larger(gap, lp_larger(pace->gap, LEAST_GAP));
  if (session->recording && session->host.trace != NULL && sample->bytes > 0 &&
      lp_take_trace(&session->sampler) == LINEPROF_TRACED) {
    lp_trace_cut(&session->recorder->trace, sample->position);
    lp_causes_add(session->recorder, sample->bytes, horizon_of(sample, gap));
  }
  adjust(pace, start, lp_wall_time());
  lineprof_session_unlock(session);
  return gap;
}
