/* The plug-ins, one for each version of Lua that lineprof was built for. */
#ifndef LINEPROF_REMOTE_VERSIONS_H
#define LINEPROF_REMOTE_VERSIONS_H

#include "version/version.h"

enum { REMOTE_MOST_VERSIONS = 8 };

typedef struct remote_versions {
  size_t count;
  struct remote_loaded {
    const remote_version *version;
    void *self;
  } items[REMOTE_MOST_VERSIONS];
} remote_versions;

/* Fails if `folder` has none, or one that does not load. */
bool remote_load_versions(remote_versions *versions, const char *folder,
                          lineprof_recorder *recorder, lineprof_error *error);
void remote_close_versions(remote_versions *versions);

/* What the version's `open` returned. */
void *remote_self_of(const remote_versions *versions,
                     const remote_version *version);

/* Whether that release, such as "Lua 5.4.6", is one of the version's. */
bool remote_is_release_of(const remote_version *version, const char *release);

#endif
