/*
 * Finds the coroutines that an OS thread is running, from its C stack.
 *
 * Whatever runs a coroutine keeps its address on the stack or in a register, so
 * no symbol is needed and the heap is never searched. Any word may be stale or
 * mere data. The proof is in the coroutine: its jump buffer is on this stack.
 */
#ifndef LINEPROF_REMOTE_CHAIN_H
#define LINEPROF_REMOTE_CHAIN_H

#include "system/maps.h"
#include "system/memory.h"
#include "versions.h"

enum {
  REMOTE_LONGEST_CHAIN = 256, /* Lua stops at 200 */
  REMOTE_WINDOW_WORDS = 64 << 10
};

/* The part of a C stack that is in use, or its innermost 512 KiB. */
typedef struct remote_window {
  uintptr_t start;
  size_t count;
  const lineprof_registers *registers; /* or NULL */
  uintptr_t words[REMOTE_WINDOW_WORDS];
} remote_window;

typedef struct remote_suspects {
  size_t count;
  uintptr_t addresses[REMOTE_MOST_GATHERED];
  _Alignas(uintptr_t) char heads[REMOTE_MOST_GATHERED][REMOTE_HEAD_BYTES];
} remote_suspects;

typedef struct remote_chain {
  size_t count;
  bool has_stranger; /* something like a state that no version knows */
  bool has_unproven; /* a coroutine whose proof may be in a register */
  remote_coroutine links[REMOTE_LONGEST_CHAIN]; /* the innermost first */
} remote_chain;

/* Lists the addresses that could be objects. Their heads are left to fill. */
void remote_list_suspects(const remote_window *window, const remote_maps *maps,
                          remote_suspects *suspects);

void remote_find_chain(const remote_window *window,
                       const remote_suspects *suspects,
                       const remote_versions *versions,
                       const remote_target *target, remote_chain *chain);

#endif
