/* Fibers on one OS thread that leave Lua out of order. */
#include "turns.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define __sanitizer_start_switch_fiber(kept, stack, size) (void)(kept)
#define __sanitizer_finish_switch_fiber(kept, stack, size) (void)(kept)
#define ASAN_UNPOISON_MEMORY_REGION(stack, size)
#endif

enum { STACK_SIZE = 512 << 10 };

typedef struct fiber {
  ucontext_t context;
  const void *stack;
  size_t size;
} fiber;

struct task {
  fiber own;
  void (*body)(lua_State *);
  lua_State *thread;
  bool is_over;
};

static fiber scheduler;
static task *running;

static void switch_fiber(fiber *from, fiber *to) {
  void *kept = NULL;
  __sanitizer_start_switch_fiber(&kept, to->stack, to->size);
  REQUIRE(swapcontext(&from->context, &to->context) == 0);
  __sanitizer_finish_switch_fiber(kept, NULL, NULL);
}

static void run_body(void) {
  __sanitizer_finish_switch_fiber(NULL, &scheduler.stack, &scheduler.size);
  running->body(running->thread);
  running->is_over = true;
  task_park();
}

task *task_new(void (*body)(lua_State *), lua_State *thread) {
  task *self = malloc(sizeof *self);
  void *stack = mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(self != NULL && stack != MAP_FAILED);
  *self = (task){{.stack = stack, .size = STACK_SIZE}, body, thread, false};
  REQUIRE(getcontext(&self->own.context) == 0);
  self->own.context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_SIZE};
  makecontext(&self->own.context, run_body, 0);
  return self;
}

bool task_take_turn(task *self) {
  running = self;
  switch_fiber(&scheduler, &self->own);
  return !self->is_over;
}

void task_park(void) { switch_fiber(&running->own, &scheduler); }

/* Any pointer into the stack then faults. */
void task_free(task *self) {
  ASAN_UNPOISON_MEMORY_REGION(self->own.stack, STACK_SIZE);
  REQUIRE(munmap((void *)self->own.stack, STACK_SIZE) == 0);
  free(self);
}

int main(void) { return run_tests_of_turns(); }
