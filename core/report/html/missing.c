/* Stands in for html.c when the build lacks what the page embeds. */
#include "report/html/html.h"

bool lp_write_html(const lineprof_profile *profile, const lineprof_view *view,
                   FILE *out, lineprof_error *error) {
  (void)profile;
  (void)view;
  (void)out;
  return lineprof_fail(
      error, LINEPROF_ERROR_USAGE,
      "the html format needs CodeMirror 5, which this build lacked; install "
      "libjs-codemirror or give CMake -DLINEPROF_CODEMIRROR=FOLDER, and build "
      "again");
}
