#include "os/command_line.h"

#include "os/files.h"
#include "os/self.h"

#include <string.h>

enum { MAX_BYTES = 4096, MAX_QUOTED_BYTES = 4 * MAX_BYTES + 8 };

static char *append_word(char *end, const char *word) {
  static const char special[] = " \t\n\r'\"\\$`|&;<>()*?[]{}#~!";
  if (*word != '\0' && word[strcspn(word, special)] == '\0') {
    return stpcpy(end, word);
  }
  *end++ = '\'';
  for (; *word != '\0'; word++) {
    if (*word == '\'') {
      end = stpcpy(end, "'\\'");
    }
    *end++ = *word;
  }
  return stpcpy(end, "'");
}

/* A server may write a title over its arguments: one word, and no file's. */
static bool is_title(const char *words, size_t size) {
  size_t end = strlen(words);
  size_t padded = end;
  while (padded < size && words[padded] == '\0') {
    padded++;
  }
  return padded >= size && strchr(words, ' ') != NULL && !lp_file_exists(words);
}

static const char *read_line(const char *path, const char *fallback,
                             lp_arena *arena) {
  char words[MAX_BYTES + 1] = {0};
  char *line = lp_arena_array(arena, MAX_QUOTED_BYTES, 1);
  int64_t count = lp_read_file(path, words, MAX_BYTES);
  if (line == NULL || count <= 0) {
    return line != NULL ? fallback : NULL;
  }
  size_t size = (size_t)count;
  if (is_title(words, size)) {
    return memcpy(line, words, size);
  }
  /* The interpreter's directory only pushes the script out of sight. */
  const char *slash = strrchr(words, '/');
  char *end = append_word(line, slash != NULL ? slash + 1 : words);
  for (size_t at = strlen(words) + 1; at < size; at += strlen(words + at) + 1) {
    end = append_word(stpcpy(end, " "), words + at);
  }
  stpcpy(end, size == MAX_BYTES ? " ..." : "");
  return line;
}

const char *lp_command_line(lp_arena *arena) {
  return read_line("/proc/self/cmdline", lp_program_name(), arena);
}

const char *lp_command_line_of(long process, lp_arena *arena) {
  char path[48];
  snprintf(path, sizeof path, "/proc/%ld/cmdline", process);
  return read_line(path, "", arena);
}
