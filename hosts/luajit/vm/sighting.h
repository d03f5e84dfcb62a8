/*
 * What a VM that has been stopped anywhere was doing, and its innermost call.
 * It reads only checked copies, and is safe in a signal handler.
 */
#ifndef LINEPROF_LUAJIT_VM_SIGHTING_H
#define LINEPROF_LUAJIT_VM_SIGHTING_H

#include "vm/traces.h"

typedef enum vm_doing {
  VM_IDLE,
  VM_INTERPRETING,
  VM_RUNNING_TRACE,
  VM_RUNNING_C,
  VM_COLLECTING,
  VM_COMPILING
} vm_doing;

typedef struct vm_sighting {
  vm_doing doing;
  bool compiler_is_off;
  vm_cursor cursor; /* torn if the call could not be found */
  raw_spot spot;
} vm_sighting;

/* With no `registers`, the VM's thread is asleep, and `extents` is not used. */
void vm_sight(vm_sighting *seen, const vm_reader *reader,
              const vm_global *global, const vm_extents *extents,
              const lineprof_registers *registers);

#endif
