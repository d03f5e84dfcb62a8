/* The table of exports, and what each needs of a profile. */
#include "report/advice.h"
#include "report/excess.h"
#include "report/export/export.h"
#include "report/format.h"

/*
 * Where every sample repeats its stack, a chain of calls takes the square of
 * its length. These allow any real program, and keep the output linear.
 */
enum { FREE_FRAMES = 10000000, FRAMES_PER_NODE = 500 };

/* Leaving code out of a call graph would change the other figures. */
static bool check_unfiltered(const lineprof_view *view, lineprof_error *error) {
  return view == NULL || (view->includes == NULL && view->excludes == NULL) ||
         lineprof_fail(error, LINEPROF_ERROR_USAGE,
                       "this format holds the whole run; drop --include and "
                       "--exclude, and filter in the program that reads it");
}

static bool check_depth(const lineprof_profile *profile,
                        lineprof_error *error) {
  lp_arena scratch = lp_arena_make(&profile->arena.allocator);
  int *depths = lp_arena_array(&scratch, profile->node_count, sizeof *depths);
  if (depths == NULL) {
    return lp_out_of_memory(error);
  }
  int64_t frames = 0;
  for (size_t index = 0; index < profile->node_count; index++) {
    const lp_node *node = &profile->nodes[index];
    depths[index] = node->parent == LP_NONE ? 1 : depths[node->parent] + 1;
    frames += node->self_ns > 0 ? depths[index] : 0;
  }
  lp_arena_free(&scratch);
  return frames <=
             FREE_FRAMES + FRAMES_PER_NODE * (int64_t)profile->node_count ||
         lineprof_fail(error, LINEPROF_ERROR_USAGE,
                       "the stacks are too deep for a format that repeats "
                       "them (%lld frames); use speedscope or callgrind",
                       (long long)frames);
}

static bool write_whole(lp_report_body *body, const lineprof_profile *profile,
                        const lineprof_view *view, FILE *out,
                        lineprof_error *error) {
  return check_unfiltered(view, error) &&
         lp_write_report(profile, view, body, NULL, out, error);
}

static bool write_callgrind(const lineprof_profile *profile,
                            const lineprof_view *view, FILE *out,
                            lineprof_error *error) {
  return write_whole(lp_put_callgrind, profile, view, out, error);
}

static bool write_pprof(const lineprof_profile *profile,
                        const lineprof_view *view, FILE *out,
                        lineprof_error *error) {
  return check_depth(profile, error) &&
         write_whole(lp_put_pprof, profile, view, out, error);
}

static bool write_speedscope(const lineprof_profile *profile,
                             const lineprof_view *view, FILE *out,
                             lineprof_error *error) {
  return write_whole(lp_put_speedscope, profile, view, out, error);
}

static bool write_folded(const lineprof_profile *profile,
                         const lineprof_view *view, FILE *out,
                         lineprof_error *error) {
  return check_depth(profile, error) &&
         write_whole(lp_put_folded, profile, view, out, error);
}

static bool write_dprof(const lineprof_profile *profile,
                        const lineprof_view *view, FILE *out,
                        lineprof_error *error) {
  return write_whole(lp_put_dprof, profile, view, out, error);
}

static bool write_trace(const lineprof_profile *profile,
                        const lineprof_view *view, FILE *out,
                        lineprof_error *error) {
  return lp_require_spans(profile, error) &&
         write_whole(lp_put_trace, profile, view, out, error);
}

static bool write_lcov(const lineprof_profile *profile,
                       const lineprof_view *view, FILE *out,
                       lineprof_error *error) {
  lineprof_view filters = lp_view_or_default(view);
  if (!(profile->measures & LINEPROF_MEASURES_COUNTS)) {
    return lineprof_fail(
        error, LINEPROF_ERROR_USAGE,
        "lcov needs hits, which this profile's engine does "
        "not count; %s",
        lp_how_to_measure(profile, LINEPROF_MEASURES_COUNTS).text);
  }
  if (!lp_lcov_has_files(profile, &filters)) {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                         "lcov needs a source file, and the profile has none "
                         "that passes the filters; --format listing also shows "
                         "code that was loaded from strings");
  }
  return lp_write_report(profile, view, lp_put_lcov, NULL, out, error);
}

const lp_format lp_export_formats[] = {
    {"callgrind", "lines and calls, for KCachegrind and callgrind_annotate",
     write_callgrind, false},
    {"pprof", "stacks by line, for go tool pprof", write_pprof, true},
    {"speedscope", "the call tree, for speedscope", write_speedscope, false},
    {"folded", "stacks, for flamegraph.pl", write_folded, false},
    {"trace", "spans over time, for Perfetto", write_trace, false},
    {"lcov", "coverage of lines and functions, for genhtml", write_lcov, false},
    {"dprof", "a trace of calls, for Perl's dprofpp", write_dprof, false},
    {0},
};
