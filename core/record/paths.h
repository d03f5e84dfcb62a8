/* The call graph and the folded call tree, grown as calls are seen. */
#ifndef LINEPROF_RECORD_PATHS_H
#define LINEPROF_RECORD_PATHS_H

#include "record/recorder.h"

bool lp_paths_start(lineprof_recorder *recorder);
void lp_paths_free(lineprof_recorder *recorder);

/* Returns NULL when out of memory. */
lp_edge_record *lp_find_edge(lineprof_recorder *recorder, lp_site_record *site,
                             lineprof_function *callee);

/*
 * Returns where a call leads from the innermost active frame, which is at
 * `site` on `path`. When out of memory it leads to the overflow row.
 */
lp_link *lp_find_link(lineprof_recorder *recorder, lp_path *path,
                      lp_site_record *site, lineprof_function *callee);

#endif
