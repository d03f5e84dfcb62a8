/* How far the collector has got. It is read in place, by the VM's thread. */
#ifndef LINEPROF_LUAJIT_VM_COLLECTOR_H
#define LINEPROF_LUAJIT_VM_COLLECTOR_H

#include "vm/live.h"

typedef struct vm_collector {
  unsigned char white; /* changes as each cycle ends its marking */
  unsigned char phase;
} vm_collector;

static inline vm_collector vm_collector_of(const vm_global *global) {
  return (vm_collector){RAW_GLOBAL(global)->white, RAW_GLOBAL(global)->phase};
}

/* Whether garbage that has been found is still being freed. */
static inline bool vm_is_sweeping(vm_collector collector) {
  enum { STRINGS = 3, OTHER_OBJECTS };
  return collector.phase == STRINGS || collector.phase == OTHER_OBJECTS;
}

static inline bool vm_is_generational(vm_collector collector) {
  (void)collector;
  return false;
}

/* Sets the size of the heap at which it next works, and returns the last. */
static inline uint64_t vm_hold_collector(vm_global *global,
                                         uint64_t threshold) {
  uint64_t last = RAW_GLOBAL(global)->threshold;
  RAW_GLOBAL(global)->threshold = threshold;
  return last;
}

#endif
