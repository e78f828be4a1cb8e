/* Built-in operations on whole buffers: cloned, stretched or wrapped, of any size, on any devices. Their
 * kernels are built at first use. Each call waits for its result.
 *
 * A call that takes a type sees the buffer as one array of such elements, row after row, so the row size must
 * be a multiple of the type's. A call that fails changes no buffer that is also its input, except for
 * yoke_resample_masked. Shapes that do not fit each other, and an index out of range, give
 * YOKE_ERROR_ARGUMENT. Otherwise a call fails as yoke_run does. */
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

/* Row i of `to` becomes row indices[i] of `from`; any later rows of `to` stay. `indices` has one integer of
 * `index_type` in each row. One that names no row is an error, and changes nothing. */
yoke_status yoke_gather(yoke_buffer *to, yoke_buffer *from, yoke_buffer *indices, yoke_type index_type);

/* Below, a mask is as for yoke_resample_masked, and picks the rows where it is not zero. Counts and places
 * are unsigned integers of 4 or 8 bytes, as their buffer's rows have it. A target that has too few rows, or
 * too narrow integers, is an error that changes nothing. Rows of a target beyond the result stay as they
 * were. */

/* Counts the rows that the mask picks. */
yoke_status yoke_count_mask(yoke_buffer *mask, size_t *count);

/* The same, and row i of `to` becomes the number of picked rows before row i. */
yoke_status yoke_scan_mask(yoke_buffer *to, yoke_buffer *mask, size_t *count);

/* Copies the picked rows, in order, to the first *count rows of `to`, which may be `from`. */
yoke_status yoke_compact(yoke_buffer *to, yoke_buffer *from, yoke_buffer *mask, size_t *count);

/* The same, followed by the other rows in their order. `to` has the shape of `from`. */
yoke_status yoke_partition(yoke_buffer *to, yoke_buffer *from, yoke_buffer *mask, size_t *count);

/* Writes one row for each stretch of equal keys, *count in all: the key, and the stretch's values combined.
 * A key is a row of any size, and equals one with the same bytes. `type` is that of the values; if a row has
 * several, each column is combined on its own. The targets may be the inputs. */
yoke_status yoke_reduce_by_key(yoke_buffer *to_keys, yoke_buffer *to_values, yoke_buffer *keys,
                               yoke_buffer *values, yoke_type type, yoke_op op, size_t *count);

/* Row b of `counts` becomes the number of picked rows of `from` that hold b, as an unsigned integer of 1, 2,
 * 4 or 8 bytes. A picked row that names no row of `counts` is an error, and changes nothing. A NULL mask
 * picks all. */
yoke_status yoke_bincount(yoke_buffer *counts, yoke_buffer *from, yoke_buffer *mask);

/* Cuts the values from *low to *high, both included, into one equal bin for each row of `counts`, and counts
 * the elements of the picked rows in each. NaNs and other elements outside the range are passed over. */
yoke_status yoke_histogram(yoke_buffer *counts, yoke_buffer *from, yoke_type type, const void *low,
                           const void *high, yoke_buffer *mask);

/* Writes the k picked keys that a stable sort would put first, in that order, and the numbers of their rows.
 * k is the number of rows of `values` and of `places`; *count is k, or less if fewer are picked. A NULL mask
 * picks all. */
yoke_status yoke_top_k(yoke_buffer *values, yoke_buffer *places, yoke_buffer *from, yoke_type type,
                       yoke_order order, yoke_buffer *mask, size_t *count);

/* The same within each row. A row of `values` has k elements, and one of `places` their columns. The mask has
 * an integer for each element. If it leaves a row fewer than k, the rest are 0, at a place with all bits set.
 */
yoke_status yoke_top_k_rows(yoke_buffer *values, yoke_buffer *places, yoke_buffer *from, yoke_type type,
                            yoke_order order, yoke_buffer *mask);

/* Finds the first row with a NaN, an infinity or a magnitude above `bound`, which may be INFINITY. `row`
 * becomes YOKE_NOWHERE if there is none. */
yoke_status yoke_find_invalid(yoke_buffer *buffer, yoke_type type, double bound, size_t *row);

/* Prints a line such as "7: 0.5 -2" for each row, with digits enough to read the same values back. */
yoke_status yoke_print(yoke_buffer *buffer, yoke_type type, size_t first_row, size_t rows, FILE *stream);

#ifdef __cplusplus
}
#endif

#endif
