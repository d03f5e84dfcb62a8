#include "stock/threads.h"

#include "recording.h"

#include <errno.h>
#include <sched.h>

/* No C stack is larger, so an address this near is on the handler's own. */
#define STACK_REACH ((uintptr_t)16 << 20)

static bool try_lock(lp_threads *threads) {
  return !atomic_exchange_explicit(&threads->locked, true,
                                   memory_order_acquire);
}

void lp_threads_lock(lp_threads *threads) {
  while (!try_lock(threads)) {
    sched_yield();
  }
}

void lp_threads_unlock(lp_threads *threads) {
  atomic_store_explicit(&threads->locked, false, memory_order_release);
}

static lp_entry *place_of(const lp_threads *threads, const void *thread) {
  return lp_map_find(&threads->places, (uintptr_t)thread, 0);
}

static void swap(lp_threads *threads, size_t one, size_t other) {
  if (one != other) {
    vm_thread *thread = threads->all[one];
    threads->all[one] = threads->all[other];
    threads->all[other] = thread;
    place_of(threads, threads->all[one])->numbers[1] = (int64_t)one;
    place_of(threads, thread)->numbers[1] = (int64_t)other;
  }
}

/* Returns the thread's index, among those that may lack the hook. */
static size_t demote(lp_threads *threads, const lp_entry *place) {
  size_t index = (size_t)place->numbers[1];
  if (index >= threads->hooked_count) {
    return index;
  }
  swap(threads, index, --threads->hooked_count);
  return threads->hooked_count;
}

static void add(lp_recording *recording, vm_thread *thread) {
  lp_threads *threads = &recording->threads;
  lp_entry *place = NULL;
  lp_threads_lock(threads);
  if (lp_make_room(recording->recorder, &threads->all, threads->count,
                   &threads->capacity, sizeof(vm_thread *)) &&
      (place = lp_map_add(&threads->places, (uintptr_t)thread, 0))) {
    place->numbers[1] = (int64_t)threads->count;
    threads->all[threads->count++] = thread;
  }
  lp_threads_unlock(threads);
}

void lp_threads_add_new(lp_recording *recording, void *block) {
  /* Lua has yet to fill it in, and a timer may look at it before then. */
  vm_thread *thread = block;
  thread->status = LUA_OK;
  thread->frame = NULL;
  add(recording, thread);
}

void lp_threads_remove(lp_recording *recording, void *thread) {
  lp_threads *threads = &recording->threads;
  lp_entry *place = place_of(threads, thread);
  if (recording->wrapper_thread == thread) {
    recording->wrapper_thread = recording->main;
  }
  if (place == NULL) {
    return;
  }
  if (place->pointers[0] != NULL) {
    recording->engine->thread_freed(recording, place->pointers[0]);
  }
  lp_threads_lock(threads);
  swap(threads, demote(threads, place), threads->count - 1);
  threads->count--;
  lp_map_remove(&threads->places, place);
  lp_threads_unlock(threads);
}

static void add_listed(lp_recording *recording, vm_object *object) {
  for (; object != NULL; object = object->next) {
    if (object->type == LUA_TTHREAD &&
        place_of(&recording->threads, object) == NULL) {
      add(recording, (vm_thread *)object);
    }
  }
}

static void forget_all(lp_recording *recording) {
  while (recording->threads.count > 0) {
    lp_threads_remove(recording, recording->threads.all[0]);
  }
}

void lp_threads_find_all(lp_recording *recording) {
  forget_all(recording);
  add(recording, recording->main);
  add_listed(recording, recording->global->objects);
  add_listed(recording, recording->global->objects_with_finalizers);
  add_listed(recording, recording->global->objects_to_finalize);
}

bool lp_threads_start(lp_recording *recording, lineprof_error *error) {
  lp_map_start(&recording->threads.places, recording->recorder);
  lp_threads_find_all(recording);
  return place_of(&recording->threads, recording->main) != NULL ||
         lineprof_fail(error, LINEPROF_ERROR_MEMORY, "out of memory");
}

void lp_threads_free(lp_recording *recording) {
  lp_threads *threads = &recording->threads;
  for (size_t index = 0; index < threads->count; index++) {
    if (recording->hook != NULL &&
        threads->all[index]->hook == recording->hook) {
      lua_sethook(vm_state_of(threads->all[index]), NULL, 0, 0);
    }
  }
  lp_map_clear(&threads->places);
  lineprof_resize(recording->recorder, threads->all, 0);
}

void lp_threads_hook_all(lp_recording *recording, int mask, int period) {
  lp_threads *threads = &recording->threads;
  for (; threads->hooked_count < threads->count; threads->hooked_count++) {
    vm_thread *thread = threads->all[threads->hooked_count];
    if (thread->hook == NULL || thread->hook == recording->hook) {
      lua_sethook(vm_state_of(thread), recording->hook, mask, period);
    }
  }
}

void lp_threads_unhook(lp_recording *recording, vm_thread *thread) {
  lp_threads *threads = &recording->threads;
  const lp_entry *place = place_of(threads, thread);
  if (thread->hook == recording->hook) {
    lua_sethook(vm_state_of(thread), NULL, 0, 0);
  }
  if (place != NULL) {
    lp_threads_lock(threads);
    demote(threads, place);
    lp_threads_unlock(threads);
  }
}

/*
 * The timer thread reads and writes a few words of a thread that may wake at
 * any moment. Lua's own design allows that of signal handlers, and a stale
 * value costs no more than one sample.
 */
#define RACES_WITH_THE_VM __attribute__((no_sanitize("thread"), noinline))

/* Each resume is a protected call further down the C stack. */
RACES_WITH_THE_VM size_t lp_threads_active(
    const lp_recording *recording, vm_thread *active[static LP_MAX_ACTIVE]) {
  const lp_threads *threads = &recording->threads;
  size_t count = 0;
  for (size_t index = 0; index < threads->count && count < LP_MAX_ACTIVE;
       index++) {
    vm_thread *thread = threads->all[index];
    if (thread->status == LUA_OK && thread->frame != NULL &&
        thread->frame != &thread->base) {
      size_t at = count++;
      for (; at > 0 && (uintptr_t)active[at - 1]->error_jump <
                           (uintptr_t)thread->error_jump;
           at--) {
        active[at] = active[at - 1];
      }
      active[at] = thread;
    }
  }
  return count;
}

/*
 * A tick can reach an OS thread that has just handed the state to another,
 * whose stack may be the next in memory. This one's errno lies between them.
 */
RACES_WITH_THE_VM static bool runs_here(const vm_thread *thread) {
  uintptr_t here = (uintptr_t)__builtin_frame_address(0);
  uintptr_t distance = (uintptr_t)thread->error_jump - here;
  return distance < STACK_REACH && distance < (uintptr_t)&errno - here;
}

/* Two frames, in case the top one is already returning. */
static void set_traps(vm_thread *thread) {
  vm_frame *frame = thread->frame;
  for (int level = 0; level < 2 && frame != &thread->base; level++) {
    if (vm_is_lua(frame)) {
      frame->trap = 1;
    }
    frame = frame->previous;
  }
}

RACES_WITH_THE_VM static bool arm(const lp_recording *recording,
                                  vm_thread *thread, int mask, int period) {
  lua_Hook found = NULL;
  if (!__atomic_compare_exchange_n(&thread->hook, &found, recording->hook,
                                   false, __ATOMIC_RELAXED, __ATOMIC_RELAXED) &&
      found != recording->hook) {
    return false;
  }
  if (thread->hook_mask != mask) {
    thread->hook_period = thread->hook_countdown = period;
    thread->hook_mask = mask;
  }
  return true;
}

/* A Lua function on top of the main thread cannot be waiting for another. */
static bool main_runs_alone(const lp_recording *recording) {
  const vm_thread *main = recording->main;
  return runs_here(main) && vm_is_active(main) && vm_is_lua(main->frame);
}

RACES_WITH_THE_VM static bool list_is_true(const lp_recording *recording) {
  return recording->heap.trusted == recording->global->allocate;
}

lineprof_activity lp_threads_arm(lp_recording *recording, int mask, int period,
                                 vm_thread **innermost) {
  vm_thread *active[LP_MAX_ACTIVE] = {recording->main};
  bool armed = arm(recording, recording->main, mask, period);
  if (!try_lock(&recording->threads)) {
    return LINEPROF_ACTIVITY_RUNNING;
  }
  size_t count = 1;
  if (list_is_true(recording) && !(innermost && main_runs_alone(recording))) {
    count = lp_threads_active(recording, active);
  }
  for (size_t index = 0; index < count; index++) {
    armed = arm(recording, active[index], mask, period);
    if (armed && innermost != NULL && runs_here(active[index])) {
      set_traps(*innermost = active[index]);
    }
  }
  lp_threads_unlock(&recording->threads);
  return count == 0 ? LINEPROF_ACTIVITY_IDLE
         : armed    ? LINEPROF_ACTIVITY_RUNNING
                    : LINEPROF_ACTIVITY_HIDDEN;
}
