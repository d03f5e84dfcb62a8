#include "system/access.h"

#include "system/memory.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool refuse(const remote_standing *standing, const char *why,
                   lineprof_error *error) {
  return lineprof_fail(error, LINEPROF_ERROR_SYSTEM,
                       "no permission to read process %ld: %s",
                       standing->process, why);
}

bool remote_explain_refusal(const remote_standing *standing,
                            lineprof_error *error) {
  bool is_root = standing->own_user == 0;
  if (standing->yama_scope >= 3) {
    return refuse(standing,
                  "Yama forbids all tracing until the next boot "
                  "(kernel.yama.ptrace_scope is 3); start the program with "
                  "'lineprof run' or 'lineprof exec' instead",
                  error);
  }
  if (!is_root && standing->user != standing->own_user) {
    return refuse(standing,
                  "it belongs to another user; run lineprof with sudo", error);
  }
  if (!is_root && standing->is_guarded) {
    return refuse(standing,
                  "it has changed its user or has asked not to be traced, "
                  "which shuts out even its own user; run lineprof with sudo",
                  error);
  }
  if (!is_root && standing->yama_scope > 0) {
    return refuse(standing,
                  standing->yama_scope == 1
                      ? "Yama lets only its parent trace it; run lineprof with "
                        "sudo, start the program with 'lineprof exec', or set "
                        "'sysctl kernel.yama.ptrace_scope=0'"
                      : "Yama lets only root trace (kernel.yama.ptrace_scope "
                        "is 2); run lineprof with sudo",
                  error);
  }
  return refuse(standing,
                "a container or a security policy withholds CAP_SYS_PTRACE or "
                "its system calls; run lineprof as root on the host, or start "
                "the container with --cap-add SYS_PTRACE",
                error);
}

static int read_yama_scope(void) {
  FILE *setting = fopen("/proc/sys/kernel/yama/ptrace_scope", "re");
  if (setting == NULL) {
    return 0;
  }
  int digit = fgetc(setting);
  fclose(setting);
  return digit > '0' ? digit - '0' : 0;
}

static bool fail_access(long process, remote_task task, lineprof_error *error) {
  remote_standing standing = {.process = process,
                              .own_user = geteuid(),
                              .user = remote_read_field(task, "status", "Uid"),
                              .yama_scope = read_yama_scope()};
  /* The kernel gives such a process's entries to root. */
  struct stat entry;
  standing.is_guarded = fstatat(task.folder, "syscall", &entry, 0) == 0 &&
                        entry.st_uid != standing.user;
  return remote_explain_refusal(&standing, error);
}

static bool has_our_word_size(remote_task task) {
  char start[EI_NIDENT] = "";
  return !remote_read_entry(task, "exe", start, sizeof start) ||
         start[EI_CLASS] == (sizeof(void *) == 8 ? ELFCLASS64 : ELFCLASS32);
}

bool remote_check_access(long process, remote_task task,
                         lineprof_error *error) {
  char byte = 0;
  remote_schedule schedule;
  /* Nothing is mapped there, which is only found out once it is allowed. */
  bool may_copy =
      remote_copy(task.id, &byte, 0, 1) || (errno != EPERM && errno != ENOSYS);
  if (!may_copy || remote_read_pose(task).state == REMOTE_DENIED) {
    return fail_access(process, task, error);
  }
  if (!remote_read_schedule(task, &schedule)) {
    return lineprof_fail(error, LINEPROF_ERROR_SYSTEM,
                         "this kernel has no /proc/%ld/schedstat; start the "
                         "program with 'lineprof run' or 'lineprof exec'",
                         process);
  }
  return has_our_word_size(task) ||
         lineprof_fail(error, LINEPROF_ERROR_USAGE,
                       "process %ld is not a %zu-bit program; use a lineprof "
                       "that was built for its processor",
                       process, sizeof(void *) * 8);
}

/* Another lineprof is a tracer too, but only for a moment. */
bool remote_check_untraced(long process, remote_task task,
                           lineprof_error *error) {
  long tracer = remote_read_field(task, "status", "TracerPid");
  for (int round = 0; tracer > 0 && round < 20; round++) {
    remote_sleep(REMOTE_MILLISECOND);
    tracer = remote_read_field(task, "status", "TracerPid");
  }
  return tracer <= 0 ||
         lineprof_fail(error, LINEPROF_ERROR_USAGE,
                       "a debugger or tracer (process %ld) is attached to "
                       "process %ld already; detach it, or use --no-stop",
                       tracer, process);
}
