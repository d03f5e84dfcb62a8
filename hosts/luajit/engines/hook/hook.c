/*
 * The hook engine: exact counts, from the interpreter alone. Compiled code
 * calls no hook, so the compiler is off until the recording stops.
 *
 * A state has one hook. The program's own is kept aside, and is called from the
 * profiler's for the events that it asked for.
 */
#include "engines/engines.h"
#include "engines/hook/probes.h"
#include "engines/shared/events.h"
#include "engines/shared/library.h"
#include "vm/compiler.h"
#include "vm/portable.h"
#include "vm/steps.h"

/* Two for each recording: its own, and its probes'. */
enum { MOST_STATES = 1024 };

typedef struct guest_hook {
  lua_Hook function;
  int mask;
  int period;
  int countdown;
} guest_hook;

/* What the hook needs for one state, which may be the scratch one. */
typedef struct hooked {
  lp_tracer tracer;
  lp_recording *recording; /* NULL in the scratch state */
  size_t slot;             /* in `states`, from 1 */
  bool is_wrapped;
  bool is_settled; /* it stands in for the debug library, if there is one */
  bool is_lent;    /* to that library, for one call */
  atomic_bool due;
  guest_hook guest;
} hooked;

typedef struct hook_state {
  lp_listener listener;
  hooked program;
  hooked scratch;
  lp_probes probes;
  bool compiler_was_on;
} hook_state;

static void hook(lua_State *state, lua_Debug *event);

/* ---- Finding a state's tracer ------------------------------------------ */

static struct {
  const vm_global *_Atomic global;
  hooked *owner;
} states[MOST_STATES];

static size_t slot_of(const vm_global *global, size_t tries) {
  return (((uintptr_t)global * UINT64_C(0x9e3779b97f4a7c15) >> 40) + tries) %
         MOST_STATES;
}

static bool enrol(hooked *self, const vm_global *global) {
  for (size_t tries = 0; tries < MOST_STATES; tries++) {
    const vm_global *none = NULL;
    size_t slot = slot_of(global, tries);
    if (atomic_compare_exchange_strong(&states[slot].global, &none, global)) {
      states[slot].owner = self;
      self->slot = slot + 1;
      return true;
    }
  }
  return false;
}

static void withdraw(const hooked *self) {
  if (self->slot > 0) {
    states[self->slot - 1].global = NULL;
  }
}

static inline hooked *hooked_of(const lua_State *state) {
  const vm_global *global = vm_global_of(state);
  for (size_t tries = 0; tries < MOST_STATES; tries++) {
    size_t slot = slot_of(global, tries);
    if (atomic_load_explicit(&states[slot].global, memory_order_relaxed) ==
        global) {
      return states[slot].owner;
    }
  }
  return NULL;
}

/* ---- The program's own hook -------------------------------------------- */

static void set_hook(const hooked *self, lua_State *state) {
  lua_sethook(state, hook, self->guest.mask | LUA_MASKCOUNT | LUA_MASKLINE, 1);
}

static void take_hook(hooked *self, lua_State *state) {
  if (lua_gethook(state) != hook) {
    self->guest =
        (guest_hook){lua_gethook(state), lua_gethookmask(state),
                     lua_gethookcount(state), lua_gethookcount(state)};
  }
  set_hook(self, state);
}

static void give_hook_back(const hooked *self, lua_State *state) {
  if (lua_gethook(state) == hook) {
    lua_sethook(state, self->guest.function, self->guest.mask,
                self->guest.period);
  }
}

static int get_guest(lua_State *state);
static int set_guest(lua_State *state);

static lp_stand_in get_stand_in = {
    .library = "debug", .name = "gethook", .replacement = get_guest};
static lp_stand_in set_stand_in = {
    .library = "debug", .name = "sethook", .replacement = set_guest};

static int get_guest(lua_State *state) {
  hooked *self = lua_gethook(state) == hook ? hooked_of(state) : NULL;
  if (self != NULL) {
    give_hook_back(self, state);
    self->is_lent = true;
  }
  int count = get_stand_in.original(state);
  if (self != NULL) {
    self->is_lent = false;
    set_hook(self, state);
  }
  return count;
}

static int set_guest(lua_State *state) {
  hooked *self = hooked_of(state);
  int count = set_stand_in.original(state);
  if (self != NULL) {
    take_hook(self, state);
  }
  return count;
}

static void call_guest(guest_hook *guest, lua_State *state, lua_Debug *event) {
  if (!(guest->mask & 1 << event->event)) {
    return;
  }
  if (event->event == LUA_HOOKCOUNT) {
    if (guest->period <= 0 || --guest->countdown > 0) {
      return;
    }
    guest->countdown = guest->period;
  }
  guest->function(state, event);
}

/* ---- Events ------------------------------------------------------------ */

static int stand_in(lua_State *state) {
  hooked *self = lua_touserdata(state, 1);
  self->is_settled = lp_stand_in_for(state, &get_stand_in) &&
                     lp_stand_in_for(state, &set_stand_in);
  return 0;
}

/* The program, or the opening of its libraries, may switch the compiler. */
static void keep_compiler_off(hooked *self, lua_State *state) {
  hook_state *own = self->recording->own;
  if (self->tracer.saw_compiler_stopped) {
    self->tracer.saw_compiler_stopped = own->compiler_was_on = false;
  }
  if (vm_compiler_is_on(state)) {
    own->compiler_was_on = true;
    vm_switch_compiler(state, false);
  }
}

static void review(lp_tracer *tracer, lua_State *state) {
  hooked *self = (hooked *)tracer;
  keep_compiler_off(self, state);
  if (self->recording->wrapped_only &&
      self->is_wrapped != (self->tracer.mirror.wrappers > 0)) {
    self->is_wrapped = !self->is_wrapped;
    lineprof_session_set_wrapped(self->recording->session, self->is_wrapped);
  }
}

/* A recording can start while the libraries are still being opened. */
__attribute__((noinline)) static void answer(hooked *self, lua_State *state) {
  self->due = false;
  if (!self->is_settled) {
    vm_protect(state, stand_in, self);
    self->is_settled = true;
  }
  lineprof_session_poll(self->recording->session);
}

static void hook(lua_State *state, lua_Debug *event) {
  hooked *self = hooked_of(state);
  /* A host may put a saved hook back after its recording has ended. */
  if (VM_UNLIKELY(self == NULL)) {
    lua_sethook(state, NULL, 0, 0);
    return;
  }
  if (event->event == LUA_HOOKCOUNT) {
    if (VM_UNLIKELY(atomic_load_explicit(&self->due, memory_order_relaxed))) {
      answer(self, state);
    }
    lp_tracer_step(&self->tracer, state);
  } else if (event->event == LUA_HOOKLINE) {
    lp_tracer_line(&self->tracer);
  }
  if (VM_UNLIKELY(self->guest.mask != 0)) {
    call_guest(&self->guest, state, event);
  }
}

/* ---- For the session --------------------------------------------------- */

static lineprof_activity interrupt(void *context,
                                   const lineprof_registers *registers) {
  hook_state *own = ((lp_recording *)context)->own;
  (void)registers;
  own->program.due = true;
  return LINEPROF_ACTIVITY_RUNNING;
}

/* The calls are followed in a pause too, which can end while the VM waits. */
static void follow(void *context, bool is_recording) {
  hook_state *own = ((lp_recording *)context)->own;
  own->program.tracer.is_recording = is_recording;
}

static void note_eviction(lineprof_recorder *recorder) {
  lineprof_divert(recorder, LINEPROF_ROW_UNSEEN);
  lineprof_add_loss(recorder,
                    "C code replaced the profiler's hook, so hits are missing. "
                    "The sample engine needs no hook.");
}

static void catch_up(void *context) {
  const lp_recording *recording = context;
  vm_reader reader = lp_reader_of(recording);
  lua_Hook found = vm_read_hook(&reader, recording->global);
  if (found != hook && (!reader.copies || lp_recording_has_state(recording))) {
    note_eviction(recording->recorder);
  }
}

/* Once C code has removed a hook of its own, the place is free again. */
static void on_allocation(void *context, size_t bytes) {
  lp_recording *recording = context;
  hooked *self = &((hook_state *)recording->own)->program;
  lineprof_allocation(recording->recorder, bytes);
  if (VM_UNLIKELY(lua_gethook(recording->main) == NULL) && !self->is_lent) {
    lineprof_session_lock(recording->session);
    note_eviction(recording->recorder);
    lineprof_session_unlock(recording->session);
    take_hook(self, recording->main);
  }
}

static void on_thread_freed(void *context, lua_State *thread) {
  hook_state *own = ((lp_recording *)context)->own;
  lp_mirror_forget(&own->program.tracer.mirror, thread);
}

static lineprof_span begin_span(lp_recording *recording, lua_State *state,
                                const char *name) {
  (void)state;
  return lineprof_span_begin(recording->recorder, name);
}

static void flush(void *context) {
  const lp_recording *recording = context;
  lineprof_add_note(
      recording->recorder,
      "The compiler was off, so these times are the "
      "interpreter's; the sample engine times compiled code. "
      "LuaJIT calls no hook in a finalizer, so those have no hits.");
}

/* ---- Starting and stopping --------------------------------------------- */

static bool start(lp_recording *recording, lua_State *state,
                  lineprof_error *error) {
  hook_state *own = recording->own;
  static const lp_heap_watcher watcher = {on_allocation, on_thread_freed};
  hooked *self = &own->program;
  if (!enrol(self, recording->global) ||
      !enrol(&own->scratch, vm_global_of(recording->scratch))) {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                         "too many Lua states are being recorded at once; stop "
                         "some, or choose engine=sample");
  }
  if (!lp_listen(recording, state, error)) {
    return false;
  }
  if (!lp_mirror_start(&self->tracer.mirror, lp_codes_of(recording),
                       recording->main)) {
    return lineprof_fail(error, LINEPROF_ERROR_MEMORY, "out of memory");
  }
  self->recording = recording;
  self->tracer.mirror.session = recording->session;
  self->tracer.mirror.launcher = recording->launcher;
  self->tracer.review = review;
  self->due = true;
  lp_probes_start(&own->probes, recording->recorder, recording->scratch, hook,
                  &own->scratch.tracer);
  vm_protect(state, stand_in, self);
  keep_compiler_off(self, state);
  vm_drop_traces(state);
  take_hook(self, state);
  return lp_heap_start(&recording->heap, recording->main, &watcher, recording,
                       error);
}

static int step_aside(lua_State *state) {
  lp_step_aside(state, &get_stand_in);
  lp_step_aside(state, &set_stand_in);
  return 0;
}

static void stop(lp_recording *recording) {
  hook_state *own = recording->own;
  give_hook_back(&own->program, recording->main);
  vm_protect(recording->main, step_aside, NULL);
  if (own->compiler_was_on) {
    vm_switch_compiler(recording->main, true);
  }
  lp_stop_listening(recording);
  withdraw(&own->program);
  withdraw(&own->scratch);
  lp_probes_free(&own->probes);
  lp_mirror_free(&own->program.tracer.mirror);
}

const lp_engine lp_hook_engine = {
    .host = {.engine = {.name = "hook",
                        .measures = LINEPROF_MEASURES_COUNTS |
                                    LINEPROF_MEASURES_RECURSION},
             .timing = LINEPROF_TIMING_EVENTS,
             .interrupt = interrupt,
             .follow = follow,
             .catch_up = catch_up,
             .flush = flush},
    .size = sizeof(hook_state),
    .memory = LP_ALL_OF_MEMORY,
    .start = start,
    .stop = stop,
    .begin_span = begin_span};
