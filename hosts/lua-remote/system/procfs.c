#include "system/procfs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static int64_t read_clock(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec * REMOTE_SECOND + time.tv_nsec;
}

int64_t remote_now(void) { return read_clock(CLOCK_MONOTONIC); }

void remote_sleep(int64_t time_ns) {
  nanosleep(
      &(struct timespec){time_ns / REMOTE_SECOND, time_ns % REMOTE_SECOND},
      NULL);
}

int remote_open_process(long id) {
  char path[32];
  snprintf(path, sizeof path, "/proc/%ld", id);
  return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

int remote_open_entry(remote_task task, const char *name, int flags) {
  char path[96];
  snprintf(path, sizeof path, "task/%ld/%s", task.id, name);
  return openat(task.folder, path, flags | O_CLOEXEC);
}

FILE *remote_open_stream(remote_task task, const char *name) {
  int file = remote_open_entry(task, name, O_RDONLY);
  FILE *stream = file >= 0 ? fdopen(file, "r") : NULL;
  if (file >= 0 && stream == NULL) {
    close(file);
  }
  return stream;
}

static bool read_and_close(int file, char *text, size_t room) {
  ssize_t size = file >= 0 ? read(file, text, room - 1) : -1;
  int cause = errno;
  text[size > 0 ? size : 0] = '\0';
  if (file >= 0) {
    close(file);
  }
  errno = cause;
  return size >= 0;
}

bool remote_read_entry(remote_task task, const char *name, char *text,
                       size_t room) {
  return read_and_close(remote_open_entry(task, name, O_RDONLY), text, room);
}

long remote_read_field(remote_task task, const char *entry, const char *field) {
  char text[1024];
  char label[32];
  snprintf(label, sizeof label, "\n%s:", field);
  const char *found = remote_read_entry(task, entry, text, sizeof text)
                          ? strstr(text, label)
                          : NULL;
  return found != NULL ? strtol(found + strlen(label), NULL, 10) : -1;
}

/* The fields are numbered as in proc(5). The second is a name of any kind. */
bool remote_read_life(int folder, remote_life *life) {
  enum { USER = 14, SYSTEM = 15, STARTED = 22, STACK = 28 };
  char text[1024];
  char *rest = NULL;
  if (!read_and_close(openat(folder, "stat", O_RDONLY | O_CLOEXEC), text,
                      sizeof text) ||
      !(rest = strrchr(text, ')')) || strlen(rest) < strlen(") R")) {
    return false;
  }
  rest += strlen(") R");
  int64_t fields[STACK + 1] = {0};
  for (int field = 4; field <= STACK; field++) {
    fields[field] = (int64_t)strtoull(rest, &rest, 10);
  }
  int64_t tick_ns = REMOTE_SECOND / sysconf(_SC_CLK_TCK);
  int64_t boot_ns = read_clock(CLOCK_REALTIME) - read_clock(CLOCK_BOOTTIME);
  *life = (remote_life){fields[USER] * tick_ns, fields[SYSTEM] * tick_ns,
                        boot_ns + fields[STARTED] * tick_ns,
                        (uintptr_t)fields[STACK]};
  return true;
}

bool remote_read_schedule(remote_task task, remote_schedule *schedule) {
  char text[96];
  char *rest = text;
  if (!remote_read_entry(task, "schedstat", text, sizeof text)) {
    return false;
  }
  schedule->cpu_ns = strtoll(rest, &rest, 10);
  schedule->queued_ns = strtoll(rest, &rest, 10);
  schedule->turns = strtoll(rest, &rest, 10);
  return true;
}

/* A number, six arguments if it is a call's, the stack, and the counter. */
remote_pose remote_read_pose(remote_task task) {
  char text[256];
  char *rest = text;
  if (!remote_read_entry(task, "syscall", text, sizeof text)) {
    bool denied = errno == EPERM || errno == EACCES;
    return (remote_pose){.state = denied ? REMOTE_DENIED : REMOTE_GONE};
  }
  if (text[0] == 'r') {
    return (remote_pose){.state = REMOTE_RUNNING};
  }
  remote_pose pose = {.call.number = strtol(rest, &rest, 10)};
  size_t kept = sizeof pose.call.arguments / sizeof *pose.call.arguments;
  for (size_t index = 0; pose.call.number >= 0 && index < 6; index++) {
    uintptr_t argument = strtoull(rest, &rest, 16);
    if (index < kept) {
      pose.call.arguments[index] = argument;
    }
  }
  pose.stack = strtoull(rest, &rest, 16);
  /* One that has ended stays listed until it is waited for. */
  pose.state = pose.stack != 0 ? REMOTE_ASLEEP : REMOTE_GONE;
  return pose;
}

void remote_list_tasks(int folder, remote_visitor *visit, void *context) {
  int file = openat(folder, "task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  DIR *tasks = file >= 0 ? fdopendir(file) : NULL;
  if (tasks == NULL) {
    if (file >= 0) {
      close(file);
    }
    return;
  }
  for (const struct dirent *entry; (entry = readdir(tasks)) != NULL;) {
    if (entry->d_name[0] != '.') {
      visit(context, strtol(entry->d_name, NULL, 10));
    }
  }
  closedir(tasks);
}

void remote_list_children(remote_task task, remote_visitor *visit,
                          void *context) {
  FILE *list = remote_open_stream(task, "children");
  if (list == NULL) {
    return;
  }
  for (char word[24]; fscanf(list, "%23s", word) == 1;) {
    visit(context, strtol(word, NULL, 10));
  }
  fclose(list);
}
