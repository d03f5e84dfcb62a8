#include "recording/walk.h"

#include "vm/collector.h"

/* A long walk over copies gives up soon after the VM moves. */
enum { STEPS_BETWEEN_CHECKS = 64 };

/* A callback that reads copies holds the session, and is not the VM's time. */
static void begin_adding(const lp_recording *recording,
                         const vm_reader *reader) {
  if (!reader->copies) {
    lineprof_session_lock(recording->session);
  }
}

static void end_adding(const lp_recording *recording, vm_reader *reader) {
  vm_release(reader);
  if (!reader->copies) {
    lineprof_session_unlock(recording->session);
  }
}

static lp_code *find_code(lp_recording *recording, vm_reader *reader,
                          const vm_proto *proto, const vm_string *text) {
  lp_code *code = lp_chunks_find(&recording->chunks, proto);
  if (code == NULL) {
    begin_adding(recording, reader);
    code = lp_chunks_add(&recording->chunks, reader, proto, text);
    end_adding(recording, reader);
  }
  return code;
}

lp_code *lp_code_of(lp_recording *recording, const vm_proto *proto,
                    const vm_string *text) {
  vm_reader reader = {.recorder = recording->recorder};
  return find_code(recording, &reader, proto, text);
}

static lineprof_function *find_native(lp_walk *walk) {
  lp_natives *natives = &walk->recording->natives;
  lineprof_function *row =
      lp_map_get(&natives->rows, (uintptr_t)walk->frame.native, 0);
  if (row == NULL) {
    begin_adding(walk->recording, walk->reader);
    row = lp_natives_add(natives, walk->reader, &walk->thread, &walk->frame);
    end_adding(walk->recording, walk->reader);
  }
  return row;
}

lineprof_frame lp_walk_describe(lp_walk *walk) {
  const vm_frame_view *frame = &walk->frame;
  if (frame->native != NULL) {
    return (lineprof_frame){.function = find_native(walk)};
  }
  const lp_code *code = frame->proto ? find_code(walk->recording, walk->reader,
                                                 frame->proto, NULL)
                                     : NULL;
  if (code == NULL) {
    walk->torn = true;
    code = walk->recording->chunks.overflow;
  }
  return (lineprof_frame){code->function,
                          lp_code_line(code, frame->instruction),
                          frame->instruction + 1};
}

static lp_walk start_at(lp_recording *recording, vm_reader *reader,
                        lua_State *thread, const vm_frame *frame) {
  lp_walk walk = {.recording = recording, .reader = reader};
  walk.torn =
      !vm_read_thread(reader, recording->global, thread, &walk.thread) ||
      !vm_read_frame(reader, &walk.thread, frame ? frame : walk.thread.top,
                     &walk.frame);
  walk.top = walk.frame;
  return walk;
}

lp_walk lp_walk_start(lp_recording *recording, vm_reader *reader,
                      lua_State *thread) {
  return start_at(recording, reader, thread, NULL);
}

lineprof_frame lp_describe(lp_recording *recording, lua_State *thread,
                           const vm_frame *frame) {
  vm_reader reader = {.recorder = recording->recorder};
  lp_walk walk = start_at(recording, &reader, thread, frame);
  return lp_walk_describe(&walk);
}

bool lp_walk_has_frame(const lp_walk *walk) {
  const lp_recording *recording = walk->recording;
  const vm_frame_view *frame = &walk->frame;
  if (walk->torn || frame->id == walk->thread.base) {
    return false;
  }
  return frame->native == NULL || frame->native != recording->launcher ||
         frame->below != walk->thread.base ||
         walk->thread.address != recording->main;
}

bool lp_is_floor(const lp_recording *recording, lua_State *thread,
                 const vm_frame *frame) {
  vm_reader reader = {0};
  lp_walk walk = start_at((lp_recording *)recording, &reader, thread, frame);
  return !lp_walk_has_frame(&walk);
}

/* The frames under the top one cannot change unless that one does. */
static bool has_moved(const lp_walk *walk) {
  if (!walk->reader->copies) {
    return false;
  }
  lp_walk again =
      lp_walk_start(walk->recording, walk->reader, walk->thread.address);
  const vm_frame_view *top = &walk->top;
  return again.torn || again.top.id != top->id || again.top.slot != top->slot ||
         again.top.proto != top->proto || again.top.native != top->native;
}

void lp_walk_down(lp_walk *walk) {
  walk->torn = walk->torn ||
               !vm_read_below(walk->reader, &walk->thread, &walk->frame) ||
               ((++walk->steps % STEPS_BETWEEN_CHECKS == 0 ||
                 !lp_walk_has_frame(walk)) &&
                has_moved(walk));
}

bool lp_walk_trace(lp_walk *walk) {
  lineprof_recorder *recorder = walk->recording->recorder;
  bool sees_collector = walk->recording->engine->host.engine.measures &
                        LINEPROF_MEASURES_COLLECTOR;
  lineprof_frame collector = {
      .function = lineprof_row_function(recorder, LINEPROF_ROW_COLLECTOR)};
  lineprof_add_coroutine(recorder, walk->thread.address);
  while (lp_walk_has_frame(walk)) {
    if (walk->frame.proto != NULL ||
        walk->frame.native != walk->recording->finalizer) {
      lineprof_add_frame(recorder, lp_walk_describe(walk));
    }
    lp_walk_down(walk);
    if (sees_collector && !walk->torn &&
        (walk->frame.runs_finalizer || walk->frame.id == walk->collecting)) {
      lineprof_add_frame(recorder, collector);
    }
  }
  return !walk->torn;
}

/* The functions of a thread that is garbage can be freed before it is. */
lineprof_tracing lp_trace_suspended(void *context, const void *coroutine) {
  lp_recording *recording = context;
  vm_reader reader = lp_reader_of(recording);
  if (!reader.copies && vm_is_garbage(recording->global, coroutine)) {
    return LINEPROF_TRACE_LATER;
  }
  lp_walk walk = lp_walk_start(recording, &reader, (lua_State *)coroutine);
  return walk.thread.has_yielded && lp_walk_trace(&walk) ? LINEPROF_TRACED
                                                         : LINEPROF_TRACE_LATER;
}
