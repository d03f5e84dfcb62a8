#include "fixture.h"

#include "os/output.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static bool write_text(const void *text, FILE *out, lineprof_error *error) {
  (void)error;
  fputs(text, out);
  return true;
}

static bool give_up(const void *text, FILE *out, lineprof_error *error) {
  fputs(text, out);
  return lineprof_fail(error, LINEPROF_ERROR_MEMORY, "gave up");
}

static int count_files(void) {
  DIR *directory = opendir(".");
  int count = -2;
  while (directory != NULL && readdir(directory) != NULL) {
    count++;
  }
  assert_true(directory != NULL && closedir(directory) == 0);
  return count;
}

static void a_file_is_replaced_and_stays_private(void **state) {
  (void)state;
  write_file("out", "old");
  assert_int_equal(chmod("out", 0600), 0);
  assert_true(lp_write_file("out", write_text, "new", NULL));
  assert_string_equal(read_file("out"), "new");
  struct stat status;
  assert_int_equal(stat("out", &status), 0);
  assert_int_equal(status.st_mode & 0777, 0600);
  assert_int_equal(count_files(), 1);
}

static void a_failed_writer_keeps_the_earlier_file(void **state) {
  (void)state;
  lineprof_error error;
  write_file("out", "old");
  assert_false(lp_write_file("out", give_up, "half", &error));
  assert_string_equal(error.message, "gave up");
  assert_string_equal(read_file("out"), "old");
  assert_int_equal(count_files(), 1);
}

static void the_size_limit_is_an_error_and_no_signal(void **state) {
  (void)state;
  lineprof_error error;
  struct rlimit before;
  write_file("out", "old");
  signal(SIGXFSZ, SIG_DFL);
  assert_int_equal(getrlimit(RLIMIT_FSIZE, &before), 0);
  assert_int_equal(
      setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, before.rlim_max}), 0);
  bool saved = lineprof_profile_save(&make_example()->profile, "out", &error);
  assert_int_equal(setrlimit(RLIMIT_FSIZE, &before), 0);
  assert_false(saved);
  assert_has(error.message, "'out': File too large");
  assert_string_equal(read_file("out"), "old");
  assert_int_equal(count_files(), 1);
}

static void a_closed_pipe_is_an_error_and_no_signal(void **state) {
  (void)state;
  lineprof_error error;
  int ends[2];
  signal(SIGPIPE, SIG_DFL);
  assert_int_equal(pipe(ends), 0);
  close(ends[0]);
  FILE *out = fdopen(ends[1], "w");
  assert_false(lp_write_stream(out, write_text, "text", &error));
  assert_has(error.message, "Broken pipe");
  sigset_t blocked;
  sigprocmask(SIG_SETMASK, NULL, &blocked);
  assert_false(sigismember(&blocked, SIGPIPE));
  fclose(out);
}

static void a_link_is_followed_to_a_new_file(void **state) {
  (void)state;
  assert_int_equal(mkdir("in", 0777), 0);
  assert_int_equal(symlink("target", "in/link"), 0);
  assert_true(lp_write_file("in/link", write_text, "new", NULL));
  assert_string_equal(read_file("in/target"), "new");
}

static void a_pipe_is_written_in_place(void **state) {
  (void)state;
  char text[8] = "";
  assert_int_equal(mkfifo("pipe", 0600), 0);
  assert_true(lp_check_writable("pipe", NULL));
  int reader = open("pipe", O_RDONLY | O_NONBLOCK);
  assert_true(lp_write_file("pipe", write_text, "new", NULL));
  assert_int_equal(read(reader, text, sizeof text), 3);
  assert_string_equal(text, "new");
  close(reader);
}

static void the_check_leaves_nothing_behind(void **state) {
  (void)state;
  lineprof_error error;
  assert_true(lp_check_writable("out", NULL));
  assert_int_equal(count_files(), 0);
  assert_false(lp_check_writable("gone/out", &error));
  assert_has(error.message, "'gone/out': No such file");
  assert_false(lp_check_writable(".", &error));
  assert_has(error.message, "Is a directory");
  assert_false(lp_check_writable("", NULL));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(a_file_is_replaced_and_stays_private),
      SCRATCH_TEST(a_failed_writer_keeps_the_earlier_file),
      SCRATCH_TEST(the_size_limit_is_an_error_and_no_signal),
      SCRATCH_TEST(a_closed_pipe_is_an_error_and_no_signal),
      SCRATCH_TEST(a_link_is_followed_to_a_new_file),
      SCRATCH_TEST(a_pipe_is_written_in_place),
      SCRATCH_TEST(the_check_leaves_nothing_behind),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
