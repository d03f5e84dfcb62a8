#include "engines/dispatch/allocations.h"

#include "engines/dispatch/poll.h"

enum { BYTES, COUNT };

/* The VM's thread alone writes these, and the timer thread reads them. */
static int64_t read_number(const lp_entry *entry, int which) {
  return __atomic_load_n(&entry->numbers[which], __ATOMIC_RELAXED);
}

static void add_to(lp_entry *entry, int which, int64_t amount) {
  __atomic_store_n(&entry->numbers[which], read_number(entry, which) + amount,
                   __ATOMIC_RELAXED);
}

__attribute__((noinline)) static lp_entry *add_position(lp_recording *recording,
                                                        uintptr_t position) {
  lp_dispatch *own = recording->own;
  lineprof_session_hold(recording->session);
  lp_entry *entry = lp_map_add(&own->allocations, position, 0);
  lineprof_session_release(recording->session);
  return entry;
}

void lp_count_allocation(void *context, size_t bytes) {
  lp_recording *recording = context;
  const lp_dispatch *own = recording->own;
  if (!own->wiring->counting) {
    return;
  }
  uintptr_t position = (uintptr_t)own->wiring->position;
  lp_entry *entry = lp_map_find(&own->allocations, position, 0);
  if (VM_UNLIKELY(entry == NULL)) {
    entry = add_position(recording, position);
  }
  if (entry != NULL) {
    add_to(entry, BYTES, (int64_t)bytes);
    add_to(entry, COUNT, 1);
  }
}

/* Takes what it reports off `rest`. */
static void report_code(const lp_map *allocations, const lp_code *code,
                        lp_live *live, int64_t rest[2]) {
  for (int at = 0; at <= code->size; at++) {
    const lp_entry *entry =
        lp_map_find(allocations, (uintptr_t)&code->counters[at], 0);
    if (entry != NULL) {
      int64_t bytes = read_number(entry, BYTES);
      int64_t count = read_number(entry, COUNT);
      int line = code->lines[at > 0 ? at - 1 : 0];
      lineprof_add_allocations(allocations->recorder, code->function, line,
                               bytes, count);
      lp_live_place(live, &code->counters[at], code->function, line);
      rest[BYTES] -= bytes;
      rest[COUNT] -= count;
    }
  }
}

void lp_report_allocations(const lp_map *allocations, lp_recording *recording) {
  lineprof_recorder *recorder = allocations->recorder;
  int64_t rest[2] = {0};
  if (allocations->count == 0) {
    return;
  }
  lineprof_clear_counts(recorder);
  for (size_t index = 0; index <= allocations->mask; index++) {
    rest[BYTES] += read_number(&allocations->entries[index], BYTES);
    rest[COUNT] += read_number(&allocations->entries[index], COUNT);
  }
  for (const lp_code *code = recording->chunks.newest; code != NULL;
       code = code->older) {
    if (code->counters != NULL) {
      report_code(allocations, code, &recording->heap.live, rest);
    }
  }
  /* The VM may have allocated between the two passes. */
  if (rest[BYTES] > 0 && rest[COUNT] > 0) {
    lineprof_add_allocations(
        recorder, lineprof_row_function(recorder, LINEPROF_ROW_OUTSIDE), 0,
        rest[BYTES], rest[COUNT]);
  }
}
