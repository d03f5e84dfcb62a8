/* Counts the calls that vm/counting.h does not: the new and the unusual. */
#include "engines/dispatch/path.h"
#include "engines/dispatch/poll.h"
#include "engines/dispatch/spans.h"
#include "vm/hooks.h"

/* The site of a call that no function makes. */
static const char from_the_host;

/* The frame that made a call, which for a coroutine is in its resumer. */
typedef struct caller {
  lua_State *thread;
  const vm_frame *frame;
} caller;

/* What is called: a Lua function, a row, or else the thread's top frame. */
typedef struct callee {
  const vm_proto *proto;
  lineprof_function *row;
  bool is_tail;
} callee;

static lineprof_function *collector_row(const lineprof_wiring *wiring) {
  return lineprof_row_function(wiring->recording->recorder,
                               LINEPROF_ROW_COLLECTOR);
}

static bool runs_finalizer(const lineprof_wiring *wiring, caller from) {
  return from.frame == wiring->collecting ||
         vm_runs_finalizer(from.thread, from.frame);
}

static caller find_caller(const lineprof_wiring *wiring, caller from) {
  size_t under = lp_path_under(wiring, from.thread);
  while (from.frame == vm_base_frame(from.thread) && under > 0 &&
         !runs_finalizer(wiring, from)) {
    lua_State *outer = wiring->path[--under];
    from = vm_is_active(outer) ? (caller){outer, vm_top_frame(outer)} : from;
  }
  return from;
}

static uintptr_t proto_key(lineprof_wiring *wiring, const vm_proto *proto,
                           size_t instruction) {
  const lineprof_counter *counters = *lineprof_counters_of(proto);
  if (counters == NULL && !(counters = lineprof_wired_attach(wiring, proto))) {
    return (uintptr_t)lp_code_of(wiring->recording, proto, NULL)->function;
  }
  return (uintptr_t)(counters + instruction);
}

static uintptr_t site_key(lineprof_wiring *wiring, caller from) {
  if (runs_finalizer(wiring, from)) {
    return (uintptr_t)collector_row(wiring);
  }
  if (from.frame == vm_base_frame(from.thread)) {
    return (uintptr_t)&from_the_host;
  }
  const vm_proto *proto = vm_frame_proto(from.thread, from.frame);
  if (proto == NULL) {
    return (uintptr_t)vm_frame_native(from.thread, from.frame);
  }
  size_t progress = vm_frame_progress(from.thread, from.frame);
  return proto_key(wiring, proto, progress > 0 ? progress : 1);
}

static uintptr_t callee_key(lineprof_wiring *wiring, lua_State *state,
                            callee called) {
  if (called.proto != NULL) {
    return proto_key(wiring, called.proto, 0);
  }
  return called.row != NULL
             ? (uintptr_t)called.row
             : (uintptr_t)vm_frame_native(state, vm_top_frame(state));
}

static lineprof_frame describe_caller(const lineprof_wiring *wiring,
                                      caller from) {
  if (runs_finalizer(wiring, from)) {
    return (lineprof_frame){.function = collector_row(wiring)};
  }
  return lp_is_floor(wiring->recording, from.thread, from.frame)
             ? (lineprof_frame){0}
             : lp_describe(wiring->recording, from.thread, from.frame);
}

static lineprof_function *describe_callee(lp_recording *recording,
                                          lua_State *state, callee called) {
  if (called.row != NULL) {
    return called.row;
  }
  return called.proto != NULL
             ? lp_code_of(recording, called.proto, NULL)->function
             : lp_describe(recording, state, vm_top_frame(state)).function;
}

/*
 * An entry holds the counter and the function. A function that is a span is
 * kept under another key, so that Lua never counts its calls by itself.
 */
static const lp_entry *add_call(lineprof_wiring *wiring, lua_State *state,
                                caller from, callee called, uintptr_t site,
                                uintptr_t target) {
  lp_recording *recording = wiring->recording;
  lineprof_session_lock(recording->session);
  lineprof_frame place = describe_caller(wiring, from);
  lineprof_function *function = describe_callee(recording, state, called);
  lineprof_call_counter *counter = lineprof_add_call_counter(
      recording->recorder, place.function, place.line, function);
  target = lineprof_is_span(function) ? ~target : target;
  lp_entry *entry = counter != NULL
                        ? lp_map_put(&wiring->calls, site, target, counter)
                        : NULL;
  if (entry != NULL) {
    entry->pointers[1] = function;
  }
  lineprof_session_unlock(recording->session);
  return entry;
}

/* Returns the function if it is a span. */
static lineprof_function *count(lineprof_wiring *wiring, lua_State *state,
                                const vm_frame *frame, callee called) {
  caller from = find_caller(wiring, (caller){state, frame});
  uintptr_t site = site_key(wiring, from);
  uintptr_t target = callee_key(wiring, state, called);
  const lp_entry *entry = lp_map_find(&wiring->calls, site, target);
  entry = entry != NULL ? entry : lp_map_find(&wiring->calls, site, ~target);
  if (entry == NULL &&
      (target == (uintptr_t)wiring->recording->finalizer ||
       !(entry = add_call(wiring, state, from, called, site, target)))) {
    return NULL;
  }
  lineprof_call_counter *counter = entry->pointers[0];
  counter->calls++;
  counter->tail_calls += called.is_tail;
  return entry->second_key != target ? entry->pointers[1] : NULL;
}

static void count_call(lineprof_wiring *wiring, lua_State *state,
                       const vm_frame *frame, callee called) {
  lineprof_function *span = count(wiring, state, vm_frame_below(frame), called);
  if (VM_UNLIKELY(span != NULL)) {
    lp_dispatch_open_span(wiring, state, frame,
                          (lineprof_span_info){.function = span});
  }
}

/* A frame that a tail call replaces hands its caller on to the new one. */
void lineprof_wired_call(lineprof_wiring *wiring, lua_State *state) {
  const vm_frame *frame = vm_top_frame(state);
  if (VM_UNLIKELY(LINEPROF_DUE(wiring))) {
    lp_dispatch_poll(wiring, frame, NULL);
  }
  if (wiring->counting) {
    callee called = {vm_frame_proto(state, frame),
                     .is_tail = VM_IS_CLASSIC && vm_is_tail_called(state)};
    frame = called.is_tail ? vm_frame_below(frame) : frame;
    count_call(wiring, state, frame, called);
  }
}

/* A modern Lua pushes no frame for it. */
void lineprof_wired_tail_call(lineprof_wiring *wiring, lua_State *state,
                              const void *proto) {
  if (VM_UNLIKELY(LINEPROF_DUE(wiring))) {
    lp_dispatch_poll(wiring, NULL, NULL);
  }
  if (wiring->counting) {
    count_call(wiring, state, vm_top_frame(state),
               (callee){.proto = proto, .is_tail = true});
  }
}

/*
 * Each step of the collector counts as a call of its row. Unless the program
 * asked for it, the line where it runs is not its caller.
 */
void lineprof_wired_collect(lineprof_wiring *wiring, lua_State *state) {
  const lp_dispatch *own = wiring->recording->own;
  if (LINEPROF_DUE(wiring)) {
    lp_dispatch_poll(wiring, NULL, NULL);
  }
  if (wiring->counting) {
    if (wiring->was_asked) {
      count(wiring, state, vm_top_frame(state),
            (callee){.row = collector_row(wiring)});
    } else if (own->steps != NULL) {
      own->steps->calls++;
    }
  }
  wiring->collecting = vm_top_frame(state);
}

void lineprof_wired_collected(lineprof_wiring *wiring, lua_State *state) {
  lp_dispatch *own = wiring->recording->own;
  (void)state;
  lp_byte_sampler_look(&own->bytes);
  lp_heap_look(&wiring->recording->heap);
}
