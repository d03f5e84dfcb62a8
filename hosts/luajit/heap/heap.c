#include "heap/heap.h"

#include <stdlib.h>

/* A host that has read the allocator back may call it after the recording. */
typedef struct lp_relay {
  lua_Alloc original;
  void *data;
  lp_heap *heap; /* NULL while it only passes calls on */
} lp_relay;

static void measure(lp_heap *heap, size_t growth) {
  /* LuaJIT adds this block to its own count afterwards. */
  int64_t bytes = vm_heap_bytes(heap->global) + (int64_t)growth;
  if (bytes > atomic_load_explicit(&heap->peak_bytes, memory_order_relaxed)) {
    atomic_store_explicit(&heap->peak_bytes, bytes, memory_order_relaxed);
  }
  if (heap->watcher != NULL) {
    heap->watcher->allocated(heap->context, growth);
  }
}

/* A block that grows passes to the line that is running. */
static void track(lp_heap *heap, const void *block, size_t old_size,
                  const void *resized, size_t size) {
  lp_tracked former = {0};
  lp_live_look(&heap->live);
  if (lp_is_tracked(block, old_size)) {
    former = lp_live_remove(&heap->live, block, old_size);
  }
  if (lp_is_tracked(resized, size)) {
    lineprof_frame running =
        lineprof_running_line(lineprof_session_recorder(heap->session));
    lp_holder holder = {size > old_size ? running.function : NULL,
                        running.line};
    lp_live_add(&heap->live, resized, size, former, holder);
  }
}

static void *allocate(void *data, void *block, size_t old_size, size_t size) {
  const lp_relay *relay = data;
  const lp_heap *heap = relay->heap;
  if (size == 0 && heap != NULL && heap->watcher != NULL &&
      vm_may_be_thread(block, old_size)) {
    heap->watcher->thread_freed(heap->context, block);
  }
  void *resized = relay->original(relay->data, block, old_size, size);
  if (relay->heap != NULL && (resized != NULL || size == 0)) {
    measure(relay->heap, size > old_size ? size - old_size : 0);
    if (relay->heap->tracks) {
      track(relay->heap, block, old_size, resized, size);
    }
  }
  return resized;
}

bool lp_heap_start(lp_heap *heap, lua_State *main,
                   const lp_heap_watcher *watcher, void *context,
                   lineprof_error *error) {
  heap->main = main;
  heap->watcher = watcher;
  heap->context = context;
  lp_live_start(&heap->live, heap->session, heap->global);
  lp_heap_reset(heap);
  if (!heap->measures && watcher == NULL) {
    return true;
  }
  if (!(heap->relay = malloc(sizeof *heap->relay))) {
    return lineprof_fail(error, LINEPROF_ERROR_MEMORY, "out of memory");
  }
  heap->relay->original = lua_getallocf(main, &heap->relay->data);
  heap->relay->heap = heap;
  lua_setallocf(main, allocate, heap->relay);
  return true;
}

/* If the host has put its own allocator in front, the relay has to stay. */
void lp_heap_stop(lp_heap *heap) {
  lp_relay *relay = heap->relay;
  void *data = NULL;
  if (relay == NULL) {
    return;
  }
  heap->relay = NULL;
  relay->heap = NULL;
  lp_live_clear(&heap->live);
  if (lua_getallocf(heap->main, &data) == allocate && data == relay) {
    lua_setallocf(heap->main, relay->original, relay->data);
    free(relay);
  }
}

/* LuaJIT's allocator serves one state, so whoever calls it runs that state. */
void lp_heap_claim(lp_heap *heap) { (void)heap; }

void lp_heap_flush(lp_heap *heap, const vm_reader *reader) {
  lineprof_recorder *recorder = lineprof_session_recorder(heap->session);
  if (!heap->measures) {
    return;
  }
  int64_t bytes = vm_read_heap_bytes(reader, heap->global);
  lineprof_set_figure(recorder, LINEPROF_FIGURE_PEAK_BYTES, heap->peak_bytes);
  lineprof_set_figure(recorder, LINEPROF_FIGURE_GROWTH_BYTES,
                      (bytes > 0 ? bytes : 0) - heap->first_bytes);
  if (heap->tracks) {
    if (!reader->copies) {
      lp_live_look(&heap->live);
    }
    lp_live_flush(&heap->live);
  }
}

void lp_heap_reset(lp_heap *heap) {
  heap->peak_bytes = heap->first_bytes = vm_heap_bytes(heap->global);
  lp_live_clear(&heap->live);
}
