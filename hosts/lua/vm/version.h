/*
 * What each version's folder defines, besides its mirror and the two functions
 * vm_effect_of and vm_flow_of.
 */
#ifndef LINEPROF_LUA_VM_VERSION_H
#define LINEPROF_LUA_VM_VERSION_H

#include "vm/mirror.h"
#include "vm/reader.h"

struct vm_function;

/* Fills in `lines`, and folds Lua's own form of them into the fingerprint. */
bool raw_read_lines(vm_reader *reader, const raw_proto *proto,
                    struct vm_function *function);

/* An instruction, as a disassembler shows it. */
typedef struct raw_spelling {
  const char *name;
  int numbers[3];
  int number_count;
  bool flag;
  int constant; /* the index of one that it names, or -1 */
  int target;   /* where it jumps to, from 1; or 0 */
} raw_spelling;

raw_spelling raw_spell(const struct vm_function *function, int at);

#endif
