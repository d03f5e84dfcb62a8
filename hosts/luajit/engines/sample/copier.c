#include "engines/sample/copier.h"

#include <string.h>

enum { MOST_BYTES = 256 << 20 };

/* A block never reaches into a second page, so it can be read if any part can.
 */
static bool copy_by_blocks(void *context, void *to, const void *from,
                           size_t size) {
  lp_copier *copier = context;
  for (size_t done = 0, part = 0; done < size; done += part) {
    uintptr_t address = (uintptr_t)from + done;
    uintptr_t start = address - address % LP_BLOCK_SIZE;
    size_t index = address / LP_BLOCK_SIZE % LP_BLOCK_COUNT;
    if (copier->addresses[index] != start || start == 0) {
      copier->addresses[index] = 0;
      if (start == 0 || !lineprof_copy_memory(copier->blocks[index],
                                              (void *)start, LP_BLOCK_SIZE)) {
        return false;
      }
      copier->addresses[index] = start;
    }
    part = start + LP_BLOCK_SIZE - address;
    part = part < size - done ? part : size - done;
    memcpy((char *)to + done, copier->blocks[index] + (address - start), part);
  }
  return true;
}

vm_reader lp_start_copying(lp_copier *copier, lineprof_recorder *recorder) {
  memset(copier->addresses, 0, sizeof copier->addresses);
  copier->memory = (vm_memory){copy_by_blocks, copier, MOST_BYTES};
  return (vm_reader){
      .copies = true, .memory = &copier->memory, .recorder = recorder};
}
