#include "fixture.h"

#include "os/output.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOBODY = 65534 };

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

static struct stat status_of(const char *path) {
  struct stat status;
  assert_int_equal(stat(path, &status), 0);
  return status;
}

static void a_file_is_replaced_and_stays_private(void **state) {
  (void)state;
  write_file("out", "old");
  assert_int_equal(chmod("out", 0600), 0);
  assert_true(lp_write_file("out", write_text, "new", NULL));
  assert_string_equal(read_file("out"), "new");
  assert_int_equal(status_of("out").st_mode & 0777, 0600);
  assert_int_equal(count_files(), 1);
}

static void a_mode_outlasts_the_umask(void **state) {
  (void)state;
  write_file("out", "old");
  assert_int_equal(chmod("out", 0666), 0);
  mode_t before = umask(077);
  assert_true(lp_write_file("out", write_text, "new", NULL));
  umask(before);
  assert_int_equal(status_of("out").st_mode & 0777, 0666);
}

static void a_file_keeps_its_owner(void **state) {
  (void)state;
  write_file("out", "old");
  if (geteuid() != 0 || chown("out", NOBODY, NOBODY) != 0) {
    skip();
  }
  struct stat before = status_of("out");
  assert_true(lp_write_file("out", write_text, "new", NULL));
  struct stat after = status_of("out");
  assert_int_equal(after.st_uid, NOBODY);
  assert_int_equal(after.st_gid, NOBODY);
  assert_int_not_equal(after.st_ino, before.st_ino);
}

static bool save_as_nobody(void) {
  int status = 0;
  pid_t child = fork();
  if (child == 0) {
    _exit(setuid(NOBODY) != 0 || !lp_check_writable("out", NULL) ||
          !lp_write_file("out", write_text, "new", NULL) ||
          lp_write_file("out", give_up, "half", NULL));
  }
  return waitpid(child, &status, 0) == child && status == 0;
}

static void another_users_file_is_written_in_any_folder(void **state) {
  (void)state;
  static const mode_t folder_modes[] = {01777, 0777, 0755};
  if (geteuid() != 0) {
    skip();
  }
  for (size_t index = 0; index < 3; index++) {
    write_file("out", "old and long");
    assert_int_equal(chmod("out", 0666) | chmod(".", folder_modes[index]), 0);
    assert_true(save_as_nobody());
    assert_string_equal(read_file("out"), "new");
    assert_int_equal(status_of("out").st_uid, 0);
    assert_int_equal(count_files(), 1);
  }
}

static const char *descriptor_path(int file) {
  static char path[32];
  snprintf(path, sizeof path, "/dev/fd/%d", file);
  return path;
}

static void a_descriptor_gets_the_last_save(void **state) {
  (void)state;
  char text[16] = "";
  int file = open("out", O_RDWR | O_CREAT, 0600);
  assert_true(lp_write_file(descriptor_path(file), write_text, "first", NULL));
  assert_int_equal(unlink("out"), 0);
  assert_true(lp_write_file(descriptor_path(file), write_text, "new", NULL));
  assert_int_equal(read(file, text, sizeof text - 1), 3);
  assert_string_equal(text, "new");
  assert_int_equal(count_files(), 0);
  close(file);
}

static void a_descriptor_keeps_its_way_of_access(void **state) {
  (void)state;
  lineprof_error error;
  write_file("out", "old");
  int file = open("out", O_WRONLY | O_APPEND);
  assert_true(lp_write_file(descriptor_path(file), write_text, "new", NULL));
  assert_string_equal(read_file("out"), "oldnew");
  close(file);
  file = open("out", O_RDONLY);
  assert_false(lp_check_writable(descriptor_path(file), &error));
  assert_has(error.message, "open that descriptor for writing");
  close(file);
}

static bool need_no_input(const void *text, FILE *out, lineprof_error *error) {
  return fcntl(STDIN_FILENO, F_GETFD) < 0 && write_text(text, out, error);
}

static void a_closed_standard_descriptor_stays_free(void **state) {
  (void)state;
  int input = dup(STDIN_FILENO);
  close(STDIN_FILENO);
  bool saved = lp_write_file("out", need_no_input, "new", NULL) &&
               lp_write_file("/dev/null", need_no_input, "new", NULL);
  dup2(input, STDIN_FILENO);
  close(input);
  assert_true(saved);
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
      SCRATCH_TEST(a_mode_outlasts_the_umask),
      SCRATCH_TEST(a_file_keeps_its_owner),
      SCRATCH_TEST(another_users_file_is_written_in_any_folder),
      SCRATCH_TEST(a_descriptor_gets_the_last_save),
      SCRATCH_TEST(a_descriptor_keeps_its_way_of_access),
      SCRATCH_TEST(a_closed_standard_descriptor_stays_free),
      SCRATCH_TEST(a_failed_writer_keeps_the_earlier_file),
      SCRATCH_TEST(the_size_limit_is_an_error_and_no_signal),
      SCRATCH_TEST(a_closed_pipe_is_an_error_and_no_signal),
      SCRATCH_TEST(a_link_is_followed_to_a_new_file),
      SCRATCH_TEST(a_pipe_is_written_in_place),
      SCRATCH_TEST(the_check_leaves_nothing_behind),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
