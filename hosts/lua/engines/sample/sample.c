/*
 * The sample engine: time per line on stock Lua, with no standing hook.
 *
 * A tick sets a hook that fires once, at the VM's next safe point, where the
 * stack can be read. That point can be many lines on, so the tick also keeps
 * the processor's registers: one of them is the VM's program counter. A thread
 * that waits gets no ticks, and the timer thread copies its stack instead.
 */
#include "engines/engines.h"
#include "engines/stock/reach.h"
#include "vm/registers.h"

static const lp_arming one_shot = {
    .mask = LUA_MASKCALL | LUA_MASKRET | LUA_MASKCOUNT, .period = 1};

typedef struct sample_state {
  lp_stock stock;
  atomic_bool due;
  atomic_bool loading;
  atomic_bool met_foreign_hook;
  const vm_frame *entering; /* a call that the sample came before */
} sample_state;

static lineprof_activity interrupt(void *context,
                                   const lineprof_registers *registers) {
  lp_recording *recording = context;
  sample_state *own = recording->own;
  own->due = true;
  /* A forked child has no ticks yet, and may never allocate. */
  bool may_run_here = registers != NULL || !lineprof_on_timer_thread();
  lineprof_activity activity = may_run_here
                                   ? lp_reach(&own->stock, one_shot, registers)
                                   : LINEPROF_ACTIVITY_IDLE;
  if (activity == LINEPROF_ACTIVITY_HIDDEN) {
    own->met_foreign_hook = true;
  } else if (activity == LINEPROF_ACTIVITY_IDLE) {
    lp_heap_summon(&recording->heap);
  }
  return activity;
}

/* ---- The stack --------------------------------------------------------- */

static lp_sighting take_sighting(lp_stock *stock) {
  lp_threads_lock(&stock->threads);
  lp_sighting seen = stock->sighting;
  stock->sighting.thread = NULL;
  seen.thread = lp_place_of(&stock->threads, seen.thread) ? seen.thread : NULL;
  lp_threads_unlock(&stock->threads);
  return seen;
}

/* The function that was seen may have returned, or made a tail call, since. */
static const lp_code *find_seen_code(lp_walk *walk, const vm_frame_view *seen) {
  if (walk->frame.proto == seen->proto) {
    return lp_code_of(walk->recording, seen->proto, NULL);
  }
  const lp_code *code = lp_chunks_find(&walk->recording->chunks, seen->proto);
  return code && vm_holds_counter(walk->reader, seen->proto,
                                  seen->saved_counter)
             ? code
             : NULL;
}

/* Lists the frame where the tick saw it, if that is the top or just above it.
 */
static void trace_sighting(lp_walk *walk, const vm_frame_view *seen,
                           const lineprof_registers *registers) {
  bool is_top = walk->frame.id == seen->id;
  const lp_code *code = !walk->torn && seen->proto != NULL &&
                                (is_top || walk->frame.id == seen->below)
                            ? find_seen_code(walk, seen)
                            : NULL;
  if (code == NULL) {
    return;
  }
  int instruction =
      vm_running_instruction(walk->reader, seen->proto, registers,
                             vm_own_machine_code(), seen->saved_counter);
  lineprof_add_frame(
      walk->recording->recorder,
      (lineprof_frame){code->function, lp_code_line(code, instruction), 0});
  if (is_top) {
    lp_walk_down(walk);
  }
}

/* A coroutine that has yielded or died since the tick still has its frames. */
static const lp_chain *find_chain(lp_stock *stock, const vm_reader *reader,
                                  lua_State *seen) {
  lp_chain *chain = &stock->chain;
  if (seen != NULL && seen == stock->recording->main &&
      vm_frame_proto(seen, vm_top_frame(seen)) != NULL) {
    chain->count = 0;
  } else {
    chain = lp_stock_find_chain(stock, reader);
  }
  size_t place = 0;
  while (place < chain->count && chain->links[place].thread != seen) {
    place++;
  }
  if (seen != NULL && place < LP_LONGEST_CHAIN) {
    chain->links[place].thread = seen;
    chain->count = place + 1;
  }
  return chain;
}

static lineprof_tracing trace(void *context) {
  lp_recording *recording = context;
  sample_state *own = recording->own;
  vm_reader reader = lp_reader_of(recording);
  lp_sighting seen = {0};
  if (!reader.copies) {
    seen = take_sighting(&own->stock);
  }
  const lp_chain *chain = find_chain(&own->stock, &reader, seen.thread);
  bool wanted = !recording->wrapped_only;
  for (size_t place = chain->count; place-- > 0;) {
    lp_walk walk =
        lp_walk_start(recording, &reader, chain->links[place].thread);
    if (reader.copies && place + 1 == chain->count) {
      lp_misses_add(&own->stock.misses, &walk.frame);
    }
    if (!reader.copies && walk.frame.id == own->entering &&
        walk.frame.id != seen.frame.id) {
      lp_walk_down(&walk);
    }
    wanted = wanted || lp_walk_finds_wrapper(walk);
    if (walk.thread.address == seen.thread) {
      trace_sighting(&walk, &seen.frame, &seen.registers);
    }
    if (!lp_walk_trace(&walk)) {
      return LINEPROF_TRACE_LATER;
    }
  }
  return wanted ? LINEPROF_TRACED : LINEPROF_TRACE_UNWANTED;
}

static void flush(void *context) {
  lp_recording *recording = context;
  const sample_state *own = recording->own;
  if (own->met_foreign_hook) {
    lp_note_foreign_hook(recording);
  }
  if (own->stock.misses.were_many) {
    lineprof_add_loss(recording->recorder,
                      "Lua code ran where no tick could reach it: on another "
                      "OS thread, or in a finalizer. Its time is on "
                      "approximate lines, in (outside scripts), or missing. "
                      "The dispatch engine reaches it.");
  }
  lp_look_for_foreign_hooks(recording);
}

/* ---- The hook ---------------------------------------------------------- */

/* From every thread that has it, so that debug.gethook shows it on none. */
static void disarm(lp_stock *stock) {
  lp_threads *threads = &stock->threads;
  lp_threads_lock(threads);
  for (; threads->marked_count > 0; threads->marked_count--) {
    lua_State *thread = threads->all[threads->marked_count - 1];
    if (vm_hook_of(thread) == stock->hook) {
      lua_sethook(thread, NULL, 0, 0);
    }
  }
  lp_threads_unlock(threads);
}

/* A host, or `dofile`, calls what it has loaded without returning it. */
static void notice_chunk(lp_recording *recording, lua_State *state, int event) {
  const vm_string *text = NULL;
  const vm_proto *proto = vm_frame_proto(state, vm_top_frame(state));
  if (proto == NULL && event == LUA_HOOKRET) {
    proto = vm_loaded_proto(state, &text);
  }
  if (proto != NULL) {
    lp_code_of(recording, proto, text);
  }
}

static void answer(sample_state *own, lua_State *state, int event) {
  lp_misses_end(&own->stock.misses);
  own->entering = vm_has_pushed(event) ? vm_top_frame(state) : NULL;
  lp_stock_poll(&own->stock);
  own->entering = NULL;
}

static void hook(lua_State *state, lua_Debug *event) {
  lp_recording *recording = lp_recording_of(state);
  /* A host may put a saved hook back after its recording has ended. */
  if (recording == NULL || recording->engine != &lp_sample_engine) {
    lua_sethook(state, NULL, 0, 0);
    return;
  }
  sample_state *own = recording->own;
  lp_heap_claim(&recording->heap);
  if (atomic_exchange(&own->loading, false)) {
    notice_chunk(recording, state, event->event);
  }
  lua_sethook(state, NULL, 0, 0);
  disarm(&own->stock);
  if (atomic_exchange(&own->due, false)) {
    answer(own, state, vm_kind_of(state, event));
  }
  /* A tick during a pause leaves a sighting that no sample takes. */
  if (!own->due) {
    take_sighting(&own->stock);
  }
}

/* ---- The allocator ----------------------------------------------------- */

/* A new thread inherits the hook of the one that made it. */
static void thread_made(void *recording, lua_State *thread) {
  lp_threads_add(&lp_stock_of(recording)->threads, thread, true);
}

static void thread_freed(void *recording, lua_State *thread) {
  lp_forget_spans(recording, thread);
  lp_threads_remove(&lp_stock_of(recording)->threads, thread);
}

static void summoned(void *recording) {
  lp_reach(lp_stock_of(recording), one_shot, NULL);
}

/* Has the loader's return fire the hook, once for all of a chunk's functions.
 */
static void proto_made(void *context) {
  sample_state *own = ((lp_recording *)context)->own;
  if (!atomic_exchange(&own->loading, true) &&
      lp_reach(&own->stock, one_shot, NULL) == LINEPROF_ACTIVITY_HIDDEN) {
    own->loading = false;
  }
}

static void bypassed(void *context) {
  lp_recording *recording = context;
  lp_map_clear(&recording->chunks.protos);
  lp_threads_fill(&lp_stock_of(recording)->threads, recording->main);
}

/* ---- Starting and stopping --------------------------------------------- */

static bool start(lp_recording *recording, lua_State *state,
                  lineprof_error *error) {
  const lp_heap_watcher watcher = {.thread_made = thread_made,
                                   .thread_freed = thread_freed,
                                   .proto_made = proto_made,
                                   .summoned = summoned,
                                   .bypassed = bypassed};
  char byte = 0;
  (void)state;
  if (!lineprof_copy_memory(&byte, recording->main, 1)) {
    return lineprof_fail(error, LINEPROF_ERROR_SYSTEM,
                         "the sample engine needs process_vm_readv, which this "
                         "system refuses; choose another engine");
  }
  lineprof_session_set_wrapped(recording->session, true);
#if !defined __x86_64__ && !defined __aarch64__
  lineprof_add_note(recording->recorder,
                    "On this processor the sample engine's lines are "
                    "approximate: time goes to the nearest earlier call.");
#endif
  return lp_stock_start(recording, hook, watcher, error);
}

static void stop(lp_recording *recording) {
  lp_stock_stop(lp_stock_of(recording));
}

const lp_engine lp_sample_engine = {
    .host = {.engine = {.name = "sample",
                        .measures = LINEPROF_MEASURES_SAMPLES},
             .timing = LINEPROF_TIMING_SIGNAL,
             .interrupt = interrupt,
             .trace = trace,
             .trace_suspended = lp_trace_suspended,
             .flush = flush},
    .size = sizeof(sample_state),
    .memory = LINEPROF_MEASURES_HEAP,
    .start = start,
    .stop = stop};
