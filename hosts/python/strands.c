/* It takes whole words, where the default takes bytes. */
#define HASH_FUNCTION(key, size, hash)                                         \
  ((hash) = (unsigned)(lineprof_hash(0, key, size) >> 32))

#include "strands.h"

enum { FIRST_CAPACITY = 32 };

static lp_strand *strands; /* the running one, and all that have frames */
static lp_strand *away;    /* of each other thread, the one that it runs */

bool lp_strands_grow(lp_strand *strand) {
  size_t depth = strand->frames ? (size_t)(strand->top - strand->frames) : 0;
  size_t capacity = 2 * depth + FIRST_CAPACITY;
  lineprof_session_lock(lp_current.session);
  lp_frame *frames = lineprof_resize(lp_current.recorder, strand->frames,
                                     capacity * sizeof *frames);
  lineprof_session_unlock(lp_current.session);
  if (frames != NULL) {
    strand->frames = frames;
    strand->top = frames + depth;
    strand->last = frames + capacity - 1;
  }
  return frames != NULL;
}

static void free_strand(lp_strand *strand) {
  lineprof_resize(lp_current.recorder, strand->frames, 0);
  free(strand);
}

static void remove_strand(lp_strand *strand) {
  lineprof_stack_free(lp_current.recorder, strand->frames->stack);
  HASH_DEL(strands, strand);
  free_strand(strand);
}

static lp_strand *add_strand(lp_strand_key key) {
  lp_strand *strand = calloc(1, sizeof *strand);
  lineprof_stack *stack = lineprof_stack_new(lp_current.recorder);
  if (strand != NULL && stack != NULL && lp_strands_grow(strand)) {
    strand->key = key;
    *strand->frames = (lp_frame){.stack = stack};
    HASH_ADD(hh, strands, key, sizeof key, strand);
    if (strand->hh.tbl != NULL) {
      return strand;
    }
    lineprof_resize(lp_current.recorder, strand->frames, 0);
  }
  lineprof_stack_free(lp_current.recorder, stack);
  free(strand);
  return NULL;
}

/* Python keeps that block for as long as the thread or the greenlet lives. */
static lp_strand_key key_of(const PyThreadState *thread) {
  const _PyStackChunk *root = thread->datastack_chunk;
  while (root != NULL && root->previous != NULL) {
    root = root->previous;
  }
  return (lp_strand_key){thread->id, root};
}

static lp_strand *take_away(uint64_t thread) {
  lp_strand **link = &away;
  while (*link != NULL && (*link)->key.thread != thread) {
    link = &(*link)->next_away;
  }
  lp_strand *strand = *link;
  *link = strand != NULL ? strand->next_away : NULL;
  return strand;
}

/* Returns the strand that the thread of `to` ran when it was last seen. */
static lp_strand *switch_thread(lp_strand *from, lp_strand *to) {
  lp_strand *last = take_away(to->key.thread);
  last = last != NULL ? last : to;
  if (from != NULL && !lp_is_empty(from)) {
    from->next_away = away;
    away = from;
  }
  lineprof_switch_thread(lp_current.recorder, last->frames->stack);
  return last;
}

/* The stacks of a greenlet's coroutines are suspended and resumed with it. */
static void switch_greenlet(const lp_strand *from, const lp_strand *to) {
  if (from->top->stack != from->frames->stack) {
    lineprof_switch(lp_current.recorder, from->frames->stack);
  }
  lineprof_transfer(lp_current.recorder, to->frames->stack);
  for (const lp_frame *frame = to->frames; frame->stack != to->top->stack;) {
    frame++;
    if (frame->stack != frame[-1].stack) {
      lineprof_switch(lp_current.recorder, frame->stack);
    }
  }
}

static void switch_to(lp_strand *to) {
  lp_strand *from = lp_current.strand;
  bool is_same_thread = from != NULL && from->key.thread == to->key.thread;
  const lp_strand *last = is_same_thread ? from : switch_thread(from, to);
  if (last != to) {
    switch_greenlet(last, to);
  }
  lp_current.strand = to;
  if (from != NULL && lp_is_empty(from)) {
    remove_strand(from);
  }
  lp_strands_report();
}

bool lp_strands_find(const PyThreadState *thread) {
  if (!lp_is_running()) {
    return false;
  }
  lp_strand_key key = key_of(thread);
  lp_strand *found = lp_current.strand;
  if (found == NULL || memcmp(&found->key, &key, sizeof key) != 0) {
    HASH_FIND(hh, strands, &key, sizeof key, found);
    if (found == NULL && (found = add_strand(key)) == NULL) {
      return false;
    }
    switch_to(found);
  }
  lp_current.thread = thread->id;
  lp_current.context = thread->context_ver;
  return true;
}

void lp_strands_report(void) {
  bool idle = lp_is_empty(lp_current.strand);
  lineprof_set_idle(lp_current.recorder, idle);
  if (lp_current.scope == LP_SCOPE_CHOSEN) {
    lineprof_session_set_wrapped(lp_current.session, !idle || away != NULL);
  }
}

bool lp_strands_are_empty(void) {
  return HASH_COUNT(strands) == 1 && lp_is_empty(lp_current.strand);
}

void lp_strands_forget_others(void) {
  lp_strand *strand = NULL;
  lp_strand *next = NULL;
  away = NULL;
  HASH_ITER(hh, strands, strand, next) {
    if (strand->key.thread != lp_current.thread) {
      remove_strand(strand);
    }
  }
  lp_strands_report();
}

void lp_strands_free(void) {
  lp_strand *strand = strands;
  HASH_CLEAR(hh, strands);
  while (strand != NULL) {
    lp_strand *next = strand->hh.next;
    free_strand(strand);
    strand = next;
  }
  away = NULL;
}
