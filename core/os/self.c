#include "os/self.h"

#include "os/clock.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* A list of variables, followed by the text of its first. */
typedef struct environment {
  struct environment *older;
  char *variables[];
} environment;

/* None is ever freed: getenv's callers and setenv's copies point into them. */
static environment *_Atomic newest_environment;

long lp_process_id(void) { return getpid(); }

const char *lp_program_name(void) { return program_invocation_short_name; }

static int64_t nanoseconds(struct timeval time) {
  return time.tv_sec * LP_SECOND + time.tv_usec * LP_MICROSECOND;
}

lp_usage lp_process_usage(void) {
  struct rusage usage = {0};
  getrusage(RUSAGE_SELF, &usage);
  return (lp_usage){nanoseconds(usage.ru_utime), nanoseconds(usage.ru_stime)};
}

static environment *extend(char *const *variables, const char *name,
                           const char *value) {
  size_t count = 0;
  while (variables != NULL && variables[count] != NULL) {
    count++;
  }
  size_t text_size = strlen(name) + strlen(value) + sizeof "=";
  environment *copy =
      calloc(1, sizeof *copy + (count + 2) * sizeof(char *) + text_size);
  if (copy != NULL) {
    copy->variables[0] = (char *)&copy->variables[count + 2];
    snprintf(copy->variables[0], text_size, "%s=%s", name, value);
    for (size_t index = 0; index < count; index++) {
      copy->variables[index + 1] = variables[index];
    }
  }
  return copy;
}

/*
 * setenv may free the list under a thread that is reading it. Here the old list
 * stays as it is, and a finished copy takes its place in one store.
 */
bool lp_bequeath(const char *name, const char *value) {
  environment *copy = extend(environ, name, value);
  if (copy == NULL) {
    return false;
  }
  copy->older = atomic_exchange(&newest_environment, copy);
  __atomic_store_n(&environ, copy->variables, __ATOMIC_RELEASE);
  return true;
}
