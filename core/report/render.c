/* A report as a string, which is how a guest language wants it. */
#include "base/arena.h"

#include <stdlib.h>

char *lineprof_render(lineprof_writer *write, const lineprof_profile *profile,
                      const lineprof_view *view, lineprof_error *error) {
  char *text = NULL;
  size_t size = 0;
  FILE *out = open_memstream(&text, &size);
  if (out == NULL) {
    lp_out_of_memory(error);
    return NULL;
  }
  bool written = write(profile, view, out, error);
  if (fclose(out) != 0 || (written && text == NULL)) {
    written = lp_out_of_memory(error);
  }
  if (!written) {
    free(text);
    return NULL;
  }
  return text;
}
