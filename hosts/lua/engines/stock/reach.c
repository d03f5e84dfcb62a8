#include "engines/stock/reach.h"

#include "vm/registers.h"

#include <errno.h>

enum { MOST_CANDIDATES = 16 };

/* No C stack is larger, so an address further off is on another. */
#define LARGEST_STACK ((uintptr_t)16 << 20)

static const vm_reader copies = {.copies = true};

typedef struct attempt {
  lp_stock *stock;
  lp_arming arming;
  const lineprof_registers *registers;
  uintptr_t here; /* on the C stack, above the frames of this search */
  vm_thread_view running[MOST_CANDIDATES];
  size_t count;
  bool runs_elsewhere;
  vm_frame_view elsewhere; /* a Lua function on top of such a thread */
} attempt;

/*
 * A protected call has its jump buffer on the stack that runs it. The next OS
 * thread's stack may follow this one's in memory, but errno lies between them.
 */
static bool runs_here(const attempt *self, const vm_thread_view *thread) {
  if (thread->protection == 0) {
    return thread->is_active && lp_stack_holds(self->here, thread->trace);
  }
  uintptr_t distance = thread->protection - self->here;
  return distance < LARGEST_STACK && distance < (uintptr_t)&errno - self->here;
}

static bool is_inside(const attempt *self, const vm_thread_view *one,
                      const vm_thread_view *other) {
  const lua_State *main = self->stock->recording->main;
  if (one->protection == 0 || other->protection == 0) {
    return one->protection == 0 ? one->address != main : other->address == main;
  }
  return one->protection < other->protection;
}

static void note_elsewhere(attempt *self, const vm_thread_view *thread) {
  vm_frame_view top;
  self->runs_elsewhere |= thread->is_active || thread->protection != 0;
  if (thread->is_active && vm_read_frame(&copies, thread, thread->top, &top) &&
      top.proto != NULL) {
    self->elsewhere = top;
  }
}

/* Keeps the innermost first. */
static void consider(attempt *self, lua_State *candidate) {
  vm_thread_view thread;
  if (!vm_read_thread(&copies, self->stock->recording->global, candidate,
                      &thread)) {
    return;
  }
  if (!runs_here(self, &thread)) {
    note_elsewhere(self, &thread);
    return;
  }
  self->running[self->count++] = thread;
  if (is_inside(self, &thread, &self->running[0])) {
    self->running[self->count - 1] = self->running[0];
    self->running[0] = thread;
  }
}

static bool read_top(const attempt *self, vm_frame_view *top) {
  return self->count > 0 &&
         vm_read_frame(&copies, self->running, self->running->top, top);
}

/* A Lua function on top of the main thread cannot be waiting for another. */
static void find_running(attempt *self) {
  lua_State *main = self->stock->recording->main;
  lua_State *candidates[MOST_CANDIDATES];
  vm_frame_view top;
  consider(self, main);
  if (self->stock->threads.count == 1 || (read_top(self, &top) && top.proto)) {
    return;
  }
  size_t count = lp_list_candidates(&self->stock->threads, main, self->here,
                                    candidates, MOST_CANDIDATES);
  for (size_t index = 0; index < count && self->count < MOST_CANDIDATES;
       index++) {
    if (candidates[index] != main) {
      consider(self, candidates[index]);
    }
  }
}

static void arm(const attempt *self, const vm_thread_view *thread) {
  lp_stock *stock = self->stock;
  if (lp_is_foreign(stock, thread->hook)) {
    return;
  }
  if (thread->hook == NULL ||
      vm_hook_mask(thread->address) != self->arming.mask) {
    vm_arm_hook(thread->address, stock->hook, self->arming.mask,
                self->arming.period);
  }
  lp_threads_mark(&stock->threads, thread->address, true);
}

/*
 * A word on the stack may be stale, which is harmless for a hook but not for a
 * frame. So an unprotected frame is written to only if the registers hold it.
 */
static bool may_trap(const attempt *self, const vm_frame_view *top) {
  const lineprof_registers *registers = self->registers;
  bool held = self->running->protection != 0;
  for (size_t index = 0; !held && registers && index < registers->count;
       index++) {
    const void *value = (const void *)registers->values[index];
    held = value == top->id ||
           (top->proto != NULL && vm_holds_counter(&copies, top->proto, value));
  }
  return held;
}

static void arm_idle_main(const attempt *self) {
  const lp_recording *recording = self->stock->recording;
  vm_thread_view main;
  if (self->arming.includes_idle && !self->runs_elsewhere &&
      vm_read_thread(&copies, recording->global, recording->main, &main)) {
    arm(self, &main);
  }
}

static lineprof_activity arm_running(attempt *self) {
  lp_stock *stock = self->stock;
  const vm_thread_view *innermost = self->running;
  vm_frame_view top = {.id = innermost->top};
  bool is_whole = read_top(self, &top);
  if (lp_is_foreign(stock, innermost->hook)) {
    return innermost->is_active ? LINEPROF_ACTIVITY_HIDDEN
                                : LINEPROF_ACTIVITY_IDLE;
  }
  /*
   * These two would show the hook to the program, or leave it half set. Lua may
   * look for a hook before their frame shows on the stack.
   */
  if (top.native == stock->get_hook || top.native == stock->set_hook ||
      vm_registers_hold(self->registers, (uintptr_t)stock->get_hook) ||
      vm_registers_hold(self->registers, (uintptr_t)stock->set_hook)) {
    return LINEPROF_ACTIVITY_RUNNING;
  }
  for (size_t index = 0; index < self->count; index++) {
    arm(self, &self->running[index]);
  }
  /* Two frames, in case the top one is already returning. */
  if (is_whole && may_trap(self, &top)) {
    vm_set_traps(innermost->address, 2);
  }
  if (self->registers && innermost->is_active && !stock->sighting.thread) {
    stock->sighting = (lp_sighting){innermost->address, top, *self->registers};
  }
  return innermost->is_active || self->count > 1 ? LINEPROF_ACTIVITY_RUNNING
                                                 : LINEPROF_ACTIVITY_IDLE;
}

lineprof_activity lp_reach(lp_stock *stock, lp_arming arming,
                           const lineprof_registers *registers) {
  if (!lp_recording_has_state(stock->recording)) {
    return LINEPROF_ACTIVITY_IDLE;
  }
  /* The VM is making or freeing a thread, and the next tick will reach it. */
  if (!lp_threads_try_lock(&stock->threads)) {
    return LINEPROF_ACTIVITY_RUNNING;
  }
  attempt self = {.stock = stock,
                  .arming = arming,
                  .registers = registers,
                  .here = registers != NULL
                              ? (uintptr_t)registers
                              : (uintptr_t)__builtin_frame_address(0)};
  lineprof_activity activity = LINEPROF_ACTIVITY_IDLE;
  find_running(&self);
  if (self.count > 0) {
    activity = arm_running(&self);
  } else {
    arm_idle_main(&self);
    if (registers != NULL) {
      lp_misses_add(&stock->misses, &self.elsewhere);
    }
  }
  lp_threads_unlock(&stock->threads);
  return activity;
}
