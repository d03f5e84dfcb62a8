#include "recording.h"

#include "code/scratch.h"
#include "module.h"
#include "stock/neighbours.h"
#include "vm/tables.h"

#include <string.h>

static const lp_engine *choose_engine(const lineprof_options *options,
                                      lineprof_error *error) {
  const char *name = lineprof_options_get(options, "engine");
  if (strcmp(name, "sample") == 0) {
    return &lp_sample_engine;
  }
  bool automatic = strcmp(name, "auto") == 0;
  if (strcmp(name, "hook") == 0 || (automatic && !lp_dispatch_engine)) {
    return &lp_hook_engine;
  }
  if (lp_dispatch_engine == NULL) {
    lineprof_fail(error, LINEPROF_ERROR_USAGE,
                  "the dispatch engine needs a Lua with lineprof's wiring; run "
                  "the program with `lineprof run` or lineprof-lua, or choose "
                  "engine=hook or engine=sample");
  }
  return lp_dispatch_engine;
}

/* Reads arg[0], where the standalone interpreter keeps it. */
static const char *script_name(lua_State *state) {
  const char *name = NULL;
  int top = lua_gettop(state);
  lua_rawgeti(state, LUA_REGISTRYINDEX, LUA_RIDX_GLOBALS);
  if (lp_push_field(state, "arg") == LUA_TTABLE &&
      lua_rawgeti(state, -1, 0) == LUA_TSTRING) {
    name = lua_tostring(state, -1);
  }
  lua_settop(state, top);
  return name != NULL && strcmp(name, "-") == 0 ? "stdin" : name;
}

static void flush(void *context) {
  lp_recording *recording = context;
  recording->engine->host.flush(recording);
  if (recording->engine->uses_debug_hook) {
    lp_neighbours_look(recording);
  }
}

static lineprof_session *start_session(const lp_engine *engine,
                                       lua_State *state,
                                       const lineprof_options *options,
                                       lineprof_error *error) {
  char runtime[32];
  lineprof_host host = engine->host;
  vm_release(runtime);
  host.size = sizeof host;
  host.flush = flush;
  host.engine.runtime = runtime;
  host.script = script_name(state);
  if (lineprof_options_get(options, "memory") != NULL) {
    host.engine.measures |= LINEPROF_MEASURES_HEAP;
    host.engine.measures |=
        engine->allocated ? LINEPROF_MEASURES_ALLOCATIONS : 0;
  }
  return lineprof_session_start(&host, options, error);
}

static void *allocate_zeroed(lineprof_recorder *recorder, size_t size) {
  void *block = lineprof_resize(recorder, NULL, size);
  return block != NULL ? memset(block, 0, size) : NULL;
}

static void find_threads(lp_recording *recording, lua_State *state) {
  recording->global = vm_thread_of(state)->global;
  lua_rawgeti(state, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
  recording->main = vm_thread_of(lua_tothread(state, -1));
  lua_pop(state, 1);
}

static void find_launcher(lp_recording *recording) {
  const vm_thread *main = recording->main;
  if (vm_is_active(main) && !vm_is_lua(main->base.next) &&
      !lp_is_standard(&recording->natives, vm_frame_native(main->base.next))) {
    recording->launcher = vm_frame_native(main->base.next);
  }
}

static bool set_up(lp_recording *recording, lua_State *state,
                   lineprof_error *error) {
  lineprof_recorder *recorder = recording->recorder;
  if (!(recording->own = allocate_zeroed(recorder, recording->engine->size)) ||
      !(recording->scratch = lp_scratch_open(recorder)) ||
      !lp_chunks_start(&recording->chunks, recorder, recording->scratch) ||
      !lp_natives_start(&recording->natives, recorder, recording->scratch)) {
    return lineprof_fail(error, LINEPROF_ERROR_MEMORY, "out of memory");
  }
  lp_module_declare(&recording->natives);
  find_threads(recording, state);
  find_launcher(recording);
  if (recording->engine->uses_debug_hook &&
      !(lp_threads_start(recording, error) &&
        lp_neighbours_start(recording, state, error))) {
    return false;
  }
  if (!lp_heap_start(recording, error) ||
      !recording->engine->start(recording, error)) {
    return false;
  }
  if (recording->engine->uses_debug_hook) {
    lp_neighbours_look(recording);
  }
  return true;
}

static void tear_down(lp_recording *recording, lua_State *state) {
  lineprof_session *session = recording->session;
  lineprof_recorder *recorder = recording->recorder;
  if (recording->own != NULL && recording->main != NULL) {
    recording->engine->stop(recording);
  }
  lp_heap_stop(recording);
  if (recording->engine->uses_debug_hook) {
    lp_neighbours_stop(recording, state);
    lp_threads_free(recording);
  }
  lp_natives_free(&recording->natives);
  lp_chunks_free(&recording->chunks);
  if (recording->scratch != NULL) {
    lua_close(recording->scratch);
  }
  lineprof_resize(recorder, recording->trace, 0);
  lineprof_resize(recorder, recording->own, 0);
  lineprof_resize(recorder, recording, 0);
  lineprof_session_free(session);
}

lp_recording *lp_recording_start(lua_State *state,
                                 const lineprof_options *options,
                                 lineprof_error *error) {
  vm_sizes sizes;
  const lp_engine *engine = choose_engine(options, error);
  if (engine == NULL || !vm_check_layout(&sizes, error)) {
    return NULL;
  }
  if (vm_thread_of(state)->global->collector_stop & VM_COLLECTOR_CLOSING) {
    lineprof_fail(error, LINEPROF_ERROR_USAGE,
                  "the Lua state is closing; start recording earlier");
    return NULL;
  }
  lineprof_session *session = start_session(engine, state, options, error);
  if (session == NULL) {
    return NULL;
  }
  lineprof_recorder *recorder = lineprof_session_recorder(session);
  lp_recording *recording = allocate_zeroed(recorder, sizeof *recording);
  if (recording == NULL) {
    lineprof_session_free(session);
    lineprof_fail(error, LINEPROF_ERROR_MEMORY, "out of memory");
    return NULL;
  }
  recording->session = session;
  recording->recorder = recorder;
  recording->engine = engine;
  recording->sizes = sizes;
  recording->measures_memory = lineprof_options_get(options, "memory") != NULL;
  recording->wrapped_only = lineprof_options_get(options, "wrapped") != NULL;
  lineprof_session_set_context(session, recording);
  if (!set_up(recording, state, error)) {
    tear_down(recording, state);
    return NULL;
  }
  return recording;
}

lineprof_profile *lp_recording_stop(lp_recording *recording, lua_State *state,
                                    lineprof_error *error) {
  lineprof_profile *profile = lineprof_session_stop(recording->session, error);
  tear_down(recording, state);
  return profile;
}
