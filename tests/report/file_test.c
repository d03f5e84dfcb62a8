#include "fixture.h"

#include "profile/file.h"

#include <limits.h>
#include <unistd.h>

static lineprof_profile *parse(const char *text, lineprof_error *error) {
  return lp_profile_parse(text, strlen(text), "name", error);
}

static void assert_refused(const char *text, const char *reason) {
  lineprof_error error;
  assert_null(parse(text, &error));
  assert_int_equal(error.status, LINEPROF_ERROR_FORMAT);
  assert_has(error.message, reason);
}

static const lp_offer offers[] = {{"quick", LINEPROF_MEASURES_SAMPLES},
                                  {"exact", LINEPROF_MEASURES_COUNTS}};

static example *make_full_example(void) {
  static char every_byte[256];
  for (int byte = 0; byte < 256; byte++) {
    every_byte[byte] = (char)byte;
  }
  example *run = make_example();
  run->sources[UTIL] =
      (lp_source){"caf\303\251 \351\"\\", false, every_byte, 256};
  run->sources[run->profile.source_count++] =
      (lp_source){"lost", true, NULL, 0};
  run->notes[run->profile.note_count++] = "a note";
  run->opcodes[run->profile.opcode_count++] = "MOVE";
  run->instructions[0] = (lp_instruction){2, 0, "1 2", INT64_MAX, 7};
  run->functions[PARSE].instructions = run->instructions;
  run->functions[PARSE].instruction_count = 1;
  run->functions[PARSE].identity = UINT64_MAX;
  run->sites[PARSE][1].bytes = 11;
  run->sites[PARSE][1].allocations = 12;
  run->edges[PARSE_GSUB].tail_calls = 13;
  run->edges[PARSE_GSUB].recursive_calls = 14;
  run->nodes[6].repeat = true;
  run->profile.measures = 0x7F;
  run->profile.language = "lua";
  run->profile.offers = offers;
  run->profile.offer_count = COUNT(offers);
  run->profile.incomplete = true;
  run->profile.growth_bytes = -4096;
  return run;
}

static void a_profile_survives_saving(void **state) {
  (void)state;
  const example *run = make_full_example();
  assert_true(lineprof_profile_save(&run->profile, "saved", NULL));
  lineprof_profile *loaded = lineprof_profile_load("saved", NULL);
  assert_non_null(loaded);
  assert_string_equal(loaded->command, "lua app.lua");
  assert_string_equal(loaded->notes[0], "a note");
  assert_string_equal(loaded->opcodes[0], "MOVE");
  assert_int_equal(loaded->measures, 0x7F);
  assert_string_equal(loaded->language, "lua");
  assert_int_equal(loaded->offer_count, 2);
  assert_string_equal(loaded->offers[1].name, "exact");
  assert_int_equal(loaded->offers[1].measures, LINEPROF_MEASURES_COUNTS);
  assert_true(loaded->incomplete && loaded->growth_bytes == -4096);
  assert_string_equal(loaded->sources[UTIL].name, run->sources[UTIL].name);
  assert_int_equal(loaded->sources[UTIL].size, 256);
  assert_memory_equal(loaded->sources[UTIL].text, run->sources[UTIL].text, 256);
  assert_null(loaded->sources[2].text);
  const lp_function *function = &loaded->functions[PARSE];
  assert_true(function->identity == UINT64_MAX);
  assert_true(function->instructions[0].count == INT64_MAX);
  assert_string_equal(function->instructions[0].operands, "1 2");
  assert_int_equal(function->sites[1].collector_ns, 100 * MS);
  assert_int_equal(function->sites[1].bytes, 11);
  assert_int_equal(function->sites[1].allocations, 12);
  assert_int_equal(loaded->functions[COLLECTOR].kind, LP_FUNCTION_COLLECTOR);
  assert_int_equal(loaded->edges[PARSE_GSUB].tail_calls, 13);
  assert_int_equal(loaded->edges[PARSE_GSUB].recursive_calls, 14);
  assert_int_equal(loaded->edges[PARSE_GSUB].native_ns, 500 * MS);
  assert_true(loaded->nodes[6].repeat && loaded->nodes[6].parent == 5);
  lineprof_profile_free(loaded);
}

/* Written from docs/format.md, so it holds the reader to the documentation. */
static void a_file_of_version_1_opens_after_an_editor(void **state) {
  (void)state;
  lineprof_profile *loaded = parse(
      "\357\273\277{\r\n"
      "\"version\":1,\"command\":\"c\",\"runtime\":\"r\",\"engine\":\"e\","
      "\"clock\":\"cpu\",\r\n"
      "\"runs\":1,\"incomplete\":0,\"elapsed_ns\":9,\"overhead_ns\":2,\"user_"
      "ns\":0,"
      "\"system_ns\":0,\"samples\":0,\"sample_ns\":0,\"collections\":0,\"peak_"
      "bytes\":0,"
      "\"growth_bytes\":0,\"measures\":[\"counts\",\"later\"],\"notes\":[],"
      "\"opcodes\":[],"
      "\"sources\":[{\"name\":\"\\u00e9\",\"is_file\":0}],\"functions\":[{"
      "\"name\":\"f\","
      "\"kind\":\"script\",\"source\":0,\"first_line\":1,\"last_line\":2,"
      "\"identity\":\"ff\",\"sites\":[0,0,0,0,0,0,2,5,7,0,0,0],"
      "\"instructions\":[],"
      "\"operands\":[]}],\"edges\":[-1,0,0,3,0,0,0,7,0],\"nodes\":[-1,0,2,0,7],"
      "\"format\":\"lineprof\"}\r\n",
      NULL);
  assert_non_null(loaded);
  assert_string_equal(loaded->sources[0].name, "\351");
  assert_int_equal(loaded->measures, LINEPROF_MEASURES_COUNTS);
  assert_int_equal(loaded->functions[0].identity, 255);
  assert_int_equal(loaded->functions[0].sites[1].hits, 5);
  assert_int_equal(loaded->edges[0].calls, 3);
  assert_int_equal(loaded->edges[0].entry_ns, 7);
  lineprof_profile_free(loaded);
}

static void every_cut_is_called_truncated(void **state) {
  (void)state;
  const char *text = render_file(&make_full_example()->profile);
  size_t whole = (size_t)(strrchr(text, '}') - text) + 1;
  for (size_t size = 0; size < whole; size++) {
    lineprof_error error;
    assert_null(lp_profile_parse(text, size, "name", &error));
    assert_has(error.message, "'name' is truncated");
  }
}

static void other_files_are_told_apart(void **state) {
  (void)state;
  const char *foreign = "is not a lineprof profile";
  assert_refused("print('lineprof')", foreign);
  assert_refused("{\"a\": 1}", foreign);
  assert_refused("{\"name\": \"lineprof\", \"version\": 1}", foreign);
  assert_refused(render(lineprof_write_json, &make_example()->profile, NULL),
                 foreign);
  assert_refused("{\"format\":\"lineprof\",\"version\":2}", "newer lineprof");
  assert_refused("{\"format\":\"lineprof\",\"version\":1}", "damaged");
  assert_refused("{\"format\":\"lineprof\",\"version\":1,,}", "damaged");
}

static void missing_and_huge_files_are_refused(void **state) {
  (void)state;
  lineprof_error error;
  assert_null(lineprof_profile_load("absent", &error));
  assert_int_equal(error.status, LINEPROF_ERROR_SYSTEM);
  assert_has(error.message, "'absent': No such file");
  write_file("huge", "{\"format\":\"lineprof\"");
  assert_int_equal(truncate("huge", ((off_t)LP_MAX_FILE_MIB << 20) + 1), 0);
  assert_null(lineprof_profile_load("huge", &error));
  assert_has(error.message, "too large");
}

/* Each empty object takes three bytes of file, and over 200 of memory. */
static void a_small_file_cannot_take_much_memory(void **state) {
  (void)state;
  enum { OBJECTS = 6000000 };
  char *text = malloc(3 * OBJECTS + 64);
  assert_non_null(text);
  char *end = stpcpy(text, "{\"format\":\"lineprof\",\"version\":1,\"x\":[");
  for (int count = 0; count < OBJECTS; count++) {
    end = stpcpy(end, "{},");
  }
  stpcpy(end, "{}]}");
  assert_refused(text, "too large");
  free(text);
}

#define ASSERT_FLAW(change, reason)                                            \
  do {                                                                         \
    example *run = make_full_example();                                        \
    change;                                                                    \
    assert_refused(render_file(&run->profile), reason);                        \
  } while (0)

static void bad_indexes_are_refused(void **state) {
  (void)state;
  ASSERT_FLAW(run->functions[MAIN].source = 3, "bad source");
  ASSERT_FLAW(run->functions[MAIN].source = LP_NONE, "bad source");
  ASSERT_FLAW(run->functions[GSUB].source = APP, "bad source");
  ASSERT_FLAW(run->functions[MAIN].name = "", "no name");
  ASSERT_FLAW(run->functions[MAIN].site_count = 0, "out of order");
  ASSERT_FLAW(run->sites[MAIN][0].line = 1, "out of order");
  ASSERT_FLAW(run->sites[MAIN][2].line = 6, "out of order");
  ASSERT_FLAW(run->instructions[0].opcode = 1, "unknown opcode");
  ASSERT_FLAW(run->edges[MAIN_PARSE].line = 8, "unknown line");
  ASSERT_FLAW(run->edges[HOST_MAIN].line = 1, "unknown line");
  ASSERT_FLAW(run->edges[HOST_MAIN].callee = FUNCTION_COUNT,
              "unknown function");
  ASSERT_FLAW(run->nodes[2].parent = 2, "before its parent");
  ASSERT_FLAW(run->nodes[2].function = INT_MAX, "unknown line");
  ASSERT_FLAW(run->profile.clock = "sundial", "clock");
}

static void bad_figures_are_refused(void **state) {
  (void)state;
  ASSERT_FLAW(run->sites[MAIN][1].hits = -1, "\"hits\"");
  ASSERT_FLAW(run->sites[MAIN][1].hits = INT64_MAX, "too large to add");
  ASSERT_FLAW(run->profile.overhead_ns++, "times do not add up");
  ASSERT_FLAW(run->nodes[0].self_ns--, "paths do not add up");
  ASSERT_FLAW(run->nodes[0].line = 7, "a line's call paths");
  ASSERT_FLAW(run->edges[HOST_MAIN].tail_calls = 2, "more tail");
  ASSERT_FLAW(run->edges[HOST_MAIN].native_ns = 1, "native time");
  ASSERT_FLAW(run->edges[HOST_MAIN].entry_ns++, "longer than the whole");
  ASSERT_FLAW(run->edges[MAIN_PARSE].line_ns = INT64_MAX,
              "longer than the whole");
}

static void use_every_view(const lineprof_profile *profile) {
  assert_lacks(render(lineprof_write_listing, profile, NULL), "\033");
  assert_lacks(render(lineprof_write_listing, profile, "all"), "\033");
  assert_lacks(render(lineprof_write_json, profile, NULL), "\033");
  assert_lacks(render_summary(profile, NULL), "\033");
}

/* Sets each number in the file, in turn, to each of some extremes. */
static void whatever_opens_can_be_shown(void **state) {
  (void)state;
  const char *extremes[] = {"-1", "0",          "1",
                            "3",  "2147483647", "9223372036854775807"};
  char original[8192];
  snprintf(original, sizeof original, "%s",
           render_file(&make_full_example()->profile));
  int opened = 0;
  for (char *at = original; (at = strpbrk(at, "-0123456789")) != NULL;) {
    char *after = at + strspn(at, "-0123456789");
    for (size_t index = 0; index < COUNT(extremes); index++) {
      char text[sizeof original + 32];
      snprintf(text, sizeof text, "%.*s%s%s", (int)(at - original), original,
               extremes[index], after);
      lineprof_profile *loaded = parse(text, NULL);
      if (loaded != NULL) {
        use_every_view(loaded);
        opened++;
      }
      lineprof_profile_free(loaded);
    }
    at = after;
  }
  assert_true(opened > 100);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(a_profile_survives_saving),
      cmocka_unit_test(a_file_of_version_1_opens_after_an_editor),
      cmocka_unit_test(every_cut_is_called_truncated),
      cmocka_unit_test(other_files_are_told_apart),
      SCRATCH_TEST(missing_and_huge_files_are_refused),
      cmocka_unit_test(a_small_file_cannot_take_much_memory),
      cmocka_unit_test(bad_indexes_are_refused),
      cmocka_unit_test(bad_figures_are_refused),
      cmocka_unit_test(whatever_opens_can_be_shown),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
