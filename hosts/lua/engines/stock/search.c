#include "engines/stock/search.h"

/* A piece is copied at once, and never crosses into a page that is missing. */
enum { PIECE = 2048, SEARCHED = 64 << 10 };

/* Addresses further apart than this are on the stacks of different threads. */
#define SAME_STACK ((uintptr_t)4 << 20)

/* Calls `visit` with each word, until that returns true. */
static bool search_stack(uintptr_t from, bool (*visit)(void *, void *),
                         void *context) {
  void *words[PIECE / sizeof(void *)];
  from -= from % sizeof *words;
  for (uintptr_t end = from + SEARCHED, size = 0; from < end; from += size) {
    size = PIECE - from % PIECE;
    size_t count = lineprof_copy_memory(words, (const void *)from, size)
                       ? size / sizeof *words
                       : 0;
    for (size_t index = 0; index < count; index++) {
      if (visit(context, words[index])) {
        return true;
      }
    }
  }
  return false;
}

static bool is_same_word(void *wanted, void *word) { return word == wanted; }

bool lp_stack_holds(uintptr_t stack, const void *word) {
  return search_stack(stack, is_same_word, (void *)word);
}

typedef struct gathering {
  const lp_threads *threads;
  lua_State **found;
  size_t count;
  size_t room;
} gathering;

static bool gather(void *context, void *word) {
  gathering *self = context;
  if (lp_place_of(self->threads, word) == NULL) {
    return false;
  }
  size_t index = 0;
  self->found[self->count] = word;
  while (self->found[index] != word) {
    index++;
  }
  self->count += index == self->count;
  return self->count == self->room;
}

size_t lp_list_candidates(const lp_threads *threads, lua_State *main,
                          uintptr_t stack, lua_State **candidates,
                          size_t room) {
  if (threads->count <= room) {
    for (size_t index = 0; index < threads->count; index++) {
      candidates[index] = threads->all[index];
    }
    return threads->count;
  }
  gathering self = {threads, candidates, 1, room};
  candidates[0] = main;
  search_stack(stack, gather, &self);
  return self.count;
}

/*
 * Each resume is a protected call further down the C stack. A thread outside
 * any is the outermost if it is the main one, and else the innermost.
 */
static void add_link(lp_chain *chain, const vm_thread_view *thread,
                     const lua_State *main) {
  uintptr_t depth = thread->protection;
  depth = depth == 0 && thread->address == main ? UINTPTR_MAX : depth;
  size_t at = chain->count++;
  for (; at > 0 && chain->links[at - 1].depth < depth; at--) {
    chain->links[at] = chain->links[at - 1];
  }
  chain->links[at] = (struct lp_link){thread->address, depth};
}

static bool is_near(uintptr_t depth, uintptr_t stack) {
  return depth == 0 || depth == UINTPTR_MAX ||
         depth - stack + SAME_STACK < 2 * SAME_STACK;
}

/* If none is near, the state has moved to another OS thread. */
static void keep_near(lp_chain *chain, uintptr_t stack) {
  size_t kept = 0;
  for (size_t index = 0; index < chain->count; index++) {
    if (is_near(chain->links[index].depth, stack)) {
      chain->links[kept++] = chain->links[index];
    }
  }
  chain->count = kept > 0 ? kept : chain->count;
}

static void add_active(lp_chain *chain, const vm_reader *reader,
                       const vm_global *global, lua_State *const *threads,
                       size_t count, const lua_State *main) {
  for (size_t index = 0; index < count && chain->count < LP_LONGEST_CHAIN;
       index++) {
    vm_thread_view thread;
    if ((reader->copies || vm_is_active(threads[index])) &&
        vm_read_thread(reader, global, threads[index], &thread) &&
        thread.is_active) {
      add_link(chain, &thread, main);
    }
  }
}

void lp_find_chain(lp_threads *threads, const vm_reader *reader,
                   const vm_global *global, lua_State *main, uintptr_t stack,
                   lp_chain *chain) {
  lua_State *candidates[LP_LONGEST_CHAIN];
  size_t count = 0;
  chain->count = 0;
  lp_threads_lock(threads);
  if (reader->copies) {
    /* The VM has since gone deeper than `stack`, or returned a little. */
    count = lp_list_candidates(threads, main, stack - SEARCHED * 3 / 4,
                               candidates, LP_LONGEST_CHAIN);
  } else {
    add_active(chain, reader, global, threads->all, threads->count, main);
  }
  lp_threads_unlock(threads);
  add_active(chain, reader, global, candidates, count, main);
  keep_near(chain, stack);
}
