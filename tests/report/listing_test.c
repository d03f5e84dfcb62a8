#include "fixture.h"

#include "report/summary.h"
#include "report/view.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

static const char *list(const example *run, const char *settings) {
  return render(lineprof_write_listing, &run->profile, settings);
}

/* Makes each run of spaces one, for tests that are not about alignment. */
static const char *squeeze(const char *text) {
  static char squeezed[16384];
  size_t size = 0;
  for (; *text != '\0' && size + 1 < sizeof squeezed; text++) {
    if (*text != ' ' || (size > 0 && !strchr(" \n", squeezed[size - 1]))) {
      squeezed[size++] = *text;
    }
  }
  squeezed[size] = '\0';
  return squeezed;
}

static void the_first_screen_ranks_lines_and_functions(void **state) {
  (void)state;
  const char *text = squeeze(list(make_example(), "top=3"));
  assert_has(text, "Command: lua app.lua\n"
                   "Engine: hook on Lua 5.4, wall clock\n"
                   "Time: 1.05 s elapsed = 1.00 s program + 50.0 ms overhead\n"
                   "CPU: 900 ms user, 40.0 ms system\n\n");
  assert_has(
      text,
      "hits total ms own ms own % where source\n"
      "1,000 700.00 600.00 60.0% app.lua:2 local words = text:gsub(a, b)\n"
      "1,000 200.00 200.00 20.0% util.lua:2 return text\n"
      "1,000 250.00 50.00 5.0% app.lua:3 use(trim(words))\n\n");
  assert_has(text, "calls total ms self ms self % function where\n"
                   "1,000 600.00 500.00 50.0% string.gsub native\n"
                   "1,000 200.00 200.00 20.0% trim util.lua:1\n"
                   "1,000 950.00 150.00 15.0% parse app.lua:1\n\n");
}

static void callees_add_up_under_their_line(void **state) {
  (void)state;
  const char *text = list(make_example(), NULL);
  /* clang-format off */
  assert_has(text,
    "parse (/project/app.lua:1)\n"
    "total 950 ms (95.0%), self 150 ms (15.0%), 1,000 calls\n"
    "line   hits  total ms  self ms  per hit  total %  source\n"
    "   1                                              local function parse(text)\n"
    "   2  1,000    700.00   100.00   700 us    70.0%    local words = text:gsub(a, b)\n"
    "                       +600.00                        -> string.gsub, 1,000 calls\n"
    "   3  1,000    250.00    50.00   250 us    25.0%    use(trim(words))\n"
    "                       +200.00                        -> trim (util.lua:1), 1,000 calls\n"
    "\n"
    "trim (/project/lib/util.lua:1)\n");
  /* clang-format on */
  assert_has(squeeze(text), "\n8 end\n9 0 if rare then never() end\n");
}

static void small_callees_share_a_row(void **state) {
  (void)state;
  example *run = make_example();
  const char *names[] = {"a", "b", "c", "d", "e", "f"};
  for (int index = 0; index < 6; index++) {
    int callee =
        add_function(run, names[index], LP_FUNCTION_NATIVE, LP_NONE, 0);
    add_edge(run, (lp_edge){MAIN, 6, callee, 10, 0, 0, (6 - index) * MS, 0, 0});
  }
  assert_has(squeeze(list(run, NULL)),
             "+3.00 -> d, 10 calls\n+3.00 -> 2 others, 20 calls\n");
  assert_has(squeeze(list(run, "all")), "+1.00 -> f, 10 calls\n");
}

static void tail_and_recursive_calls_are_named(void **state) {
  (void)state;
  example *run = make_example();
  run->edges[PARSE_TRIM].tail_calls = 1000;
  run->edges[PARSE_GSUB].tail_calls = 2;
  add_edge(run, (lp_edge){TRIM, 2, TRIM, 7, 0, 7, 0, 0, 0});
  const char *text = list(run, NULL);
  assert_has(text, "-> trim (util.lua:1), 1,000 tail calls\n");
  assert_has(text, "-> string.gsub, 1,000 calls, 2 as tail calls\n");
  assert_has(text, "-> trim (util.lua:1), 7 calls, recursive\n");
  run->profile.measures |= LINEPROF_MEASURES_RECURSION;
  assert_has(list(run, NULL), "-> trim (util.lua:1), 7 recursive calls\n");
}

static size_t column_of(const char *text, const char *part) {
  assert_has(text, part);
  const char *found = strstr(text, part);
  return (size_t)(found -
                  (const char *)memrchr(text, '\n', (size_t)(found - text)));
}

static void large_numbers_keep_the_columns(void **state) {
  (void)state;
  example *run = make_example();
  run->sites[MAIN][1].hits = INT64_MAX / 2;
  const char *text = strstr(list(run, "all"), "Source, ");
  assert_has(text, "4,611,686,018,427,387,903");
  assert_int_equal(column_of(text, "for i"), column_of(text, "source\n"));
  assert_int_equal(column_of(text, "if rare"), column_of(text, "source\n"));
  assert_int_equal(column_of(text, "-- the"), column_of(text, "source\n"));
}

/* Gives `trim` 39 lines of code, of which line 20 takes all of its time. */
static example *make_long_function(void) {
  static char text[512];
  example *run = make_example();
  run->functions[TRIM].site_count = 1;
  size_t used = 0;
  for (int line = 1; line <= 40; line++) {
    used += (size_t)snprintf(text + used, sizeof text - used, "s%d\n", line);
    if (line > 1) {
      add_site(run, TRIM, line, 1, line == 20 ? 200 * MS : 0);
    }
  }
  set_text(&run->sources[UTIL], text);
  return run;
}

static void cold_code_is_folded_unless_asked_for(void **state) {
  (void)state;
  const example *run = make_long_function();
  assert_has(squeeze(list(run, NULL)),
             "\n1 s1\n...\n18 1 - - s18\n19 1 - - s19\n"
             "20 1 200.00 200.00 200 ms 20.0% s20\n"
             "21 1 - - s21\n22 1 - - s22\n...\n");
  assert_has(squeeze(list(run, "threshold=0")), "\n30 1 - - s30\n");
  assert_has(squeeze(list(run, "all")), "\n30 1 - - s30\n");
  assert_has(squeeze(list(run, "all")), "\n10 -- the end\n");
  assert_has(list(run, "top=1 threshold=50"),
             "Not shown: 2 colder functions with self 250 ms (25.0%)");
}

static void filters_hide_rows_and_change_no_percentage(void **state) {
  (void)state;
  const char *text = squeeze(list(make_example(), "include=util.lua"));
  assert_has(text, "showing 1 of 2 files");
  assert_has(text, "20.0% util.lua:2");
  assert_lacks(text, "app.lua:");
  assert_lacks(text, "string.gsub");
  text = list(make_example(), "exclude=lib exclude=typo");
  assert_lacks(text, "return text");
  assert_has(text, "exclude 'typo' matches no file");
  assert_lacks(text, "'lib' matches");
}

static void a_sampled_run_has_no_counts_and_marks_noise(void **state) {
  (void)state;
  example *run = make_example();
  run->profile.measures = LINEPROF_MEASURES_SAMPLES;
  run->profile.samples = 99;
  run->profile.sample_ns = 10 * MS;
  const char *text = squeeze(list(run, NULL));
  assert_has(text,
             "Samples: 99; ~ marks a time below the noise floor of 40.0 ms");
  assert_has(text, "Warning: too few samples (99)");
  assert_has(text,
             "line total ms self ms total % source\n6 20.00 20.00 2.0%~ for");
  assert_has(text, "98.0% parse(input)\n+950.00 -> parse (app.lua:1)\n");
  assert_lacks(text, "hit");
  run->profile.samples = 100;
  assert_lacks(list(run, NULL), "Warning");
}

static void collection_and_memory_have_columns(void **state) {
  (void)state;
  example *run = make_example();
  run->profile.measures |= LINEPROF_MEASURES_COLLECTOR |
                           LINEPROF_MEASURES_ALLOCATIONS |
                           LINEPROF_MEASURES_HEAP;
  run->profile.collections = 12;
  run->profile.peak_bytes = 3 << 20;
  run->profile.growth_bytes = -2048;
  run->sites[PARSE][1].bytes = 5 << 20;
  run->sites[PARSE][1].allocations = 4000;
  const char *text = squeeze(list(run, NULL));
  assert_has(text, "Collection: 100 ms (10.0%), 12 cycles\n"
                   "Memory: 5.00 MiB in 4,000 allocations; peak heap 3.00 MiB, "
                   "net growth -2.00 KiB\n");
  assert_has(text, "\n100.00 100.00 10.0% (garbage collection) 12 cycles\n");
  assert_has(text, "total % gc ms bytes allocs source\n");
  assert_has(text, "70.0% 100.00 5.00 MiB 4,000 local words");
}

static void nothing_in_a_profile_reaches_the_terminal_raw(void **state) {
  (void)state;
  example *run = make_example();
  run->profile.command = run->profile.engine = run->profile.runtime = "\033c";
  run->functions[TRIM].name = run->sources[UTIL].name = "\033]0;x\a";
  run->notes[run->profile.note_count++] = "lost\033[2J";
  run->profile.incomplete = true;
  set_text(&run->sources[UTIL], "\357\273\277first\r\tcaf\351 \033[31m");
  const char *text = squeeze(list(run, NULL));
  assert_lacks(text, "\033");
  assert_has(text,
             "Warning: this profile is incomplete.\nNote: lost\\x1b[2J\n");
  assert_has(
      text,
      "\n1 first\n2 1,000 200.00 200.00 200 us 20.0% caf\303\251 \\x1b[31m\n");
  assert_lacks(render_summary(&run->profile, "\033"), "\033");
}

static void code_without_text_keeps_its_figures(void **state) {
  (void)state;
  example *run = make_example();
  set_text(&run->sources[UTIL], NULL);
  const char *text = squeeze(list(run, NULL));
  assert_has(text, "20.0% util.lua:2 (no text; in trim)\n");
  assert_has(text, "\n2 1,000 200.00 200.00 200 us 20.0%\n");
  run->functions[TRIM].site_count = 1;
  run->sites[TRIM][0].self_ns = 200 * MS;
  const char *row = "\n200.00 200.00 20.0% (on no line of trim)\n";
  assert_has(squeeze(list(run, NULL)), row);
  assert_has(squeeze(list(run, "all")), row);
}

static void sources_that_look_alike_are_told_apart(void **state) {
  (void)state;
  example *run = make_example();
  run->sources[UTIL].name = "/project/lib/app.lua";
  assert_has(list(run, NULL), " project/app.lua:2 ");
  assert_has(list(run, NULL), " lib/app.lua:2 ");
  run->sources[UTIL].name = "/project/app.lua";
  assert_has(list(run, NULL), "parse (/project/app.lua#1:1)");
  assert_has(list(run, NULL), "trim (/project/app.lua#2:1)");
  run->sources[APP].is_file = run->sources[UTIL].is_file = false;
  run->sources[APP].name = "a label that is thirty-six long, so: one";
  run->sources[UTIL].name = "a label that is thirty-six long, so: two";
  assert_has(list(run, NULL),
             "trim (a label that is thirty-six long, so:...#2:1)");
}

static void paths_under_the_current_directory_are_relative(void **state) {
  (void)state;
  char directory[PATH_MAX];
  char inside[PATH_MAX + 16];
  char beside[PATH_MAX + 16];
  assert_non_null(getcwd(directory, sizeof directory));
  snprintf(inside, sizeof inside, "%s/src/app.lua", directory);
  snprintf(beside, sizeof beside, "%s2/util.lua", directory);
  example *run = make_example();
  run->sources[APP].name = inside;
  run->sources[UTIL].name = beside;
  assert_has(list(run, NULL), "parse (src/app.lua:1)\n");
  assert_has(list(run, NULL), beside);
}

static void colour_is_for_terminals_that_allow_it(void **state) {
  (void)state;
  assert_lacks(list(make_example(), NULL), "\033");
  assert_has(list(make_example(), "color=always"), "\033[1;31m");
  int master = posix_openpt(O_RDWR | O_NOCTTY);
  assert_true(master >= 0 && unlockpt(master) == 0);
  FILE *terminal = fdopen(open(ptsname(master), O_WRONLY | O_NOCTTY), "w");
  lineprof_view view = lp_view_or_default(NULL);
  setenv("TERM", "xterm", 1);
  setenv("NO_COLOR", "", 1);
  assert_true(lp_view_colors(&view, terminal));
  setenv("NO_COLOR", "1", 1);
  assert_false(lp_view_colors(&view, terminal));
  fclose(terminal);
  close(master);
}

static void the_summary_shows_hot_lines_in_context(void **state) {
  (void)state;
  const lineprof_profile *profile = &make_example()->profile;
  const char *text = squeeze(render_summary(profile, "/it's here"));
  assert_has(text, "lineprof: 1.00 s of wall time, hook engine\n");
  assert_has(text, "/project/app.lua:2 in parse\n1 local function "
                   "parse(text)\n2 1,000 700.00");
  assert_has(text, "\n4 end\n/project/lib/util.lua:2 in trim\n");
  assert_lacks(text, "app.lua:3 in");
  assert_has(text, "lineprof report '/it'\\''s here'\n");
  assert_lacks(render_summary(profile, NULL), "saved");
}

static void an_empty_profile_says_so(void **state) {
  (void)state;
  lineprof_profile empty = {
      .command = "", .runtime = "", .engine = "", .clock = "cpu"};
  assert_has(render(lineprof_write_listing, &empty, NULL), "no line that ran");
  assert_has(render_summary(&empty, NULL), "0 ms of cpu time");
}

typedef struct budget {
  int failing; /* the allocation that fails, counted from 1 */
  int made;
  int live;
} budget;

static void *resize_on_budget(void *context, void *block, size_t size) {
  budget *account = context;
  if (size == 0) {
    account->live--;
    free(block);
    return NULL;
  }
  if (++account->made == account->failing) {
    return NULL;
  }
  account->live += block == NULL;
  return realloc(block, size);
}

static bool write_summary(const lineprof_profile *profile,
                          const lineprof_view *view, FILE *out,
                          lineprof_error *error) {
  (void)view;
  return lp_write_summary(profile, "path", out, error);
}

static void any_failed_allocation_is_reported(void **state) {
  (void)state;
  view_writer *writers[] = {lineprof_write_listing, lineprof_write_json,
                            write_summary};
  FILE *out = tmpfile();
  example *run = make_example();
  run->sources[UTIL].name = run->sources[APP].name;
  for (size_t index = 0; index < COUNT(writers); index++) {
    budget account = {0};
    run->profile.arena.allocator =
        (lineprof_allocator){resize_on_budget, &account};
    assert_true(writers[index](&run->profile, NULL, out, NULL));
    assert_true(account.made > 0);
    for (int failing = account.made; failing > 0; failing--) {
      lineprof_error error;
      account = (budget){.failing = failing};
      assert_false(writers[index](&run->profile, NULL, out, &error));
      assert_int_equal(error.status, LINEPROF_ERROR_MEMORY);
      assert_int_equal(account.live, 0);
    }
  }
  fclose(out);
}

static void odd_names_are_explained_once_where_they_appear(void **state) {
  (void)state;
  static const char meaning[] = "\n_UBOX*:__gc = the runtime frees a buffer";
  example *run = make_example();
  run->functions[GSUB].name = "_UBOX*:__gc";
  const char *found = strstr(list(run, NULL), meaning);
  assert_non_null(found);
  assert_has(found, "Source, hottest function first");
  assert_lacks(found + 1, meaning);
  /* The filter hides its own row, but not the one under its caller. */
  found = strstr(list(run, "include=app.lua"), "-> _UBOX*:__gc");
  assert_non_null(found);
  assert_has(found, meaning);
  assert_lacks(list(run, "include=util.lua"), "_UBOX");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_first_screen_ranks_lines_and_functions),
      cmocka_unit_test(callees_add_up_under_their_line),
      cmocka_unit_test(small_callees_share_a_row),
      cmocka_unit_test(tail_and_recursive_calls_are_named),
      cmocka_unit_test(large_numbers_keep_the_columns),
      cmocka_unit_test(cold_code_is_folded_unless_asked_for),
      cmocka_unit_test(filters_hide_rows_and_change_no_percentage),
      cmocka_unit_test(a_sampled_run_has_no_counts_and_marks_noise),
      cmocka_unit_test(collection_and_memory_have_columns),
      cmocka_unit_test(nothing_in_a_profile_reaches_the_terminal_raw),
      cmocka_unit_test(code_without_text_keeps_its_figures),
      cmocka_unit_test(sources_that_look_alike_are_told_apart),
      SCRATCH_TEST(paths_under_the_current_directory_are_relative),
      cmocka_unit_test(colour_is_for_terminals_that_allow_it),
      cmocka_unit_test(the_summary_shows_hot_lines_in_context),
      cmocka_unit_test(odd_names_are_explained_once_where_they_appear),
      cmocka_unit_test(an_empty_profile_says_so),
      cmocka_unit_test(any_failed_allocation_is_reported),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
