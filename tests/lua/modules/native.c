/* What the tests' Lua programs can only do from C. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "portable.h"

#include <lualib.h>

/* thread(body): a coroutine that the coroutine library never saw. */
static int new_thread(lua_State *state) {
  luaL_checktype(state, 1, LUA_TFUNCTION);
  lua_State *thread = lua_newthread(state);
  lua_pushvalue(state, 1);
  lua_xmove(state, thread, 1);
  return 1;
}

/* resume(thread): runs it as a C scheduler would, and says how it stopped. */
static int resume_thread(lua_State *state) {
  luaL_checktype(state, 1, LUA_TTHREAD);
  lua_State *thread = lua_tothread(state, 1);
  int status = resume(thread, state);
  lua_pushstring(state, status == 0           ? "finished"
                        : status == LUA_YIELD ? "yielded"
                                              : "failed");
  return 1;
}

/* yield(): suspends from C, to go on in a continuation. */
static int yield_thread(lua_State *state) {
  return lua_yieldk(state, 0, 0, return_nothing);
}

/* call(callback): calls back into Lua, which may yield. */
static int call_back(lua_State *state) {
  lua_settop(state, 1);
  lua_callk(state, 0, 0, 0, return_nothing);
  return 0;
}

/* sleep(seconds): takes at least that long, however busy the machine is. */
static int sleep_seconds(lua_State *state) {
  long nanoseconds = (long)(luaL_checknumber(state, 1) * 1e9);
  struct timespec left = {nanoseconds / 1000000000, nanoseconds % 1000000000};
  while (nanosleep(&left, &left) != 0 && errno == EINTR) {
  }
  return 0;
}

/* change_directory(path): returns where that is, or nothing. */
static int change_directory(lua_State *state) {
  char path[4096];
  bool changed = chdir(luaL_checkstring(state, 1)) == 0;
  lua_pushstring(state, changed ? getcwd(path, sizeof path) : NULL);
  return 1;
}

static int process_id(lua_State *state) {
  lua_pushinteger(state, getpid());
  return 1;
}

/* fork(): the child's id, or 0 in the child. */
static int fork_process(lua_State *state) {
  lua_pushinteger(state, fork());
  return 1;
}

/* wait(id): a child's exit status, or its signal's number negated. */
static int wait_for_child(lua_State *state) {
  int status = 0;
  waitpid((pid_t)luaL_checkinteger(state, 1), &status, 0);
  lua_pushinteger(state, WIFSIGNALED(status) ? -WTERMSIG(status)
                                             : WEXITSTATUS(status));
  return 1;
}

/* await_input(): false if a signal came first, as in an event loop. */
static int await_input(lua_State *state) {
  struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
  lua_pushboolean(state, poll(&input, 1, -1) > 0);
  return 1;
}

static volatile sig_atomic_t signals_caught;

static void count_signal(int number) {
  (void)number;
  signals_caught++;
}

/* catch(name): counts that signal from now on, and says if it was free. */
static int catch_signal(lua_State *state) {
  static const char *const names[] = {"TERM", "INT", "HUP", "USR1", NULL};
  static const int numbers[] = {SIGTERM, SIGINT, SIGHUP, SIGUSR1};
  struct sigaction action = {.sa_handler = count_signal};
  struct sigaction old;
  sigaction(numbers[luaL_checkoption(state, 1, NULL, names)], &action, &old);
  lua_pushboolean(state, old.sa_handler == SIG_DFL);
  return 1;
}

static int count_caught(lua_State *state) {
  lua_pushinteger(state, signals_caught);
  return 1;
}

/* default_interrupt(): undoes the interpreter's own handling of Ctrl-C. */
static int default_interrupt(lua_State *state) {
  (void)state;
  signal(SIGINT, SIG_DFL);
  return 0;
}

/* close(descriptor): frees its number for the program's next file. */
static int close_descriptor(lua_State *state) {
  close((int)luaL_checkinteger(state, 1));
  return 0;
}

/* limit_files(bytes): makes longer writes fail, as a full disk does. */
static int limit_files(lua_State *state) {
  rlim_t bytes = (rlim_t)luaL_checkinteger(state, 1);
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, bytes});
  return 0;
}

/* harden(): makes setting the scheduling fatal, as a service manager can. */
static int harden(lua_State *state) {
  struct sock_filter steps[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_sched_setattr, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
  prctl(PR_SET_NO_NEW_PRIVS, 1UL, 0UL, 0UL, 0UL);
  lua_pushboolean(state,
                  prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
  return 1;
}

static void ignore_event(lua_State *state, lua_Debug *event) {
  (void)state;
  (void)event;
}

/* hook(thread): sets a line hook behind the debug library's back. */
static int set_native_hook(lua_State *state) {
  luaL_checktype(state, 1, LUA_TTHREAD);
  lua_sethook(lua_tothread(state, 1), ignore_event, LUA_MASKLINE, 0);
  return 0;
}

__attribute__((visibility("default"))) int luaopen_native(lua_State *state);

int luaopen_native(lua_State *state) {
  static const luaL_Reg functions[] = {{"thread", new_thread},
                                       {"resume", resume_thread},
                                       {"yield", yield_thread},
                                       {"call", call_back},
                                       {"sleep", sleep_seconds},
                                       {"process_id", process_id},
                                       {"fork", fork_process},
                                       {"wait", wait_for_child},
                                       {"await_input", await_input},
                                       {"catch", catch_signal},
                                       {"caught", count_caught},
                                       {"default_interrupt", default_interrupt},
                                       {"close", close_descriptor},
                                       {"limit_files", limit_files},
                                       {"hook", set_native_hook},
                                       {"open_debug", luaopen_debug},
                                       {"harden", harden},
                                       {"change_directory", change_directory},
                                       {NULL, NULL}};
  return push_library(state, functions);
}
