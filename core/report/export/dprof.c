/*
 * Devel::DProf's tmon.out, for dprofpp. That is a trace of every call, which a
 * profile does not have. A walk of the call tree gives the times, and calls
 * that take no time make up the counts.
 */
#include "base/bounds.h"
#include "report/export/export.h"
#include "report/export/graph.h"
#include "report/export/labels.h"

#include <string.h>

/* It bounds the file. Also, dprofpp cuts a count after six digits. */
enum { MOST_EMPTY_CALLS = 500000 };

typedef struct routine {
  int first_branch; /* or 0; its empty calls are made from there */
  int64_t branches;
  int64_t empty_calls; /* that it is to receive */
  int64_t unplaced;    /* those of them that are not yet written */
  int64_t walked;      /* the current caller's calls that the walk makes */
} routine;

typedef struct writer {
  lp_report *report;
  lp_function_tree tree;
  const lp_edge_list *calls;
  routine *routines; /* by function, with the host at LP_NONE */
  int *next_branch;  /* by branch: another of the same function, or 0 */
} writer;

/* ---- Planning ---------------------------------------------------------- */

static void note_branch(writer *out, int branch) {
  routine *owner = &out->routines[out->tree.branches[branch].function];
  if (owner->branches++ == 0) {
    owner->first_branch = branch;
  } else {
    out->next_branch[branch] = out->next_branch[owner->first_branch];
    out->next_branch[owner->first_branch] = branch;
  }
}

static void graft(writer *out, int parent, int function) {
  if (out->routines[function].branches == 0) {
    note_branch(out, lp_add_branch(&out->tree, parent, function));
  }
}

/* Sampling misses quick functions, so they get a branch under some caller. */
static void graft_callees(writer *out, int from) {
  for (int branch = from; branch < out->tree.count; branch++) {
    int function = out->tree.branches[branch].function;
    lp_edge_list calls = out->calls[function];
    bool first = out->routines[function].first_branch == branch;
    for (size_t index = 0; first && index < calls.count; index++) {
      if (calls.edges[index].calls > 0) {
        graft(out, branch, calls.edges[index].callee);
      }
    }
  }
}

static void complete_tree(writer *out) {
  for (int branch = 0; branch < out->tree.count; branch++) {
    note_branch(out, branch);
  }
  graft_callees(out, 0);
  /* What is left was called before the recording, and took no sample. */
  for (int function = 0;
       (size_t)function < out->report->profile->function_count; function++) {
    int from = out->tree.count;
    if (out->calls[function].count > 0) {
      graft(out, 0, function);
      graft_callees(out, from);
    }
  }
}

/* Gives no function more than `cap` empty calls, and returns their sum. */
static int64_t allot_calls(const writer *out, int64_t cap) {
  int64_t sum = 0;
  for (size_t index = 0; index < out->report->profile->function_count;
       index++) {
    routine *callee = &out->routines[index];
    int64_t lack =
        out->report->totals.functions[index].calls.all - callee->branches;
    callee->empty_calls = callee->unplaced =
        lack > 0 ? lp_smaller(lack, cap) : 0;
    sum += callee->empty_calls;
  }
  return sum;
}

/* The highest cap that fits leaves all but the largest counts exact. */
static void share_empty_calls(const writer *out) {
  int64_t low = 0;
  int64_t high = MOST_EMPTY_CALLS;
  while (low < high) {
    int64_t middle = (low + high + 1) / 2;
    if (allot_calls(out, middle) <= MOST_EMPTY_CALLS) {
      low = middle;
    } else {
      high = middle - 1;
    }
  }
  allot_calls(out, low);
}

/* ---- Writing ----------------------------------------------------------- */

/* dprofpp runs these lines as Perl, so they hold nothing but numbers. */
static void put_header(lp_report *report) {
  lp_sink *sink = &report->sink;
  lp_put(sink, "#fOrTyTwO\n$hz=1000000000;\n$XS_VERSION='DProf 19970606';\n"
               "$over_utime=0; $over_stime=0; $over_rtime=0; $over_tests=1;\n"
               "$rrun_utime=");
  lp_put_integer(sink, report->totals.program_ns);
  lp_put(sink, "; $rrun_stime=0; $rrun_rtime=");
  lp_put_integer(sink, report->totals.program_ns);
  lp_put(sink, ";\nPART2\n@ 0 0 0\n");
}

/* Where the trace cannot give the true count, the name does. */
static void put_definition(const writer *out, int function, const char *label) {
  lp_sink *sink = &out->report->sink;
  const routine *callee = &out->routines[function];
  const lp_function_total *total = &out->report->totals.functions[function];
  int64_t calls = total->calls.all;
  const char *divide = strstr(label + 1, "::");
  lp_put_format(sink, "& %x ", (unsigned)function);
  lp_put_bytes(sink, label, (size_t)(divide - label));
  lp_put_char(sink, ' ');
  lp_put(sink, divide + 2);
  if (lp_measured(out->report, LINEPROF_MEASURES_COUNTS) &&
      !lp_lacks_calls(total) &&
      calls != callee->branches + callee->empty_calls) {
    lp_put(sink, "[calls=");
    lp_put_integer(sink, calls);
    lp_put_char(sink, ']');
  }
  lp_end_line(sink);
}

static void count_walked_calls(const writer *out, int caller, bool forget) {
  const lp_branch *branches = out->tree.branches;
  int branch = out->routines[caller].first_branch;
  do {
    for (int child = branches[branch].first_child; child != LP_NONE;
         child = branches[child].next_sibling) {
      routine *callee = &out->routines[branches[child].function];
      callee->walked = forget ? 0 : callee->walked + 1;
    }
    branch = out->next_branch[branch];
  } while (branch != 0);
}

/* Makes the calls of a function that the walk leaves out. */
static void put_empty_calls(const writer *out, int caller) {
  count_walked_calls(out, caller, false);
  for (size_t index = 0; index < out->calls[caller].count; index++) {
    const lp_edge *edge = &out->calls[caller].edges[index];
    routine *callee = &out->routines[edge->callee];
    int64_t walked = lp_smaller(callee->walked, edge->calls);
    int64_t count = lp_smaller(edge->calls - walked, callee->unplaced);
    callee->walked -= walked;
    callee->unplaced -= count;
    char call[32];
    snprintf(call, sizeof call, "+ %x\n- %x\n", (unsigned)edge->callee,
             (unsigned)edge->callee);
    while (count-- > 0) {
      lp_put(&out->report->sink, call);
    }
  }
  count_walked_calls(out, caller, true);
}

static void put_step(const writer *out, lp_walk walk) {
  lp_sink *sink = &out->report->sink;
  const lp_branch *branch = &out->tree.branches[walk.branch];
  lp_put_format(sink, "%c %x\n", walk.leaving ? '-' : '+',
                (unsigned)branch->function);
  if (walk.leaving) {
    return;
  }
  if (branch->self_ns > 0) {
    lp_put(sink, "@ ");
    lp_put_integer(sink, branch->self_ns);
    lp_put(sink, " 0 ");
    lp_put_integer(sink, branch->self_ns);
    lp_end_line(sink);
  }
  if (out->routines[branch->function].first_branch == walk.branch) {
    put_empty_calls(out, branch->function);
  }
}

void lp_put_dprof(lp_report *report, const void *context) {
  (void)context;
  size_t count = report->profile->function_count;
  const char **labels = lp_label_functions(report, LP_LABEL_PACKAGE, " ");
  routine *routines = lp_report_array(report, count + 1, sizeof *routines);
  writer out = {.report = report,
                .calls = lp_group_edges(report),
                .next_branch = lp_report_array(
                    report, report->profile->node_count + 1 + count,
                    sizeof *out.next_branch)};
  if (!lp_function_tree_make(&out.tree, report, count)) {
    return;
  }
  out.routines = routines + 1;
  complete_tree(&out);
  share_empty_calls(&out);
  put_header(report);
  for (int function = 0; (size_t)function < count; function++) {
    if (out.routines[function].branches > 0) {
      put_definition(&out, function, labels[function]);
    }
  }
  put_empty_calls(&out, LP_NONE);
  for (lp_walk walk = {0}; lp_walk_on(&out.tree, &walk);) {
    put_step(&out, walk);
  }
}
