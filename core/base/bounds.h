/* The larger and the smaller of two times or counts. */
#ifndef LINEPROF_BASE_BOUNDS_H
#define LINEPROF_BASE_BOUNDS_H

#include <stdint.h>

static inline int64_t lp_larger(int64_t left, int64_t right) {
  return left > right ? left : right;
}

static inline int64_t lp_smaller(int64_t left, int64_t right) {
  return left < right ? left : right;
}

#endif
