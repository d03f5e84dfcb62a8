#include "versions.h"

#include <dlfcn.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

static bool load(remote_versions *versions, const char *path,
                 lineprof_recorder *recorder, lineprof_error *error) {
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  const remote_version *version =
      library != NULL ? dlsym(library, "lineprof_remote_version") : NULL;
  if (version == NULL || strcmp(version->build, LINEPROF_VERSION) != 0) {
    return lineprof_fail(error, LINEPROF_ERROR_SYSTEM,
                         "cannot load '%.400s': %.400s; install lineprof again",
                         path, version ? "it is another release's" : dlerror());
  }
  void *self = version->open(recorder);
  if (self == NULL) {
    return lineprof_fail(error, LINEPROF_ERROR_MEMORY, "out of memory");
  }
  versions->items[versions->count++] = (struct remote_loaded){version, self};
  return true;
}

bool remote_load_versions(remote_versions *versions, const char *folder,
                          lineprof_recorder *recorder, lineprof_error *error) {
  for (int minor = REMOTE_MOST_VERSIONS; minor > 0; minor--) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/lua5.%d.so", folder, minor);
    if (access(path, F_OK) == 0 && !load(versions, path, recorder, error)) {
      return false;
    }
  }
  return versions->count > 0 ||
         lineprof_fail(error, LINEPROF_ERROR_SYSTEM,
                       "the remote engine is missing from '%.700s'; build "
                       "lineprof with Lua's source, as scripts/build does",
                       folder);
}

void remote_close_versions(remote_versions *versions) {
  for (; versions->count > 0; versions->count--) {
    const struct remote_loaded *last = &versions->items[versions->count - 1];
    last->version->close(last->self);
  }
}

void *remote_self_of(const remote_versions *versions,
                     const remote_version *version) {
  const struct remote_loaded *item = versions->items;
  while (item->version != version) {
    item++;
  }
  return item->self;
}

bool remote_is_release_of(const remote_version *version, const char *release) {
  return strncmp(release, version->name, strlen(version->name)) == 0;
}
