#include "stock/neighbours.h"

#include <lauxlib.h>

/* An UpVal: a local variable that a closure has captured. */
typedef struct vm_variable {
  VM_HEADER;
  vm_value *value;
} vm_variable;

enum { VM_VARIABLE_TYPE = LUA_NUMTYPES };

/* The same in every state, and still needed after a recording has ended. */
static _Atomic lua_CFunction real_get_hook;
static _Atomic lua_CFunction real_set_hook;

static vm_thread *thread_argument(lua_State *state) {
  lua_State *thread = lua_tothread(state, 1);
  return vm_thread_of(thread != NULL ? thread : state);
}

static lp_recording *stock_recording(lua_State *state) {
  lp_recording *recording = lp_recording_of(state);
  return recording && recording->engine->uses_debug_hook ? recording : NULL;
}

static int get_hook(lua_State *state) {
  const lp_recording *recording = stock_recording(state);
  if (recording && !lp_has_foreign_hook(recording, thread_argument(state))) {
    luaL_pushfail(state);
    return 1;
  }
  return real_get_hook(state);
}

/* A Lua hook that stands for the engine's, and swaps itself for it. */
static int restore_hook(lua_State *state) {
  static const char *const events[] = {"call",  "return",    "line",
                                       "count", "tail call", NULL};
  lp_recording *recording = stock_recording(state);
  vm_thread *thread = vm_thread_of(state);
  lua_Debug event = {.event = luaL_checkoption(state, 1, NULL, events),
                     .currentline = (int)luaL_optinteger(state, 2, -1),
                     .i_ci = (struct CallInfo *)thread->frame->previous};
  lua_sethook(state, NULL, 0, 0);
  if (recording != NULL) {
    recording->engine->hook_changed(recording, thread, false);
    if (recording->engine->relay != NULL) {
      recording->engine->relay(recording, thread, &event);
    }
  }
  return 0;
}

static int set_hook(lua_State *state) {
  lp_recording *recording = stock_recording(state);
  vm_thread *thread = thread_argument(state);
  bool was_foreign = recording && lp_has_foreign_hook(recording, thread);
  int hook_index = lua_isthread(state, 1) ? 2 : 1;
  if (lua_tocfunction(state, hook_index) == restore_hook) {
    lua_settop(state, hook_index - 1);
  }
  int results = real_set_hook(state);
  /* Again, because a finalizer may have run and stopped it. */
  if ((recording = stock_recording(state)) != NULL) {
    if (lp_has_foreign_hook(recording, thread)) {
      lp_neighbours_note_loss(recording);
    }
    recording->engine->hook_changed(recording, thread, was_foreign);
  }
  return results;
}

void lp_neighbours_mend_result(const lp_recording *recording, vm_thread *thread,
                               const vm_frame *frame) {
  if (!(frame->status & VM_FRAME_HAS_RESULTS)) {
    return;
  }
  vm_value *result = frame->function + frame->first_result;
  if (result->tag == VM_SHORT_STRING &&
      thread_argument(vm_state_of(thread))->hook == recording->hook) {
    result->as.function = restore_hook;
    result->tag = VM_LIGHT_FUNCTION;
  }
}

void lp_neighbours_note_loss(lp_recording *recording) {
  lineprof_session_lock(recording->session);
  lineprof_add_loss(recording->recorder,
                    "Another debug hook (the program's, or Ctrl-C's) took over "
                    "for a while. Lines and calls under it were missed, and "
                    "their time is in (hidden by another hook) or in the call "
                    "that resumed them. The dispatch engine misses nothing.");
  lineprof_session_unlock(recording->session);
}

void lp_neighbours_look(lp_recording *recording) {
  lp_threads *threads = &recording->threads;
  bool found = false;
  if (recording->heap.trusted != recording->global->allocate) {
    return;
  }
  lp_threads_lock(threads);
  for (size_t index = 0; index < threads->count && !found; index++) {
    const vm_thread *thread = threads->all[index];
    found = thread->frame != NULL && lp_has_foreign_hook(recording, thread);
  }
  lp_threads_unlock(threads);
  if (found) {
    lp_neighbours_note_loss(recording);
  }
}

/* Each function of `from` becomes the one at the same place in `to`. */
typedef struct exchange {
  lua_CFunction from[2];
  lua_CFunction to[2];
} exchange;

static void exchange_value(const exchange *pairs, unsigned char tag,
                           vm_payload *value) {
  for (int index = 0; index < 2 && tag == VM_LIGHT_FUNCTION; index++) {
    if (value->function == pairs->from[index]) {
      value->function = pairs->to[index];
    }
  }
}

static void exchange_values(const exchange *pairs, vm_value *values,
                            size_t count) {
  for (size_t index = 0; index < count; index++) {
    exchange_value(pairs, values[index].tag, &values[index].as);
  }
}

/* It follows no reference, because the object may be garbage. */
static void exchange_in(const exchange *pairs, vm_object *object) {
  if (object->type == LUA_TTABLE) {
    const vm_table *table = (vm_table *)object;
    exchange_values(pairs, table->array, table->array_limit);
    for (size_t index = (size_t)1 << table->log_node_count; index-- > 0;) {
      vm_node *node = &table->nodes[index];
      exchange_value(pairs, node->value_tag, &node->value);
    }
  } else if (object->type == VM_VARIABLE_TYPE) {
    exchange_values(pairs, ((vm_variable *)object)->value, 1);
  } else if (object->type == LUA_TTHREAD && ((vm_thread *)object)->stack) {
    const vm_thread *thread = (vm_thread *)object;
    exchange_values(pairs, thread->stack,
                    (size_t)(thread->top - thread->stack));
  }
}

/* Programs keep these functions in locals and sandboxes, not only in `debug`.
 */
static void exchange_everywhere(const vm_global *global, exchange pairs) {
  vm_object *const lists[] = {global->objects, global->objects_with_finalizers,
                              global->objects_to_finalize};
  for (size_t list = 0; list < sizeof lists / sizeof(vm_object *); list++) {
    for (vm_object *object = lists[list]; object; object = object->next) {
      exchange_in(&pairs, object);
    }
  }
}

void lp_neighbours_stand_in(lp_recording *recording, lua_State *state) {
  const lp_natives *real = &recording->natives;
  exchange_everywhere(
      vm_thread_of(state)->global,
      (exchange){{real->get_hook, real->set_hook}, {get_hook, set_hook}});
}

bool lp_neighbours_start(lp_recording *recording, lua_State *state,
                         lineprof_error *error) {
  vm_thread *active[LP_MAX_ACTIVE];
  bool taken = recording->main->hook != NULL;
  for (size_t count = lp_threads_active(recording, active); count > 0;) {
    taken |= active[--count]->hook != NULL;
  }
  if (taken) {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                         "another tool's debug hook is set, and the %s engine "
                         "needs the hook; use the dispatch engine (`lineprof "
                         "run` or lineprof-lua), which leaves it free",
                         recording->engine->host.engine.name);
  }
  real_get_hook = recording->natives.get_hook;
  real_set_hook = recording->natives.set_hook;
  lp_natives_declare(&recording->natives, get_hook, "debug.gethook");
  lp_natives_declare(&recording->natives, set_hook, "debug.sethook");
  lp_neighbours_stand_in(recording, state);
  return true;
}

void lp_neighbours_stop(lp_recording *recording, lua_State *state) {
  const lp_natives *real = &recording->natives;
  const vm_global *global = vm_thread_of(state)->global;
  if (real->get_hook && !(global->collector_stop & VM_COLLECTOR_CLOSING)) {
    exchange_everywhere(global, (exchange){{get_hook, set_hook},
                                           {real->get_hook, real->set_hook}});
  }
}
