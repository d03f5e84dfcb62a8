#include "trace.h"

bool remote_copy_calls(remote_trace *trace, const remote_chain *chain,
                       const remote_versions *versions,
                       const remote_target *target) {
  remote_calls *calls = &trace->calls;
  calls->count = 0;
  calls->novelties = 0;
  calls->is_cut = false;
  for (size_t index = 0; index < chain->count && !calls->is_cut; index++) {
    const remote_coroutine *link = &chain->links[index];
    if (!link->version->list_calls(remote_self_of(versions, link->version),
                                   target, link->address, calls)) {
      return false;
    }
  }
  return true;
}

/* The outermost first, so that a chunk is known before the functions in it. */
bool remote_describe_calls(remote_trace *trace, const remote_versions *versions,
                           const remote_target *target,
                           const remote_position *position,
                           lineprof_recorder *recorder) {
  trace->depth = 0;
  if (trace->calls.is_cut) {
    lineprof_add_loss(recorder,
                      "Of a stack with over 4,096 frames, only the innermost "
                      "were read. They stand under (overflow: other code), and "
                      "the outer ones lack that time in their totals.");
    trace->frames[trace->depth++] = (lineprof_frame){
        .function = lineprof_row_function(recorder, LINEPROF_ROW_OVERFLOW)};
  }
  for (size_t index = trace->calls.count; index-- > 0;) {
    const remote_call *call = &trace->calls.items[index];
    lineprof_frame *frame = &trace->frames[trace->depth];
    if (!call->version->describe(remote_self_of(versions, call->version),
                                 target, call, index == 0 ? position : NULL,
                                 frame)) {
      return false;
    }
    trace->depth += frame->function != NULL;
  }
  return true;
}
