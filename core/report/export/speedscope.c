/*
 * speedscope's JSON. The call tree is written as events, because that takes
 * two for each branch, where samples would each repeat their whole stack.
 */
#include "report/export/export.h"
#include "report/export/graph.h"
#include "report/export/labels.h"

static void put_member(lp_sink *sink, const char *before, const char *value) {
  lp_put(sink, before);
  lp_put_json_text(sink, lp_text_of(value));
}

/* Frames are numbered like the functions. */
static void put_frames(lp_report *report, const char *const *labels,
                       const char *const *files) {
  lp_sink *sink = &report->sink;
  for (size_t index = 0; index < report->profile->function_count; index++) {
    const lp_function *function = &report->profile->functions[index];
    put_member(sink,
               index > 0 ? ",\n{\"name\":" : "\n{\"name\":", labels[index]);
    if (function->source != LP_NONE) {
      put_member(sink, ",\"file\":", files[function->source]);
    }
    if (function->first_line > 0) {
      lp_put_format(sink, ",\"line\":%d", function->first_line);
    }
    lp_put(sink, "}");
  }
}

static void put_events(lp_sink *sink, const lp_function_tree *tree) {
  const char *separator = "\n";
  int64_t now_ns = 0;
  for (lp_walk walk = {0}; lp_walk_on(tree, &walk); separator = ",\n") {
    const lp_branch *branch = &tree->branches[walk.branch];
    now_ns += walk.leaving ? branch->self_ns : 0;
    lp_put(sink, separator);
    lp_put(sink, walk.leaving ? "{\"type\":\"C\"" : "{\"type\":\"O\"");
    lp_put(sink, ",\"frame\":");
    lp_put_integer(sink, branch->function);
    lp_put(sink, ",\"at\":");
    lp_put_integer(sink, now_ns);
    lp_put(sink, "}");
  }
}

void lp_put_speedscope(lp_report *report, const void *context) {
  (void)context;
  const char **labels = lp_label_functions(report, LP_LABEL_FULL, "");
  const char **files = lp_label_sources(report);
  lp_function_tree tree;
  if (!labels || !files || !lp_function_tree_make(&tree, report, 0)) {
    return;
  }
  lp_sink *sink = &report->sink;
  put_member(sink, "{\"$schema\":",
             "https://www.speedscope.app/file-format-schema.json");
  lp_put_format(sink, ",\n\"exporter\":\"lineprof@%s\"", lineprof_version());
  put_member(sink, ",\n\"name\":", report->profile->command);
  lp_put(sink, ",\n\"shared\":{\"frames\":[");
  put_frames(report, labels, files);
  put_member(sink, "]},\n\"profiles\":[{\"type\":\"evented\",\"name\":",
             "Call tree (not in time order)");
  lp_put(sink, ",\"unit\":\"nanoseconds\",\"startValue\":0,\"endValue\":");
  lp_put_integer(sink, report->totals.program_ns);
  lp_put(sink, ",\"events\":[");
  put_events(sink, &tree);
  lp_put(sink, "]}]}\n");
}
