/* Finds the files to examine, in a command line or in running processes. */
#include "cli/unseen.h"

#include "cli/prepare.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_PROCESSES = 64 };

static bool is_among(const char *word, const char *const *list) {
  while (*list != NULL && strcmp(*list, word) != 0) {
    list++;
  }
  return *list != NULL;
}

/* ---- A command line ---------------------------------------------------- */

static bool is_launcher(const char *path) {
  static const char *const launchers[] = {
      "chrt",   "env",     "ionice", "nice",    "nohup", "setsid",
      "stdbuf", "taskset", "time",   "timeout", NULL};
  return is_among(lp_name_of(path), launchers);
}

/* As one of env's arguments. */
static bool resets_search_path(const char *word) {
  static const char *const resets[] = {"-", "-i", "--ignore-environment", NULL};
  return is_among(word, resets) ||
         strncmp(word, "LD_LIBRARY_PATH", strlen("LD_LIBRARY_PATH")) == 0;
}

static const char *find_program(const char *word, lp_arena *arena) {
  bool has_path = strchr(word, '/') != NULL;
  const char *path = word;
  bool found = has_path ? lp_probe_file(word, X_OK) == 0
                        : lp_search_path(&path, X_OK, arena) && path != word;
  return found ? path : NULL;
}

/* A launcher runs the first of its arguments that names a program. */
lp_finding lp_examine_command(const lp_installation *installation,
                              char *const *words) {
  const char *program = find_program(*words, installation->arena);
  bool resets = false;
  if (program == NULL) {
    return (lp_finding){.program = *words};
  }
  while (is_launcher(program) && *++words != NULL) {
    const char *next = find_program(*words, installation->arena);
    resets |=
        strcmp(lp_name_of(program), "env") == 0 && resets_search_path(*words);
    program = next != NULL ? next : program;
  }
  lp_finding finding = lp_examine_file(installation, program);
  if (resets && finding.outlook == LP_OUTLOOK_OPEN) {
    finding.outlook = LP_OUTLOOK_REMOTE;
    finding.text = "It is started without the LD_LIBRARY_PATH that exec sets. "
                   "Put 'env' and its settings before 'lineprof exec'.";
  }
  return finding;
}

/* ---- Processes --------------------------------------------------------- */

static void keep_worse(lp_finding *kept, lp_finding found) {
  if (found.outlook > kept->outlook) {
    *kept = found;
  }
}

/* With the module loaded, a process is profiled whatever its Lua. */
static lp_finding examine_map(const lp_installation *installation,
                              const char *program, FILE *map) {
  lp_finding finding = lp_examine_file(installation, program);
  char *line = NULL;
  size_t size = 0;
  while (getline(&line, &size, map) > 0) {
    line[strcspn(line, "\n")] = '\0';
    const char *path = strchr(line, '/');
    if (path != NULL && strcmp(strrchr(path, '/'), "/lineprof.so") == 0) {
      finding.outlook = LP_OUTLOOK_OPEN;
      break;
    }
    if (path != NULL) {
      keep_worse(&finding, lp_examine_library(installation, program, path));
    }
  }
  free(line);
  return finding;
}

static lp_finding examine_process(const lp_installation *installation,
                                  long process) {
  char path[64];
  char program[PATH_MAX];
  snprintf(path, sizeof path, "/proc/%ld/exe", process);
  const char *kept = realpath(path, program) != NULL
                         ? lp_arena_string(installation->arena, program)
                         : NULL;
  snprintf(path, sizeof path, "/proc/%ld/maps", process);
  FILE *map = kept != NULL ? fopen(path, "re") : NULL;
  if (map == NULL) {
    return (lp_finding){0};
  }
  lp_finding finding = examine_map(installation, kept, map);
  fclose(map);
  return finding;
}

/* Returns the new count. Some kernels do not list children. */
static size_t add_children(long parent, long *processes, size_t count) {
  char path[96];
  char word[24];
  snprintf(path, sizeof path, "/proc/%ld/task/%ld/children", parent, parent);
  FILE *list = fopen(path, "re");
  if (list == NULL) {
    return count;
  }
  while (count < MOST_PROCESSES && fscanf(list, "%23s", word) == 1) {
    processes[count++] = strtol(word, NULL, 10);
  }
  fclose(list);
  return count;
}

lp_finding lp_examine_processes(const lp_installation *installation,
                                long process) {
  lp_finding finding = {0};
  long processes[MOST_PROCESSES] = {process};
  size_t count = 1;
  for (size_t index = 0; index < count; index++) {
    if (processes[index] != getpid()) {
      keep_worse(&finding, examine_process(installation, processes[index]));
    }
    count = add_children(processes[index], processes, count);
  }
  return finding;
}
