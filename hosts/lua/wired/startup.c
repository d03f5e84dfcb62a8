/* How a wired Lua gets the module built in, and starts under LINEPROF. */
#include "api/state.h"
#include "vm/check.h"
#include "vm/wiring.h"
#include "wired/on_exit.h"

#include <errno.h>
#include <fcntl.h>
#include <lineprof/lua.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_interpreter;
static bool interpreter_has_state;

/* `lineprof exec` learns from this file whether any state was seen. */
static void announce_state(void) {
  int saved_errno = errno;
  const char *path = getenv("LINEPROF_WITNESS");
  int file =
      path ? open(path, O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK) : -1;
  if (file >= 0) {
    ssize_t written = write(file, "+", 1);
    (void)written;
    close(file);
  }
  errno = saved_errno;
}

/* `lineprof run` leaves what it would say if it saw this process fail. */
static void give_hint(int status, void *unused) {
  const char *hint = getenv("LINEPROF_HINT");
  char *text = NULL;
  (void)unused;
  if (status != 0 && hint != NULL && strtol(hint, &text, 10) == getpid()) {
    lineprof_warn("", text + strspn(text, " "));
  }
}

/* The interpreter's own state starts later, once it has its libraries. */
void lineprof_wired_open(lua_State *state) {
  lineprof_error error;
  if (vm_is_opening_private_state() || lineprof_environment() == NULL) {
    return;
  }
  if (is_interpreter && !interpreter_has_state) {
    interpreter_has_state = true;
    return;
  }
  announce_state();
  if (!lp_follow_environment(state, &error)) {
    lineprof_warn("a Lua state is not profiled: ", error.message);
  }
}

void lineprof_wired_libraries(lua_State *state) { lp_offer_module(state); }

void lineprof_wired_interpreter(lua_State *state) {
  lineprof_error error;
  if (state == NULL) {
    is_interpreter = true;
    on_exit(give_hint, NULL);
  } else if (lineprof_environment() != NULL) {
    announce_state();
    if (!lp_follow_environment(state, &error)) {
      fprintf(stderr, "lineprof: %s\n", error.message);
      exit(2);
    }
  }
}
