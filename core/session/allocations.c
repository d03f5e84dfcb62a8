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

int64_t lineprof_session_allocated(lineprof_session *session,
                                   const void *position, int64_t bytes,
                                   int64_t heap_bytes) {
  lp_allocation_pace *pace = &session->allocation_pace;
  lineprof_session_lock(session);
  int64_t start = lp_wall_time();
  pace->bytes += bytes;
  /* A heap that was there before must not put off the first samples. */
  int64_t gap = lp_smaller(heap_bytes, pace->bytes) / SAMPLES_IN_HEAP;
  gap = lp_larger(gap, lp_larger(pace->gap, LEAST_GAP));
  if (session->recording && session->host.trace != NULL && bytes > 0 &&
      lp_take_trace(&session->sampler) == LINEPROF_TRACED) {
    lp_trace_cut(&session->recorder->trace, position);
    lp_causes_add(session->recorder, bytes,
                  lp_larger(heap_bytes, gap * SAMPLES_IN_HORIZON));
  }
  adjust(pace, start, lp_wall_time());
  lineprof_session_unlock(session);
  return gap;
}
