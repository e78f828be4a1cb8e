/* Buffers, the toolkit and the primitives on two sizes: YOKE_TEST_MIB mebibytes in rows of odd size,
 * and six times as much. With 3072, the first has bytes and rows past 2^31, and the second past 2^32. */
#ifndef TESTS_LARGE_SUITE_H
#define TESTS_LARGE_SUITE_H

#include "support/support.h"

typedef struct large_size {
    size_t bytes;
    size_t short_row, long_row;
} large_size;

/* Each test has these. */
extern large_size tested;
extern yoke_manager *manager;

/* Replaces the manager by one whose devices have these config keys. */
void use_device_keys(const char *keys);

/* An odd number of rows that take about `tested.bytes`. */
size_t rows_of_size(size_t row_size);

yoke_buffer *make_buffer(size_t rows, size_t row_size);

/* Adds the cases "<name>-small" and "<name>-large". */
void add_both_sizes(Suite *suite, const char *name, const TTest *test);

void add_buffer_tests(Suite *suite);
void add_primitive_tests(Suite *suite);
void add_mining_tests(Suite *suite);
void add_direct_tests(Suite *suite);

#endif
