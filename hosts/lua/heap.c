#include "heap.h"

#include "recording.h"
#include "slots.h"

typedef struct lp_heap_slot {
  lua_Alloc original;
  lp_recording *recording; /* NULL once it only passes calls on */
  size_t smallest;         /* smaller blocks are of no interest */
} lp_heap_slot;

static lp_heap_slot slots[LP_SLOT_COUNT];
static atomic_bool taken[LP_SLOT_COUNT];

/* For a new block, Lua passes the object's type in place of the old size. */
static inline bool is_thread_or_proto(size_t type) {
  return type == LUA_TTHREAD || type == VM_PROTO_TYPE;
}

static inline void notice_free(lp_recording *recording, char *block,
                               size_t size) {
  if (size == recording->sizes.proto) {
    lp_chunks_forget(&recording->chunks, block);
  } else if (size == recording->sizes.thread) {
    lp_threads_remove(recording, block + recording->sizes.thread_offset);
  }
}

static inline void notice_object(lp_recording *recording, char *block,
                                 size_t type) {
  if (type == LUA_TTHREAD) {
    lp_threads_add_new(recording, block + recording->sizes.thread_offset);
  } else if (type == VM_PROTO_TYPE) {
    recording->engine->loading(recording);
  }
}

static inline void measure(lp_recording *recording, size_t old_size,
                           size_t size) {
  lp_heap *heap = &recording->heap;
  heap->bytes += (int64_t)size - (int64_t)old_size;
  if (heap->bytes > heap->peak_bytes) {
    heap->peak_bytes = heap->bytes;
  }
  if (recording->engine->allocated != NULL) {
    recording->engine->allocated(recording,
                                 size > old_size ? size - old_size : 0);
  }
}

static inline void *watch(const lp_heap_slot *slot, void *data, void *block,
                          size_t old_size, size_t size) {
  lp_recording *recording = slot->recording;
  bool stock = recording->engine->uses_debug_hook;
  if (stock && block != NULL && size == 0) {
    notice_free(recording, block, old_size);
  }
  void *resized = slot->original(data, block, old_size, size);
  if (stock && block == NULL && resized != NULL) {
    notice_object(recording, resized, old_size);
  }
  if (slot->smallest == 0 && (resized != NULL || size == 0)) {
    measure(recording, block != NULL ? old_size : 0, size);
  }
  recording->heap.reached = true;
  return resized;
}

__attribute__((noinline)) static void *
allocate_watched(void *data, void *block, size_t old_size, size_t size,
                 const lp_heap_slot *slot) {
  lp_recording *recording = slot->recording;
  if (recording == NULL) {
    return slot->original(data, block, old_size, size);
  }
  bool locks = atomic_load_explicit(&recording->watched, memory_order_relaxed);
  if (VM_UNLIKELY(locks)) {
    lineprof_session_hold(recording->session);
  }
  void *resized = watch(slot, data, block, old_size, size);
  if (VM_UNLIKELY(locks)) {
    lineprof_session_release(recording->session);
  }
  return resized;
}

__attribute__((noinline)) static void *allocate(void *data, void *block,
                                                size_t old_size, size_t size,
                                                const lp_heap_slot *slot) {
  if (old_size < slot->smallest && !is_thread_or_proto(old_size)) {
    return slot->original(data, block, old_size, size);
  }
  return allocate_watched(data, block, old_size, size, slot);
}

#define DEFINE_ALLOCATOR(slot)                                                 \
  static void *allocate_##slot(void *data, void *block, size_t old_size,       \
                               size_t size) {                                  \
    return allocate(data, block, old_size, size, &slots[slot]);                \
  }
LP_EACH_SLOT(DEFINE_ALLOCATOR)

#define NAME_ALLOCATOR(slot) allocate_##slot,
static const lua_Alloc allocators[] = {LP_EACH_SLOT(NAME_ALLOCATOR)};

static void stand_in_between(lp_recording *recording) {
  lp_heap *heap = &recording->heap;
  heap->slot->original = recording->global->allocate;
  heap->bytes = recording->global->paid_bytes + recording->global->debt;
  heap->trusted = recording->global->allocate = allocators[heap->slot - slots];
}

bool lp_heap_start(lp_recording *recording, lineprof_error *error) {
  const lp_engine *engine = recording->engine;
  if (!engine->uses_debug_hook && !recording->measures_memory) {
    return true;
  }
  int slot = lp_claim_slot(taken);
  if (slot < 0) {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE, LP_NO_SLOT_MESSAGE);
  }
  /* The hook engine times every line that allocates, so it needs them all. */
  bool everything = recording->measures_memory || engine == &lp_hook_engine;
  slots[slot] =
      (lp_heap_slot){.recording = recording,
                     .smallest = everything ? 0 : recording->sizes.proto};
  recording->heap.slot = &slots[slot];
  stand_in_between(recording);
  lp_heap_reset(recording);
  return true;
}

/* Sends a block through the allocator, to see whether it comes by here. */
static bool is_still_reached(lp_recording *recording) {
  const vm_global *global = recording->global;
  size_t size = recording->sizes.proto + 1;
  void *block = global->allocate(global->allocator_data, NULL, 0, size);
  recording->heap.reached = false;
  if (block != NULL) {
    global->allocate(global->allocator_data, block, size, 0);
  }
  return block == NULL || recording->heap.reached;
}

void lp_heap_check(lp_recording *recording) {
  lp_heap *heap = &recording->heap;
  if (heap->slot == NULL || heap->trusted == recording->global->allocate) {
    return;
  }
  lineprof_session_lock(recording->session);
  if (is_still_reached(recording)) {
    heap->trusted = recording->global->allocate;
  } else {
    lineprof_add_loss(recording->recorder,
                      "The host replaced Lua's allocator while recording, so "
                      "some work may be missing or misplaced. Set the "
                      "allocator before recording starts.");
    if (recording->engine->uses_debug_hook) {
      lp_map_clear(&recording->chunks.protos);
      lp_threads_find_all(recording);
    }
    stand_in_between(recording);
  }
  lineprof_session_unlock(recording->session);
}

void lp_heap_stop(lp_recording *recording) {
  lp_heap_slot *slot = recording->heap.slot;
  if (slot == NULL) {
    return;
  }
  slot->recording = NULL;
  slot->smallest = SIZE_MAX;
  /* Under a newer allocator that calls it, the slot must stay for good. */
  if (recording->global->allocate == allocators[slot - slots]) {
    recording->global->allocate = slot->original;
    taken[slot - slots] = false;
  }
}

void lp_heap_flush(void *context) {
  const lp_recording *recording = context;
  const lp_heap *heap = &recording->heap;
  if (recording->measures_memory) {
    lineprof_set_figure(recording->recorder, LINEPROF_FIGURE_PEAK_BYTES,
                        heap->peak_bytes);
    lineprof_set_figure(recording->recorder, LINEPROF_FIGURE_GROWTH_BYTES,
                        heap->bytes - heap->first_bytes);
  }
}

void lp_heap_reset(void *context) {
  lp_heap *heap = &((lp_recording *)context)->heap;
  heap->first_bytes = heap->peak_bytes = heap->bytes;
}
