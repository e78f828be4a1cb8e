/* Built-in operations on whole buffers: cloned, stretched or wrapped, of any size, on any devices. Their
 * kernels are built at first use. Each call waits for its result.
 *
 * A call that takes a type sees the buffer as one array of such elements, row after row, so the row size must
 * be a multiple of the type's. A sort, shuffle, yoke_resample or scan in place that fails changes nothing. */
#ifndef YOKE_PRIMITIVES_H
#define YOKE_PRIMITIVES_H

#include <stdio.h>

#include <yoke/status.h>
#include <yoke/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The place of something that was not found. */
#define YOKE_NOWHERE SIZE_MAX

/* Repeats `size` bytes over the buffer, across the ends of rows; the last copy may be cut short. */
yoke_status yoke_fill(yoke_buffer *buffer, const void *pattern, size_t size);

/* Element i becomes *start + i * *stride, computed in `type`. Integers wrap around. */
yoke_status yoke_sequence(yoke_buffer *buffer, yoke_type type, const void *start, const void *stride);

/* Puts the rows in an order that depends only on `seed` and their number. It is not for cryptography. */
yoke_status yoke_shuffle(yoke_buffer *buffer, uint64_t seed);

/* Combines all elements into the one at `result`. With none, that is 0 for a sum, the type's greatest value
 * (or infinity) for a minimum, and its least for a maximum. */
yoke_status yoke_reduce(yoke_buffer *buffer, yoke_type type, yoke_op op, void *result);

/* The same for YOKE_MIN or YOKE_MAX, with the number of the first element that equals the result:
 * YOKE_NOWHERE if there are no elements, or only NaNs. */
yoke_status yoke_locate(yoke_buffer *buffer, yoke_type type, yoke_op op, void *result, size_t *element);

/* Element i of `to` combines those of `from` up to and including i, or up to but excluding i. The buffers
 * have one shape, and may be the same. */
yoke_status yoke_inclusive_scan(yoke_buffer *to, yoke_buffer *from, yoke_type type, yoke_op op);
yoke_status yoke_exclusive_scan(yoke_buffer *to, yoke_buffer *from, yoke_type type, yoke_op op);

/* Ascending floating-point order is -inf, ..., -0, +0, ..., +inf, then the NaNs of either sign, ordered by
 * their bits. Descending is its reverse. */
typedef enum yoke_order {
    YOKE_ASCENDING,
    YOKE_DESCENDING
} yoke_order;

/* Sorts rows that are one key each. yoke_sort is ascending. */
yoke_status yoke_sort(yoke_buffer *keys, yoke_type type);
yoke_status yoke_sort_keys(yoke_buffer *keys, yoke_type type, yoke_order order);

/* The rows of `values`, of any size, move with their keys. Equal keys keep their order. */
yoke_status yoke_sort_pairs(yoke_buffer *keys, yoke_type type, yoke_order order, yoke_buffer *values);

/* Row i becomes what row parents[i] was. `parents` has one integer of `type` for each row; one that names no
 * row is an error. */
yoke_status yoke_resample(yoke_buffer *buffer, yoke_buffer *parents, yoke_type type);

/* Row i becomes row i of `other` where row i of `mask`, an integer of 1, 2, 4 or 8 bytes, is not zero. */
yoke_status yoke_resample_masked(yoke_buffer *buffer, yoke_buffer *other, yoke_buffer *mask);

/* Finds the first row with a NaN, an infinity or a magnitude above `bound`, which may be INFINITY. `row`
 * becomes YOKE_NOWHERE if there is none. */
yoke_status yoke_find_invalid(yoke_buffer *buffer, yoke_type type, double bound, size_t *row);

/* Prints a line such as "7: 0.5 -2" for each row, with digits enough to read the same values back. */
yoke_status yoke_print(yoke_buffer *buffer, yoke_type type, size_t first_row, size_t rows, FILE *stream);

#ifdef __cplusplus
}
#endif

#endif
