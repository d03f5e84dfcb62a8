#include <lineprof/lineprof.h>

const char *lineprof_version(void) { return LINEPROF_VERSION; }
