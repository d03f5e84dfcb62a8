#include "engines/hook/debug_library.h"

#include "engines/engines.h"
#include "vm/portable.h"

/*
 * While a thread has a Lua hook of the program's, a relay stands in front of it
 * to see debug.sethook called again. Lua ignores these bits of a hook's mask,
 * so the relay keeps there which of its own two events the program wants too.
 */
enum { OWN_EVENTS = LUA_MASKCALL | LUA_MASKRET, WANTED_SHIFT = 6 };

/* The same in every state. */
static _Atomic lua_CFunction get_hook;
static _Atomic lua_CFunction set_hook;
static _Atomic lua_Hook lua_hook;

static const char decoy_key;

static void relay(lua_State *state, lua_Debug *event);

static lp_tracer *find_tracer(lua_State *state) {
  lp_recording *recording = lp_recording_of(state);
  return recording != NULL && recording->engine == &lp_hook_engine
             ? lp_tracer_of(recording)
             : NULL;
}

static void add_relay(lua_State *thread) {
  int mask = vm_hook_mask(thread);
  if (vm_hook_of(thread) == lua_hook) {
    vm_swap_hook(thread, relay,
                 mask | OWN_EVENTS | (mask & OWN_EVENTS) << WANTED_SHIFT);
  }
}

static void remove_relay(lua_State *thread) {
  int mask = vm_hook_mask(thread);
  if (vm_hook_of(thread) == relay) {
    vm_swap_hook(thread, lua_hook,
                 (mask & (LUA_MASKLINE | LUA_MASKCOUNT)) |
                     mask >> WANTED_SHIFT);
  }
}

/* While paused too: the thread then drops the hook, and is known to lack it. */
static void take_hook_back(lp_tracer *tracer, lua_State *thread,
                           bool was_foreign) {
  lineprof_session_hold(tracer->recording->session);
  if (was_foreign && tracer->on) {
    lp_tracks_catch_up(tracer, &(vm_reader){0});
    lp_tracks_abandon(tracer);
  } else if (was_foreign) {
    lineprof_divert(tracer->recorder, LINEPROF_ROW_UNSEEN);
  }
  lineprof_session_release(tracer->recording->session);
  tracer->given_up = tracer->given_up == thread ? NULL : tracer->given_up;
  lua_sethook(thread, tracer->stock->hook, LP_TRACER_MASK, tracer->period);
}

void lp_debug_library_review(lp_tracer *tracer) {
  lua_State *thread = tracer->given_up;
  if (vm_hook_of(thread) == NULL) {
    take_hook_back(tracer, thread, true);
  } else if (vm_allows_hook(thread)) {
    add_relay(thread);
  }
}

static lua_State *thread_argument(lua_State *state) {
  lua_State *thread = lua_gettop(state) > 0 ? lua_tothread(state, 1) : NULL;
  return thread != NULL ? thread : state;
}

/* ---- debug.gethook ----------------------------------------------------- */

static bool has_only_our_hook(lua_State *state, const lua_State *thread) {
  const lp_tracer *tracer = find_tracer(state);
  return tracer != NULL && vm_hook_of(thread) == tracer->stock->hook;
}

/* Pushes the three results that the program should see. */
static bool ask_without_relay(lua_State *state, lua_State *thread) {
  lua_pushcfunction(state, get_hook);
  if (thread != state) {
    lua_pushvalue(state, 1);
  }
  remove_relay(thread);
  bool asked = lua_pcall(state, thread != state, 3, 0) == LUA_OK;
  add_relay(thread);
  lua_pop(state, asked ? 0 : 1);
  return asked;
}

/* It has pushed "external hook", a mask and a count. */
static void mend_results(lua_State *state) {
  lua_State *thread = thread_argument(state);
  if (has_only_our_hook(state, thread)) {
    vm_push_no_hook(state);
  } else if (vm_hook_of(thread) != relay || !ask_without_relay(state, thread)) {
    return;
  }
  for (int result = 0; result < 3; result++) {
    lua_replace(state, -4);
  }
}

/* ---- debug.sethook ----------------------------------------------------- */

/* Returns a thread that never runs. */
static int set_hook_and_find_decoy(lua_State *state) {
  vm_push_registered(state, &decoy_key);
  if (lua_isnil(state, -1)) {
    lua_newthread(state);
    vm_register(state, &decoy_key);
  }
  lua_pop(state, 1);
  set_hook(state);
  vm_push_registered(state, &decoy_key);
  return 1;
}

/* Leaves the decoy on the stack, unless the arguments are wrong. */
static bool call_set_hook(lua_State *state, int count) {
  lua_pushcfunction(state, set_hook_and_find_decoy);
  for (int index = 1; index <= count; index++) {
    lua_pushvalue(state, index);
  }
  bool called = lua_pcall(state, count, 1, 0) == LUA_OK;
  lua_pop(state, called ? 0 : 1);
  return called;
}

/* Turns the call that is about to run into one that clears the decoy's hook. */
static void aim_at_decoy(lp_tracer *tracer, lua_State *state, int count) {
  if (count == 0) {
    tracer->lent_argument = vm_lend_argument(state);
    tracer->due = true;
    return;
  }
  lua_replace(state, 1);
  if (count > 1) {
    lua_pushnil(state);
    lua_replace(state, 2);
  }
}

/*
 * Once Lua's function has replaced the engine's hook, no event would follow. So
 * the call is made here first, where the outcome can be seen.
 */
static void make_call_early(lua_State *state) {
  enum { MOST_ARGUMENTS = 4 };
  int count =
      lua_gettop(state) < MOST_ARGUMENTS ? lua_gettop(state) : MOST_ARGUMENTS;
  lua_State *thread = thread_argument(state);
  bool was_foreign = vm_hook_of(thread) && !has_only_our_hook(state, thread);
  lp_tracer *tracer = call_set_hook(state, count) ? find_tracer(state) : NULL;
  if (tracer == NULL) {
    return;
  }
  if (vm_hook_of(thread) == NULL) {
    take_hook_back(tracer, thread, was_foreign);
  } else {
    lp_note_foreign_hook(tracer->recording);
  }
  if (thread == state && vm_hook_of(thread) == lua_hook) {
    add_relay(tracer->given_up = thread);
  }
  aim_at_decoy(tracer, state, count);
}

void lp_debug_library_event(lua_State *state, int event) {
  lua_CFunction native = vm_frame_native(state, vm_top_frame(state));
  if (event == LUA_HOOKRET && native == get_hook) {
    mend_results(state);
  } else if (event == LUA_HOOKCALL && native == set_hook) {
    make_call_early(state);
  } else if (event == LUA_HOOKCALL && native == get_hook &&
             has_only_our_hook(state, thread_argument(state))) {
    vm_expect_no_hook(state);
  }
}

/* ---- The relay --------------------------------------------------------- */

/* No hook fires inside the program's, so that must see its own hook in place.
 */
static void call_program_hook(lua_State *state, lua_Debug *event) {
  int top = lua_gettop(state);
  remove_relay(state);
  lua_hook(state, event);
  lua_settop(state, top);
  add_relay(state);
  lp_tracer *tracer = vm_hook_of(state) == NULL ? find_tracer(state) : NULL;
  if (tracer != NULL) {
    take_hook_back(tracer, state, true);
  }
}

static void relay(lua_State *state, lua_Debug *event) {
  int kind = event->event;
  int wanted = vm_hook_mask(state) >> WANTED_SHIFT;
  if (kind == LUA_HOOKRET) {
    lp_debug_library_event(state, kind);
  }
  if (kind == LUA_HOOKLINE || kind == LUA_HOOKCOUNT ||
      (wanted &
       (kind == LUA_HOOKRET || kind == VM_TAIL_RETURN ? LUA_MASKRET
                                                      : LUA_MASKCALL))) {
    call_program_hook(state, event);
  }
  if (kind == LUA_HOOKCALL) {
    lp_debug_library_event(state, kind);
  }
}

void lp_debug_library_start(const lp_stock *stock) {
  get_hook = stock->get_hook;
  set_hook = stock->set_hook;
  lua_hook = stock->lua_hook;
}

void lp_debug_library_stop(const lp_stock *stock) {
  for (size_t index = 0; index < stock->threads.count; index++) {
    remove_relay(stock->threads.all[index]);
  }
}
