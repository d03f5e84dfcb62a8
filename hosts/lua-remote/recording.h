/* One recording of a family of processes, as its files share it. */
#ifndef LINEPROF_REMOTE_RECORDING_H
#define LINEPROF_REMOTE_RECORDING_H

#include "family.h"

struct lp_remote {
  long process;
  const char *folder;
  bool spares_equipped;
  remote_family family;

  remote_finding finding; /* the first process's that was sampled */
  char runtime[128];      /* the releases that were seen to run */
  long first_runner;
  int runners;  /* processes that were seen to run Lua */
  int relieved; /* and of those, how many then loaded lineprof */
  int64_t searching_ns;

  remote_sampler sampler;
};

#endif
