/* A way to write a profile. Each folder of views has a table of them. */
#ifndef LINEPROF_REPORT_FORMAT_H
#define LINEPROF_REPORT_FORMAT_H

#include <lineprof/lineprof.h>

typedef struct lp_format {
  const char *name; /* NULL ends a table */
  const char *help;
  bool (*write)(const lineprof_profile *profile, const lineprof_view *view,
                FILE *out, lineprof_error *error);
  bool binary; /* and so is not for a terminal */
} lp_format;

extern const lp_format lp_terminal_formats[];
extern const lp_format lp_html_formats[];
extern const lp_format lp_export_formats[];

#endif
