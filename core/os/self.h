/* This process: its id, its name, its use of the processor, its environment. */
#ifndef LINEPROF_OS_SELF_H
#define LINEPROF_OS_SELF_H

#include <stdbool.h>
#include <stdint.h>

long lp_process_id(void);

/* Without its directory. */
const char *lp_program_name(void);

typedef struct lp_usage {
  int64_t user_ns;
  int64_t system_ns;
} lp_usage;

/* Of all its threads. A forked child starts from zero. */
lp_usage lp_process_usage(void);

/*
 * Adds a variable that is not set, for child processes to inherit. Other
 * threads may read the environment meanwhile. It fails if out of memory.
 */
bool lp_bequeath(const char *name, const char *value);

#endif
