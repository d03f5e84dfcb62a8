/* Reads a profile's file, and says what is wrong with any other file. */
#include "profile/file.h"

#include "base/text.h"
#include "os/files.h"
#include "profile/decode.h"
#include "profile/layout.h"

#include <errno.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum { MIB = 1 << 20, FIRST_READ = 1 << 16 };

/* Roughly the most that Jansson allocates for each thing that it parses. */
enum {
  COST_OF_BYTE = 4,
  COST_OF_VALUE = 48,
  COST_OF_STRING = 64,
  COST_OF_MEMBER = 128,
  COST_OF_CONTAINER = 256
};

/* ---- Messages ---------------------------------------------------------- */

static bool fail_foreign(const char *name, lineprof_error *error) {
  return lineprof_fail(error, LINEPROF_ERROR_FORMAT,
                       "'%.700s' is not a lineprof profile; give the "
                       ".lineprof file that a run saved",
                       name);
}

static bool fail_truncated(const char *name, lineprof_error *error) {
  return lineprof_fail(error, LINEPROF_ERROR_FORMAT,
                       "'%.700s' is truncated; copy it again, or record a new "
                       "profile",
                       name);
}

static bool fail_damaged(const char *name, const char *flaw,
                         lineprof_error *error) {
  return lineprof_fail(error, LINEPROF_ERROR_FORMAT,
                       "'%.700s' is damaged (%.200s); record a new profile",
                       name, flaw);
}

static bool fail_large(const char *name, lineprof_error *error) {
  return lineprof_fail(error, LINEPROF_ERROR_FORMAT,
                       "'%.700s' is too large: the limits are %d MiB of file "
                       "and %d MiB to parse it; record with a lower max_paths "
                       "or max_sources",
                       name, LP_MAX_FILE_MIB, LP_MAX_PARSE_MIB);
}

static bool fail_read(const char *path, lineprof_error *error) {
  return lineprof_fail(error, LINEPROF_ERROR_SYSTEM,
                       "cannot read '%.700s': %s; give the path of a saved "
                       "profile",
                       path, strerror(errno));
}

/* ---- A look at the bytes before they are parsed ------------------------ */

typedef struct survey {
  bool closed;   /* the outermost object ends */
  uint64_t cost; /* bytes of memory that parsing may take */
} survey;

/* Returns where a string's closing quote is, or a place past the text. */
static size_t find_string_end(lp_text text, size_t at) {
  for (at++; at < text.size && text.bytes[at] != '"'; at++) {
    at += text.bytes[at] == '\\';
  }
  return at;
}

/* Jansson's allocator is global, so a library cannot use it to set a limit. */
static survey survey_json(lp_text text) {
  survey result = {false, (uint64_t)text.size * COST_OF_BYTE};
  long depth = 0;
  for (size_t at = 0; at < text.size && !result.closed; at++) {
    char byte = text.bytes[at];
    if (byte == ',') {
      result.cost += COST_OF_VALUE;
    } else if (byte == ':') {
      result.cost += COST_OF_MEMBER;
    } else if (byte == '"') {
      result.cost += COST_OF_STRING;
      at = find_string_end(text, at);
    } else if (byte == '{' || byte == '[') {
      result.cost += COST_OF_CONTAINER;
      depth++;
    } else if (byte == '}' || byte == ']') {
      result.closed = --depth == 0;
    }
  }
  return result;
}

static bool starts_like_json(lp_text text) {
  text = lp_skip_mark(text);
  return text.size == 0 || (*text.bytes && strchr("{ \t\r\n", *text.bytes));
}

/* Tools that rewrite JSON may move the signature, and a cut may shorten it. */
static bool is_signed(lp_text text) {
  static const char signature[] = LP_FILE_SIGNATURE;
  static const char mark[] = "\"lineprof\"";
  if (text.size < sizeof signature) {
    return text.size == 0 || memcmp(text.bytes, signature, text.size) == 0;
  }
  return memmem(text.bytes, text.size, mark, sizeof mark - 1) != NULL;
}

/* Jansson does not survive every failed allocation, so ask for it all first. */
static bool memory_is_available(size_t size) {
  const lineprof_allocator standard = {0};
  void *block = lp_resize(&standard, NULL, size);
  bool available = block != NULL;
  lp_resize(&standard, block, 0);
  return available;
}

static bool check_bytes(lp_text text, const char *name, lineprof_error *error) {
  if (!starts_like_json(text)) {
    return fail_foreign(name, error);
  }
  if (text.size > (size_t)LP_MAX_FILE_MIB * MIB) {
    return fail_large(name, error);
  }
  if (!is_signed(text)) {
    return fail_foreign(name, error);
  }
  survey found = survey_json(text);
  if (!found.closed) {
    return fail_truncated(name, error);
  }
  if (found.cost > (uint64_t)LP_MAX_PARSE_MIB * MIB) {
    return fail_large(name, error);
  }
  return memory_is_available((size_t)found.cost) || lp_out_of_memory(error);
}

/* ---- Parsing ----------------------------------------------------------- */

static bool check_version(const json_t *root, const char *name,
                          lineprof_error *error) {
  const char *format = json_string_value(json_object_get(root, "format"));
  if (format == NULL || strcmp(format, "lineprof") != 0) {
    return fail_foreign(name, error);
  }
  long long version = json_integer_value(json_object_get(root, "version"));
  if (version > LP_FILE_VERSION) {
    return lineprof_fail(error, LINEPROF_ERROR_FORMAT,
                         "'%.700s' is from a newer lineprof (file version "
                         "%lld, and this one reads up to %d); upgrade lineprof",
                         name, version, LP_FILE_VERSION);
  }
  return version >= 1 || fail_damaged(name, "it has no version", error);
}

static lineprof_profile *build_profile(const json_t *root, const char *name,
                                       lineprof_error *error) {
  lineprof_error cause = {LINEPROF_ERROR_MEMORY, ""};
  lineprof_profile *profile = lp_profile_new(NULL);
  if (profile != NULL && lp_profile_decode(profile, root, &cause) &&
      lp_profile_validate(profile, &cause)) {
    return profile;
  }
  lineprof_profile_free(profile);
  if (cause.status == LINEPROF_ERROR_MEMORY) {
    lp_out_of_memory(error);
  } else {
    fail_damaged(name, cause.message, error);
  }
  return NULL;
}

static bool is_huge(const char *digits, size_t length) {
  json_error_t cause;
  json_t *number = json_loadb(digits, length, JSON_DECODE_ANY, &cause);
  json_decref(number);
  return number == NULL &&
         json_error_code(&cause) == json_error_numeric_overflow;
}

/* No number of four characters is too large. `bytes` ends in a NUL. */
static void blank_huge_numbers(char *bytes, size_t size) {
  static const char null[] = {'n', 'u', 'l', 'l'};
  for (size_t at = 0; at < size;) {
    size_t length = strspn(bytes + at, "-+.0123456789eE");
    if (length > sizeof null && is_huge(bytes + at, length)) {
      memset(bytes + at, ' ', length);
      memcpy(bytes + at, null, sizeof null);
    }
    if (bytes[at] == '"') {
      at = find_string_end((lp_text){bytes, size}, at);
    }
    at += length > 0 ? length : 1;
  }
}

/* An unknown member may hold any number. A known one is refused later. */
static json_t *parse_json(lp_text text, json_error_t *cause) {
  json_t *root = json_loadb(text.bytes, text.size, JSON_ALLOW_NUL, cause);
  if (root != NULL || json_error_code(cause) != json_error_numeric_overflow) {
    return root;
  }
  lp_arena scratch = lp_arena_make(NULL);
  char *copy = lp_arena_bytes(&scratch, text.bytes, text.size);
  if (copy != NULL) {
    blank_huge_numbers(copy, text.size);
    root = json_loadb(copy, text.size, JSON_ALLOW_NUL, cause);
  }
  lp_arena_free(&scratch);
  return root;
}

lineprof_profile *lp_profile_parse(const char *bytes, size_t size,
                                   const char *name, lineprof_error *error) {
  lp_text text = lp_skip_mark((lp_text){bytes, size});
  if (!check_bytes(text, name, error)) {
    return NULL;
  }
  json_error_t cause;
  json_t *root = parse_json(text, &cause);
  if (root == NULL) {
    fail_damaged(name, cause.text, error);
    return NULL;
  }
  lineprof_profile *profile = check_version(root, name, error)
                                  ? build_profile(root, name, error)
                                  : NULL;
  json_decref(root);
  return profile;
}

/* ---- Reading ----------------------------------------------------------- */

/*
 * Reads until the end, or until lp_profile_parse is sure to refuse the bytes:
 * a pipe or a device may never end. The caller frees `*bytes` in any case.
 */
static bool read_stream(FILE *in, const char *path, char **bytes, size_t *size,
                        lineprof_error *error) {
  const size_t limit = (size_t)LP_MAX_FILE_MIB * MIB;
  if (lp_stream_size(in) > (int64_t)limit) {
    return fail_large(path, error);
  }
  for (size_t capacity = FIRST_READ;; capacity *= 2) {
    capacity = capacity < limit ? capacity : limit + FIRST_READ;
    char *grown = realloc(*bytes, capacity);
    if (grown == NULL) {
      return lp_out_of_memory(error);
    }
    *bytes = grown;
    *size += fread(grown + *size, 1, capacity - *size, in);
    if (*size < capacity || *size > limit ||
        !starts_like_json((lp_text){grown, *size})) {
      return !ferror(in) || fail_read(path, error);
    }
  }
}

lineprof_profile *lp_profile_read(FILE *in, const char *name,
                                  lineprof_error *error) {
  char *bytes = NULL;
  size_t size = 0;
  lineprof_profile *profile = read_stream(in, name, &bytes, &size, error)
                                  ? lp_profile_parse(bytes, size, name, error)
                                  : NULL;
  free(bytes);
  return profile;
}

lineprof_profile *lineprof_profile_load(const char *path,
                                        lineprof_error *error) {
  FILE *in = lp_open_stream(path);
  if (in == NULL) {
    fail_read(path, error);
    return NULL;
  }
  lineprof_profile *profile = lp_profile_read(in, path, error);
  fclose(in);
  return profile;
}
