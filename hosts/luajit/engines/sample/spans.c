#include "engines/sample/spans.h"

#include "engines/shared/events.h"
#include "engines/shared/library.h"
#include "vm/collector.h"
#include "vm/portable.h"

/* Keys in the registry: the spanner, and a set of what must not be freed. */
static const char spanner_key;
static const char kept_key;

static const vm_reader in_place;

static lp_spanner *spanner_of(lua_State *state) {
  vm_push_registered(state, &spanner_key);
  lp_spanner *spanner = lua_touserdata(state, -1);
  lua_pop(state, 1);
  return spanner;
}

/* ---- What a trampoline calls ------------------------------------------- */

/* Whether the trampoline that called is further down its thread's stack too. */
static bool is_recursive(lua_State *state) {
  vm_cursor cursor;
  vm_start_in_place(&cursor, &in_place, state);
  vm_step_down(&cursor);
  const vm_proto *trampoline = cursor.call.proto;
  while (vm_has_call(&cursor) && cursor.thread == state) {
    vm_step_down(&cursor);
    if (vm_has_call(&cursor) && cursor.call.proto == trampoline) {
      return cursor.thread == state;
    }
  }
  return false;
}

static const lp_code *find_code(lp_recording *recording,
                                const vm_proto *proto) {
  vm_call call;
  return vm_read_call(&in_place, proto, &call)
             ? lp_codes_find(lp_codes_of(recording), &call)
             : NULL;
}

/* Nothing sees an error end a call, so its span is left out, when next met. */
static bool open_span(lp_spanner *spanner, lp_recording *recording,
                      lua_State *state, const vm_proto *proto) {
  lineprof_session_hold(recording->session);
  const lp_code *code = find_code(recording, proto);
  lp_entry *entry = code ? lp_map_put(&spanner->open, (uintptr_t)state,
                                      (uintptr_t)proto, NULL)
                         : NULL;
  if (entry != NULL) {
    lineprof_span_info info = {.function = code->function,
                               .coroutine = lp_coroutine_of(recording, state)};
    lineprof_span_abandon(recording->recorder,
                          (lineprof_span)entry->numbers[1]);
    entry->numbers[1] = (int64_t)lineprof_span_open(recording->recorder, &info);
  }
  lineprof_session_release(recording->session);
  return entry != NULL;
}

/* Returns its argument, or nil for a recursive call. */
static int begin(lua_State *state) {
  lp_spanner *spanner = spanner_of(state);
  const vm_proto *proto =
      lua_isfunction(state, 1) ? vm_proto_at(state, 1) : NULL;
  if (spanner == NULL || proto == NULL ||
      (lp_map_find(&spanner->open, (uintptr_t)state, (uintptr_t)proto) &&
       is_recursive(state)) ||
      !open_span(spanner, lp_recording_of(state), state, proto)) {
    lua_pushnil(state);
  }
  return 1;
}

static int finish(lua_State *state) {
  lp_spanner *spanner = lua_isfunction(state, 1) ? spanner_of(state) : NULL;
  lp_entry *entry = spanner ? lp_map_find(&spanner->open, (uintptr_t)state,
                                          (uintptr_t)vm_proto_at(state, 1))
                            : NULL;
  if (entry != NULL) {
    lineprof_span_finish(lp_recording_of(state)->recorder,
                         (lineprof_span)entry->numbers[1]);
    lp_map_remove(&spanner->open, entry);
  }
  return lua_gettop(state) > 0 ? lua_gettop(state) - 1 : 0;
}

/* ---- Keeping trampolines out of a dump --------------------------------- */

static int dump(lua_State *state);

static lp_stand_in dump_stand_in = {
    .library = "string", .name = "dump", .replacement = dump};

static void put_all(const lp_spanner *spanner, bool is_in) {
  for (size_t index = 0; index < spanner->count; index++) {
    vm_put_trampoline(&spanner->trampolines[index], is_in);
  }
}

static int call_dump(lua_State *state) { return dump_stand_in.original(state); }

/*
 * A cache of bytecode would keep them for good. No finalizer may run meanwhile,
 * and the dump of a trampoline itself has to stay one.
 */
static int dump(lua_State *state) {
  const lp_spanner *spanner = spanner_of(state);
  vm_call call = {0};
  if (spanner == NULL || !lua_isfunction(state, 1) ||
      !vm_read_call(&in_place, vm_proto_at(state, 1), &call) ||
      call.is_trampoline) {
    return call_dump(state);
  }
  lua_pushcfunction(state, call_dump);
  lua_insert(state, 1);
  uint64_t threshold = vm_hold_collector(vm_global_of(state), UINT64_MAX);
  put_all(spanner, false);
  int status = lua_pcall(state, lua_gettop(state) - 1, 1, 0);
  put_all(spanner, true);
  vm_hold_collector(vm_global_of(state), threshold);
  return status == LUA_OK ? 1 : lua_error(state);
}

/* ---- Setting up -------------------------------------------------------- */

/* Pushes the table that strings are indexed in, or fails. */
static bool push_string_methods(lua_State *state) {
  lua_pushliteral(state, "");
  return luaL_getmetafield(state, -1, "__index") && lua_istable(state, -1);
}

/* A plain field, so that no metamethod of the program's ever sees the key. */
static bool set_up(lp_spanner *spanner, lp_recording *recording,
                   lua_State *state) {
  int top = lua_gettop(state);
  bool has_methods = push_string_methods(state);
  if (has_methods) {
    lua_pushliteral(state, VM_TRAMPOLINE_KEY);
    lua_newtable(state);
    lua_pushcfunction(state, begin);
    lua_setfield(state, -2, "begin");
    lua_pushcfunction(state, finish);
    lua_setfield(state, -2, "finish");
    lua_rawset(state, -3);
    lp_map_start(&spanner->open, recording->recorder);
    lua_pushlightuserdata(state, spanner);
    vm_register(state, &spanner_key);
    lp_stand_in_for(state, &dump_stand_in);
  }
  lua_settop(state, top);
  return has_methods;
}

/* Pops a value, which then lasts as long as the state. */
static void keep(lua_State *state) {
  vm_push_registered(state, &kept_key);
  if (lua_isnil(state, -1)) {
    lua_newtable(state);
    lua_replace(state, -2);
    lua_pushvalue(state, -1);
    vm_register(state, &kept_key);
  }
  lua_insert(state, -2);
  lua_pushboolean(state, true);
  lua_rawset(state, -3);
  lua_pop(state, 1);
}

/* It also makes room for the trampoline. */
static bool will_follow(lp_spanner *spanner, lp_recording *recording,
                        const vm_proto *proto) {
  lineprof_session_hold(recording->session);
  const lp_code *code = find_code(recording, proto);
  bool is_wanted =
      code != NULL && lineprof_is_span(code->function) &&
      lp_make_room(recording->recorder, &spanner->trampolines, spanner->count,
                   &spanner->capacity, sizeof(vm_trampoline));
  lineprof_session_release(recording->session);
  return is_wanted;
}

static void add_children(lp_spanner *spanner, lp_recording *recording,
                         lua_State *state, const vm_proto *parent) {
  size_t position = 0;
  for (const vm_proto *child; (child = vm_child_of(parent, &position));) {
    add_children(spanner, recording, state, child);
    if (!will_follow(spanner, recording, child)) {
      continue;
    }
    if (spanner_of(state) == NULL && !set_up(spanner, recording, state)) {
      lineprof_session_lock(recording->session);
      lp_note_unfollowed(recording->recorder);
      lineprof_session_unlock(recording->session);
      return;
    }
    lua_pushvalue(state, 1);
    keep(state);
    vm_trampoline made = vm_make_trampoline(state, parent, child);
    keep(state);
    vm_put_trampoline(&made, true);
    spanner->trampolines[spanner->count++] = made;
  }
}

void lp_spanner_add_chunk(lp_spanner *spanner, lp_recording *recording,
                          lua_State *state) {
  add_children(spanner, recording, state, vm_proto_at(state, 1));
}

static int take_down(lua_State *state) {
  lua_pushnil(state);
  vm_register(state, &spanner_key);
  lp_step_aside(state, &dump_stand_in);
  if (push_string_methods(state)) {
    lua_pushliteral(state, VM_TRAMPOLINE_KEY);
    lua_pushboolean(state, false);
    lua_rawset(state, -3);
  }
  return 0;
}

void lp_spanner_stop(lp_spanner *spanner, lp_recording *recording) {
  if (spanner->open.recorder != NULL) {
    vm_protect(recording->main, take_down, NULL);
    lp_map_clear(&spanner->open);
  }
  lineprof_resize(recording->recorder, spanner->trampolines, 0);
}
