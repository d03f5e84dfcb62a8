/* Searches a process's memory for the text of a chunk that no file holds. */
#ifndef LINEPROF_REMOTE_TEXTS_H
#define LINEPROF_REMOTE_TEXTS_H

#include "code/elsewhere.h"
#include "system/maps.h"

enum { REMOTE_KEPT_TEXTS = 32 };

/* It starts zeroed, and serves any number of processes. */
typedef struct remote_texts {
  struct remote_text {
    char *bytes;
    size_t size;
  } kept[REMOTE_KEPT_TEXTS]; /* the latest that were accepted */
  size_t accepted;
  int64_t first_search;
  int64_t spent_ns;
  bool gave_up; /* a search ran out of time */
} remote_texts;

typedef struct remote_query {
  const char *const *words; /* the rarest first */
  size_t count;
  lp_text_test *accepts;
  void *context;
} remote_query;

/* As `search` in lp_elsewhere. */
bool remote_search_texts(remote_texts *texts, const remote_maps *maps,
                         remote_task task, const remote_query *query);

void remote_free_texts(remote_texts *texts);

#endif
