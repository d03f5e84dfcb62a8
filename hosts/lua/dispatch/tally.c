/*
 * Lua's line hook fires when an instruction is on another line than the one
 * fetched before it, or is not after it. So each way into an instruction is
 * either always a hit or never one. Jumps are counted as they are taken, and
 * what is left of an instruction's fetches fell through to it. Working back
 * from the fetches keeps this exact when an error cuts a line short.
 */
#include "dispatch/tally.h"

#include "dispatch/disassembly.h"

#include <string.h>

lp_tally *lp_tally_new(lineprof_recorder *recorder, const lp_code *code,
                       const vm_proto *proto) {
  size_t count = (size_t)code->size;
  size_t head = sizeof(lp_tally) + (count + 1) * sizeof(lineprof_counter);
  lp_tally *tally =
      lineprof_resize(recorder, NULL, head + count * sizeof(uint32_t));
  if (tally == NULL) {
    return NULL;
  }
  memset(tally, 0, head);
  tally->code = code;
  tally->instructions = memcpy(tally->counters + count + 1, proto->instructions,
                               count * sizeof(uint32_t));
  lp_disassemble(recorder, code, proto);
  return tally;
}

/* The ways into one instruction, other than falling through. */
typedef struct arrivals {
  int64_t jumps;
  int64_t hits;
} arrivals;

static int64_t fetched(const lp_tally *tally, int at) {
  return (int64_t)tally->counters[at + 1].fetched;
}

static int64_t taken(const lp_tally *tally, int at) {
  return (int64_t)tally->counters[at + 1].taken;
}

/* Returns how often the instruction jumped, and where to. */
static int64_t jump_from(const lp_tally *tally, int at, int *target) {
  uint32_t code = tally->instructions[at];
  if (vm_is_test(code)) {
    *target = at + 2 + vm_jump(tally->instructions[at + 1]);
    return taken(tally, at);
  }
  switch (vm_opcode_of(code)) {
  case VM_JMP:
    *target = at + 1 + vm_jump(code);
    return fetched(tally, at);
  case VM_LFALSESKIP:
    *target = at + 2;
    return fetched(tally, at);
  case VM_FORLOOP:
  case VM_TFORLOOP:
    *target = at + 1 - vm_wide(code);
    return taken(tally, at);
  case VM_FORPREP:
    *target = at + 2 + vm_wide(code);
    return taken(tally, at);
  case VM_TFORPREP: /* it runs the TFORCALL itself, with no fetch */
    *target = at;
    return 0;
  default: /* only an instruction that was run again has any */
    *target = at;
    return taken(tally, at);
  }
}

/* Whether the one before does this instruction's work, with no fetch. */
static bool is_skipped(const lp_tally *tally, int at) {
  vm_opcode opcode = vm_opcode_of(tally->instructions[at]);
  return opcode == VM_EXTRAARG || opcode == VM_TFORLOOP ||
         (at > 0 && vm_is_test(tally->instructions[at - 1]));
}

static int64_t fell_through(const lp_tally *tally, const arrivals *into,
                            int at) {
  int64_t rest = fetched(tally, at) - into[at].jumps;
  return rest > 0 ? rest : 0;
}

static int64_t hits_at(const lp_tally *tally, const arrivals *into, int at) {
  int first = vm_opcode_of(tally->instructions[0]) == VM_VARARGPREP;
  if (at <= first) {
    return at == first ? fetched(tally, at) : 0;
  }
  const int *lines = tally->code->lines;
  int before = is_skipped(tally, at - 1) ? at - 2 : at - 1;
  int64_t hits = into[at].hits;
  if (lines[before] != lines[at]) {
    hits += fell_through(tally, into, at);
  }
  /* A hook can raise an error between a jump and its target. */
  return hits < fetched(tally, at) ? hits : fetched(tally, at);
}

/* What the loop does with no fetch has run all the same. */
static int64_t executions(const lp_tally *tally, const arrivals *into, int at) {
  uint32_t code = tally->instructions[at];
  switch (vm_opcode_of(code)) {
  case VM_EXTRAARG:
    return fetched(tally, at - 1);
  case VM_TFORLOOP:
    return taken(tally, at) + fell_through(tally, into, at + 1);
  case VM_TFORCALL: /* the first call is made by a TFORPREP that did not fail */
    return fetched(tally, at) +
           taken(tally, at + 1 - vm_wide(tally->instructions[at + 1]));
  default: /* a test's jump is fetched only if the test yielded */
    return fetched(tally, at) +
           (is_skipped(tally, at) ? taken(tally, at - 1) : 0);
  }
}

void lp_tally_report(const lp_tally *tally, lineprof_recorder *recorder) {
  const lp_code *code = tally->code;
  size_t size = (size_t)code->size * sizeof(arrivals);
  arrivals *into = lineprof_resize(recorder, NULL, size);
  if (into == NULL) {
    return;
  }
  memset(into, 0, size);
  for (int at = 0; at < code->size; at++) {
    int target = 0;
    int64_t count = jump_from(tally, at, &target);
    into[target].jumps += count;
    if (target <= at || code->lines[target] != code->lines[at]) {
      into[target].hits += count;
    }
  }
  for (int at = 0; at < code->size; at++) {
    lineprof_add_hits(recorder, code->function, code->lines[at],
                      hits_at(tally, into, at));
    lineprof_set_executions(code->function, at + 1,
                            executions(tally, into, at));
  }
  lineprof_resize(recorder, into, 0);
}
