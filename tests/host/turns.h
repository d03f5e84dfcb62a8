/*
 * Tasks that share one state, each on a C stack of its own, and take turns. A
 * task parks inside a C function, so they leave Lua in any order.
 */
#ifndef LINEPROF_TESTS_HOST_TURNS_H
#define LINEPROF_TESTS_HOST_TURNS_H

#include "fixture.h"

typedef struct task task;

/* Each kind of task has these four. */
task *task_new(void (*body)(lua_State *), lua_State *thread);
bool task_take_turn(task *self); /* false once its body has returned */
void task_park(void);
void task_free(task *self);

int run_tests_of_turns(void);

#endif
