/*
 * What each family's code.c defines, besides vm_effect_of and vm_flow_of, and
 * what they share.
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

/* In Lua 5.1: fills in `data_words`, once there are `lines`. */
bool raw_find_data_words(vm_reader *reader, const raw_proto *proto,
                         struct vm_function *function);

/* An opcode's entry in its version's table. */
typedef struct raw_row {
  const char *name;
  const char *operands;
} raw_row;

raw_row raw_row_of(size_t opcode);

#endif
