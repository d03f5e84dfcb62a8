/* The views for a terminal, other than the listing. */
#ifndef LINEPROF_REPORT_TERMINAL_VIEWS_H
#define LINEPROF_REPORT_TERMINAL_VIEWS_H

#include <lineprof/lineprof.h>

bool lp_write_functions(const lineprof_profile *profile,
                        const lineprof_view *view, FILE *out,
                        lineprof_error *error);
bool lp_write_tree(const lineprof_profile *profile, const lineprof_view *view,
                   FILE *out, lineprof_error *error);
bool lp_write_bytecode(const lineprof_profile *profile,
                       const lineprof_view *view, FILE *out,
                       lineprof_error *error);
bool lp_write_spans(const lineprof_profile *profile, const lineprof_view *view,
                    FILE *out, lineprof_error *error);
bool lp_write_memory(const lineprof_profile *profile, const lineprof_view *view,
                     FILE *out, lineprof_error *error);
bool lp_write_jit(const lineprof_profile *profile, const lineprof_view *view,
                  FILE *out, lineprof_error *error);

#endif
