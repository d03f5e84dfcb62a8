#include "engines/hook/probes.h"

#include "code/probe_program.h"

typedef struct lp_probes {
  lua_State *thread; /* in the scratch state */
  lp_tracer tracer;
  lp_track track;
  const vm_frame *frames[4];
  lp_map functions;
} lp_probes;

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
    probes->tracer.recorder = index == LP_PROBE_FUNCTIONS ? target : NULL;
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
  lp_run_probe(thread, probe, rounds);
  return true;
}

static bool set_up(lp_probes *probes, lua_State *scratch) {
  if ((probes->thread = lp_probe_thread(scratch)) == NULL) {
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
