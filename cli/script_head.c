#include "cli/script_head.h"

#include "base/text.h"

#include <elf.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

lp_script_head lp_read_script_head(const char *path) {
  lp_script_head head = {0};
  struct stat status;
  bool is_regular = stat(path, &status) == 0 && S_ISREG(status.st_mode);
  FILE *file = is_regular ? fopen(path, "re") : NULL;
  if (file == NULL) {
    return head;
  }
  char bytes[sizeof head.command] = "";
  lp_text text = {bytes, fread(bytes, 1, sizeof bytes, file)};
  fclose(file);
  text = lp_skip_mark(text);
  lp_text line = lp_take_line(&text);
  if (line.size > 2 && memcmp(line.bytes, "#!", 2) == 0) {
    memcpy(head.command, line.bytes + 2, line.size - 2);
  }
  head.is_executable_format = memcmp(bytes, ELFMAG, SELFMAG) == 0;
  return head;
}
