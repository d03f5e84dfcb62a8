/*
 * Which of a process's files hold a Lua. It goes by strings in their loaded
 * bytes, which stripping leaves, and which outlast an upgrade of the file.
 */
#ifndef LINEPROF_REMOTE_SURVEY_H
#define LINEPROF_REMOTE_SURVEY_H

#include "base/map.h"
#include "system/maps.h"

/* Of several in one process, the last counts. */
typedef enum remote_kind {
  REMOTE_NO_LUA,
  REMOTE_LUAJIT,
  REMOTE_STOCK_LUA,
  REMOTE_EQUIPPED_LUA /* it has lineprof inside, or loaded */
} remote_kind;

typedef struct remote_finding {
  remote_kind kind;
  char release[12]; /* such as "Lua 5.4.6", or "" */
} remote_finding;

/* Each file is searched once, whichever processes have it. */
typedef lp_map remote_survey;

remote_finding remote_survey_process(remote_survey *survey,
                                     const remote_maps *maps, long task);

/* What an earlier survey found in the mapping's file. */
remote_finding remote_finding_of(const remote_survey *survey,
                                 const remote_mapping *mapping);

#endif
