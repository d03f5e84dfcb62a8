#include "engines/stock/threads.h"

#include "vm/blocks.h"

bool lp_threads_try_lock(lp_threads *threads) {
  return lp_spin_try(&threads->lock);
}

void lp_threads_lock(lp_threads *threads) { lp_spin_lock(&threads->lock); }

void lp_threads_unlock(lp_threads *threads) { lp_spin_unlock(&threads->lock); }

static void swap(lp_threads *threads, size_t one, size_t other) {
  if (one != other) {
    lua_State *thread = threads->all[one];
    threads->all[one] = threads->all[other];
    threads->all[other] = thread;
    lp_place_of(threads, threads->all[one])->numbers[1] = (int64_t)one;
    lp_place_of(threads, thread)->numbers[1] = (int64_t)other;
  }
}

static void mark(lp_threads *threads, const lp_entry *place, bool marked) {
  size_t index = (size_t)place->numbers[1];
  if (marked && index >= threads->marked_count) {
    swap(threads, index, threads->marked_count++);
  } else if (!marked && index < threads->marked_count) {
    swap(threads, index, --threads->marked_count);
  }
}

void lp_threads_mark(lp_threads *threads, const lua_State *thread,
                     bool marked) {
  const lp_entry *place = lp_place_of(threads, thread);
  if (place != NULL) {
    mark(threads, place, marked);
  }
}

void lp_threads_add(lp_threads *threads, lua_State *thread, bool marked) {
  lp_entry *place = NULL;
  lp_threads_lock(threads);
  if (lp_place_of(threads, thread) == NULL &&
      lp_make_room(threads->places.recorder, &threads->all, threads->count,
                   &threads->capacity, sizeof(lua_State *)) &&
      (place = lp_map_add(&threads->places, (uintptr_t)thread, 0))) {
    place->numbers[1] = (int64_t)threads->count;
    threads->all[threads->count++] = thread;
    mark(threads, place, marked);
  }
  lp_threads_unlock(threads);
}

/* Returns the engine's data for it, or NULL. */
void *lp_threads_remove(lp_threads *threads, const lua_State *thread) {
  lp_threads_lock(threads);
  lp_entry *place = lp_place_of(threads, thread);
  void *data = place != NULL ? place->pointers[0] : NULL;
  if (place != NULL) {
    mark(threads, place, false);
    swap(threads, (size_t)place->numbers[1], --threads->count);
    lp_map_remove(&threads->places, place);
  }
  lp_threads_unlock(threads);
  return data;
}

static void add_found(void *threads, lua_State *thread) {
  lp_threads_add(threads, thread, false);
}

void lp_threads_fill(lp_threads *threads, lua_State *main) {
  lp_threads_lock(threads);
  threads->count = threads->marked_count = 0;
  lp_map_clear(&threads->places);
  lp_threads_unlock(threads);
  add_found(threads, main);
  vm_each_thread(main, add_found, threads);
}

void lp_threads_free(lp_threads *threads) {
  lp_map_clear(&threads->places);
  lineprof_resize(threads->places.recorder, threads->all, 0);
}
