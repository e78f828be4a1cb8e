/* What the libFuzzer targets share. `make fuzz` runs them; .ci/run shows how to configure for it. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <yoke/status.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "it is not true that %s (last error: %s)\n", what, yoke_last_error());
    abort();
}

#endif
