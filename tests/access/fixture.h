/* The state of a test that derives footprints for one small kernel after another. */
#ifndef TESTS_ACCESS_FIXTURE_H
#define TESTS_ACCESS_FIXTURE_H

#include "access/derived.h"

#define KERNEL(name, body) "kernel void " name TEST_PARAMETERS "{ int x = get_global_id(0); " body " }\n"

static const yk_grid line = {1, 0, {32}, {0}, {0}};
static yk_argument arguments[TEST_ARGUMENTS];
static yk_summary *summary;
static yk_derived *derived;
static int n;

static inline void set_up(void)
{
    n = 32;
    test_arguments(&n, arguments);
}

static inline void tear_down(void)
{
    yk_derived_release(derived);
    yk_summary_free(summary);
}

/* The result for `a`. */
static inline const yk_touch *derive(const char *source, yk_grid grid)
{
    tear_down();
    summary = test_summary(source, NULL);
    derived = test_derive(summary, "k", grid, arguments);
    return &derived->touches[0];
}

#endif
