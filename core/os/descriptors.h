/*
 * A program may close a descriptor, and its next file then gets that number.
 * Nothing of the profiler's may end up in that file.
 */
#ifndef LINEPROF_OS_DESCRIPTORS_H
#define LINEPROF_OS_DESCRIPTORS_H

#include <stdbool.h>
#include <stdint.h>

/* A descriptor, and the file that it once stood for. Zeroed, it is none. */
typedef struct lp_descriptor {
  bool is_named;
  bool was_open;
  int number;
  uint64_t device, inode;
} lp_descriptor;

/*
 * The descriptor that a path such as /dev/fd/3 names, if any. Those from 0 to 2
 * stand for what they were when this code was loaded.
 */
lp_descriptor lp_descriptor_in(const char *path);

bool lp_descriptor_has_changed(const lp_descriptor *descriptor);

/* Whether `stderr` still leads where it did when this code was loaded. */
bool lp_has_standard_error(void);

bool lp_standard_error_is_pipe(void);

#endif
