#include "engines/hook/probes.h"

#include "code/probe_program.h"
#include "vm/compiler.h"

static bool introduce(lp_probes *probes, int index) {
  lineprof_recorder *target = probes->chunks.recorder;
  uintptr_t native = (uintptr_t)vm_native_at(probes->thread, index);
  if (native != 0) {
    return lp_map_put(&probes->natives.rows, native, 0,
                      lineprof_add_native(target, native, "probe"));
  }
  vm_reader reader = {.recorder = target};
  vm_function function;
  vm_call call;
  const vm_proto *proto = vm_proto_at(probes->thread, index);
  lp_entry *entry = NULL;
  if (vm_read_call(&reader, proto, &call) &&
      vm_read_function(&reader, proto, &function)) {
    lp_chunks_add_under(&probes->chunks,
                        lineprof_add_source(target, "probes", false, NULL, 0),
                        &function, NULL);
    lp_code *code = lp_chunks_find(&probes->chunks, proto);
    entry = code ? lp_map_put(&probes->codes.bound, (uintptr_t)proto, 0, code)
                 : NULL;
  }
  if (entry != NULL) {
    entry->numbers[1] = call.stamp;
  }
  vm_release(&reader);
  return entry != NULL;
}

/* The target is the same in every run. */
static bool prepare(lp_probes *probes, lineprof_recorder *target) {
  if (probes->chunks.recorder != NULL) {
    return probes->tracer->is_recording;
  }
  lp_map_start(&probes->natives.rows, target);
  lp_map_start(&probes->natives.standard, target);
  bool is_ready = lp_chunks_start(&probes->chunks, target, NULL);
  lp_codes_start(&probes->codes, &probes->chunks, &probes->natives, NULL);
  is_ready = is_ready && lp_mirror_start(&probes->tracer->mirror,
                                         &probes->codes, probes->thread);
  for (int index = 1; is_ready && index <= LP_PROBE_FUNCTIONS; index++) {
    is_ready = introduce(probes, index);
  }
  return probes->tracer->is_recording = is_ready;
}

static bool run(void *context, lineprof_probe probe, int rounds,
                lineprof_recorder *target) {
  lp_probes *probes = context;
  lua_State *thread = probes->thread;
  if (target != NULL && prepare(probes, target)) {
    lua_sethook(thread, probes->hook, LUA_MASKLINE | LUA_MASKCOUNT, 1);
  }
  lp_run_probe(thread, probe, rounds);
  return true;
}

void lp_probes_start(lp_probes *probes, lineprof_recorder *recorder,
                     lua_State *scratch, lua_Hook hook, lp_tracer *tracer) {
  *probes = (lp_probes){.hook = hook, .tracer = tracer};
  vm_switch_compiler(scratch, false);
  if ((probes->thread = lp_probe_thread(scratch)) != NULL) {
    lineprof_calibrate(recorder, run, probes);
  }
}

void lp_probes_free(lp_probes *probes) {
  if (probes->chunks.recorder != NULL) {
    lp_mirror_free(&probes->tracer->mirror);
    lp_codes_free(&probes->codes);
    lp_natives_free(&probes->natives);
    lp_chunks_free(&probes->chunks);
  }
}
