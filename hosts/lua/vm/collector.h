/* How far Lua's collector has got. It is read in place, by the VM's thread. */
#ifndef LINEPROF_LUA_VM_COLLECTOR_H
#define LINEPROF_LUA_VM_COLLECTOR_H

#include "vm/live.h"

typedef struct vm_collector {
  unsigned char white; /* changes as each cycle ends its marking */
  unsigned char phase;
  unsigned char mode;
} vm_collector;

static inline vm_collector vm_collector_of(const vm_global *global) {
  const raw_global *raw = RAW_GLOBAL(global);
#if LUA_VERSION_NUM == 501
  return (vm_collector){raw->current_white, raw->collector_phase, 0};
#else
  const unsigned char *modes = raw->collector_modes;
  return (vm_collector){modes[0], modes[1], modes[2]};
#endif
}

/* Whether garbage that has been found is still being freed. */
static inline bool vm_is_sweeping(vm_collector collector) {
  const int first = VM_IS_CLASSIC ? 2 : 3;
  const int count = LUA_VERSION_NUM == 501 ? 2 : LUA_VERSION_NUM == 502 ? 3 : 4;
  return collector.phase >= first && collector.phase < first + count;
}

/* Whether an object has been found to be garbage, and waits to be freed. */
static inline bool vm_is_garbage(const vm_global *global, const void *object) {
  const int whites = VM_IS_CLASSIC ? 0x03 : 0x18;
  return ((const raw_object *)object)->marks & ~vm_collector_of(global).white &
         whites;
}

/* Whether most of its cycles pass over old objects. */
static inline bool vm_is_generational(vm_collector collector) {
  return LUA_VERSION_NUM == 502 ? collector.mode == 2
                                : !VM_IS_CLASSIC && collector.mode != 0;
}

#endif
