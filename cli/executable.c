#include "cli/executable.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

typedef ElfW(Phdr) segment;
typedef ElfW(Dyn) entry;

/* Returns nothing unless all of the part is inside `text`. */
static lp_text part_of(lp_text text, size_t offset, size_t size) {
  bool fits = offset < text.size && size <= text.size - offset;
  return fits ? (lp_text){text.bytes + offset, size} : lp_text_of("");
}

static bool read_at(lp_text text, size_t offset, void *value, size_t size) {
  lp_text part = part_of(text, offset, size);
  memcpy(value, part.bytes, part.size);
  return part.size > 0;
}

static bool read_segment(lp_text bytes, size_t index, segment *found) {
  ElfW(Ehdr) header;
  return read_at(bytes, 0, &header, sizeof header) &&
         memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
         index < header.e_phnum &&
         read_at(bytes, header.e_phoff + index * sizeof *found, found,
                 sizeof *found);
}

static bool read_entry(lp_text dynamic, size_t index, entry *found) {
  return read_at(dynamic, index * sizeof *found, found, sizeof *found) &&
         found->d_tag != DT_NULL;
}

static bool find_entry(lp_text dynamic, long tag, entry *found) {
  for (size_t index = 0; read_entry(dynamic, index, found); index++) {
    if (found->d_tag == tag) {
      return true;
    }
  }
  return false;
}

static lp_text find_dynamic(lp_text bytes) {
  segment found;
  for (size_t index = 0; read_segment(bytes, index, &found); index++) {
    if (found.p_type == PT_DYNAMIC) {
      return part_of(bytes, found.p_offset, found.p_filesz);
    }
  }
  return lp_text_of("");
}

/* The dynamic section gives their address, which a segment turns to a place. */
static lp_text find_names(lp_text bytes, lp_text dynamic) {
  entry table;
  entry size;
  segment found;
  bool has_table = find_entry(dynamic, DT_STRTAB, &table) &&
                   find_entry(dynamic, DT_STRSZ, &size);
  for (size_t index = 0; has_table && read_segment(bytes, index, &found);
       index++) {
    size_t offset = table.d_un.d_ptr - found.p_vaddr;
    if (found.p_type == PT_LOAD && offset < found.p_filesz) {
      return part_of(bytes, found.p_offset + offset, size.d_un.d_val);
    }
  }
  return lp_text_of("");
}

static lp_text map_file(const char *path, size_t size) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  void *bytes = MAP_FAILED;
  if (file >= 0) {
    bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
  }
  return bytes != MAP_FAILED ? (lp_text){bytes, size} : lp_text_of("");
}

lp_executable lp_executable_open(const char *path) {
  lp_executable self = {.bytes = lp_text_of("")};
  struct stat status;
  if (stat(path, &status) == 0 && S_ISREG(status.st_mode)) {
    self.bytes = map_file(path, (size_t)status.st_size);
    self.changes_identity =
        ((status.st_mode & S_ISUID) && status.st_uid != getuid()) ||
        ((status.st_mode & S_ISGID) && status.st_gid != getgid());
    /* Root has them already, so the loader sees no gain. */
    self.gains_capabilities =
        getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0;
  }
  self.dynamic = find_dynamic(self.bytes);
  self.names = find_names(self.bytes, self.dynamic);
  return self;
}

void lp_executable_close(lp_executable *executable) {
  if (executable->bytes.size > 0) {
    munmap((void *)executable->bytes.bytes, executable->bytes.size);
  }
}

static const char *name_at(lp_text names, size_t offset) {
  lp_text rest = part_of(names, offset, names.size - offset);
  return memchr(rest.bytes, '\0', rest.size) != NULL ? rest.bytes : "";
}

const char *lp_executable_library(const lp_executable *executable,
                                  bool (*accepts)(const char *name)) {
  entry found;
  for (size_t index = 0; read_entry(executable->dynamic, index, &found);
       index++) {
    if (found.d_tag == DT_NEEDED) {
      const char *name = name_at(executable->names, found.d_un.d_val);
      if (accepts(name)) {
        return name;
      }
    }
  }
  return NULL;
}

bool lp_executable_overrides_path(const lp_executable *executable) {
  entry found;
  return find_entry(executable->dynamic, DT_RPATH, &found) &&
         !find_entry(executable->dynamic, DT_RUNPATH, &found);
}
