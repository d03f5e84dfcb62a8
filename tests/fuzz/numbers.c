/*
 * Random bytes nearly always break a profile's JSON, and so never reach the
 * views. Most mutations therefore replace one number, and keep the syntax.
 */
#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity,
                               unsigned seed);

static const char *const numbers[] = {"0",
                                      "1",
                                      "2",
                                      "3",
                                      "7",
                                      "-1",
                                      "100000",
                                      "2147483646",
                                      "2147483647",
                                      "4611686018427387903",
                                      "9223372036854775807"};

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity,
                               unsigned seed) {
  const char *number =
      numbers[(size_t)rand_r(&seed) % (sizeof numbers / sizeof *numbers)];
  size_t length = strlen(number);
  if (size == 0 || size + length > capacity || rand_r(&seed) % 3 == 0) {
    return LLVMFuzzerMutate(data, size, capacity);
  }
  size_t first = (size_t)rand_r(&seed) % size;
  while (first < size && !isdigit(data[first])) {
    first++;
  }
  size_t end = first;
  while (end < size && isdigit(data[end])) {
    end++;
  }
  while (first > 0 && (isdigit(data[first - 1]) || data[first - 1] == '-')) {
    first--;
  }
  memmove(data + first + length, data + end, size - end);
  for (size_t index = 0; index < length; index++) {
    data[first + index] = (uint8_t)number[index];
  }
  return size - (end - first) + length;
}
