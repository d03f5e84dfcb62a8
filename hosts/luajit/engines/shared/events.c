#include "engines/shared/events.h"

#include "engines/shared/library.h"
#include "vm/compiler.h"
#include "vm/portable.h"

/* The registry's table of handlers, and the keys that jit.attach works out. */
static const char handlers_key[] = "_VMEVENTS";
enum { PARSED_KEY = 0x1c418, TRACE_KEY = -0x69375cc8 };

static int attach(lua_State *state);

static lp_stand_in attach_stand_in = {
    .library = "jit", .name = "attach", .replacement = attach};

static void add_chunk(lp_recording *recording, lua_State *state,
                      const vm_proto *proto) {
  lineprof_session_lock(recording->session);
  vm_reader copier = {.copies = true, .recorder = recording->recorder};
  vm_reader reader = {.recorder = recording->recorder};
  vm_text text = vm_locate_parsed_text(state, proto);
  text.bytes = text.size > 0
                   ? vm_fetch(&copier, text.bytes, (int64_t)text.size, 1)
                   : NULL;
  lp_codes_add(lp_codes_of(recording), &reader, proto, text);
  vm_release(&copier);
  lineprof_session_unlock(recording->session);
}

static void take_events(lua_State *state, const lp_listener *listener);

/* A recording can start while the libraries are still being opened. */
static lp_recording *find_recording(lua_State *state) {
  lp_recording *recording = lp_recording_of(state);
  lp_listener *listener = recording != NULL ? recording->own : NULL;
  if (listener != NULL && !listener->guards_attach &&
      (listener->guards_attach = lp_stand_in_for(state, &attach_stand_in))) {
    take_events(state, listener);
  }
  return recording;
}

/* The program's handler, or nil, is the upvalue. */
static int pass_on(lua_State *state) {
  if (!lua_isnil(state, lua_upvalueindex(1))) {
    lua_pushvalue(state, lua_upvalueindex(1));
    lua_insert(state, 1);
    lua_call(state, lua_gettop(state) - 1, 0);
  }
  return 0;
}

static int on_parsed(lua_State *state) {
  const vm_proto *proto = vm_proto_at(state, 1);
  lp_recording *recording =
      proto && vm_is_whole_chunk(proto) ? find_recording(state) : NULL;
  if (recording != NULL) {
    const lp_listener *listener = recording->own;
    add_chunk(recording, state, proto);
    if (listener->on_chunk != NULL) {
      listener->on_chunk(recording, state);
    }
  }
  return pass_on(state);
}

static int on_trace(lua_State *state) {
  lp_recording *recording = find_recording(state);
  const lp_listener *listener = recording != NULL ? recording->own : NULL;
  if (listener != NULL && listener->on_trace != NULL) {
    listener->on_trace(recording, state);
  }
  return pass_on(state);
}

bool lp_is_listener(lua_CFunction native) {
  return native == on_parsed || native == on_trace;
}

/* For these two, the table of handlers is on top. */
static void take(lua_State *state, int key, lua_CFunction handler) {
  lua_rawgeti(state, -1, key);
  if (lua_tocfunction(state, -1) != handler) {
    lua_pushcclosure(state, handler, 1);
  }
  lua_rawseti(state, -2, key);
}

static void give_back(lua_State *state, int key, lua_CFunction handler) {
  lua_rawgeti(state, -1, key);
  if (lua_tocfunction(state, -1) == handler) {
    lua_getupvalue(state, -1, 1);
    lua_rawseti(state, -3, key);
  }
  lua_pop(state, 1);
}

static void take_events(lua_State *state, const lp_listener *listener) {
  luaL_findtable(state, LUA_REGISTRYINDEX, handlers_key, 4);
  take(state, PARSED_KEY, on_parsed);
  if (listener->on_trace != NULL) {
    take(state, TRACE_KEY, on_trace);
  }
  lua_pop(state, 1);
  vm_renew_events(state);
}

static void give_events_back(lua_State *state) {
  luaL_findtable(state, LUA_REGISTRYINDEX, handlers_key, 4);
  give_back(state, PARSED_KEY, on_parsed);
  give_back(state, TRACE_KEY, on_trace);
  lua_pop(state, 1);
}

/* The original must not raise an error while the events are given back. */
static int attach(lua_State *state) {
  const lp_recording *recording = lp_recording_of(state);
  luaL_checktype(state, 1, LUA_TFUNCTION);
  luaL_optstring(state, 2, NULL);
  give_events_back(state);
  attach_stand_in.original(state);
  if (recording != NULL) {
    take_events(state, recording->own);
  }
  return 0;
}

static int start_listening(lua_State *state) {
  lp_listener *listener = lua_touserdata(state, 1);
  listener->guards_attach = lp_stand_in_for(state, &attach_stand_in);
  take_events(state, listener);
  return 0;
}

bool lp_listen(lp_recording *recording, lua_State *state,
               lineprof_error *error) {
  lp_listener *listener = recording->own;
  lp_codes_start(&listener->codes, &recording->chunks, &recording->natives,
                 recording->global);
  return vm_protect(state, start_listening, listener) == LUA_OK ||
         lineprof_fail(error, LINEPROF_ERROR_MEMORY, "Lua is out of memory");
}

static int stop_listening(lua_State *state) {
  give_events_back(state);
  lp_step_aside(state, &attach_stand_in);
  return 0;
}

void lp_stop_listening(lp_recording *recording) {
  if (lp_codes_of(recording)->chunks != NULL) {
    vm_protect(recording->main, stop_listening, NULL);
    lp_codes_free(lp_codes_of(recording));
  }
}
