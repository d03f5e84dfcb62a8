/* Runs the fuzz target on seeded inputs, with any compiler. */
#include "target.h"

enum { ROUNDS = 1500, LONGEST = 512 };

int main(void) {
  uint64_t random = 1;
  uint8_t bytes[LONGEST];
  for (size_t round = 0; round < ROUNDS; round++) {
    size_t size = round % LONGEST;
    for (size_t index = 0; index < size; index++) {
      random = random * UINT64_C(6364136223846793005) + 1;
      bytes[index] = (uint8_t)(random >> 56);
    }
    LLVMFuzzerTestOneInput(bytes, size);
  }
  return 0;
}
