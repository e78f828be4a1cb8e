/* Deriving footprints from source in a test, without a device. */
#ifndef TESTS_ACCESS_DERIVED_H
#define TESTS_ACCESS_DERIVED_H

#include "access/derive.h"

enum {
    TEST_BYTES = 1024, /* of each buffer */
    TEST_ARGUMENTS = 4
};

/* Those of every kernel here. */
#define TEST_PARAMETERS "(global float *a, global float *b, global int *index, int n)"

/* Yoke's own headers may be included. */
yk_summary *test_summary(const char *source, const char *option);

/* Three different buffers, and `n`. */
void test_arguments(const int *n, yk_argument out[TEST_ARGUMENTS]);

yk_derived *test_derive(const yk_summary *summary, const char *name, yk_grid grid,
                        const yk_argument *arguments);

/* The bytes that the items touch with this mode, such as "0-16 32-48". It lasts until the next call. */
const char *test_bytes(const yk_footprint *footprint, unsigned mode, yk_span items);

/* Runs the helper on a text that needs nothing of a device. `options` are clang's, and end with NULL. */
yoke_status test_summarize(const char *text, const char *const *options, double seconds, yk_summary **out);

#endif
