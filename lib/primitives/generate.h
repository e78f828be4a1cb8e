/* Buffers written from nothing. */
#ifndef YK_PRIMITIVES_GENERATE_H
#define YK_PRIMITIVES_GENERATE_H

#include "primitives/call.h"

/* Both give scratch with one index of yk_index_type(rows) in each of `rows` > 0 rows, made on call->device:
 * the rows' own numbers, or those in the order of `seed`. */
yoke_status yk_row_numbers(yk_call *call, size_t rows, yoke_buffer **out);
yoke_status yk_permutation(yk_call *call, size_t rows, uint64_t seed, yoke_buffer **out);

#endif
