/*
 * A strand is one stack of Python frames: a thread's, or a greenlet's. Python
 * reports no switch between them, so each event first checks whose it is.
 *
 * The host mirrors the frames that it has told the recorder of. An event that
 * does not fit the mirror shows that some were missed, and the mirror is then
 * made again from Python's own frames.
 */
#ifndef LINEPROF_PYTHON_STRANDS_H
#define LINEPROF_PYTHON_STRANDS_H

#include "host.h"

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

typedef struct lp_frame {
  const PyCodeObject *code; /* only compared; NULL for a native function */
  lineprof_function *function;
  int line;
  bool is_marked;
  lineprof_stack *stack; /* where it and its callees are, or the caller's */
} lp_frame;

typedef struct lp_strand_key {
  uint64_t thread;
  const void *root; /* the first block of memory for its frames */
} lp_strand_key;

typedef struct lp_strand {
  lp_frame *top;
  lp_frame *frames; /* the first only holds the strand's own stack */
  lp_frame *last;
  lp_strand_key key;
  struct lp_strand *next_away;
  UT_hash_handle hh;
} lp_strand;

bool lp_strands_find(const PyThreadState *thread);

/* Returns false if there is no recording, or no memory for the strand. */
static inline bool lp_strands_follow(const PyThreadState *thread) {
  /* A switch of greenlets changes the context's version. */
  return (thread->id == lp_current.thread &&
          thread->context_ver == lp_current.context) ||
         lp_strands_find(thread);
}

static inline bool lp_is_empty(const lp_strand *strand) {
  return strand->top == strand->frames;
}

/* Tells the core what runs, once a strand has become or ceased to be empty. */
void lp_strands_report(void);

bool lp_strands_grow(lp_strand *strand);
bool lp_strands_are_empty(void);

/* In a forked child, where only the calling thread goes on. */
void lp_strands_forget_others(void);

/* The recorder frees their stacks. It calls nothing of Python's. */
void lp_strands_free(void);

#endif
