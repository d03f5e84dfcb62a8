/* The memory of a Lua that is in the middle of a script, to be damaged. */
#ifndef LINEPROF_TESTS_REMOTE_IMAGE_H
#define LINEPROF_TESTS_REMOTE_IMAGE_H

#include <stddef.h>
#include <stdint.h>

enum { IMAGE_WORDS = 8192, IMAGE_CALLS = 7 };

typedef struct image {
  uintptr_t address; /* of its first word, in the imagined process */
  size_t count;
  uintptr_t threads[2];
  uintptr_t stack; /* the innermost frame of the C stack that ran them */
  uintptr_t words[IMAGE_WORDS];
} image;

extern const char image_script[];

const image *pristine_image(void);

#endif
