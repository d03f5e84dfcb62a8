/* Says why a Lua cannot be read, and what a profile of one leaves out. */
#ifndef LINEPROF_REMOTE_VERDICT_H
#define LINEPROF_REMOTE_VERDICT_H

#include <lineprof/lineprof.h>

typedef struct lp_remote lp_remote;

/* Fails unless one of the processes has a Lua that there is a plug-in for. */
bool remote_check_lua(const lp_remote *remote, lineprof_error *error);

/* Fails once many samples have shown a Lua, and few could be read. */
bool remote_check_layout(const lp_remote *remote, lineprof_error *error);

/* Fails, and says why, unless Lua code has been seen. */
bool lp_remote_has_seen_lua(const lp_remote *remote, lineprof_error *error);

enum { LP_REMOTE_MOST_NOTES = 8 };

/* What a recorder would otherwise take from its own process, or cannot know. */
typedef struct lp_remote_facts {
  char runtime[128];
  int64_t user_ns;
  int64_t system_ns;
  int64_t held_ns;
  bool is_incomplete;
  size_t note_count;
  char notes[LP_REMOTE_MOST_NOTES][320];
} lp_remote_facts;

void lp_remote_describe(const lp_remote *remote, lp_remote_facts *facts);

#endif
