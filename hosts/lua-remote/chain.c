#include "chain.h"

#define LOWEST_ADDRESS ((uintptr_t)64 << 10)
#define HIGHEST_ADDRESS (UINTPTR_MAX >> (sizeof(uintptr_t) == 8 ? 16 : 0))

enum { SEEN_SLOTS = 2 * REMOTE_MOST_GATHERED };

static uintptr_t end_of(const remote_window *window) {
  return window->start + window->count * sizeof *window->words;
}

static bool is_inside(const remote_window *window, uintptr_t address) {
  return address >= window->start && address < end_of(window);
}

/* ---- Suspects ---------------------------------------------------------- */

typedef struct listing {
  const remote_window *window;
  const remote_maps *maps;
  remote_suspects *suspects;
  uint16_t seen[SEEN_SLOTS]; /* one more than a suspect's index */
} listing;

/*
 * An address in no known mapping may be in one that is newer than the list. But
 * a failed copy is slow, and many are stale ones with a zero over their low
 * half.
 */
static bool may_be_object(const listing *self, uintptr_t word) {
  if (word < LOWEST_ADDRESS || word > HIGHEST_ADDRESS ||
      word % sizeof word != 0 || is_inside(self->window, word)) {
    return false;
  }
  const remote_mapping *mapping = remote_find_mapping(self->maps, word);
  return mapping == NULL ? (uint32_t)word != 0
                         : (mapping->is_writable || mapping->file == 0) &&
                               !mapping->is_shared;
}

static void suspect(listing *self, uintptr_t word) {
  remote_suspects *suspects = self->suspects;
  if (suspects->count == REMOTE_MOST_GATHERED || !may_be_object(self, word)) {
    return;
  }
  size_t slot = (word * UINT64_C(0x9e3779b97f4a7c15) >> 40) % SEEN_SLOTS;
  for (; self->seen[slot] != 0; slot = (slot + 1) % SEEN_SLOTS) {
    if (suspects->addresses[self->seen[slot] - 1] == word) {
      return;
    }
  }
  suspects->addresses[suspects->count++] = word;
  self->seen[slot] = (uint16_t)suspects->count;
}

void remote_list_suspects(const remote_window *window, const remote_maps *maps,
                          remote_suspects *suspects) {
  const lineprof_registers *registers = window->registers;
  listing self = {.window = window, .maps = maps, .suspects = suspects};
  suspects->count = 0;
  for (size_t index = 0; registers && index < registers->count; index++) {
    suspect(&self, registers->values[index]);
  }
  for (size_t index = 0; index < window->count; index++) {
    suspect(&self, window->words[index]);
  }
}

/* ---- The chain --------------------------------------------------------- */

static bool holds(const uintptr_t *words, size_t count, uintptr_t word) {
  while (count > 0 && words[count - 1] != word) {
    count--;
  }
  return count > 0;
}

static bool has_trace(const remote_window *window, uintptr_t trace) {
  const lineprof_registers *registers = window->registers;
  return trace != 0 && (holds(window->words, window->count, trace) ||
                        (registers != NULL &&
                         holds(registers->values, registers->count, trace)));
}

/* A sleeping thread shows no registers, where its top frame may be. */
static bool runs_here(const remote_window *window,
                      const remote_coroutine *coroutine) {
  return coroutine->protection != 0
             ? is_inside(window, coroutine->protection)
             : has_trace(window, coroutine->trace) ||
                   has_trace(window, coroutine->caller_trace);
}

/*
 * Each resume is a protected call further down the C stack. Outside any, a main
 * thread is the outermost and another the innermost. A Lua function on top
 * cannot be waiting for anything.
 */
static bool is_outside(const remote_coroutine *one,
                       const remote_coroutine *other) {
  if (one->runs_script != other->runs_script) {
    return other->runs_script;
  }
  if (one->protection == 0 || other->protection == 0) {
    return one->protection == 0 ? one->is_main : !other->is_main;
  }
  return one->protection > other->protection;
}

static void add_link(remote_chain *chain, const remote_coroutine *coroutine) {
  size_t at = chain->count++;
  for (; at > 0 && is_outside(&chain->links[at - 1], coroutine); at--) {
    chain->links[at] = chain->links[at - 1];
  }
  chain->links[at] = *coroutine;
}

static bool recognise(const remote_versions *versions,
                      const remote_target *target, uintptr_t address,
                      const void *head, remote_coroutine *coroutine,
                      bool *has_stranger) {
  bool resembles = false;
  for (size_t index = 0; index < versions->count; index++) {
    const remote_version *version = versions->items[index].version;
    if (version->may_be_coroutine(head)) {
      if (version->recognise(target, address, coroutine)) {
        return true;
      }
      resembles |= version->resembles_state(target, address);
    }
  }
  *has_stranger |= resembles;
  return false;
}

void remote_find_chain(const remote_window *window,
                       const remote_suspects *suspects,
                       const remote_versions *versions,
                       const remote_target *target, remote_chain *chain) {
  chain->count = 0;
  chain->has_stranger = chain->has_unproven = false;
  for (size_t index = 0;
       index < suspects->count && chain->count < REMOTE_LONGEST_CHAIN;
       index++) {
    remote_coroutine coroutine;
    if (!recognise(versions, target, suspects->addresses[index],
                   suspects->heads[index], &coroutine, &chain->has_stranger) ||
        !coroutine.is_active) {
      continue;
    }
    if (runs_here(window, &coroutine)) {
      add_link(chain, &coroutine);
    } else {
      chain->has_unproven |= coroutine.protection == 0;
    }
  }
}
