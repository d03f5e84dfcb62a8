/*
 * The calls of each thread, as the recorder has been told of them. LuaJIT
 * reports no errors, no switches and no returns from C, so the mirror is put
 * right whenever an instruction is not where it was expected.
 */
#ifndef LINEPROF_LUAJIT_ENGINES_HOOK_MIRROR_H
#define LINEPROF_LUAJIT_ENGINES_HOOK_MIRROR_H

#include "code/codes.h"

typedef struct lp_mirrored {
  size_t running_place; /* as vm_running_place gives it, once it has run */
  const uint32_t *first_instruction;
  size_t size;         /* of its code; 0 unless it is expected to run */
  const lp_code *code; /* NULL for a native function */
  int line;
  int last_instruction; /* INT_MAX if Lua code has run above it since */
  bool has_branched;    /* so the next instruction may be its first again */
  bool is_replaced;     /* by a tail call */
  size_t place;
  vm_call call;
} lp_mirrored;

typedef struct lp_track {
  lua_State *thread;
  lineprof_stack *stack;
  lp_mirrored *calls; /* from 1 */
  size_t depth;
  size_t capacity;
  int wrappers;
  bool is_live;             /* it runs, or waits for one that it resumed */
  struct lp_track *beneath; /* while it is live */
} lp_track;

typedef struct lp_mirror {
  lua_State *thread; /* these two are the running track's */
  lp_mirrored *top;
  lp_track *track;
  lineprof_recorder *recorder;
  lineprof_session *session; /* NULL if every function is known already */
  lp_codes *codes;
  lua_CFunction launcher;
  int wrappers; /* the calls of lineprof.wrap's function on live tracks */
  lp_track main;
  lp_map others;        /* a thread -> its track */
  lp_mirrored *missing; /* what one search has found, innermost first */
  size_t missing_capacity;
} lp_mirror;

bool lp_mirror_start(lp_mirror *mirror, lp_codes *codes, lua_State *main);
void lp_mirror_free(lp_mirror *mirror);

/* For a thread that is being freed, or anything else. */
void lp_mirror_forget(lp_mirror *mirror, lua_State *thread);

typedef enum lp_arrival { LP_CALLED, LP_TAIL_CALLED, LP_FOUND } lp_arrival;

/* A tail call replaces the top entry. It fails when out of memory. */
bool lp_mirror_push(lp_mirror *mirror, const lp_mirrored *entry,
                    lp_arrival how);
void lp_mirror_return(lp_mirror *mirror);

/* The running thread is about to yield. */
void lp_mirror_yield(lp_mirror *mirror);

/* In a hook: makes `top` the running function, or fails. */
bool lp_mirror_catch_up(lp_mirror *mirror, lua_State *state);

#endif
