/* The dispatch engine: counters in a wired Lua's loop, and a timer thread. */
#include "engines/dispatch/allocations.h"
#include "engines/dispatch/path.h"
#include "engines/dispatch/poll.h"
#include "engines/dispatch/spans.h"
#include "engines/engines.h"
#include "vm/instructions.h"

#include <stdlib.h>

const lineprof_counter lineprof_nowhere;
const lineprof_wiring lineprof_dormant = {.position = &lineprof_nowhere};

static lineprof_wiring *wiring_of(const lp_recording *recording) {
  return ((lp_dispatch *)recording->own)->wiring;
}

/* ---- Functions --------------------------------------------------------- */

static void add_counters(lineprof_recorder *recorder, lp_code *code,
                         const vm_function *function, lineprof_flow *flows) {
  for (int at = 0; at < function->size; at++) {
    flows[at] = vm_flow_of(function, at);
  }
  code->counters =
      lineprof_add_counters(recorder, code->function, flows, function->size);
  for (int at = 0; code->counters != NULL && at < function->size; at++) {
    char operands[VM_OPERANDS_SIZE];
    lineprof_instruction info = {vm_disassemble(function, at, operands),
                                 operands, function->lines[at]};
    lineprof_add_instruction(recorder, code->function, &info);
  }
}

static void prepare_code(lp_recording *recording, lp_code *code,
                         const vm_proto *proto) {
  vm_reader reader = {.recorder = recording->recorder};
  vm_function function;
  lineprof_session_lock(recording->session);
  lineprof_flow *flows = vm_allocate(&reader, code->size, sizeof *flows);
  if (flows != NULL && vm_read_function(&reader, proto, &function) &&
      function.size == code->size) {
    add_counters(recording->recorder, code, &function, flows);
  }
  vm_release(&reader);
  lineprof_session_unlock(recording->session);
}

/* Every load of the same code shares its counters. */
lineprof_counter *lineprof_wired_attach(lineprof_wiring *wiring,
                                        const void *proto) {
  lp_recording *recording = wiring->recording;
  lp_code *code = lp_code_of(recording, proto, NULL);
  if (code->counters == NULL && code->size > 0) {
    prepare_code(recording, code, proto);
  }
  /* Stopping finds the Protos to clear in that map. */
  if (code->counters == NULL || !lp_chunks_find(&recording->chunks, proto)) {
    LINEPROF_STORE(wiring, &lineprof_nowhere);
    return NULL;
  }
  return *lineprof_counters_of(proto) = code->counters;
}

void lineprof_wired_load(lineprof_wiring *wiring, lua_State *state) {
  const vm_string *text = NULL;
  const vm_proto *proto = vm_loaded_proto(state, &text);
  lp_code_of(wiring->recording, proto, text);
}

void lineprof_wired_free_proto(lineprof_wiring *wiring, const void *proto) {
  lp_recording_forget(wiring->recording, proto);
}

/* ---- What the session asks --------------------------------------------- */

static lineprof_activity interrupt(void *context,
                                   const lineprof_registers *registers) {
  (void)registers;
  lineprof_set_due(wiring_of(context), true);
  return LINEPROF_ACTIVITY_RUNNING;
}

/*
 * The two words share a cache line, so the VM can hardly get in between. A
 * weaker load could pass the store on arm64, and see an earlier stack's line.
 */
static const void *position(void *context) {
  interrupt(context, NULL);
  return __atomic_load_n(&wiring_of(context)->position, __ATOMIC_SEQ_CST);
}

static void flush(void *context) {
  lp_recording *recording = context;
  const lp_dispatch *own = recording->own;
  vm_reader reader = lp_reader_of(recording);
  int64_t copy = 0;
  const int64_t *collections =
      vm_peek(&reader, &own->wiring->collections, &copy, sizeof copy);
  if (collections != NULL) {
    lineprof_set_figure(recording->recorder, LINEPROF_FIGURE_COLLECTIONS,
                        *collections);
  }
  lp_report_allocations(&own->allocations, recording);
}

static void reset(void *context) {
  lp_dispatch *own = ((lp_recording *)context)->own;
  lp_map_clear(&own->allocations);
  own->wiring->collections = 0;
}

/* Suspended coroutines need no trap: they look when they are resumed. */
static void follow(void *context, bool on) {
  wiring_of(context)->counting = on;
  lp_path_set_traps(wiring_of(context));
}

/* ---- Starting and stopping --------------------------------------------- */

static lp_holder holder(void *context) {
  const lineprof_wiring *wiring = wiring_of(context);
  return (lp_holder){wiring->counting ? wiring->position : NULL, LP_UNPLACED};
}

/* Running loops keep its address, so it lasts until the state is closed. */
static lineprof_wiring *wake(lua_State *main, lua_State *state) {
  lineprof_wiring **place = lineprof_wiring_of(state);
  if ((*place)->is_awake) {
    return *place;
  }
  lineprof_wiring *wiring = malloc(sizeof *wiring);
  if (wiring != NULL) {
    *wiring = (lineprof_wiring){.is_awake = true};
    lp_path_start(wiring, main, state);
    /* Even while paused, they must look at this one's `due`. */
    lp_path_set_traps(*place = wiring);
  }
  return wiring;
}

void lineprof_wired_close(lineprof_wiring *wiring) {
  /* A recording whose finalizer was lost goes on, and is saved at exit. */
  if (wiring->is_awake && wiring->recording == NULL) {
    free(wiring);
  }
}

static bool start(lp_recording *recording, lua_State *state,
                  lineprof_error *error) {
  lp_dispatch *own = recording->own;
  lp_heap_watcher watcher = {
      .allocated = recording->heap.measures ? lp_count_allocation : NULL,
      .holder = holder};
  lp_map_start(&own->allocations, recording->recorder);
  if ((own->wiring = wake(recording->main, state)) == NULL) {
    return lineprof_fail(error, LINEPROF_ERROR_MEMORY, "out of memory");
  }
  lp_map_start(&own->wiring->calls, recording->recorder);
  own->wiring->position = &lineprof_nowhere;
  own->wiring->era++;
  own->wiring->recording = recording;
  own->wiring->collections = 0;
  lp_byte_sampler_start(&own->bytes, own->wiring);
  own->steps = lineprof_add_call_counter(
      recording->recorder, NULL, 0,
      lineprof_row_function(recording->recorder, LINEPROF_ROW_COLLECTOR));
  return lp_heap_start(&recording->heap, watcher, recording, error);
}

static void stop(lp_recording *recording) {
  lp_dispatch *own = recording->own;
  const lp_map *protos = &recording->chunks.protos;
  if (own->wiring == NULL) {
    return;
  }
  follow(recording, false);
  own->wiring->recording = NULL;
  own->wiring->watched = NULL;
  own->wiring->has_failed = false;
  lineprof_set_due(own->wiring, false);
  for (size_t index = 0; index <= protos->mask; index++) {
    const void *proto = (const void *)protos->entries[index].key;
    if (proto != NULL) {
      *lineprof_counters_of(proto) = NULL;
    }
  }
  lp_map_clear(&own->wiring->calls);
  lp_map_clear(&own->allocations);
}

static const lp_engine engine = {
    .host = {.engine = {.name = "dispatch", .measures = LP_DISPATCH_MEASURES},
             .timing = LINEPROF_TIMING_THREAD,
             .interrupt = interrupt,
             .position = position,
             .trace = lp_dispatch_trace,
             .trace_suspended = lp_trace_suspended,
             .follows_span_option = true,
             .flush = flush,
             .follow = follow,
             .reset = reset},
    .size = sizeof(lp_dispatch),
    .memory = LP_ALL_OF_MEMORY,
    .start = start,
    .stop = stop,
    .begin_span = lp_dispatch_begin_span,
    .wrappers_changed = lp_review_wrappers};

const lp_engine *const lp_dispatch_engine = &engine;
