/* Files as another process sees them, from its own root and directory. */
#ifndef LINEPROF_REMOTE_SYSTEM_FILES_H
#define LINEPROF_REMOTE_SYSTEM_FILES_H

#include "system/procfs.h"

#include <limits.h>

bool remote_resolve(remote_task task, const char *path,
                    char resolved[static PATH_MAX]);

/*
 * Like lineprof_read_source, for an absolute path. `changed_ns` is when the
 * file last changed, on the calendar's clock.
 */
char *remote_read_file(remote_task task, lineprof_recorder *recorder,
                       const char *path, size_t *size, int64_t *changed_ns);

/* The directory that the process was started in, or "". */
void remote_first_directory(remote_task task, char directory[static PATH_MAX]);

#endif
