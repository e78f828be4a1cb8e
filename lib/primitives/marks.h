/* Marks are a bit for each row: see kernels/primitives/marks.h. A first pass makes and counts them, so that
 * the second knows where each tile's output starts, and the host how much there is before any is written. */
#ifndef YK_PRIMITIVES_MARKS_H
#define YK_PRIMITIVES_MARKS_H

#include "primitives/tiling.h"
#include "primitives/types.h"

typedef struct yk_marks {
    yk_tiling tiling; /* it counts rows */
    yoke_buffer *bits, *entries;
    uint64_t *table; /* the entries on the host */
    size_t stride;   /* of an entry, in uint64_t */
    size_t count;
} yk_marks;

typedef enum yk_mark_test {
    YK_NOT_ZERO,
    YK_HEAD, /* the row differs from the one before */
    YK_UP_TO /* the key's code is at most `bound`, and the mask is set */
} yk_mark_test;

typedef struct yk_marking {
    yk_mark_test test;
    yoke_buffer *from;
    yoke_buffer *mask; /* this and the rest are for YK_UP_TO; it may be NULL */
    yoke_type type;
    yoke_order order;
    uint64_t bound;
    size_t ties_end; /* the first row of a tile; from there on, a code at the bound is too great */
} yk_marking;

/* Tiles for marks on `rows` > 0 rows, for passes that use `row_bytes` of all their buffers for each. */
yk_marks yk_plan_marks(const yk_call *call, size_t rows, size_t row_bytes);

/* Makes planned marks, and their entries. The caller frees the table, also after a failure. */
yoke_status yk_mark(yk_call *call, const yk_marking *marking, yk_marks *marks);

/* The same in two steps, for a caller whose entries hold more than the count. After the first, it fills the
 * table with entries that start with their own tile's count. */
yoke_status yk_mark_bits(yk_call *call, const yk_marking *marking, yk_marks *marks);
yoke_status yk_sum_entries(yk_call *call, yk_marks *marks);

/* The marks before `tile`, which may be the number of tiles. */
size_t yk_marks_before(const yk_marks *marks, size_t tile);

/* For a kernel of pack.cl on call->device. On a GPU it cuts the marks' tiles, as blocks, into tiles of
 * `batch` rows for each item. Arguments with a row for each of the marks' tiles are then made by
 * yk_by_mark_tile. */
void yk_shorten_tiles(const yk_call *call, yk_tiling *tiling, size_t batch);
yoke_arg yk_by_mark_tile(const yk_tiling *tiling, yoke_buffer *input);

/* The argument `ranks` for a work-group of `group` items. */
yoke_arg yk_ranks_arg(const yk_call *call, const yk_marks *marks, size_t group);

#endif
