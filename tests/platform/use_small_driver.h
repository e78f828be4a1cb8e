#ifndef TESTS_USE_SMALL_DRIVER_H
#define TESTS_USE_SMALL_DRIVER_H

#include <stdlib.h>

#include "support/support.h"

static inline const char *small_driver_path(void)
{
    static char path[4000];
    const char *build = getenv("YOKE_TEST_BUILD");
    snprintf(path, sizeof path, "%s/tests/platform/small_driver.so", build ? build : ".");
    return path;
}

/* A machine of PoCL and the driver in small_driver.c, which misbehaves in this `way`. */
static inline void use_small_driver(const char *way)
{
    char line[4096];
    snprintf(line, sizeof line, "%s\n", small_driver_path());
    test_use_machine(ONE_CPU);
    free(test_file("vendors/small.icd", line));
    setenv("SMALL_DRIVER", way, 1);
}

#endif
