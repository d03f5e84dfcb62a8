/*
 * A span is one frame, request or job. The recorder keeps the durations of each
 * name's spans, and the lines of the slowest few.
 *
 * A span belongs to a coroutine. It gets the lines of that coroutine and of any
 * that it resumes, and the rest of its time is suspended time. Spans nest, and
 * may end in any order. These functions lock a session by themselves.
 */
#ifndef LINEPROF_SPANS_H
#define LINEPROF_SPANS_H

#include <lineprof/simple.h>

#ifdef __cplusplus
extern "C" {
#endif

/* No two spans of a process have the same number. 0 stands for no span. */
typedef uint64_t lineprof_span;

/*
 * Begins a span on the running stack. It returns 0 while the recorder is
 * paused. lineprof_unwind ends the span if it drops the frame that began it, or
 * the caller that such a frame has returned to.
 */
LINEPROF_API lineprof_span lineprof_span_begin(lineprof_recorder *recorder,
                                               const char *name);

/* Each ignores a span that is not open in this recorder. */
LINEPROF_API void lineprof_span_finish(lineprof_recorder *recorder,
                                       lineprof_span span);

/* For a span that nothing can finish any more. It is counted, but not timed. */
LINEPROF_API void lineprof_span_abandon(lineprof_recorder *recorder,
                                        lineprof_span span);

/* ---- For a host whose time is sampled ----------------------------------- */

/*
 * Such a host names each coroutine by any address, and the main one by NULL. It
 * needs the session's `trace_suspended` callback to say where coroutines wait.
 */

typedef struct lineprof_span_info {
  const char *name;
  lineprof_function *function; /* in place of a name: the span is its call */
  const void *coroutine;       /* for a host that reports events, a stack */
  const void *frame;           /* the one on top, if the host sees it end */
} lineprof_span_info;

/* Returns 0 too if the coroutine is in a span of that function already. */
LINEPROF_API lineprof_span lineprof_span_open(lineprof_recorder *recorder,
                                              const lineprof_span_info *info);

/* Whether the `span` option names the function. */
LINEPROF_API bool lineprof_is_span(const lineprof_function *function);

/* In `trace`: the stack that is being listed has frames of this coroutine. */
LINEPROF_API void lineprof_add_coroutine(lineprof_recorder *recorder,
                                         const void *coroutine);

/* Abandons a coroutine's spans. Call it before the address is used again. */
LINEPROF_API void lineprof_forget_coroutine(lineprof_recorder *recorder,
                                            const void *coroutine);

/* The innermost frame of a coroutine that a span depends on, or NULL. */
LINEPROF_API const void *lineprof_span_frame(lineprof_recorder *recorder,
                                             const void *coroutine);

/*
 * That frame returns, which ends the spans of functions, and hands the others
 * on to `caller`. It is NULL for the coroutine's first frame.
 */
LINEPROF_API void lineprof_span_return(lineprof_recorder *recorder,
                                       const void *coroutine,
                                       const void *caller);

/* An error has dropped that frame, which ends all of its spans. */
LINEPROF_API void lineprof_span_unwind(lineprof_recorder *recorder,
                                       const void *coroutine);

#ifdef __cplusplus
}
#endif

#endif
