/* The views of the example in fixture.h, whose every figure is known. */
#include "fixture.h"

#include "report/terminal/views.h"

static view_writer *const all_views[] = {lp_write_functions, lp_write_tree,
                                         lp_write_bytecode};

/* Like assert_has, but a space in `rows` stands for any number of them. */
static void assert_rows(const char *text, const char *rows) {
  for (const char *start = text; (start = strchr(start, '\n')); start++) {
    const char *seen = start + 1 + strspn(start + 1, " ");
    const char *wanted = rows;
    for (; *wanted != '\0' && *wanted == *seen; wanted++) {
      seen++;
      seen += *wanted == ' ' || *wanted == '\n' ? strspn(seen, " ") : 0;
    }
    if (*wanted == '\0') {
      return;
    }
  }
  fprintf(stderr, "%s\n", text);
  fail_msg("the text above lacks these rows:\n%s", rows);
}

static const char *functions(const example *run, const char *settings) {
  return render(lp_write_functions, &run->profile, settings);
}

static const char *tree(const example *run, const char *settings) {
  return render(lp_write_tree, &run->profile, settings);
}

static const char *bytecode(const example *run, const char *settings) {
  return render(lp_write_bytecode, &run->profile, settings);
}

/* ---- Functions --------------------------------------------------------- */

static void the_flat_table_keeps_a_running_sum(void **state) {
  (void)state;
  /* clang-format off */
  assert_has(functions(make_example(), NULL),
    "calls  self ms  self %   sum %  total ms  total %  per call  function\n"
    "1,000   500.00   50.0%   50.0%    600.00    60.0%    600 us  string.gsub\n"
    "1,000   200.00   20.0%   70.0%    200.00    20.0%    200 us  trim (util.lua:1)\n"
    "1,000   150.00   15.0%   85.0%    950.00    95.0%    950 us  parse (app.lua:1)\n"
    "        100.00   10.0%   95.0%    100.00    10.0%            (garbage collection)\n"
    "    1    50.00    5.0%  100.0%  1,000.00   100.0%    1.00 s  main chunk (app.lua)\n");
  /* clang-format on */
}

static void each_key_puts_another_function_first(void **state) {
  (void)state;
  example *run = make_example();
  run->profile.measures |= LINEPROF_MEASURES_ALLOCATIONS;
  run->edges[PARSE_TRIM].calls = 4000;
  run->sites[PARSE][1].bytes = 64;
  const char *const cases[][2] = {
      {"top=1 sort=self", "  string.gsub\nNot shown: 4 more functions."},
      {"top=1 sort=total", "  main chunk (app.lua)\nNot"},
      {"top=1 sort=calls", "  trim (util.lua:1)\nNot"},
      {"top=1 sort=bytes", "  parse (app.lua:1)\nNot"},
      {"top=1 sort=name", "  (garbage collection)\nNot"},
      {"top=2 sort=per-call", "  parse (app.lua:1)\nNot"}};
  for (size_t index = 0; index < COUNT(cases); index++) {
    assert_has(functions(run, cases[index][0]), cases[index][1]);
  }
  assert_lacks(functions(run, "top=1 all"), "Not shown");
}

static void only_measured_figures_are_shown(void **state) {
  (void)state;
  example *run = make_example();
  run->edges[MAIN_PARSE].recursive_calls = 985;
  assert_lacks(functions(run, NULL), "/15");
  run->profile.measures |= LINEPROF_MEASURES_RECURSION;
  assert_rows(functions(run, NULL), "1,000/15 150.00 15.0%");
  run->profile.measures = LINEPROF_MEASURES_SAMPLES;
  run->profile.sample_ns = 40 * MS;
  const char *text = functions(run, NULL);
  assert_rows(text, "self ms self % sum % total ms total % function\n");
  assert_rows(text, "150.00 15.0%~ 85.0% 950.00 95.0% parse");
}

static void filters_keep_the_percentages(void **state) {
  (void)state;
  const char *text = functions(make_example(), "include=util.lua");
  assert_rows(text, "1,000 200.00 20.0% 20.0% 200.00 20.0% 200 us trim");
  assert_lacks(text, "parse");
}

static void a_chosen_function_has_callers_and_callees(void **state) {
  (void)state;
  const char *const ways[] = {"function=parse", "function=p*e",
                              "function=app.lua:1"};
  for (size_t index = 0; index < COUNT(ways); index++) {
    assert_rows(functions(make_example(), ways[index]),
                "total 950 ms (95.0%), self 150 ms (15.0%), 1,000 calls\n"
                "calls total ms total % called by\n"
                "1,000 950.00 95.0% main chunk (app.lua), line 7\n"
                "calls total ms total % calls to\n"
                "1,000 600.00 60.0% line 2 -> string.gsub\n"
                "1,000 200.00 20.0% line 3 -> trim (util.lua:1)\n");
  }
  assert_rows(functions(make_example(), "function=gsub"),
              "1,000 600.00 60.0% parse (app.lua:1), line 2\n");
  assert_rows(functions(make_example(), "function=*"),
              "1 1,000.00 100.0% (the host)\n");
}

/* As in `pcall(function() work() end)`, where the line's own run is inside. */
static void a_callee_on_the_calling_line_keeps_its_time(void **state) {
  (void)state;
  example *run = make_example();
  run->edges[MAIN_PARSE].line_ns = 0;
  assert_rows(functions(run, "function=main*"),
              "1,000 950.00 95.0% line 7 -> parse");
}

/* ---- The tree ---------------------------------------------------------- */

static void the_tree_joins_the_lines_of_a_function(void **state) {
  (void)state;
  const char *text = tree(make_example(), NULL);
  assert_has(text,
             "total ms  total %  self ms  function\n"
             "1,000.00   100.0%    50.00  main chunk (app.lua)\n"
             "  950.00    95.0%   150.00  `- line 7 -> parse (app.lua:1)\n"
             "  600.00    60.0%   500.00    |- line 2 -> string.gsub\n"
             "  100.00    10.0%   100.00    | `- (garbage collection)\n"
             "  200.00    20.0%   200.00    `- line 3 -> trim (util.lua:1)\n");
  assert_rows(text, "self ms self % function\n"
                    "500.00 50.0% string.gsub (native)\n"
                    "200.00 20.0% trim (util.lua:1)\n"
                    "150.00 15.0% parse (app.lua:1)\n");
}

static void the_threshold_cuts_branches_and_leaves(void **state) {
  (void)state;
  example *run = make_example();
  assert_has(tree(run, "threshold=20"), "-> trim");
  const char *text = tree(run, "threshold=21");
  assert_rows(text, "600.00 60.0% 500.00 `- line 2 -> string.gsub\n\n");
  assert_has(text, "string.gsub (native)\nNot shown: 4 more functions.");
  run->nodes[4].parent = 2;
  assert_rows(tree(run, "threshold=21"),
              "500.00 50.0% 500.00 |- line 2 -> string.gsub\n"
              "300.00 30.0% `- 2 below the threshold\n");
  assert_has(tree(run, "threshold=21 all"), "-> trim");
}

static void a_hidden_frame_leaves_its_callees_in_place(void **state) {
  (void)state;
  example *run = make_example();
  run->functions[PARSE].source = UTIL;
  run->functions[TRIM].source = APP;
  assert_rows(tree(run, "include=app.lua"),
              "1,000.00 100.0% 50.00 main chunk (app.lua)\n"
              "200.00 20.0% 200.00 `- line 7 -> ... trim (app.lua:1)\n\n");
}

static void a_chosen_function_is_the_one_root(void **state) {
  (void)state;
  example *run = make_example();
  run->nodes[5].parent = 0;
  const char *text = tree(run, "function=parse");
  assert_rows(text, "total ms total % self ms function\n"
                    "950.00 95.0% 150.00 parse (app.lua:1)\n");
  assert_lacks(text, "main chunk");
  assert_rows(tree(run, NULL), "250.00 25.0% 50.00 `- line 6 -> parse");
}

static void a_deep_tree_takes_room_in_proportion(void **state) {
  (void)state;
  enum { DEPTH = 200000, LONGEST_ROW = 200 };
  example *run = make_example();
  lp_node *nodes = calloc(DEPTH, sizeof *nodes);
  assert_non_null(nodes);
  for (int index = 0; index < DEPTH; index++) {
    nodes[index] = (lp_node){index - 1, TRIM, 2, false, 0};
  }
  nodes[DEPTH - 1].self_ns = 1000 * MS;
  run->profile.nodes = nodes;
  run->profile.node_count = DEPTH;
  const char *text = tree(run, NULL);
  free(nodes);
  assert_in_range(strlen(text), DEPTH, DEPTH * LONGEST_ROW);
  assert_has(text, "[depth 199999] line 2 -> trim");
}

static void the_tree_ends_with_collection_and_memory(void **state) {
  (void)state;
  example *run = make_example();
  run->profile.measures |=
      LINEPROF_MEASURES_COLLECTOR | LINEPROF_MEASURES_ALLOCATIONS;
  run->profile.collections = 3;
  run->sites[TRIM][1].bytes = 2048;
  run->sites[TRIM][1].allocations = 7;
  const char *text = tree(run, NULL);
  assert_rows(text, "100 ms (10.0%) in 3 cycles\ngc ms gc % caused by\n"
                    "100.00 10.0% app.lua:2 local words = text:gsub(a, b)\n\n");
  assert_rows(text, "bytes allocs allocated by\n"
                    "2.00 KiB 7 util.lua:2 return text\n");
}

static void advice_names_only_the_engines_on_offer(void **state) {
  (void)state;
  static const lp_offer offers[] = {
      {"plain", LINEPROF_MEASURES_COUNTS},
      {"deep", LINEPROF_MEASURES_COLLECTOR | LINEPROF_MEASURES_ALLOCATIONS},
      {"\033[2J", LINEPROF_MEASURES_ALLOCATIONS},
      {"wide", LINEPROF_MEASURES_ALLOCATIONS}};
  example *run = make_example();
  assert_has(tree(run, NULL), "Not measured; record with an engine that "
                              "measures that, if this runtime has one.\n");
  assert_lacks(tree(run, NULL), "--engine");
  run->profile.offers = offers;
  run->profile.offer_count = 1;
  assert_has(tree(run, NULL),
             "Not measured; no engine of this runtime measures that.\n");
  run->profile.offer_count = COUNT(offers);
  assert_has(tree(run, NULL), "Not measured; record with --engine deep.\n");
  assert_has(tree(run, NULL),
             "record with --memory and --engine deep or wide.\n");
}

static void a_short_run_is_told_of_an_engine_without_samples(void **state) {
  (void)state;
  static const lp_offer offers[] = {{"quick", LINEPROF_MEASURES_SAMPLES},
                                    {"exact", LINEPROF_MEASURES_COUNTS}};
  example *run = make_example();
  run->profile.measures |= LINEPROF_MEASURES_SAMPLES;
  assert_has(tree(run, NULL), "Profile a longer run, or raise the rate.\n");
  run->profile.offers = offers;
  run->profile.offer_count = COUNT(offers);
  assert_has(tree(run, NULL), "raise the rate, or use the exact engine.\n");
}

/* ---- Bytecode ---------------------------------------------------------- */

static example *make_compiled_example(void) {
  static lp_instruction parse[] = {{2, 0, "a", 1000, 70 * MS},
                                   {2, 1, "b c", 500, 30 * MS},
                                   {3, 0, "d", 2500, 40 * MS},
                                   {2, 1, "", 0, 0}};
  example *run = make_example();
  run->profile.measures |= LINEPROF_MEASURES_INSTRUCTIONS;
  run->opcodes[0] = "push";
  run->opcodes[1] = "send";
  run->profile.opcode_count = 2;
  run->functions[PARSE].instructions = parse;
  run->functions[PARSE].instruction_count = COUNT(parse);
  return run;
}

static void instructions_add_up_by_opcode_and_by_function(void **state) {
  (void)state;
  const char *text = bytecode(make_compiled_example(), NULL);
  assert_has(text, "4,000 instructions took 140 ms (14.0%)");
  assert_rows(text, "count count % self ms self % each opcode\n"
                    "3,500 87.5% 110.00 11.0% 31.4 us push\n"
                    "500 12.5% 30.00 3.0% 60.0 us send\n\n");
  assert_rows(text, "2 local words = text:gsub(a, b)\n"
                    "1,000 70.00 7.0% 1 push a\n"
                    "500 30.00 3.0% 2 send b c\n"
                    "3 use(trim(words))\n"
                    "2,500 40.00 4.0% 3 push d\n"
                    "2 local words = text:gsub(a, b)\n"
                    "0 4 send\n"
                    "10.00 1.0% (on no instruction)\n");
}

static void operands_line_up_after_the_widest_opcode(void **state) {
  (void)state;
  example *run = make_compiled_example();
  assert_has(bytecode(run, NULL), "  1  push a\n");
  run->opcodes[1] = "load_module_variable";
  const char *text = bytecode(run, NULL);
  assert_has(text, "  1  push                 a\n");
  assert_has(text, "  2  load_module_variable b c\n");
}

static void a_long_function_folds_its_cold_lines(void **state) {
  (void)state;
  lp_instruction code[100];
  for (int index = 0; index < 100; index++) {
    code[index] = (lp_instruction){index + 1, 0, "", 1, 0};
  }
  code[1].count = 5000;
  code[99].self_ns = 150 * MS;
  example *run = make_compiled_example();
  run->functions[PARSE].instructions = code;
  run->functions[PARSE].instruction_count = COUNT(code);
  assert_rows(bytecode(run, NULL), "... 1 - (1 colder instruction)\n"
                                   "2 local words = text:gsub(a, b)\n"
                                   "5,000 - 2 push\n"
                                   "... 97 - (97 colder instructions)\n"
                                   "100 (no source text)\n"
                                   "1 150.00 15.0% 100 push\n");
  assert_lacks(bytecode(run, "all"), "colder");
  assert_lacks(bytecode(run, "threshold=0"), "colder");
  assert_lacks(bytecode(run, "function=parse"), "colder");
}

/* ---- All of them ------------------------------------------------------- */

static void text_cannot_control_the_terminal(void **state) {
  (void)state;
  example *run = make_compiled_example();
  lp_instruction code = {2, 0, "\033[2J", 1, 0};
  run->profile.measures |= LINEPROF_MEASURES_COLLECTOR;
  run->functions[PARSE].name = "parse\033[2J%s";
  run->functions[PARSE].instructions = &code;
  run->functions[PARSE].instruction_count = 1;
  run->sources[APP].name = "/project/\033[2J.lua";
  run->opcodes[0] = "\033[2J";
  set_text(&run->sources[APP], "\n\033[2J\n");
  for (size_t index = 0; index < COUNT(all_views); index++) {
    const char *text = render(all_views[index], &run->profile, "function=*");
    assert_has(text, "parse\\x1b[2J%s");
    assert_lacks(text, "\033");
    text = render(all_views[index], &run->profile, "color=always");
    assert_has(text, "\033[1m");
    assert_lacks(text, "\033[2J");
  }
}

static void an_empty_profile_says_so(void **state) {
  (void)state;
  lineprof_profile *profile = &make_compiled_example()->profile;
  profile->function_count = profile->edge_count = profile->node_count = 0;
  profile->elapsed_ns = profile->overhead_ns;
  for (size_t index = 0; index < COUNT(all_views); index++) {
    assert_has(render(all_views[index], profile, NULL), "There is no ");
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_flat_table_keeps_a_running_sum),
      cmocka_unit_test(each_key_puts_another_function_first),
      cmocka_unit_test(only_measured_figures_are_shown),
      cmocka_unit_test(filters_keep_the_percentages),
      cmocka_unit_test(a_chosen_function_has_callers_and_callees),
      cmocka_unit_test(a_callee_on_the_calling_line_keeps_its_time),
      cmocka_unit_test(the_tree_joins_the_lines_of_a_function),
      cmocka_unit_test(the_threshold_cuts_branches_and_leaves),
      cmocka_unit_test(a_hidden_frame_leaves_its_callees_in_place),
      cmocka_unit_test(a_chosen_function_is_the_one_root),
      cmocka_unit_test(a_deep_tree_takes_room_in_proportion),
      cmocka_unit_test(the_tree_ends_with_collection_and_memory),
      cmocka_unit_test(instructions_add_up_by_opcode_and_by_function),
      cmocka_unit_test(advice_names_only_the_engines_on_offer),
      cmocka_unit_test(a_short_run_is_told_of_an_engine_without_samples),
      cmocka_unit_test(operands_line_up_after_the_widest_opcode),
      cmocka_unit_test(a_long_function_folds_its_cold_lines),
      cmocka_unit_test(text_cannot_control_the_terminal),
      cmocka_unit_test(an_empty_profile_says_so),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
