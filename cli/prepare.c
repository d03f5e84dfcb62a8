#include "cli/prepare.h"

#include "options/options.h"
#include "os/output.h"
#include "session/windows.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

size_t lp_list_recording_flags(lp_flag *flags) {
  _Static_assert((int)LP_OPTION_COUNT < LP_MAX_FLAGS, "raise LP_MAX_FLAGS");
  size_t count = 0;
  while (lineprof_describe_option(count, &flags[count])) {
    count++;
  }
  return count;
}

lineprof_options *lp_read_options(const lp_arguments *arguments,
                                  lineprof_error *error) {
  lineprof_options *options = lineprof_options_new(NULL);
  if (options == NULL) {
    lp_out_of_memory(error);
    return NULL;
  }
  for (size_t index = 0; index < arguments->choice_count; index++) {
    const lp_choice *choice = &arguments->choices[index];
    if (!lineprof_options_set(options, choice->name, choice->value, error)) {
      lineprof_options_free(options);
      return NULL;
    }
  }
  return options;
}

int lp_probe_file(const char *path, int mode) {
  struct stat status;
  if (stat(path, &status) != 0 || access(path, mode) != 0) {
    return errno;
  }
  return S_ISDIR(status.st_mode) ? EISDIR : 0;
}

bool lp_search_path(const char **name, int mode, lp_arena *arena) {
  const char *rest = getenv("PATH");
  while (rest != NULL && *rest != '\0') {
    size_t length = strcspn(rest, ":");
    const char *path =
        lp_arena_format(arena, "%.*s/%s", (int)length, rest, *name);
    if (path == NULL) {
      return false;
    }
    if (length > 0 && lp_probe_file(path, mode) == 0) {
      *name = path;
      break;
    }
    rest += length + (rest[length] == ':');
  }
  return true;
}

const char *lp_name_of(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash != NULL ? slash + 1 : path;
}

const char *lp_profile_name(lineprof_options *options, const char *program) {
  const char *out = options->values[LP_OPTION_OUT];
  return out != NULL ? out
                     : lp_arena_format(&options->arena, "%s.lineprof",
                                       lp_name_of(program));
}

bool lp_check_outputs(lineprof_options *options, const char *program,
                      lineprof_error *error) {
  const char *out = lp_profile_name(options, program);
  const char *listing = options->values[LP_OPTION_LISTING];
  if (out == NULL) {
    return lp_out_of_memory(error);
  }
  return lp_windows_check(options, out, error) &&
         lp_check_output(out, program, error) &&
         (listing == NULL || strcmp(listing, "-") == 0 ||
          lp_check_output(listing, program, error));
}

bool lp_export_options(const lineprof_options *options, lineprof_error *error) {
  char *text = NULL;
  size_t size = 0;
  FILE *out = open_memstream(&text, &size);
  if (out == NULL) {
    return lp_out_of_memory(error);
  }
  lp_options_write(options, out);
  bool written = !ferror(out);
  bool exported = fclose(out) == 0 && written && text != NULL &&
                  setenv("LINEPROF", text, 1) == 0;
  free(text);
  /* This run is nobody's child, even if a profiled program started it. */
  unsetenv("LINEPROF_ROOT");
  return exported || lp_out_of_memory(error);
}
