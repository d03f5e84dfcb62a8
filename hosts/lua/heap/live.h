/*
 * Which line's blocks have survived a collection and are not yet freed.
 *
 * Only a sample of the blocks is tracked, chosen by address and size alone. So
 * the test on a free touches no memory, and the table stays a small share of
 * the heap.
 *
 * The thread that runs the VM adds blocks and looks at the collector. Any
 * thread may remove a block, and whoever holds the session may flush.
 */
#ifndef LINEPROF_LUA_HEAP_LIVE_H
#define LINEPROF_LUA_HEAP_LIVE_H

#include "base/map.h"
#include "base/spinlock.h"
#include "heap/tracked.h"
#include "vm/collector.h"

/* A line of a function, or with LP_UNPLACED any key of an engine's. */
typedef struct lp_holder {
  const void *key; /* NULL for none */
  int line;
} lp_holder;

enum { LP_UNPLACED = -1 };

typedef struct lp_live {
  lineprof_session *session;
  const vm_global *global;
  vm_collector collector; /* as it was last seen */
  lp_map indexes;         /* an lp_holder -> its index in `holdings` */
  size_t holding_capacity;

  lp_spinlock lock; /* for the rest */
  lp_tracked_table blocks;
  struct lp_holding *holdings;
  size_t holding_count;
  uint32_t marked;   /* the collections that have found what is garbage */
  uint32_t swept;    /* and those of them that have freed it */
  bool generational; /* the last of those was */
} lp_live;

void lp_live_start(lp_live *live, lineprof_session *session,
                   const vm_global *global);

/* Forgets every block and frees all memory. It can be used again. */
void lp_live_clear(lp_live *live);

void lp_live_follow_collector(lp_live *live);

/* Two collections that both pass between two looks are taken for none. */
static inline void lp_live_look(lp_live *live) {
  vm_collector now = vm_collector_of(live->global);
  if (VM_UNLIKELY(now.white != live->collector.white ||
                  now.phase != live->collector.phase)) {
    lp_live_follow_collector(live);
  }
}

/* Before a block is freed or resized. The address is 0 if it was not there. */
lp_tracked lp_live_remove(lp_live *live, const void *block, size_t size);

/*
 * Adds a block for which lp_is_tracked holds. It takes its age from `former`,
 * and also its holder if it is given none.
 */
void lp_live_add(lp_live *live, const void *block, size_t size,
                 lp_tracked former, lp_holder holder);

/* Says which line an engine's key stands for. The session is held. */
void lp_live_place(lp_live *live, const void *key, lineprof_function *function,
                   int line);

/* Hands the figures to the recorder. The session is held. */
void lp_live_flush(lp_live *live);

#endif
