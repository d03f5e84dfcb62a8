#include "fixture.h"

#include "profile/file.h"
#include "report/summary.h"

#include <ftw.h>
#include <limits.h>
#include <unistd.h>

static const char app_text[] = "local function parse(text)\n"
                               "  local words = text:gsub(a, b)\n"
                               "  use(trim(words))\n"
                               "end\n"
                               "\n"
                               "for i = 1, 1000 do\n"
                               "  parse(input)\n"
                               "end\n"
                               "if rare then never() end\n"
                               "-- the end\n";

static const char util_text[] = "function trim(text)\n"
                                "  return text\n"
                                "end\n";

void set_text(lp_source *source, const char *text) {
  source->text = text;
  source->size = text == NULL ? 0 : strlen(text);
}

int add_function(example *to, const char *name, lp_function_kind kind,
                 int source, int first_line) {
  size_t index = to->profile.function_count++;
  to->functions[index] = (lp_function){.name = name,
                                       .kind = kind,
                                       .source = source,
                                       .first_line = first_line,
                                       .sites = to->sites[index],
                                       .site_count = 1};
  return (int)index;
}

lp_site *add_site(example *to, int function, int line, int64_t hits,
                  int64_t self_ns) {
  lp_site *site = &to->sites[function][to->functions[function].site_count++];
  *site = (lp_site){.line = line, .hits = hits, .self_ns = self_ns};
  return site;
}

void add_edge(example *to, lp_edge edge) {
  to->edges[to->profile.edge_count++] = edge;
}

static void add_code(example *to) {
  to->sources[APP] = (lp_source){"/project/app.lua", true, NULL, 0};
  to->sources[UTIL] = (lp_source){"/project/lib/util.lua", true, NULL, 0};
  set_text(&to->sources[APP], app_text);
  set_text(&to->sources[UTIL], util_text);
  add_function(to, "main chunk", LP_FUNCTION_SCRIPT, APP, 0);
  add_function(to, "parse", LP_FUNCTION_SCRIPT, APP, 1);
  add_function(to, "string.gsub", LP_FUNCTION_NATIVE, LP_NONE, 0);
  add_function(to, "(garbage collection)", LP_FUNCTION_COLLECTOR, LP_NONE, 0);
  add_function(to, "trim", LP_FUNCTION_SCRIPT, UTIL, 1);
  add_site(to, MAIN, 6, 1001, 20 * MS);
  add_site(to, MAIN, 7, 1000, 30 * MS);
  add_site(to, MAIN, 9, 0, 0);
  add_site(to, PARSE, 2, 1000, 100 * MS)->collector_ns = 100 * MS;
  add_site(to, PARSE, 3, 1000, 50 * MS);
  add_site(to, TRIM, 2, 1000, 200 * MS);
  to->sites[GSUB][0].self_ns = 500 * MS;
  to->sites[COLLECTOR][0].self_ns = 100 * MS;
}

static void add_calls(example *to) {
  const lp_edge edges[] = {
      {LP_NONE, 0, MAIN, 1, 0, 0, 0, 1000 * MS, 0},
      {MAIN, 7, PARSE, 1000, 0, 0, 950 * MS, 950 * MS, 0},
      {PARSE, 2, GSUB, 1000, 0, 0, 600 * MS, 600 * MS, 500 * MS},
      {GSUB, 0, COLLECTOR, 0, 0, 0, 100 * MS, 100 * MS, 100 * MS},
      {PARSE, 3, TRIM, 1000, 0, 0, 200 * MS, 200 * MS, 0}};
  const lp_node nodes[] = {
      {LP_NONE, MAIN, 6, false, 20 * MS}, {LP_NONE, MAIN, 7, false, 30 * MS},
      {1, PARSE, 2, false, 100 * MS},     {2, GSUB, 0, false, 500 * MS},
      {3, COLLECTOR, 0, false, 100 * MS}, {1, PARSE, 3, false, 50 * MS},
      {5, TRIM, 2, false, 200 * MS}};
  memcpy(to->edges, edges, sizeof edges);
  memcpy(to->nodes, nodes, sizeof nodes);
  to->profile.edge_count = COUNT(edges);
  to->profile.node_count = COUNT(nodes);
}

example *make_example(void) {
  static example made;
  memset(&made, 0, sizeof made);
  made.profile = (lineprof_profile){
      .command = "lua app.lua",
      .runtime = "Lua 5.4",
      .engine = "hook",
      .clock = "wall",
      .measures = LINEPROF_MEASURES_COUNTS,
      .runs = 1,
      .elapsed_ns = 1050 * MS,
      .overhead_ns = 50 * MS,
      .user_ns = 900 * MS,
      .system_ns = 40 * MS,
      .notes = made.notes,
      .opcodes = made.opcodes,
      .sources = made.sources,
      .source_count = 2,
      .functions = made.functions,
      .edges = made.edges,
      .nodes = made.nodes,
  };
  add_code(&made);
  add_calls(&made);
  return &made;
}

/* ---- Capturing output -------------------------------------------------- */

static char *captured;
static size_t captured_size;

static FILE *begin_capture(void) {
  free(captured);
  FILE *out = open_memstream(&captured, &captured_size);
  assert_non_null(out);
  return out;
}

static const char *end_capture(FILE *out) {
  assert_int_equal(fclose(out), 0);
  return captured;
}

static lineprof_view *make_view(const char *settings) {
  lineprof_view *view = lineprof_view_new();
  char words[256];
  snprintf(words, sizeof words, "%s", settings);
  for (char *word = strtok(words, " "); word; word = strtok(NULL, " ")) {
    char *value = strchr(word, '=');
    if (value != NULL) {
      *value++ = '\0';
    }
    assert_true(lineprof_view_set(view, word, value, NULL));
  }
  return view;
}

const char *render(view_writer *write, const lineprof_profile *profile,
                   const char *settings) {
  lineprof_view *view = settings == NULL ? NULL : make_view(settings);
  FILE *out = begin_capture();
  assert_true(write(profile, view, out, NULL));
  lineprof_view_free(view);
  return end_capture(out);
}

const char *render_summary(const lineprof_profile *profile, const char *path) {
  FILE *out = begin_capture();
  assert_true(lp_write_summary(profile, path, out, NULL));
  return end_capture(out);
}

const char *render_file(const lineprof_profile *profile) {
  FILE *out = begin_capture();
  assert_true(lp_profile_write(profile, out, NULL));
  return end_capture(out);
}

const char *read_file(const char *path) {
  FILE *in = fopen(path, "rb");
  assert_non_null(in);
  FILE *out = begin_capture();
  for (int byte = fgetc(in); byte != EOF; byte = fgetc(in)) {
    fputc(byte, out);
  }
  fclose(in);
  return end_capture(out);
}

void write_file(const char *path, const char *text) {
  FILE *out = fopen(path, "wb");
  assert_non_null(out);
  fputs(text, out);
  assert_int_equal(fclose(out), 0);
}

void assert_has(const char *text, const char *part) {
  if (strstr(text, part) == NULL) {
    fprintf(stderr, "%s\n", text);
    fail_msg("the text above lacks:\n%s", part);
  }
}

void assert_lacks(const char *text, const char *part) {
  if (strstr(text, part) != NULL) {
    fprintf(stderr, "%s\n", text);
    fail_msg("the text above has:\n%s", part);
  }
}

/* ---- A directory to work in -------------------------------------------- */

static char home[PATH_MAX];
static char scratch[32];

int enter_scratch(void **state) {
  (void)state;
  snprintf(scratch, sizeof scratch, "scratch-XXXXXX");
  return !getcwd(home, sizeof home) || !mkdtemp(scratch) || chdir(scratch);
}

static int remove_entry(const char *path, const struct stat *status, int type,
                        struct FTW *place) {
  (void)status, (void)type, (void)place;
  return remove(path);
}

int leave_scratch(void **state) {
  (void)state;
  return chdir(home) || nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}
