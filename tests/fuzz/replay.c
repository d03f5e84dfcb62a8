/* Runs a fuzz target on the files that are named, with any compiler. */
#include "target.h"

#include <stdio.h>

int main(int count, char **arguments) {
  static uint8_t bytes[1 << 20];
  assert(count > 1);
  for (int index = 1; index < count; index++) {
    fprintf(stderr, "%s\n", arguments[index]);
    FILE *in = fopen(arguments[index], "rbe");
    assert(in != NULL);
    size_t size = fread(bytes, 1, sizeof bytes, in);
    assert(feof(in));
    fclose(in);
    LLVMFuzzerTestOneInput(bytes, size);
  }
  return 0;
}
