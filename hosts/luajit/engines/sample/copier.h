/* Each checked copy is a system call, so this copies whole blocks, and keeps
 * them. */
#ifndef LINEPROF_LUAJIT_ENGINES_SAMPLE_COPIER_H
#define LINEPROF_LUAJIT_ENGINES_SAMPLE_COPIER_H

#include "vm/reader.h"

enum { LP_BLOCK_COUNT = 64, LP_BLOCK_SIZE = 1024 };

typedef struct lp_copier {
  vm_memory memory;
  uintptr_t addresses[LP_BLOCK_COUNT];
  char blocks[LP_BLOCK_COUNT][LP_BLOCK_SIZE];
} lp_copier;

/* Forgets the blocks. With no recorder, the reader is safe in a signal handler.
 */
vm_reader lp_start_copying(lp_copier *copier, lineprof_recorder *recorder);

#endif
