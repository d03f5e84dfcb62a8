#include "recording/recording.h"

#include "code/scratch.h"
#include "recording/script.h"
#include "vm/portable.h"

#include <stdlib.h>
#include <string.h>

const char lp_anchor_key;

lp_anchor *lp_anchor_of(lua_State *state) {
  vm_push_registered(state, &lp_anchor_key);
  lp_anchor *anchor = lua_touserdata(state, -1);
  lua_pop(state, 1);
  return anchor;
}

lp_recording *lp_recording_of(lua_State *state) {
  const lp_anchor *anchor = lp_anchor_of(state);
  return anchor != NULL ? anchor->recording : NULL;
}

bool lp_recording_has_state(const lp_recording *recording) {
  lp_anchor anchor;
  return lineprof_copy_memory(&anchor, recording->anchor, sizeof anchor) &&
         anchor.recording == recording;
}

void lp_recording_forget(lp_recording *recording, const vm_proto *proto) {
  lineprof_session_hold(recording->session);
  lp_chunks_forget(&recording->chunks, proto);
  lineprof_session_release(recording->session);
}

static void flush(void *context) {
  lp_recording *recording = context;
  vm_reader reader = lp_reader_of(recording);
  recording->engine->host.flush(recording);
  lp_heap_flush(&recording->heap, &reader);
}

static void reset(void *context) {
  lp_recording *recording = context;
  if (recording->engine->host.reset != NULL) {
    recording->engine->host.reset(recording);
  }
  lp_heap_reset(&recording->heap);
}

static bool wants_live(const lineprof_options *options) {
  return lineprof_options_get(options, "live") != NULL;
}

static bool wants_memory(const lineprof_options *options) {
  return lineprof_options_get(options, "memory") != NULL || wants_live(options);
}

static lineprof_session *start_session(const lp_engine *engine,
                                       lua_State *state,
                                       const lineprof_options *options,
                                       lineprof_error *error) {
  char runtime[32];
  lineprof_host host = engine->host;
  vm_name_release(runtime);
  host.size = sizeof host;
  host.flush = flush;
  host.reset = reset;
  host.engine.runtime = runtime;
  char *script = lp_find_script(state);
  host.script = script;
  if (wants_memory(options)) {
    unsigned unwanted = wants_live(options) ? 0 : LINEPROF_MEASURES_LIVE;
    host.engine.measures |= engine->memory & ~unwanted;
  }
  lineprof_session *session = lineprof_session_start(&host, options, error);
  free(script);
  return session;
}

static void *allocate_zeroed(lineprof_recorder *recorder, size_t size) {
  void *block = lineprof_resize(recorder, NULL, size);
  return block != NULL ? memset(block, 0, size) : NULL;
}

static lua_CFunction find_launcher(const lp_recording *recording) {
  const lua_State *main = recording->main;
  if (!vm_is_active(main)) {
    return NULL;
  }
  const vm_frame *first = vm_top_frame(main);
  while (vm_frame_below(first) != vm_base_frame(main)) {
    first = vm_frame_below(first);
  }
  lua_CFunction native = vm_frame_native(main, first);
  return native && !lp_is_standard(&recording->natives, native) ? native : NULL;
}

static bool set_up(lp_recording *recording, lua_State *state,
                   lineprof_error *error) {
  lineprof_recorder *recorder = recording->recorder;
  if (!(recording->scratch = lp_scratch_open(recorder)) ||
      !lp_chunks_start(&recording->chunks, recorder, recording->scratch) ||
      !lp_natives_start(&recording->natives, recorder, recording->scratch) ||
      !(recording->own = allocate_zeroed(recorder, recording->engine->size))) {
    return lineprof_fail(error, LINEPROF_ERROR_MEMORY, "out of memory");
  }
  recording->launcher = find_launcher(recording);
  return recording->engine->start(recording, state, error);
}

static void tear_down(lp_recording *recording) {
  lineprof_session *session = recording->session;
  lineprof_recorder *recorder = recording->recorder;
  lp_heap_stop(&recording->heap);
  if (recording->own != NULL) {
    recording->engine->stop(recording);
  }
  lp_natives_free(&recording->natives);
  lp_chunks_free(&recording->chunks);
  if (recording->scratch != NULL) {
    lua_close(recording->scratch);
  }
  lineprof_resize(recorder, recording->own, 0);
  lineprof_resize(recorder, recording, 0);
  lineprof_session_free(session);
}

static lp_recording *new_recording(lineprof_session *session, lua_State *state,
                                   const lineprof_options *options) {
  lineprof_recorder *recorder = lineprof_session_recorder(session);
  lp_recording *recording = allocate_zeroed(recorder, sizeof *recording);
  if (recording == NULL) {
    return NULL;
  }
  recording->session = recording->heap.session = session;
  recording->recorder = recorder;
  recording->global = recording->heap.global = vm_global_of(state);
  recording->main = vm_main_thread(state);
  recording->anchor = lp_anchor_of(state);
  recording->heap.measures = wants_memory(options);
  recording->heap.tracks = wants_live(options);
  recording->wrapped_only = lineprof_options_get(options, "wrapped") != NULL;
  lineprof_session_set_context(session, recording);
  return recording;
}

lp_recording *lp_recording_start(lua_State *state, const lp_engine *engine,
                                 const lineprof_options *options,
                                 vm_sizes sizes, lineprof_error *error) {
  lineprof_session *session = start_session(engine, state, options, error);
  if (session == NULL) {
    return NULL;
  }
  lp_recording *recording = new_recording(session, state, options);
  if (recording == NULL) {
    lineprof_session_free(session);
    lineprof_fail(error, LINEPROF_ERROR_MEMORY, "out of memory");
    return NULL;
  }
  recording->engine = engine;
  recording->heap.sizes = sizes;
  if (!set_up(recording, state, error)) {
    tear_down(recording);
    return NULL;
  }
  return recording;
}

lineprof_profile *lp_recording_stop(lp_recording *recording,
                                    lineprof_error *error) {
  lineprof_profile *profile = lineprof_session_stop(recording->session, error);
  tear_down(recording);
  return profile;
}
