/*
 * The sample engine: time per line with the compiler on.
 *
 * Compiled code reaches no safe point, so a tick reads the stack there and
 * then, from the processor's registers and the trace's snapshots. The timer
 * thread names the functions later. LuaJIT's own profiler, its hook and SIGPROF
 * all stay the program's.
 */
#include "engines/engines.h"
#include "engines/sample/aborts.h"
#include "engines/sample/spans.h"
#include "engines/sample/stacks.h"
#include "engines/shared/events.h"
#include "vm/compiler.h"

#include <unistd.h>

/* A program that fills its room for code does so again and again. */
enum { USUAL_FLUSHES = 3 };

/* A sleeping thread may be seen in Lua code just as it wakes, but seldom. */
enum { USUAL_MISSES = 10 };

/* Too large to clear, and mostly never touched. */
typedef struct room {
  vm_extents extents;
  lp_aborts aborts;
  lp_walker for_ticks;
  lp_walker for_session;
  lp_kept_stack ticks[LINEPROF_KEPT_STACKS];
  lp_kept_stack waits[2];
} room;

typedef struct hook_setting {
  lua_Hook function;
  int mask;
  int period;
} hook_setting;

typedef struct sample_state {
  lp_listener listener;
  room *room;
  vm_marks marks;
  lp_spanner spanner;
  atomic_int flushes;
  int misses;
  pid_t process;
  hook_setting displaced; /* in a forked child, until its first poll */
} sample_state;

/* ---- Stacks ------------------------------------------------------------ */

static lineprof_activity
keep(void *context, const lineprof_registers *registers, unsigned slot) {
  const lp_recording *recording = context;
  room *kept = ((sample_state *)recording->own)->room;
  return lp_keep_stack(&kept->ticks[slot], &kept->for_ticks, recording,
                       &kept->extents, registers)
             ? LINEPROF_ACTIVITY_RUNNING
             : LINEPROF_ACTIVITY_HIDDEN;
}

static void book_aborts(const lp_recording *recording) {
  sample_state *own = recording->own;
  lp_book_aborts(&own->room->aborts, &own->listener.codes);
}

static lineprof_tracing trace_kept(void *context, unsigned slot) {
  lp_recording *recording = context;
  const sample_state *own = recording->own;
  book_aborts(recording);
  return lp_list_stack(&own->room->ticks[slot], &own->room->for_session.copier,
                       recording);
}

/* The thread may wake at any moment, so the stack is read twice. */
static lineprof_tracing trace_wait(void *context) {
  lp_recording *recording = context;
  sample_state *own = recording->own;
  lp_kept_stack *waits = own->room->waits;
  lp_walker *walker = &own->room->for_session;
  bool is_steady = lp_keep_stack(&waits[0], walker, recording, NULL, NULL) &&
                   lp_keep_stack(&waits[1], walker, recording, NULL, NULL) &&
                   lp_are_same_stacks(&waits[0], &waits[1]);
  bool is_running = waits[0].doing == VM_INTERPRETING && waits[0].count > 0 &&
                    waits[0].calls[0].native == NULL;
  own->misses = is_steady && !is_running ? 0 : own->misses + 1;
  if (own->misses > USUAL_MISSES) {
    lineprof_add_loss(recording->recorder,
                      "Lua code ran on another OS thread than the one that is "
                      "sampled. Its time is on approximate lines, or missing. "
                      "The hook engine follows it.");
  }
  return is_steady ? lp_list_stack(waits, &walker->copier, recording)
                   : LINEPROF_TRACE_LATER;
}

static lineprof_tracing trace_suspended(void *context, const void *coroutine) {
  lp_recording *recording = context;
  room *kept = ((sample_state *)recording->own)->room;
  lp_walker *walker = &kept->for_session;
  lua_State *thread = (lua_State *)coroutine;
  bool is_steady =
      lp_keep_suspended(&kept->waits[0], walker, recording, thread) &&
      lp_keep_suspended(&kept->waits[1], walker, recording, thread) &&
      lp_are_same_stacks(&kept->waits[0], &kept->waits[1]);
  return is_steady ? lp_list_stack(kept->waits, &walker->copier, recording)
                   : LINEPROF_TRACE_LATER;
}

/* ---- A forked child ---------------------------------------------------- */

/* The child's first Lua code starts its timers, and the program's hook goes on.
 */
static void poll_in_child(lua_State *state, lua_Debug *event) {
  lp_recording *recording = lp_recording_of(state);
  if (recording == NULL || recording->engine != &lp_sample_engine) {
    lua_sethook(state, NULL, 0, 0);
    return;
  }
  hook_setting other = ((sample_state *)recording->own)->displaced;
  lua_sethook(state, other.function, other.mask, other.period);
  lineprof_session_poll(recording->session);
  if (event->event != LUA_HOOKCOUNT && other.mask & 1 << event->event) {
    other.function(state, event);
  }
}

static lineprof_activity interrupt(void *context,
                                   const lineprof_registers *registers) {
  lp_recording *recording = context;
  sample_state *own = recording->own;
  lua_State *main = recording->main;
  (void)registers;
  if (!lineprof_on_timer_thread() && own->process != getpid() &&
      lp_recording_has_state(recording) && lua_gethook(main) != poll_in_child) {
    own->displaced = (hook_setting){lua_gethook(main), lua_gethookmask(main),
                                    lua_gethookcount(main)};
    lua_sethook(main, poll_in_child, own->displaced.mask | LUA_MASKCOUNT, 1);
  }
  return LINEPROF_ACTIVITY_RUNNING;
}

static void reset(void *context) {
  sample_state *own = ((lp_recording *)context)->own;
  own->process = getpid();
  own->flushes = 0;
  own->room->aborts.booked = own->room->aborts.added;
}

/* ---- The compiler ------------------------------------------------------ */

static void on_abort(lp_recording *recording, lua_State *state) {
  lp_aborts *aborts = &((sample_state *)recording->own)->room->aborts;
  if (lp_aborts_are_full(aborts)) {
    lineprof_session_lock(recording->session);
    book_aborts(recording);
    lineprof_session_unlock(recording->session);
  }
  lp_note_abort(aborts, state);
}

static void on_trace(lp_recording *recording, lua_State *state) {
  sample_state *own = recording->own;
  const char *event =
      lua_type(state, 1) == LUA_TSTRING ? lua_tostring(state, 1) : "";
  if (strcmp(event, "start") == 0) {
    vm_mark_lines(recording->global, &own->marks);
    lp_note_start(&own->room->aborts, state);
    if (lp_is_too_long_for_marks(&own->room->aborts)) {
      vm_skip_marks(recording->global);
    }
  } else if (strcmp(event, "stop") == 0) {
    vm_note_trace(&own->room->extents, recording->global,
                  (unsigned)lua_tonumber(state, 2));
  } else if (strcmp(event, "abort") == 0) {
    on_abort(recording, state);
  } else {
    own->flushes++;
  }
}

static void on_chunk(lp_recording *recording, lua_State *state) {
  sample_state *own = recording->own;
  lp_spanner_add_chunk(&own->spanner, recording, state);
}

static void flush(void *context) {
  const lp_recording *recording = context;
  const sample_state *own = recording->own;
  book_aborts(recording);
  if (own->room->aborts.long_count > 0) {
    lineprof_add_note(recording->recorder,
                      "A path of over 250 lines was too long to have each line "
                      "marked. It was compiled without, and all of its time "
                      "stands on its first line.");
  }
  if (own->flushes > USUAL_FLUSHES) {
    lineprof_add_note(recording->recorder,
                      "LuaJIT threw all compiled code away several times. "
                      "Unless the program calls jit.flush, raise maxtrace and "
                      "maxmcode with jit.opt.start.");
  }
}

/* ---- Starting and stopping --------------------------------------------- */

static bool start(lp_recording *recording, lua_State *state,
                  lineprof_error *error) {
  sample_state *own = recording->own;
  char byte = 0;
  if (!lineprof_copy_memory(&byte, recording->main, 1)) {
    return lineprof_fail(error, LINEPROF_ERROR_SYSTEM,
                         "the sample engine needs process_vm_readv, which this "
                         "system refuses; choose engine=hook");
  }
  if (!(own->room = lineprof_resize(recording->recorder, NULL, sizeof(room)))) {
    return lineprof_fail(error, LINEPROF_ERROR_MEMORY, "out of memory");
  }
  own->room->extents.count = own->room->aborts.long_count = 0;
  own->room->aborts.added = own->room->aborts.booked = 0;
  own->room->aborts.start = (vm_call){0};
  own->process = getpid();
  lineprof_session_set_wrapped(recording->session, true);
  /* The traces so far have no marks on their lines. */
  vm_drop_traces(state);
  own->listener.on_trace = on_trace;
  own->listener.on_chunk = on_chunk;
  bool started =
      lp_listen(recording, state, error) &&
      lp_heap_start(&recording->heap, recording->main, NULL, NULL, error);
  own->listener.codes.is_sampled = true;
  return started;
}

static void stop(lp_recording *recording) {
  sample_state *own = recording->own;
  lp_stop_listening(recording);
  lp_spanner_stop(&own->spanner, recording);
  if (lua_gethook(recording->main) == poll_in_child) {
    lua_sethook(recording->main, own->displaced.function, own->displaced.mask,
                own->displaced.period);
  }
  if (own->room != NULL) {
    vm_unmark_lines(recording->global, &own->marks);
    vm_drop_traces(recording->main);
  }
  lineprof_resize(recording->recorder, own->room, 0);
}

const lp_engine lp_sample_engine = {
    .host = {.engine = {.name = "sample",
                        .measures = LINEPROF_MEASURES_SAMPLES |
                                    LINEPROF_MEASURES_COLLECTOR |
                                    LINEPROF_MEASURES_NO_CYCLES |
                                    LINEPROF_MEASURES_COMPILER},
             .timing = LINEPROF_TIMING_SIGNAL,
             .interrupt = interrupt,
             .keep = keep,
             .trace_kept = trace_kept,
             .trace = trace_wait,
             .trace_suspended = trace_suspended,
             .follows_span_option = true,
             .flush = flush,
             .reset = reset},
    .size = sizeof(sample_state),
    .memory = LINEPROF_MEASURES_HEAP,
    .start = start,
    .stop = stop};
