#include "system/maps.h"

#include <stdlib.h>
#include <string.h>

/* The kernel keeps at least this much free under the first stack. */
#define STACK_ROOM ((uintptr_t)128 << 20)

static const char *next_field(const char *text) {
  text += strcspn(text, " ");
  return text + strspn(text, " ");
}

/* A line is: start-end permissions offset device inode name. */
static remote_mapping parse(const char *line) {
  char *rest = NULL;
  remote_mapping mapping = {.start = strtoull(line, &rest, 16)};
  mapping.end = strtoull(rest + (*rest == '-'), NULL, 16);
  const char *permissions = next_field(line);
  const char *device = next_field(next_field(permissions));
  const char *inode = next_field(device);
  const char *path = next_field(inode);
  size_t letters = strcspn(permissions, " ");
  mapping.is_readable = memchr(permissions, 'r', letters) != NULL;
  mapping.is_writable = memchr(permissions, 'w', letters) != NULL;
  mapping.is_code = memchr(permissions, 'x', letters) != NULL;
  mapping.is_shared = memchr(permissions, 's', letters) != NULL;
  mapping.is_first_stack = strcmp(path, "[stack]") == 0;
  uint64_t number = strtoull(inode, NULL, 10);
  if (number != 0) {
    uint64_t hash = lineprof_hash(0, device, (size_t)(inode - device));
    mapping.file = lineprof_hash(hash, &number, sizeof number) | 1;
  }
  const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
  const char *remark = strstr(name, " (deleted)");
  snprintf(mapping.name, sizeof mapping.name, "%.*s",
           (int)(remark ? (size_t)(remark - name) : strlen(name)), name);
  return mapping;
}

static bool append(remote_maps *maps, remote_mapping mapping) {
  if (maps->count == maps->capacity) {
    size_t capacity = 2 * maps->capacity + 64;
    remote_mapping *items = realloc(maps->items, capacity * sizeof *items);
    if (items == NULL) {
      return false;
    }
    *maps = (remote_maps){items, maps->count, capacity};
  }
  maps->items[maps->count++] = mapping;
  return true;
}

bool remote_read_maps(remote_maps *maps, remote_task task) {
  FILE *list = remote_open_stream(task, "maps");
  if (list == NULL) {
    return false;
  }
  char *line = NULL;
  size_t size = 0;
  bool kept = true;
  maps->count = 0;
  while (kept && getline(&line, &size, list) > 0) {
    line[strcspn(line, "\n")] = '\0';
    kept = append(maps, parse(line));
  }
  free(line);
  fclose(list);
  return kept && maps->count > 0;
}

void remote_free_maps(remote_maps *maps) {
  free(maps->items);
  *maps = (remote_maps){0};
}

const remote_mapping *remote_find_mapping(const remote_maps *maps,
                                          uintptr_t address) {
  size_t low = 0;
  for (size_t high = maps->count; low < high;) {
    size_t middle = low + (high - low) / 2;
    if (maps->items[middle].end <= address) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  if (low == maps->count) {
    return NULL;
  }
  const remote_mapping *found = &maps->items[low];
  uintptr_t room = found->is_first_stack ? STACK_ROOM : 0;
  return address + room >= found->start ? found : NULL;
}

const remote_mapping *remote_first_of_file(const remote_maps *maps,
                                           const remote_mapping *mapping) {
  while (mapping > maps->items && mapping->file != 0 &&
         mapping[-1].file == mapping->file) {
    mapping--;
  }
  return mapping;
}
