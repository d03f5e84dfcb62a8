/*
 * What the host asks of one version of Lua. Each version is a plug-in, compiled
 * from the seam and with that Lua's compiler, which checks source text.
 */
#ifndef LINEPROF_REMOTE_VERSION_VERSION_H
#define LINEPROF_REMOTE_VERSION_VERSION_H

#include "base/map.h"
#include "code/elsewhere.h"
#include "vm/reader.h"

enum { REMOTE_HEAD_BYTES = 16, REMOTE_DEEPEST = 4096 };

typedef struct remote_version remote_version;

/* A file of machine code. */
typedef struct remote_place {
  const char *name;
  uintptr_t base;
  uintptr_t end;
} remote_place;

/* The process that is being read. */
typedef struct remote_target {
  vm_memory memory;       /* as it was when the sample first read it */
  vm_memory live;         /* as it is now */
  const uint64_t *doubts; /* grows with each copy made while the thread ran */
  lp_elsewhere elsewhere;
  const char *first_directory;
  lp_map *natives; /* a C function -> its row, and whether a table has it */

  /* Given the context of `elsewhere`. */
  remote_place (*locate)(void *context, uintptr_t address);
} remote_target;

/* A thread of Lua's: a coroutine, or a state's main one. */
typedef struct remote_coroutine {
  const remote_version *version;
  uintptr_t address;
  uintptr_t protection; /* as in vm_thread_view, like the next */
  uintptr_t trace;
  uintptr_t caller_trace; /* the same for the frame under a C function, or 0 */
  bool is_main;
  bool is_active;
  bool runs_script; /* a Lua function is on top */
} remote_coroutine;

/* A frame, as it was copied. */
typedef struct remote_call {
  const remote_version *version;
  uintptr_t coroutine;
  const void *id;
  const void *proto;
  uintptr_t native;
  const void *saved_counter;
  int instruction;
  bool is_first; /* of a main thread */
} remote_call;

typedef struct remote_calls {
  size_t count;
  bool is_cut; /* the outer ones did not fit */
  int novelties;
  remote_call items[REMOTE_DEEPEST]; /* the innermost first */
} remote_calls;

/* Where the processor was in the innermost call. */
typedef struct remote_position {
  const lineprof_registers *registers;
  remote_place lua; /* the file with Lua's own machine code */
} remote_position;

struct remote_version {
  const char *build; /* LINEPROF_VERSION */
  const char *name;  /* such as "Lua 5.4" */

  /* Returns what the last two are given as `self`, or NULL. */
  void *(*open)(lineprof_recorder *recorder);
  void (*close)(void *self);

  bool (*may_be_coroutine)(const void *head);
  bool (*resembles_state)(const remote_target *target, uintptr_t address);
  bool (*recognise)(const remote_target *target, uintptr_t address,
                    remote_coroutine *coroutine);

  /* Appends the frames, and fails if they are torn. This one is quick. */
  bool (*list_calls)(void *self, const remote_target *target, uintptr_t address,
                     remote_calls *calls);

  /*
   * Fails if the function is torn. It may read files, so the thread should be
   * running again. `position` may be NULL. A call that is to be left out gets
   * no function.
   */
  bool (*describe)(void *self, const remote_target *target,
                   const remote_call *call, const remote_position *position,
                   lineprof_frame *frame);
};

LINEPROF_API extern const remote_version lineprof_remote_version;

#endif
