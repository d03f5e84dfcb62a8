/* Why an executable made no state in the wired Lua, read from its bytes. */
#include "cli/launch.h"

#include "base/text.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const char use_module[] =
    "Run a script with 'lineprof run SCRIPT'. Inside an application, set "
    "LINEPROF=1 and have its Lua code call require \"lineprof\".";

/* Returns what follows the first `word`; its bytes are NULL if none. */
static lp_text after(lp_text text, const char *word) {
  const char *found = memmem(text.bytes, text.size, word, strlen(word));
  if (found == NULL) {
    return (lp_text){0};
  }
  found += strlen(word);
  return (lp_text){found, text.size - (size_t)(found - text.bytes)};
}

static bool contains(lp_text text, const char *word) {
  return after(text, word).bytes != NULL;
}

/* The length of the start of `text` that could be a version or a soname. */
static int name_length(lp_text text) {
  static const char allowed[] = "0123456789.-+cijost";
  size_t length = 0;
  while (length < text.size && length < 32 &&
         memchr(allowed, text.bytes[length], sizeof allowed - 1) != NULL) {
    length++;
  }
  return (int)length;
}

/* Finds a name such as liblua5.1.so.0, and returns what follows "liblua". */
static lp_text find_library(lp_text text) {
  while ((text = after(text, "liblua")).bytes != NULL) {
    lp_text name = {text.bytes, (size_t)name_length(text)};
    if (contains(name, ".so")) {
      return name;
    }
  }
  return text;
}

static bool read_at(lp_text text, size_t offset, void *value, size_t size) {
  bool fits = offset <= text.size && size <= text.size - offset;
  if (fits) {
    memcpy(value, text.bytes + offset, size);
  }
  return fits;
}

/* Returns the offset of the dynamic section, or one past the end. */
static size_t find_dynamic(lp_text text) {
  ElfW(Ehdr) header = {0};
  ElfW(Phdr) segment;
  read_at(text, 0, &header, sizeof header);
  for (size_t index = 0; index < header.e_phnum; index++) {
    if (read_at(text, header.e_phoff + index * sizeof segment, &segment,
                sizeof segment) &&
        segment.p_type == PT_DYNAMIC) {
      return segment.p_offset;
    }
  }
  return text.size;
}

/* An RPATH is searched before LD_LIBRARY_PATH, unless there is a RUNPATH. */
static bool has_overriding_path(lp_text text) {
  bool found = false;
  ElfW(Dyn) entry;
  for (size_t offset = find_dynamic(text);
       read_at(text, offset, &entry, sizeof entry) && entry.d_tag != DT_NULL;
       offset += sizeof entry) {
    if (entry.d_tag == DT_RUNPATH) {
      return false;
    }
    found |= entry.d_tag == DT_RPATH;
  }
  return found;
}

static const char *explain_script(lp_text text, lp_arena *arena) {
  if (contains(lp_take_line(&text), "lua")) {
    return "It is a Lua script. Use 'lineprof run' for it.";
  }
  return lp_arena_format(arena,
                         "It is a script, and nothing that it started made a "
                         "state with %s, or it changed LD_LIBRARY_PATH first. "
                         "Put 'lineprof exec' or 'lineprof run' inside it.",
                         lp_library_name);
}

static const char *explain_static(lp_text version, lp_arena *arena) {
  int length = name_length(version);
  bool supported = length >= 3 && memcmp(version.bytes, "5.4", 3) == 0;
  return lp_arena_format(arena, "It has Lua %.*s linked in statically. %s",
                         length, version.bytes,
                         supported ? use_module
                                   : "lineprof needs Lua 5.4; use a build of "
                                     "it for that version.");
}

static const char *explain_other_library(lp_text name, lp_arena *arena) {
  return lp_arena_format(arena,
                         "It links liblua%.*s, and only %s can be replaced. %s",
                         (int)name.size, name.bytes, lp_library_name,
                         contains(name, "5.4") || contains(name, "54")
                             ? use_module
                             : "Use a build of it for Lua 5.4.");
}

static const char *explain_bytes(lp_text text, const char *library,
                                 lp_arena *arena) {
  if (text.size >= 2 && memcmp(text.bytes, "#!", 2) == 0) {
    return explain_script(text, arena);
  }
  if (contains(text, lp_library_name)) {
    return has_overriding_path(text)
               ? lp_arena_format(arena,
                                 "If it ran any Lua, its RPATH chose another "
                                 "copy of %s. To override that, put 'env "
                                 "LD_PRELOAD=%s' before its name.",
                                 lp_library_name, library)
               : "It links Lua 5.4, but made no state. Give it work that runs "
                 "Lua.";
  }
  /* The start of lua_ident, since Lua 5.2 and before it. */
  lp_text version = after(text, "$LuaVersion: Lua ");
  version = version.bytes != NULL ? version : after(text, "$Lua: Lua ");
  if (version.bytes != NULL) {
    return explain_static(version, arena);
  }
  lp_text name = find_library(text);
  if (name.bytes != NULL) {
    return explain_other_library(name, arena);
  }
  return lp_arena_format(
      arena,
      "It does not link %s, and no plug-in or child of it made a state with "
      "that library. Check that its Lua plug-in is switched on, and that its "
      "user may read %s. If it has a Lua 5.4 of its own, set LINEPROF=1 and "
      "have its Lua code call require \"lineprof\".",
      lp_library_name, library);
}

static bool changes_identity(const struct stat *status) {
  return ((status->st_mode & S_ISUID) && status->st_uid != getuid()) ||
         ((status->st_mode & S_ISGID) && status->st_gid != getgid());
}

const char *lp_explain_unseen(const char *path, const char *library,
                              lp_arena *arena) {
  struct stat status = {0};
  if (stat(path, &status) == 0 && changes_identity(&status)) {
    return "It is set-user-ID or set-group-ID, so the loader replaces none of "
           "its libraries. Run a plain copy of it.";
  }
  size_t size = (size_t)status.st_size;
  int file = open(path, O_RDONLY | O_CLOEXEC);
  void *bytes = MAP_FAILED;
  if (file >= 0) {
    bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
  }
  if (bytes == MAP_FAILED) {
    return lp_arena_format(arena, "Check with ldd that it links %s.",
                           lp_library_name);
  }
  const char *reason = explain_bytes((lp_text){bytes, size}, library, arena);
  munmap(bytes, size);
  return reason;
}
