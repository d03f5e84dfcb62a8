/* OS threads that hand a state over inside C functions, in a set order. */
#include "turns.h"

#include <semaphore.h>
#include <stdlib.h>

struct task {
  pthread_t own;
  sem_t turn;
  void (*body)(lua_State *);
  lua_State *thread;
  bool is_over;
};

static sem_t schedulers_turn;
static task *running;

static void await(sem_t *turn) {
  while (sem_wait(turn) != 0) {
  }
}

static void *run_body(void *argument) {
  task *self = argument;
  await(&self->turn);
  self->body(self->thread);
  self->is_over = true;
  sem_post(&schedulers_turn);
  return NULL;
}

task *task_new(void (*body)(lua_State *), lua_State *thread) {
  task *self = malloc(sizeof *self);
  REQUIRE(self != NULL);
  *self = (task){.body = body, .thread = thread};
  REQUIRE(sem_init(&self->turn, 0, 0) == 0);
  self->own = start_thread(run_body, self);
  return self;
}

bool task_take_turn(task *self) {
  running = self;
  sem_post(&self->turn);
  await(&schedulers_turn);
  return !self->is_over;
}

void task_park(void) {
  task *self = running;
  sem_post(&schedulers_turn);
  await(&self->turn);
}

void task_free(task *self) {
  join_thread(self->own);
  sem_destroy(&self->turn);
  free(self);
}

int main(void) {
  REQUIRE(sem_init(&schedulers_turn, 0, 0) == 0);
  return run_tests_of_turns();
}
