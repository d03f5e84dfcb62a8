/* What libFuzzer calls. Outside scripts/fuzz, replay.c calls it instead. */
#ifndef LINEPROF_TESTS_FUZZ_TARGET_H
#define LINEPROF_TESTS_FUZZ_TARGET_H

#include <stddef.h>
#include <stdint.h>

/* Release builds must check their assertions too. */
#undef NDEBUG
#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
