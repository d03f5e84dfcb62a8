#include "frames.h"

static lp_code *add_code(lp_recording *recording, const vm_proto *proto,
                         const vm_string *hint) {
  lp_code *code = lp_map_get(&recording->chunks.protos, (uintptr_t)proto, 0);
  if (code == NULL) {
    lineprof_session_lock(recording->session);
    code = lp_chunks_add(&recording->chunks, proto, hint);
    lineprof_session_unlock(recording->session);
  }
  return code;
}

lp_code *lp_code_of(lp_recording *recording, const vm_proto *proto) {
  return add_code(recording, proto, NULL);
}

void lp_notice_chunk(lp_recording *recording, const vm_value *chunk,
                     const vm_thread *thread, const vm_frame *loader) {
  if (chunk >= thread->top || chunk->tag != VM_LUA_CLOSURE) {
    return;
  }
  /* `load` and its like have the text as their first argument. */
  const vm_value *first = loader->function + 1;
  add_code(recording, chunk->as.closure->proto,
           first < chunk ? vm_as_string(first->tag, first->as) : NULL);
}

lineprof_frame lp_describe(lp_recording *recording, vm_thread *thread,
                           const vm_frame *frame) {
  if (vm_is_lua(frame)) {
    const lp_code *code = lp_code_of(recording, vm_frame_proto(frame));
    int instruction = vm_frame_instruction(frame);
    return (lineprof_frame){code->function, lp_code_line(code, instruction),
                            instruction + 1};
  }
  uintptr_t key = (uintptr_t)vm_frame_native(frame);
  lineprof_function *row = lp_map_get(&recording->natives.rows, key, 0);
  if (row == NULL) {
    lineprof_session_lock(recording->session);
    row = lp_natives_add(&recording->natives, thread, frame);
    lineprof_session_unlock(recording->session);
  }
  return (lineprof_frame){.function = row};
}

void lp_trace_append(lp_recording *recording, lineprof_frame frame) {
  if (lp_make_room(recording->recorder, &recording->trace,
                   recording->trace_depth, &recording->trace_capacity,
                   sizeof frame)) {
    recording->trace[recording->trace_depth++] = frame;
  }
}

/* While Lua moves a stack its frames hold offsets, or the old addresses. */
static bool is_readable(const vm_thread *thread, const vm_frame *frame) {
  return frame->function >= thread->stack &&
         frame->function < thread->stack_end;
}

bool lp_trace_thread(lp_recording *recording, vm_thread *thread,
                     const vm_frame *top) {
  bool sees_collector =
      recording->engine->host.engine.measures & LINEPROF_MEASURES_COLLECTOR;
  lineprof_frame collector = {
      lineprof_row_function(recording->recorder, LINEPROF_ROW_COLLECTOR), 0, 0};
  if (top == &thread->base || !is_readable(thread, thread->base.next)) {
    return false;
  }
  const vm_frame *floor = lp_floor_of(recording, thread);
  for (const vm_frame *frame = floor; frame != top;) {
    if (sees_collector && (frame->status & VM_FRAME_RUNS_FINALIZER)) {
      lp_trace_append(recording, collector);
    }
    frame = frame->next;
    if (!is_readable(thread, frame)) {
      return false;
    }
    lp_trace_append(recording, lp_describe(recording, thread, frame));
  }
  return top != floor && recording->trace_depth > 0;
}
