/* The command, with stand-in interpreters that print how they were started. */
#include "fixture.h"

#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Runs shell text, leaving its streams in the files "stdout" and "stderr". */
static int shell(const char *text) {
  char script[512];
  snprintf(script, sizeof script,
           "PATH=$PWD/bin:$PATH; exec >stdout 2>stderr; %s", text);
  char *words[] = {"sh", "-c", script, COMMAND, NULL};
  pid_t child = 0;
  int status = 0;
  assert_int_equal(posix_spawnp(&child, "sh", NULL, NULL, words, environ), 0);
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_true(WIFEXITED(status));
  return WEXITSTATUS(status);
}

static void install(const char *interpreter) {
  assert_int_equal(shell("mkdir bin tools && cp \"$0\" bin/lineprof"), 0);
  write_file(interpreter, "#!/bin/sh\nprintf '<%s>' \"$LINEPROF\" "
                          "\"$LINEPROF_ROOT\" \"$@\"\nexit 7\n");
  assert_int_equal(chmod(interpreter, 0755), 0);
  write_file("app.lua", "-- mine");
  assert_true(lineprof_profile_save(&make_example()->profile, "saved", NULL));
}

static void assert_trouble(const char *text, const char *cause) {
  assert_int_equal(shell(text), 2);
  assert_string_equal(read_file("stdout"), "");
  const char *message = read_file("stderr");
  assert_memory_equal(message, "lineprof: ", 10);
  assert_has(message, cause);
  assert_string_equal(strchr(message, '\n'), "\n");
}

static void run_becomes_the_interpreter(void **state) {
  (void)state;
  install("bin/lineprof-lua");
  assert_int_equal(
      shell("ln -s ../bin/lineprof tools/link; LINEPROF_ROOT=1 tools/link run "
            "-qo a,b --max-paths=5 app.lua --help ''"),
      7);
  assert_string_equal(
      read_file("stdout"),
      "<1,out=a\\,b,quiet=true,max_paths=5><><app.lua><--help><>");
}

static void run_finds_a_script_on_the_path(void **state) {
  (void)state;
  install("bin/lineprof-lua");
  assert_int_equal(shell("mkdir tool; : >tools/tool; PATH=absent:tools:$PATH "
                         "lineprof run tool"),
                   7);
  assert_string_equal(read_file("stdout"), "<1><><tools/tool>");
  assert_int_equal(shell(": >-x; lineprof run -- -x"), 7);
  assert_string_equal(read_file("stdout"), "<1><><--><-x>");
}

static void run_falls_back_on_the_stock_interpreter(void **state) {
  (void)state;
  install("bin/lua5.4");
  assert_trouble("lineprof run app.lua", "lineprof.so");
  assert_int_equal(shell("mkdir -p lib/lua/5.4; : >lib/lua/5.4/lineprof.so; "
                         "lineprof run app.lua"),
                   7);
  assert_has(read_file("stdout"), "<1><><-e>");
  assert_has(read_file("stdout"), "/lib/lua/5.4/lineprof.so\"");
}

static void mistakes_are_named_before_anything_runs(void **state) {
  (void)state;
  install("bin/lineprof-lua");
  assert_trouble("lineprof", "no command");
  assert_trouble("lineprof app.lua", "unknown command 'app.lua'");
  assert_trouble("lineprof run", "needs a script");
  assert_trouble("lineprof run 'absent\n'", "'absent\\n'");
  assert_trouble("lineprof run --fast app.lua", "'--fast'");
  assert_trouble("lineprof run -zq app.lua", "'-z'");
  assert_trouble("lineprof run --quiet=1 app.lua", "takes no value");
  assert_trouble("lineprof run --clock", "needs a value");
  assert_trouble("lineprof run --eng hook app.lua",
                 "'--eng'; write '--engine'");
  assert_trouble("lineprof run --eng=hook app.lua",
                 "'--eng'; write '--engine'");
  assert_trouble("lineprof report a.lineprof --al", "'--al'; write '--all'");
  assert_trouble("lineprof run --clock moon app.lua", "'moon'");
  assert_trouble("lineprof run -o gone/x app.lua", "'gone/x'");
  assert_trouble("lineprof run --listing gone/y app.lua", "'gone/y'");
  assert_trouble("lineprof run -o app.lua app.lua", "would replace");
  assert_trouble("lineprof report", "needs one profile");
  assert_trouble("lineprof report --format xml saved", "listing, json");
  assert_trouble("lineprof report app.lua", "not a lineprof profile");
  assert_trouble("lineprof report saved -o ./saved", "would replace");
}

static void a_format_refuses_an_option_that_it_would_ignore(void **state) {
  (void)state;
  install("bin/lineprof-lua");
  assert_trouble("lineprof report --function parse saved",
                 "the listing format has no use for --function; drop it, or "
                 "use --format functions|tree|bytecode\n");
  assert_trouble("lineprof report --sort self -f tree saved", "for --sort");
  assert_trouble("lineprof report -f json --top 3 saved", "for --top");
  assert_trouble("lineprof report -f folded --all saved", "for --all");
  assert_trouble("lineprof report -f functions --threshold 5 saved",
                 "for --threshold");
  assert_int_equal(shell("lineprof report --sort name -f functions saved"), 0);
}

static void report_writes_where_it_is_told(void **state) {
  (void)state;
  install("bin/lineprof-lua");
  assert_int_equal(shell("cat saved | lineprof report /dev/stdin --top 1"), 0);
  assert_has(read_file("stdout"), "Hottest lines");
  assert_int_equal(shell("lineprof report --format json -o out saved"), 0);
  assert_has(read_file("out"), "{\"engine\": \"hook\"");
  assert_int_equal(
      shell("echo a; lineprof report -o /dev/stdout saved; echo z"), 0);
  assert_has(read_file("stdout"), "a\nCommand:");
  assert_has(read_file("stdout"), "\nz\n");
}

static void a_failed_write_is_no_success(void **state) {
  (void)state;
  install("bin/lineprof-lua");
  assert_trouble("lineprof report saved >/dev/full", "No space left");
  assert_trouble("lineprof --help >/dev/full", "No space left");
}

static void help_lists_the_options(void **state) {
  (void)state;
  install("bin/lineprof-lua");
  assert_int_equal(
      shell(
          "lineprof run --help && lineprof help report && lineprof --version"),
      0);
  const char *text = read_file("stdout");
  assert_has(text, "--max-paths COUNT");
  assert_has(text, "-o, --out FILE");
  assert_has(text, "--include GLOB");
  assert_has(text, "lineprof " LINEPROF_VERSION "\n");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(run_becomes_the_interpreter),
      SCRATCH_TEST(run_finds_a_script_on_the_path),
      SCRATCH_TEST(run_falls_back_on_the_stock_interpreter),
      SCRATCH_TEST(mistakes_are_named_before_anything_runs),
      SCRATCH_TEST(a_format_refuses_an_option_that_it_would_ignore),
      SCRATCH_TEST(report_writes_where_it_is_told),
      SCRATCH_TEST(a_failed_write_is_no_success),
      SCRATCH_TEST(help_lists_the_options),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
