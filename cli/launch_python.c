#include "cli/launch_python.h"

#include "cli/installation.h"
#include "cli/prepare.h"
#include "cli/script_head.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* python3, the host's script, "run" and "--". */
enum { LEADING_WORDS = 4 };

static bool has_python_ending(const char *path) {
  static const char *const endings[] = {".py", ".pyw", ".pyc", ".pyz", ".zip"};
  const char *ending = strrchr(path, '.');
  bool found = false;
  for (size_t index = 0; index < sizeof endings / sizeof *endings; index++) {
    found |= ending != NULL && strcmp(ending, endings[index]) == 0;
  }
  return found;
}

static bool is_python_option(const char *word) {
  return word[0] == '-' && word[1] != '\0' && strchr("bBcdmOPsuWxX", word[1]);
}

bool lp_is_for_python(const char *operand, lp_arena *arena) {
  const char *main = lp_arena_format(arena, "%s/__main__.py", operand);
  if (has_python_ending(operand) || (main && access(main, F_OK) == 0)) {
    return true;
  }
  if (access(operand, F_OK) != 0 && strchr(operand, '/') == NULL) {
    lp_search_path(&operand, R_OK, arena);
  }
  lp_script_head head = lp_read_script_head(operand);
  return strstr(head.command, "python") != NULL ||
         (access(operand, F_OK) != 0 && is_python_option(operand));
}

static const char *spell(lp_choice choice, lp_arena *arena) {
  char *word = (char *)lp_arena_format(arena, "--%s%s%s", choice.name,
                                       choice.value ? "=" : "",
                                       choice.value ? choice.value : "");
  for (char *at = word; at != NULL && *at != '\0' && *at != '='; at++) {
    if (*at == '_') {
      *at = '-';
    }
  }
  return word;
}

bool lp_launch_python(const lp_arguments *arguments, lp_arena *arena,
                      lineprof_error *error) {
  lp_installation installation;
  if (!lp_find_installation(&installation, arena, error)) {
    return false;
  }
  size_t count = LEADING_WORDS + arguments->choice_count;
  const char **words = lp_arena_array(
      arena, count + arguments->operand_count + 1, sizeof *words);
  if (words == NULL) {
    return lp_out_of_memory(error);
  }
  size_t used = 0;
  words[used++] = "python3";
  words[used++] = lp_arena_format(
      arena, "%s/share/lineprof/lineprof_command.py", installation.prefix);
  words[used++] = "run";
  for (size_t index = 0; index < arguments->choice_count; index++) {
    words[used++] = spell(arguments->choices[index], arena);
  }
  words[used++] = "--";
  memcpy(words + used, arguments->operands,
         arguments->operand_count * sizeof *words);
  while (used-- > 0) {
    if (words[used] == NULL) {
      return lp_out_of_memory(error);
    }
  }
  execvp(words[0], (char *const *)words);
  return lineprof_fail(error, LINEPROF_ERROR_SYSTEM,
                       "cannot run 'python3': %s; check that it is installed",
                       strerror(errno));
}
