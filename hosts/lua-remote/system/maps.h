/* The mappings of a process, as they were when last read. */
#ifndef LINEPROF_REMOTE_SYSTEM_MAPS_H
#define LINEPROF_REMOTE_SYSTEM_MAPS_H

#include "system/procfs.h"

typedef struct remote_mapping {
  uintptr_t start;
  uintptr_t end;
  uint64_t file; /* tells files apart; 0 for plain memory */
  bool is_readable;
  bool is_writable;
  bool is_code;
  bool is_shared;
  bool is_first_stack; /* which grows down */
  char name[64];       /* the file's, without its folder */
} remote_mapping;

typedef struct remote_maps {
  remote_mapping *items; /* in rising order */
  size_t count;
  size_t capacity;
} remote_maps;

bool remote_read_maps(remote_maps *maps, remote_task task);
void remote_free_maps(remote_maps *maps);

/* The first stack also holds what it has grown to since. NULL if none does. */
const remote_mapping *remote_find_mapping(const remote_maps *maps,
                                          uintptr_t address);

/* The first of the run of mappings of one file that `mapping` is among. */
const remote_mapping *remote_first_of_file(const remote_maps *maps,
                                           const remote_mapping *mapping);

#endif
