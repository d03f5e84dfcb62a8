#include "code/places.h"

#include <dlfcn.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *const *command_words;
static char neovim_runtime[PATH_MAX];

/* The search runs on the timer thread, where the environment may be changing.
 */
__attribute__((constructor)) static void remember_start(int count,
                                                        char **words) {
  const char *runtime = getenv("VIMRUNTIME");
  snprintf(neovim_runtime, sizeof neovim_runtime, "%s", runtime ? runtime : "");
  command_words = count > 0 ? words : NULL;
}

/* Writes `first`, a slash and `second`, unless that is absolute by itself. */
static bool join(char path[static PATH_MAX], const char *first,
                 const char *second) {
  bool is_absolute = second[0] == '/';
  return snprintf(path, PATH_MAX, "%s%s%s", is_absolute ? "" : first,
                  is_absolute ? "" : "/", second) < PATH_MAX;
}

static void cut_last_part(char *path) {
  char *slash = strrchr(path, '/');
  if (slash != NULL) {
    *slash = '\0';
  }
}

/* `path` is relative to the folder above that of the executable. */
static bool in_prefix(char result[static PATH_MAX], const char *path) {
  char prefix[PATH_MAX];
  if (realpath("/proc/self/exe", prefix) == NULL) {
    return false;
  }
  cut_last_part(prefix);
  cut_last_part(prefix);
  return join(result, prefix, path);
}

/* ---- Modules ----------------------------------------------------------- */

static bool try_under(const char *folder, const char *name, lp_place_test *test,
                      void *context) {
  char path[PATH_MAX];
  return join(path, folder, name) && test(context, path);
}

static bool search_neovim(const char *name, lp_place_test *test,
                          void *context) {
  char folder[PATH_MAX];
  return (neovim_runtime[0] != '\0' && join(folder, neovim_runtime, "lua") &&
          try_under(folder, name, test, context)) ||
         (in_prefix(folder, "share/nvim/runtime/lua") &&
          try_under(folder, name, test, context));
}

bool lp_search_modules(const char *name, lp_place_test *test, void *context) {
  enum { MOST_WORDS = 16 };
  if (strncmp(name, "vim/", strlen("vim/")) == 0 &&
      search_neovim(name, test, context)) {
    return true;
  }
  for (size_t index = 1; command_words != NULL && index < MOST_WORDS &&
                         command_words[index] != NULL;
       index++) {
    if (try_under(command_words[index], name, test, context)) {
      return true;
    }
  }
  return false;
}

/* ---- The configuration of nginx ---------------------------------------- */

/* Such as "=content_by_lua(nginx.conf:12)". */
bool lp_parse_block_name(const char *name, lp_block_name *block) {
  const char *opening = strchr(name, '(');
  const char *colon = strrchr(name, ':');
  const char *kind = strstr(name, "_by_lua");
  if (name[0] != '=' || kind == NULL || opening == NULL || kind > opening ||
      colon == NULL || colon < opening) {
    return false;
  }
  char *end = NULL;
  long line = strtol(colon + 1, &end, 10);
  snprintf(block->directive, sizeof block->directive, "%.*s",
           (int)(opening - name - 1), name + 1);
  snprintf(block->file, sizeof block->file, "%.*s", (int)(colon - opening - 1),
           opening + 1);
  block->line = (int)line;
  return strcmp(end, ")") == 0 && line > 0 && line < INT_MAX / 2;
}

/* nginx writes its title over the command line, and exports a copy. */
static const char *find_option(char letter) {
  char **const *words = dlsym(RTLD_DEFAULT, "ngx_argv");
  for (char **word = words ? *words : NULL; word && *word != NULL; word++) {
    if ((*word)[0] == '-' && (*word)[1] == letter) {
      return (*word)[2] != '\0' ? *word + 2 : word[1];
    }
  }
  return NULL;
}

/* A name that was cut short is sought by its end, a few folders down. */
static bool search_folder(const char *folder, const char *file,
                          lp_place_test *test, void *context) {
  static const char *const depths[] = {"*", "*/*", "*/*/*"};
  if (strncmp(file, "...", 3) != 0) {
    return try_under(folder, file, test, context);
  }
  bool found = false;
  for (size_t depth = 0; !found && depth < 3; depth++) {
    char pattern[PATH_MAX];
    glob_t matches = {0};
    if (snprintf(pattern, sizeof pattern, "%s/%s%s", folder, depths[depth],
                 file + 3) < PATH_MAX &&
        glob(pattern, 0, NULL, &matches) == 0) {
      for (size_t index = 0; !found && index < matches.gl_pathc; index++) {
        found = test(context, matches.gl_pathv[index]);
      }
    }
    globfree(&matches);
  }
  return found;
}

bool lp_search_configuration(const lp_block_name *block, lp_place_test *test,
                             void *context) {
  const char *prefix = find_option('p');
  const char *main_file = find_option('c');
  char folder[PATH_MAX];
  bool is_named = prefix != NULL || main_file != NULL;
  if (is_named && join(folder, prefix ? prefix : ".",
                       main_file ? main_file : "conf/nginx.conf")) {
    cut_last_part(folder);
    if (search_folder(folder, block->file, test, context)) {
      return true;
    }
  }
  return (in_prefix(folder, "conf") &&
          search_folder(folder, block->file, test, context)) ||
         search_folder("/etc/nginx", block->file, test, context);
}
