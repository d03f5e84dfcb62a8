#include "engines/hook/probes.h"

#include "code/scratch.h"
#include "vm/portable.h"

typedef struct lp_probes {
  lua_State *thread; /* in the scratch state */
  lp_tracer tracer;
  lp_track track;
  const vm_frame *frames[4];
  lp_map functions;
} lp_probes;

/*
 * Returns the probes in the order of lineprof_probe, and then the two functions
 * that they call. Under a hook the processor predicts real code far worse than
 * a tight loop, so the first two mix their instructions and branch at random.
 * Padding that never runs makes Lua's searches for the lines after it longer.
 */
static const char program[] =
    "local body = [[\n"
    "  seed = (seed * 75 + 74) % 65537\n"
    "  local bits = seed % 4\n"
    "  local kind = node.kind\n"
    "  if bits < 2 then\n"
    "    a = node.left\n"
    "    b = list[2]\n"
    "  else\n"
    "    b = node.right\n"
    "  end\n"
    "  if kind == 'leaf' and seed > 16384 then\n"
    "    node.left = b\n"
    "  elseif a > 100 then\n"
    "    a = 0\n"
    "  end\n"
    "  local item = list[bits + 1]\n"
    "  if seed % 7 < 3 then\n"
    "    a = item\n"
    "    node.right = a\n"
    "  end\n"
    "  if item and seed % 5 == 0 then\n"
    "    b = node.left + 1\n"
    "    b = list[1]\n"
    "  end\n"
    "]]\n"
    "local function probe(lines, first_line, padding)\n"
    "  return (loadstring or load)(('\\n'):rep(first_line) .. [[\n"
    "    local node, list = {kind = 'leaf', left = 1, right = 2}, {1, 2, 3, "
    "4}\n"
    "    local seed = 1\n"
    "    return function(rounds)\n"
    "      local node, list, a, b = node, list, 1, 2\n"
    "      if not a then ]] .. ('a = 0 '):rep(padding) .. [[ end\n"
    "      for _ = 1, rounds do ]] .. lines .. ' end end')()\n"
    "end\n"
    "local function increment(x)\n"
    "  return x + 1\n"
    "end\n"
    "local abs = math.abs\n"
    "return {probe(body, 100, 0), probe(body:gsub('\\n', ' '), 200, 0),\n"
    "function(rounds)\n"
    "  local x = 0\n"
    "  for i = 1, rounds do\n"
    "    x = x + i\n"
    "  end\n"
    "end, function(rounds)\n"
    "  local x = 0\n"
    "  for _ = 1, rounds do\n"
    "    x = increment(x)\n"
    "  end\n"
    "end, function(rounds)\n"
    "  local x = 0\n"
    "  for i = 1, rounds do\n"
    "    x = abs(i)\n"
    "  end\n"
    "end, probe(body, 300, 50), increment, abs}";

enum { FUNCTION_COUNT = 8 };

static lineprof_function *add_script(const vm_proto *proto,
                                     lineprof_recorder *target) {
  vm_reader reader = {.recorder = target};
  vm_function function;
  lineprof_function *added = NULL;
  if (vm_read_function(&reader, proto, &function)) {
    lineprof_function_info info = {
        .source = lineprof_add_source(target, "probes", false, NULL, 0),
        .first_line = function.first_line,
        .last_line = function.last_line};
    added = lineprof_add_function(target, &info);
  }
  vm_release(&reader);
  return added;
}

static bool introduce(lp_probes *probes, int index, lineprof_recorder *target) {
  uintptr_t native = (uintptr_t)lua_tocfunction(probes->thread, index);
  const vm_proto *proto = native ? NULL : vm_proto_at(probes->thread, index);
  lineprof_function *function =
      native ? lineprof_add_native(target, native, "probe")
             : add_script(proto, target);
  lp_entry *entry = lp_map_put(&probes->functions,
                               native ? native : (uintptr_t)proto, 0, function);
  return entry != NULL && (entry->pointers[1] = function) != NULL;
}

static bool prepare_tracer(lp_probes *probes, lineprof_recorder *target) {
  for (int index = 1; probes->tracer.recorder != target; index++) {
    if (!introduce(probes, index, target)) {
      return false;
    }
    probes->tracer.recorder = index == FUNCTION_COUNT ? target : NULL;
  }
  probes->tracer.thread = probes->thread;
  probes->tracer.frame = probes->frames[0] = vm_top_frame(probes->thread);
  probes->track.depth = 0;
  return true;
}

static bool run(void *context, lineprof_probe probe, int rounds,
                lineprof_recorder *target) {
  lp_probes *probes = context;
  lua_State *thread = probes->thread;
  if (target != NULL && prepare_tracer(probes, target)) {
    lua_sethook(thread, lp_tracer_hook, LP_TRACER_MASK, probes->tracer.period);
  }
  lua_pushvalue(thread, (int)probe + 1);
  lua_pushinteger(thread, rounds);
  if (lua_pcall(thread, 1, 0, 0) != LUA_OK) {
    lua_pop(thread, 1);
  }
  lua_sethook(thread, NULL, 0, 0);
  return true;
}

static int new_thread(lua_State *scratch) {
  lp_probes *probes = lua_touserdata(scratch, 1);
  if (!lp_scratch_run(scratch, program)) {
    return 0;
  }
  lua_State *thread = lua_newthread(scratch);
  vm_register(scratch, probes);
  for (int index = 1; index <= FUNCTION_COUNT; index++) {
    lua_rawgeti(scratch, 2, index);
  }
  lua_xmove(scratch, probes->thread = thread, FUNCTION_COUNT);
  return 0;
}

static bool set_up(lp_probes *probes, lua_State *scratch) {
  if (vm_protect(scratch, new_thread, probes) != LUA_OK || !probes->thread) {
    return false;
  }
  probes->track = (lp_track){.frames = probes->frames, .capacity = 4};
  probes->tracer.track = &probes->track;
  probes->tracer.protos = probes->tracer.natives = &probes->functions;
  return lp_tracer_register(&probes->tracer, vm_global_of(scratch));
}

lp_probes *lp_probes_start(lp_recording *recording) {
  lp_probes *probes =
      lineprof_resize(recording->recorder, NULL, sizeof *probes);
  if (probes == NULL) {
    return NULL;
  }
  *probes = (lp_probes){0};
  lp_map_start(&probes->functions, recording->recorder);
  if (!set_up(probes, recording->scratch)) {
    lp_probes_free(probes);
    return NULL;
  }
  lineprof_calibrate(recording->recorder, run, probes);
  return probes;
}

void lp_probes_free(lp_probes *probes) {
  if (probes != NULL) {
    lp_tracer_unregister(&probes->tracer);
    lp_map_clear(&probes->functions);
    lineprof_resize(probes->functions.recorder, probes, 0);
  }
}
