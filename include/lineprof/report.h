/* Saving, loading and showing a profile. */
#ifndef LINEPROF_REPORT_H
#define LINEPROF_REPORT_H

#include <lineprof/host.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Profiles ---------------------------------------------------------- */

LINEPROF_API void lineprof_profile_free(lineprof_profile *profile);

/* Writes the profile's file. A failure leaves an earlier file untouched. */
LINEPROF_API bool lineprof_profile_save(const lineprof_profile *profile,
                                        const char *path,
                                        lineprof_error *error);

/* Reads a profile that this or any earlier release saved. */
LINEPROF_API lineprof_profile *lineprof_profile_load(const char *path,
                                                     lineprof_error *error);

/* ---- Reports ----------------------------------------------------------- */

/* Returns a report's default settings, or NULL when out of memory. */
LINEPROF_API lineprof_view *lineprof_view_new(void);
LINEPROF_API void lineprof_view_free(lineprof_view *view);

/*
 * Sets one setting by the name that `lineprof report --help` lists. A NULL
 * value switches a flag on. "include" and "exclude" add a pattern each time.
 */
LINEPROF_API bool lineprof_view_set(lineprof_view *view, const char *name,
                                    const char *value, lineprof_error *error);

/* Writes the annotated source. `view` may be NULL. */
LINEPROF_API bool lineprof_write_listing(const lineprof_profile *profile,
                                         const lineprof_view *view, FILE *out,
                                         lineprof_error *error);

/* Writes the figures per line and function as JSON. `view` may be NULL. */
LINEPROF_API bool lineprof_write_json(const lineprof_profile *profile,
                                      const lineprof_view *view, FILE *out,
                                      lineprof_error *error);

/* Either of those two. */
typedef bool lineprof_writer(const lineprof_profile *profile,
                             const lineprof_view *view, FILE *out,
                             lineprof_error *error);

/* Returns what `write` writes, in UTF-8 with a NUL after it, to pass to free.
 */
LINEPROF_API char *lineprof_render(lineprof_writer *write,
                                   const lineprof_profile *profile,
                                   const lineprof_view *view,
                                   lineprof_error *error);

#ifdef __cplusplus
}
#endif

#endif
