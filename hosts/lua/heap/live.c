#include "heap/live.h"

/* Objects are summed in these fractions, as a tracked block stands for some. */
enum { OBJECT_PARTS = 256 };

typedef struct amount {
  int64_t bytes;
  int64_t object_parts;
} amount;

/* The blocks that were born while `marked` had one value. */
typedef struct brood {
  uint32_t birth;
  amount held;
} brood;

/*
 * What one holder has. `swept` is never more than one behind `marked`, so only
 * the last two broods can be too young to judge.
 */
typedef struct lp_holding {
  lineprof_function *function; /* NULL until it is placed */
  int line;
  amount all;
  brood broods[2];
} lp_holding;

void lp_live_start(lp_live *live, lineprof_session *session,
                   const vm_global *global) {
  live->session = session;
  live->global = global;
  live->collector = vm_collector_of(global);
  lp_map_start(&live->indexes, lineprof_session_recorder(session));
}

void lp_live_clear(lp_live *live) {
  lineprof_recorder *recorder = live->indexes.recorder;
  lp_spin_lock(&live->lock);
  lp_tracked_clear(&live->blocks, recorder);
  lp_map_clear(&live->indexes);
  live->holdings = lineprof_resize(recorder, live->holdings, 0);
  live->holding_count = live->holding_capacity = 0;
  live->marked = live->swept = 0;
  lp_spin_unlock(&live->lock);
}

void lp_live_follow_collector(lp_live *live) {
  vm_collector now = vm_collector_of(live->global);
  lp_spin_lock(&live->lock);
  if (now.white != live->collector.white) {
    live->swept = live->marked++;
  }
  if (!vm_is_sweeping(now) && live->swept != live->marked) {
    live->swept = live->marked;
    live->generational = vm_is_generational(now);
  }
  live->collector = now;
  lp_spin_unlock(&live->lock);
}

/* ---- Blocks ------------------------------------------------------------ */

/* The counts wrap around, so ages are compared and not births. */
static bool is_young(const lp_live *live, uint32_t birth) {
  return live->marked - birth <= live->marked - live->swept;
}

static void add_amount(amount *sum, amount part, int sign) {
  sum->bytes += sign * part.bytes;
  sum->object_parts += sign * part.object_parts;
}

static amount weigh(size_t size) {
  if (size >= LP_TRACKED_BYTES) {
    return (amount){(int64_t)size, OBJECT_PARTS};
  }
  return (amount){LP_TRACKED_BYTES,
                  (uint32_t)(LP_TRACKED_BYTES * OBJECT_PARTS) / (uint32_t)size};
}

static void count_block(lp_live *live, lp_tracked block, size_t size,
                        int sign) {
  lp_holding *holding = &live->holdings[block.holder];
  brood *peers = &holding->broods[block.birth % 2];
  amount weight = weigh(size);
  add_amount(&holding->all, weight, sign);
  if (is_young(live, block.birth)) {
    if (peers->birth != block.birth) {
      *peers = (brood){.birth = block.birth};
    }
    add_amount(&peers->held, weight, sign);
  }
}

lp_tracked lp_live_remove(lp_live *live, const void *block, size_t size) {
  lp_spin_lock(&live->lock);
  lp_tracked removed = lp_tracked_remove(&live->blocks, (uintptr_t)block);
  if (removed.address != 0) {
    count_block(live, removed, size, -1);
  }
  lp_spin_unlock(&live->lock);
  return removed;
}

/* The session's allocator may be used only while the session is held. */
static void begin_growing(lp_live *live) {
  lineprof_session_hold(live->session);
  lp_spin_lock(&live->lock);
}

static void end_growing(lp_live *live) {
  lp_spin_unlock(&live->lock);
  lineprof_session_release(live->session);
}

static const lp_entry *add_holder(lp_live *live, lp_holder holder) {
  lp_entry *entry = NULL;
  begin_growing(live);
  if (lp_make_room(live->indexes.recorder, &live->holdings, live->holding_count,
                   &live->holding_capacity, sizeof(lp_holding)) &&
      (entry = lp_map_add(&live->indexes, (uintptr_t)holder.key,
                          (uintptr_t)holder.line)) != NULL) {
    entry->numbers[0] = (int64_t)live->holding_count;
    live->holdings[live->holding_count++] =
        holder.line == LP_UNPLACED
            ? (lp_holding){0}
            : (lp_holding){.function = (lineprof_function *)holder.key,
                           .line = holder.line};
  }
  end_growing(live);
  return entry;
}

static const lp_entry *find_holder(const lp_live *live, lp_holder holder) {
  return lp_map_find(&live->indexes, (uintptr_t)holder.key,
                     (uintptr_t)holder.line);
}

static bool try_adding(lp_live *live, lp_tracked block, size_t size) {
  lp_spin_lock(&live->lock);
  bool added = lp_tracked_add(&live->blocks, block);
  if (added) {
    count_block(live, block, size, 1);
  }
  lp_spin_unlock(&live->lock);
  return added;
}

void lp_live_add(lp_live *live, const void *block, size_t size,
                 lp_tracked former, lp_holder holder) {
  lp_live_look(live);
  lp_tracked added = {(uintptr_t)block, former.holder,
                      former.address != 0 ? former.birth : live->marked};
  if (holder.key != NULL) {
    const lp_entry *entry = find_holder(live, holder);
    if (entry == NULL && (entry = add_holder(live, holder)) == NULL) {
      return;
    }
    added.holder = (uint32_t)entry->numbers[0];
  } else if (former.address == 0) {
    return;
  }
  if (!try_adding(live, added, size)) {
    begin_growing(live);
    lp_tracked_grow(&live->blocks, added.address, live->indexes.recorder);
    end_growing(live);
    try_adding(live, added, size);
  }
}

/* ---- Figures ----------------------------------------------------------- */

void lp_live_place(lp_live *live, const void *key, lineprof_function *function,
                   int line) {
  const lp_entry *entry = find_holder(live, (lp_holder){key, LP_UNPLACED});
  if (entry != NULL) {
    live->holdings[entry->numbers[0]].function = function;
    live->holdings[entry->numbers[0]].line = line;
  }
}

/* Returns the bytes that are too young to judge. */
static int64_t flush_holding(const lp_live *live, const lp_holding *holding) {
  lineprof_recorder *recorder = live->indexes.recorder;
  amount survivors = holding->all;
  for (int index = 0; index < 2; index++) {
    if (is_young(live, holding->broods[index].birth)) {
      add_amount(&survivors, holding->broods[index].held, -1);
    }
  }
  if (survivors.bytes > 0) {
    lineprof_add_live(
        recorder,
        holding->function != NULL
            ? holding->function
            : lineprof_row_function(recorder, LINEPROF_ROW_OUTSIDE),
        holding->line, survivors.bytes,
        (survivors.object_parts + OBJECT_PARTS / 2) / OBJECT_PARTS);
  }
  return holding->all.bytes - survivors.bytes;
}

void lp_live_flush(lp_live *live) {
  lineprof_recorder *recorder = live->indexes.recorder;
  int64_t young_bytes = 0;
  lineprof_clear_live(recorder);
  lp_spin_lock(&live->lock);
  for (size_t index = 0; index < live->holding_count; index++) {
    young_bytes += flush_holding(live, &live->holdings[index]);
  }
  lineprof_set_figure(recorder, LINEPROF_FIGURE_YOUNG_BYTES, young_bytes);
  lineprof_set_figure(recorder, LINEPROF_FIGURE_LIVE_COLLECTIONS, live->swept);
  lineprof_set_figure(recorder, LINEPROF_FIGURE_LIVE_SAMPLE_BYTES,
                      LP_TRACKED_BYTES);
  lineprof_set_figure(recorder, LINEPROF_FIGURE_GENERATIONAL,
                      live->generational);
  lp_spin_unlock(&live->lock);
}
