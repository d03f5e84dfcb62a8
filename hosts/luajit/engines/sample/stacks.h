/* A stack that is copied at one moment, and listed for the recorder later. */
#ifndef LINEPROF_LUAJIT_ENGINES_SAMPLE_STACKS_H
#define LINEPROF_LUAJIT_ENGINES_SAMPLE_STACKS_H

#include "engines/sample/copier.h"
#include "recording/recording.h"
#include "vm/sighting.h"

/* A function that calls itself from one place takes a single entry. */
enum { LP_KEPT_CALLS = 1024, LP_KEPT_THREADS = 8 };

typedef struct lp_kept_stack {
  vm_doing doing;
  bool compiler_is_off;
  size_t thread_count;
  const lua_State *threads[LP_KEPT_THREADS];
  size_t count; /* past the limit, the second half of `calls` is a ring */
  vm_call calls[LP_KEPT_CALLS]; /* the innermost first */
} lp_kept_stack;

/* Room for one walk. */
typedef struct lp_walker {
  vm_sighting sighting;
  lp_copier copier;
} lp_walker;

/*
 * Returns false if the stack was not whole. It is safe in a signal handler.
 * `registers` are NULL for a thread that sleeps.
 */
bool lp_keep_stack(lp_kept_stack *stack, lp_walker *walker,
                   const lp_recording *recording, const vm_extents *extents,
                   const lineprof_registers *registers);

/* The same for the calls of one thread, which fails unless it has yielded. */
bool lp_keep_suspended(lp_kept_stack *stack, lp_walker *walker,
                       const lp_recording *recording, lua_State *thread);

bool lp_are_same_stacks(const lp_kept_stack *one, const lp_kept_stack *other);

/* The session is held. */
lineprof_tracing lp_list_stack(const lp_kept_stack *stack, lp_copier *copier,
                               lp_recording *recording);

#endif
