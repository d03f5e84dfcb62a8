/*
 * Names for other tools. Those know a function by its name alone, and few of
 * their formats can escape, so a label is one line of valid UTF-8 and unique.
 */
#ifndef LINEPROF_REPORT_EXPORT_LABELS_H
#define LINEPROF_REPORT_EXPORT_LABELS_H

#include "report/report.h"

typedef enum lp_label_style {
  LP_LABEL_FULL,    /* "parse (a.src:12)" */
  LP_LABEL_PACKAGE, /* "a.src::parse:12", or "native::print" */
  LP_LABEL_IN_FILE  /* "parse:12", which is unique only within its source */
} lp_label_style;

/*
 * Returns a label for each function, in which '_' stands for any character of
 * `reserved`. Like all here, it returns NULL when out of memory.
 */
const char **lp_label_functions(lp_report *report, lp_label_style style,
                                const char *reserved);

/*
 * Returns a label for each source: a file's path, or else a name in brackets,
 * so that no reader takes a chunk for the file of the same name.
 */
const char **lp_label_sources(lp_report *report);

/* Returns text as a terminal would show it, cut if it is very long. */
const char *lp_label_text(lp_report *report, const char *text);

/* Whether a path can stand on a line byte for byte, for a reader to open. */
bool lp_is_plain_path(const char *path);

#endif
