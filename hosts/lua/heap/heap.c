#include "heap/heap.h"

#include "heap/slots.h"

#include <sched.h>
#include <string.h>

#define RELAXED(word) atomic_load_explicit(&(word), memory_order_relaxed)

typedef struct lp_heap_slot {
  _Atomic lua_Alloc original;
  _Atomic size_t smallest; /* smaller blocks are passed straight on */
  _Atomic size_t usual_smallest;
  _Atomic size_t smallest_watched; /* smaller ones are only measured */
  _Atomic size_t usual_smallest_watched;
  const char *_Atomic owner; /* its `this_thread` */
  lp_heap *_Atomic heap;     /* NULL while it only passes calls on */
  vm_sizes sizes;
  atomic_int visitors; /* who are using `heap` */
  atomic_int births;   /* blocks that the next call must examine */
  atomic_bool tracks;  /* as `heap` does */
  atomic_bool tells;   /* its watcher follows threads and functions */
  atomic_bool summoned;
  atomic_bool shared; /* with a state that could not be turned away */
  atomic_bool taken;
} lp_heap_slot;

static lp_heap_slot slots[LP_SLOT_COUNT];

static lua_Alloc allocator_of(const lp_heap_slot *slot);

/* In this order, no wish to see every block is lost. */
static void update_filter(lp_heap_slot *slot) {
  slot->smallest = slot->usual_smallest;
  slot->smallest_watched = slot->usual_smallest_watched;
  if (slot->summoned || slot->births > 0) {
    slot->smallest = slot->smallest_watched = 0;
  }
}

/* Its address tells threads apart, and is cheaper to get than pthread_self. */
static _Thread_local char this_thread;

static bool is_owner(const lp_heap_slot *slot) {
  return RELAXED(slot->owner) == &this_thread;
}

/* ---- Telling the watcher ----------------------------------------------- */

typedef enum news {
  THREAD_MADE,
  THREAD_FREED,
  PROTO_MADE,
  PROTO_FREED,
  UNKNOWN_MADE,
  SHARED_THREAD_MADE, /* in this state or in another */
  SUMMONED
} news;

static void deliver(const lp_heap *heap, news kind, void *subject) {
  const lp_heap_watcher *watcher = &heap->watcher;
  if (kind == UNKNOWN_MADE) {
    const lp_heap_slot *slot = heap->slot;
    vm_reader reader = {.copies = slot == NULL || !is_owner(slot)};
    vm_block_kind found =
        vm_kind_of_newest(&reader, heap->global, &heap->sizes, subject);
    if (found != VM_PLAIN_BLOCK) {
      deliver(heap, found == VM_THREAD_BLOCK ? THREAD_MADE : PROTO_MADE,
              (char *)subject + heap->sizes.thread_offset);
    }
  } else if (kind == SHARED_THREAD_MADE) {
    if (vm_global_of(subject) == heap->global) {
      watcher->thread_made(heap->context, subject);
    }
  } else if (kind == THREAD_MADE) {
    watcher->thread_made(heap->context, subject);
  } else if (kind == THREAD_FREED) {
    watcher->thread_freed(heap->context, subject);
  } else if (kind == PROTO_MADE) {
    watcher->proto_made(heap->context);
  } else if (kind == PROTO_FREED) {
    watcher->proto_freed(heap->context, subject);
  } else {
    watcher->summoned(heap->context);
  }
}

static void tell(lp_heap_slot *slot, news kind, void *subject) {
  slot->visitors++;
  const lp_heap *heap = slot->heap;
  if (heap != NULL && heap->watcher.summoned != NULL) {
    deliver(heap, kind, subject);
  }
  slot->visitors--;
}

static inline void notice_free(lp_heap_slot *slot, char *block, size_t size) {
  if (size == slot->sizes.proto && vm_may_be_proto(block)) {
    tell(slot, PROTO_FREED, block);
  } else if (size == slot->sizes.thread &&
             vm_may_be_thread(block + slot->sizes.thread_offset)) {
    tell(slot, THREAD_FREED, block + slot->sizes.thread_offset);
  }
}

/* ---- Blocks that Lua has filled in by its next allocation -------------- */

static _Thread_local struct {
  lp_heap_slot *slot;
  vm_block_kind kind;
  char *block;
} newborn;

static void end_birth(void) {
  newborn.slot->births--;
  update_filter(newborn.slot);
  newborn.slot = NULL;
}

static void begin_birth(lp_heap_slot *slot, vm_block_kind kind, char *block) {
  if (newborn.slot != NULL) {
    end_birth();
  }
  newborn.slot = slot;
  newborn.kind = kind;
  newborn.block = block;
  slot->births++;
  update_filter(slot);
}

/* Another state that is made with this allocator is given the original one. */
static void turn_away(lp_heap_slot *slot, vm_global *global) {
  if (vm_allocator_of(global) == allocator_of(slot)) {
    vm_set_allocator(global, slot->original);
  } else {
    slot->shared = true;
  }
}

static void examine_newborn(lp_heap_slot *slot) {
  if (newborn.slot != slot) {
    return;
  }
  end_birth();
  vm_global *global = NULL;
  if (newborn.kind == VM_UNKNOWN_BLOCK) {
    tell(slot, UNKNOWN_MADE, newborn.block);
  } else if (newborn.kind == VM_THREAD_BLOCK) {
    tell(slot, SHARED_THREAD_MADE, newborn.block + slot->sizes.thread_offset);
  } else if ((global = vm_global_in(&slot->sizes, newborn.block)) != NULL) {
    turn_away(slot, global);
  }
}

/* ---- The allocator ----------------------------------------------------- */

static void notice_block(lp_heap_slot *slot, vm_block_kind kind, char *block,
                         size_t size) {
  if (kind != VM_STATE_BLOCK && !RELAXED(slot->tells)) {
    return;
  }
  if (kind == VM_PROTO_BLOCK) {
    tell(slot, PROTO_MADE, NULL);
  } else if (kind != VM_THREAD_BLOCK || slot->shared) {
    begin_birth(slot, kind, block);
  } else {
    /* Lua has yet to fill it in, and a tick may look at it before then. */
    memset(block, 0, size);
    tell(slot, THREAD_MADE, block + slot->sizes.thread_offset);
  }
}

static inline void measure(lp_heap *heap, size_t growth) {
  heap->reached = true;
  if (heap->measures && growth > 0) {
    /* Lua adds this block to its own count afterwards. */
    int64_t bytes = vm_heap_bytes(heap->global) + (int64_t)growth;
    if (bytes > RELAXED(heap->peak_bytes)) {
      atomic_store_explicit(&heap->peak_bytes, bytes, memory_order_relaxed);
    }
  }
  if (heap->watcher.allocated != NULL &&
      (growth > 0 || heap->watcher.sees_frees)) {
    heap->watcher.allocated(heap->context, growth);
  }
}

/* A free that went unseen would pass for a leak, so any thread's counts. */
__attribute__((noinline)) static lp_tracked
untrack(lp_heap_slot *slot, const void *block, size_t size) {
  if (is_owner(slot)) {
    return lp_live_remove(&RELAXED(slot->heap)->live, block, size);
  }
  slot->visitors++;
  lp_heap *heap = slot->heap;
  if (heap != NULL && heap->tracks) {
    lp_live_remove(&heap->live, block, size);
  }
  slot->visitors--;
  return (lp_tracked){0};
}

__attribute__((noinline)) static void track(lp_heap *heap, const void *block,
                                            size_t size, lp_tracked former,
                                            bool has_grown) {
  lp_holder holder =
      has_grown ? heap->watcher.holder(heap->context) : (lp_holder){0};
  lp_live_add(&heap->live, block, size, former, holder);
}

__attribute__((noinline)) static void *allocate_watched(void *data, void *block,
                                                        size_t old_size,
                                                        size_t size,
                                                        lp_heap_slot *slot) {
  size_t before = block != NULL ? old_size : 0;
  lp_tracked former = {0};
  if (VM_UNLIKELY(RELAXED(slot->births) > 0)) {
    examine_newborn(slot);
  }
  if (block != NULL && size == 0 && RELAXED(slot->tells)) {
    notice_free(slot, block, old_size);
  }
  /* First, because another thread may be given the address at once. */
  if (RELAXED(slot->tracks) && lp_is_tracked(block, before)) {
    former = untrack(slot, block, before);
  }
  void *resized = RELAXED(slot->original)(data, block, old_size, size);
  vm_block_kind kind = vm_kind_of_block(&slot->sizes, old_size, size);
  if (block == NULL && resized != NULL && kind != VM_PLAIN_BLOCK) {
    notice_block(slot, kind, resized, size);
  }
  if (is_owner(slot)) {
    lp_heap *heap = RELAXED(slot->heap);
    if (resized != NULL || size == 0) {
      measure(heap, size > before ? size - before : 0);
      if (heap->tracks && lp_is_tracked(resized, size)) {
        track(heap, resized, size, former, size > before);
      }
    } else if (former.address != 0) {
      track(heap, block, before, former, false);
    }
  }
  if (VM_UNLIKELY(RELAXED(slot->summoned)) &&
      atomic_exchange(&slot->summoned, false)) {
    update_filter(slot);
    tell(slot, SUMMONED, NULL);
  }
  return resized;
}

/* What allocate_watched does for a new block that is nothing special. */
__attribute__((noinline)) static void *
allocate_measured(void *data, size_t kind, size_t size, lp_heap_slot *slot) {
  void *block = RELAXED(slot->original)(data, NULL, kind, size);
  if (block != NULL && is_owner(slot)) {
    lp_heap *heap = RELAXED(slot->heap);
    measure(heap, size);
    if (heap->tracks && VM_UNLIKELY(lp_is_tracked(block, size))) {
      track(heap, block, size, (lp_tracked){0}, true);
    }
  }
  return block;
}

__attribute__((noinline)) static void *allocate(void *data, void *block,
                                                size_t old_size, size_t size,
                                                lp_heap_slot *slot) {
  if (vm_kind_of_block(&slot->sizes, old_size, size) != VM_PLAIN_BLOCK) {
    return allocate_watched(data, block, old_size, size, slot);
  }
  if (old_size < RELAXED(slot->smallest)) {
    return RELAXED(slot->original)(data, block, old_size, size);
  }
  if (old_size < RELAXED(slot->smallest_watched)) {
    if (size == 0 &&
        !(RELAXED(slot->tracks) && lp_is_tracked(block, old_size))) {
      return RELAXED(slot->original)(data, block, old_size, 0);
    }
    if (block == NULL) {
      return allocate_measured(data, old_size, size, slot);
    }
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
static lua_Alloc allocator_of(const lp_heap_slot *slot) {
  static const lua_Alloc allocators[] = {LP_EACH_SLOT(NAME_ALLOCATOR)};
  return allocators[slot - slots];
}

/* ---- Standing in between ----------------------------------------------- */

static lp_heap_slot *take_slot(lua_Alloc original, vm_sizes sizes) {
  for (lp_heap_slot *slot = slots; slot < slots + LP_SLOT_COUNT; slot++) {
    if (atomic_exchange(&slot->taken, true)) {
      continue;
    }
    if (slot->original == NULL) {
      slot->sizes = sizes;
      slot->original = original;
    }
    if (slot->original == original) {
      return slot;
    }
    slot->taken = false;
  }
  return NULL;
}

static bool stand_in_between(lp_heap *heap) {
  lp_heap_slot *slot = take_slot(vm_allocator_of(heap->global), heap->sizes);
  if (slot == NULL) {
    return false;
  }
  bool sees_all = heap->measures || heap->watcher.allocated != NULL;
  slot->usual_smallest = sees_all ? 0 : heap->sizes.proto;
  slot->usual_smallest_watched = heap->watcher.sees_frees ? 0
                                 : heap->watcher.summoned != NULL
                                     ? heap->sizes.proto
                                     : SIZE_MAX;
  update_filter(slot);
  slot->heap = heap;
  slot->tracks = heap->tracks;
  slot->tells = heap->watcher.summoned != NULL;
  slot->owner = &this_thread;
  heap->slot = slot;
  vm_set_allocator(heap->global, heap->trusted = allocator_of(slot));
  return true;
}

bool lp_heap_start(lp_heap *heap, lp_heap_watcher watcher, void *context,
                   lineprof_error *error) {
  heap->watcher = watcher;
  heap->context = context;
  lp_live_start(&heap->live, heap->session, heap->global);
  lp_heap_reset(heap);
  return (!heap->measures && !watcher.allocated && !watcher.summoned) ||
         stand_in_between(heap) ||
         lineprof_fail(error, LINEPROF_ERROR_USAGE,
                       "too many Lua states are being recorded at once; stop "
                       "some, or use the dispatch engine without the memory "
                       "option");
}

static void leave_slot(lp_heap_slot *slot) {
  slot->owner = NULL;
  slot->heap = NULL;
  slot->tracks = false;
  slot->usual_smallest = SIZE_MAX;
  slot->summoned = false;
  update_filter(slot);
}

void lp_heap_stop(lp_heap *heap) {
  lp_heap_slot *slot = heap->slot;
  if (slot == NULL) {
    return;
  }
  leave_slot(slot);
  while (slot->visitors > 0) {
    sched_yield();
  }
  heap->slot = NULL;
  lp_live_clear(&heap->live);
  /* A slot that someone else still calls must stay out of other recordings. */
  if (vm_allocator_of(heap->global) == allocator_of(slot)) {
    vm_set_allocator(heap->global, slot->original);
    slot->taken = slot->shared;
  }
}

/* Sends a block through the allocator, to see whether it comes by here. */
static bool is_still_reached(lp_heap *heap) {
  size_t size = heap->sizes.proto + 1;
  void *data = vm_allocator_data(heap->global);
  heap->reached = false;
  void *block = vm_allocator_of(heap->global)(data, NULL, 0, size);
  if (block != NULL) {
    vm_allocator_of(heap->global)(data, block, size, 0);
  }
  return block == NULL || heap->reached;
}

static void recover(lp_heap *heap) {
  lineprof_add_loss(lineprof_session_recorder(heap->session),
                    "The host replaced Lua's allocator while recording, so "
                    "some work may be missing or misplaced. Set the "
                    "allocator before recording starts.");
  lp_live_clear(&heap->live);
  if (heap->watcher.bypassed != NULL) {
    heap->watcher.bypassed(heap->context);
  }
  lp_heap_slot *bypassed = heap->slot;
  if (stand_in_between(heap)) {
    leave_slot(bypassed);
    bypassed->taken = bypassed->shared;
  }
}

__attribute__((noinline)) static void review_allocator(lp_heap *heap) {
  lineprof_session_lock(heap->session);
  if (is_still_reached(heap)) {
    heap->trusted = vm_allocator_of(heap->global);
  } else {
    recover(heap);
  }
  lineprof_session_unlock(heap->session);
}

void lp_heap_claim(lp_heap *heap) {
  if (heap->slot == NULL) {
    return;
  }
  atomic_store_explicit(&heap->slot->owner, &this_thread, memory_order_relaxed);
  if (VM_UNLIKELY(lp_heap_is_bypassed(heap))) {
    review_allocator(heap);
  }
}

void lp_heap_summon(const lp_heap *heap) {
  lp_heap_slot *slot = heap->slot;
  if (slot != NULL) {
    slot->summoned = true;
    slot->smallest = slot->smallest_watched = 0;
  }
}

void lp_heap_flush(lp_heap *heap, const vm_reader *reader) {
  lineprof_recorder *recorder = lineprof_session_recorder(heap->session);
  if (!heap->measures) {
    return;
  }
  int64_t bytes = vm_read_heap_bytes(reader, heap->global);
  lineprof_set_figure(recorder, LINEPROF_FIGURE_PEAK_BYTES, heap->peak_bytes);
  /* A state whose memory has been dropped whole is empty. */
  lineprof_set_figure(recorder, LINEPROF_FIGURE_GROWTH_BYTES,
                      (bytes > 0 ? bytes : 0) - heap->first_bytes);
  if (heap->tracks) {
    if (!reader->copies) {
      lp_live_look(&heap->live);
    }
    lp_live_flush(&heap->live);
  }
  if (heap->slot != NULL && heap->slot->shared) {
    lineprof_add_loss(recorder,
                      "Another Lua state shares this one's allocator, so the "
                      "bytes may include some of that state's.");
  }
}

void lp_heap_reset(lp_heap *heap) {
  heap->peak_bytes = heap->first_bytes = vm_heap_bytes(heap->global);
  lp_live_clear(&heap->live);
}
