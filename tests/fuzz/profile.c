/* Any bytes are refused with a message, or are fit for every view. */
#include "target.h"

#include "compare/diff.h"
#include "compare/merge.h"
#include "profile/decode.h"
#include "profile/file.h"
#include "report/format.h"

#include <stdlib.h>

static const lp_format basic_formats[] = {
    {.name = "listing", .write = lineprof_write_listing},
    {.name = "json", .write = lineprof_write_json},
    {0}};

static void write_formats(const lineprof_profile *profile,
                          const lineprof_view *view, FILE *out) {
  static const lp_format *const tables[] = {basic_formats, lp_terminal_formats,
                                            lp_html_formats, lp_export_formats,
                                            NULL};
  for (size_t table = 0; tables[table] != NULL; table++) {
    for (const lp_format *format = tables[table]; format->name; format++) {
      lineprof_error error = {0};
      bool written = format->write(profile, view, out, &error);
      assert(written || error.status == LINEPROF_ERROR_USAGE);
    }
  }
}

static void save_and_read_again(const lineprof_profile *profile) {
  char *bytes = NULL;
  size_t size = 0;
  FILE *out = open_memstream(&bytes, &size);
  assert(out != NULL);
  bool written = lp_profile_write(profile, out, NULL);
  fclose(out);
  lineprof_profile *copy = lp_profile_parse(bytes, size, "copy", NULL);
  assert(written && copy != NULL);
  lineprof_profile_free(copy);
  free(bytes);
}

/* Views get a sum without its being read, so it must be valid by itself. */
static void double_and_compare(const lineprof_profile *profile,
                               const lineprof_view *view, FILE *out) {
  lp_merger *merger = lp_merger_new(1000);
  assert(merger != NULL);
  bool added = lp_merger_add(merger, profile, "first", NULL) &&
               lp_merger_add(merger, profile, "second", NULL);
  lineprof_profile *sum = added ? lp_merger_finish(merger, NULL) : NULL;
  lp_merger_free(merger);
  if (sum != NULL) {
    bool valid = lp_profile_validate(sum, NULL);
    assert(valid);
    lp_diff diff = {
        .profiles = {profile, sum}, .names = {"old", "new"}, .view = view};
    lp_write_diff(&diff, out, &(bool){false}, NULL);
  }
  lineprof_profile_free(sum);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  lineprof_error error = {0};
  lineprof_profile *profile =
      lp_profile_parse((const char *)data, size, "input", &error);
  if (profile == NULL) {
    assert(error.status == LINEPROF_ERROR_FORMAT && error.message[0] != '\0');
    return 0;
  }
  FILE *out = fopen("/dev/null", "we");
  lineprof_view *view = lineprof_view_new();
  assert(out != NULL && view != NULL);
  if (size % 2 == 1) {
    lineprof_view_set(view, "all", NULL, NULL);
  }
  write_formats(profile, view, out);
  save_and_read_again(profile);
  double_and_compare(profile, view, out);
  lineprof_view_free(view);
  fclose(out);
  lineprof_profile_free(profile);
  return 0;
}
