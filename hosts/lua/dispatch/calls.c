/*
 * Counts calls by where they come from and what they call. Both keys outlive
 * any Proto: the address of counters, of a C function or of a row.
 */
#include "dispatch/dispatch.h"
#include "frames.h"

/* The key of a call that no function makes. */
enum { FROM_THE_HOST = 1 };

static lineprof_function *row(const lp_recording *recording,
                              lineprof_row kind) {
  return lineprof_row_function(recording->recorder, kind);
}

/* The frame that made a call, which for a coroutine is in its resumer. */
static const vm_frame *find_caller(const lineprof_wiring *wiring,
                                   vm_thread **thread, const vm_frame *frame) {
  const lineprof_link *link = wiring->chain;
  if (link != NULL && vm_thread_of(link->thread) == *thread) {
    link = link->outer;
  }
  for (; frame == &(*thread)->base && link != NULL; link = link->outer) {
    *thread = vm_thread_of(link->thread);
    frame = (*thread)->frame;
  }
  return frame;
}

static uintptr_t proto_key(lineprof_wiring *wiring, vm_proto *proto,
                           size_t offset) {
  if (proto->counters == NULL && !lineprof_wired_attach(wiring, proto)) {
    return (uintptr_t)lp_code_of(wiring->recording, proto)->function;
  }
  return (uintptr_t)(proto->counters + offset);
}

static uintptr_t caller_key(lineprof_wiring *wiring, const vm_thread *thread,
                            const vm_frame *caller) {
  if (caller->status & VM_FRAME_RUNS_FINALIZER) {
    return (uintptr_t)row(wiring->recording, LINEPROF_ROW_COLLECTOR);
  }
  if (caller == &thread->base) {
    return FROM_THE_HOST;
  }
  if (!vm_is_lua(caller)) {
    return (uintptr_t)vm_frame_native(caller);
  }
  return proto_key(wiring, vm_frame_proto(caller),
                   (size_t)vm_frame_instruction(caller) + 1);
}

static lineprof_frame describe_caller(lp_recording *recording,
                                      vm_thread *thread,
                                      const vm_frame *caller) {
  if (caller->status & VM_FRAME_RUNS_FINALIZER) {
    return (lineprof_frame){.function = row(recording, LINEPROF_ROW_COLLECTOR)};
  }
  if (caller == &thread->base || caller == lp_floor_of(recording, thread)) {
    return (lineprof_frame){0};
  }
  return lp_describe(recording, thread, caller);
}

/* What is called: a Lua function, a row, or else the thread's top frame. */
typedef struct callee {
  uintptr_t key;
  vm_proto *proto;
  lineprof_function *row;
} callee;

static lp_entry *add_site(lp_recording *recording, lp_call_site site) {
  lp_dispatch *own = lp_dispatch_of(recording);
  lp_entry *entry = NULL;
  if (lp_make_room(recording->recorder, &own->sites, own->site_count,
                   &own->site_capacity, sizeof site) &&
      (entry =
           lp_map_add(&own->wiring->calls, site.caller_key, site.callee_key))) {
    own->sites[own->site_count++] = site;
  }
  return entry;
}

__attribute__((noinline)) static void count_slowly(lineprof_wiring *wiring,
                                                   vm_thread *thread,
                                                   const vm_frame *caller,
                                                   callee called, bool tail) {
  lp_recording *recording = wiring->recording;
  vm_thread *calling = thread;
  caller = find_caller(wiring, &calling, caller);
  lp_call_site site = {.caller_key = caller_key(wiring, calling, caller),
                       .callee_key = called.proto
                                         ? proto_key(wiring, called.proto, 0)
                                         : called.key};
  lp_entry *entry =
      lp_map_find(&wiring->calls, site.caller_key, site.callee_key);
  if (entry == NULL) {
    lineprof_session_lock(recording->session);
    site.caller = describe_caller(recording, calling, caller);
    site.callee = called.row ? called.row
                  : called.proto
                      ? lp_code_of(recording, called.proto)->function
                      : lp_describe(recording, thread, thread->frame).function;
    entry = add_site(recording, site);
    lineprof_session_unlock(recording->session);
  }
  if (entry != NULL) {
    entry->numbers[0]++;
    entry->numbers[1] += tail;
  }
}

/* Returns NULL for a call that is new, or that no ordinary frame makes. */
static inline lp_entry *find_quickly(const lineprof_wiring *wiring,
                                     const vm_frame *caller,
                                     uintptr_t callee_key) {
  uintptr_t key = 0;
  if (VM_UNLIKELY(caller->status & VM_FRAME_RUNS_FINALIZER)) {
    return NULL;
  }
  if (vm_is_lua(caller)) {
    const vm_proto *proto = vm_frame_proto(caller);
    key = (uintptr_t)proto->counters +
          (uintptr_t)(caller->next_instruction - proto->instructions) *
              sizeof(lineprof_counter);
  } else {
    key = (uintptr_t)vm_frame_native(caller);
  }
  return key != 0 ? lp_map_find(&wiring->calls, key, callee_key) : NULL;
}

__attribute__((noinline)) static void
call_slowly(lineprof_wiring *wiring, vm_thread *thread, const void *function) {
  const vm_frame *frame = thread->frame;
  if (LINEPROF_DUE(wiring)) {
    lp_dispatch_poll(wiring, frame, NULL);
  }
  if (wiring->counting) {
    callee called = {(uintptr_t)function,
                     vm_is_lua(frame) ? vm_frame_proto(frame) : NULL, NULL};
    count_slowly(wiring, thread, frame->previous, called, false);
  }
}

void lineprof_wired_call(lineprof_wiring *wiring, lua_State *state,
                         const void *function) {
  const vm_frame *frame = vm_thread_of(state)->frame;
  uintptr_t key = vm_is_lua(frame)
                      ? (uintptr_t)((const vm_proto *)function)->counters
                      : (uintptr_t)function;
  lp_entry *entry = find_quickly(wiring, frame->previous, key);
  if (VM_UNLIKELY(entry == NULL || LINEPROF_DUE(wiring) || !wiring->counting)) {
    call_slowly(wiring, vm_thread_of(state), function);
  } else {
    entry->numbers[0]++;
  }
}

/* The frame is about to be replaced, so its caller becomes the new one's. */
void lineprof_wired_tail_call(lineprof_wiring *wiring, lua_State *state,
                              const void *function) {
  vm_proto *proto = (vm_proto *)function;
  const vm_frame *caller = vm_thread_of(state)->frame->previous;
  if (VM_UNLIKELY(LINEPROF_DUE(wiring))) {
    lp_dispatch_poll(wiring, NULL, NULL);
  }
  if (!wiring->counting) {
    return;
  }
  lp_entry *entry = find_quickly(wiring, caller, (uintptr_t)proto->counters);
  if (VM_UNLIKELY(entry == NULL)) {
    count_slowly(wiring, vm_thread_of(state), caller, (callee){.proto = proto},
                 true);
  } else {
    entry->numbers[0]++;
    entry->numbers[1]++;
  }
}

/* Each step of the collector counts as a call of its row. */
void lineprof_wired_collect(lineprof_wiring *wiring, lua_State *state) {
  vm_thread *thread = vm_thread_of(state);
  if (LINEPROF_DUE(wiring)) {
    lp_dispatch_poll(wiring, NULL, NULL);
  }
  if (wiring->counting) {
    lineprof_function *collector =
        row(wiring->recording, LINEPROF_ROW_COLLECTOR);
    count_slowly(wiring, thread, thread->frame,
                 (callee){(uintptr_t)collector, NULL, collector}, false);
  }
}

void lp_dispatch_report_calls(const lp_recording *recording) {
  const lp_dispatch *own = lp_dispatch_of(recording);
  for (size_t index = 0; index < own->site_count; index++) {
    const lp_call_site *site = &own->sites[index];
    const lp_entry *entry =
        lp_map_find(&own->wiring->calls, site->caller_key, site->callee_key);
    if (site->callee != recording->own_finalizer) {
      lineprof_add_calls(recording->recorder, site->caller.function,
                         site->caller.line, site->callee, entry->numbers[0],
                         entry->numbers[1]);
    }
  }
}
