/* Contents that follow from a formula, so that gigabytes are made and checked where they lie. */
#ifndef TESTS_LARGE_PATTERN_H
#define TESTS_LARGE_PATTERN_H

#include "large/suite.h"

/* Element i has 2^log_size bytes, and is (start + i * stride + i / period * jump) >> shift, without jumps if
 * `period` is 0. Each byte is then taken `times`. */
typedef struct pattern {
    uint64_t start, stride, shift, log_size, times, period, jump;
} pattern;

/* Bytes that depend on every bit of their offset. */
pattern noise(uint64_t times);

pattern progression(size_t element_size, uint64_t start, uint64_t stride);

/* The same, but it goes `jump` further after every `period` elements. */
pattern with_jumps(pattern original, uint64_t period, uint64_t jump);

/* What becomes of one without jumps when its element `from` is moved to `to`. */
pattern moved(pattern original, size_t from, size_t to);

/* Has the kernels "add" (bytes, row_size, pattern, begin, end) and "compare" (the same and a flag), in which
 * each item takes the bytes of its row that lie in [begin, end). */
extern const char pattern_source[];

void close_pattern_kernels(void);

void add_pattern(yoke_buffer *buffer, pattern added);

/* Compares on the devices. */
bool has_pattern(yoke_buffer *buffer, size_t first_row, size_t end_row, pattern expected);

/* The same, and as an independent check reads some rows at the ends and at each power of two. */
#define assert_rows(buffer, first_row, end_row, expected)                                                    \
    ck_assert_msg(has_pattern(buffer, first_row, end_row, expected) &&                                       \
                      samples_match(buffer, first_row, end_row, expected),                                   \
                  "rows are wrong")
#define assert_all_rows(buffer, expected) assert_rows(buffer, 0, yoke_buffer_rows(buffer), expected)
bool samples_match(yoke_buffer *buffer, size_t first_row, size_t end_row, pattern expected);

/* These use all cores. The array is the pattern's bytes from `origin` on. */
unsigned char *make_array(size_t origin, size_t bytes, pattern wanted);
bool array_matches(const void *array, size_t origin, size_t bytes, pattern expected);

#endif
