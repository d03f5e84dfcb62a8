/* What an executable's file says of itself. None of its bytes is trusted. */
#ifndef LINEPROF_CLI_EXECUTABLE_H
#define LINEPROF_CLI_EXECUTABLE_H

#include "base/text.h"

typedef struct lp_executable {
  lp_text bytes;   /* empty if it cannot be read */
  lp_text dynamic; /* its dynamic section, which may be empty too */
  lp_text names;   /* of its libraries, and of what it imports and exports */
  bool changes_identity; /* it is set-user-ID or set-group-ID for this user */
  bool gains_capabilities;
} lp_executable;

lp_executable lp_executable_open(const char *path);
void lp_executable_close(lp_executable *executable);

/* Returns the first library that it links and `accepts` likes, or NULL. */
const char *lp_executable_library(const lp_executable *executable,
                                  bool (*accepts)(const char *name));

/* An RPATH is searched before LD_LIBRARY_PATH, unless there is a RUNPATH. */
bool lp_executable_overrides_path(const lp_executable *executable);

#endif
