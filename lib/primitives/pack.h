/* Writing a row for each mark, side by side. */
#ifndef YK_PRIMITIVES_PACK_H
#define YK_PRIMITIVES_PACK_H

#include "primitives/marks.h"

typedef enum yk_packed {
    YK_MARKED_ROWS,
    YK_PARTITION,   /* the same, followed by the unmarked rows */
    YK_ROW_NUMBERS, /* of the marked rows, in 4 or 8 bytes */
    YK_SEGMENTS     /* the rows from each mark up to the next, combined; see kernels/primitives/segments.cl */
} yk_packed;

typedef struct yk_packing {
    yk_packed what;
    const yk_marks *marks;
    yoke_buffer *to, *from; /* they share no rows */
    yoke_type type;         /* this and `op` are for YK_SEGMENTS */
    yoke_op op;
} yk_packing;

/* Writes the first rows of `to`, and keeps the others. On call->device it may be under way when this returns.
 */
yoke_status yk_pack(yk_call *call, const yk_packing *packing);

/* Lends a kernel of segments.cl. */
yoke_status yk_segments_kernel(yk_call *call, const yk_packing *packing, const char *name, size_t *group,
                               yoke_kernel **out);

/* The argument `layout`. */
typedef struct yk_pack_layout {
    uint64_t stride, width, first_mark, unmarked;
} yk_pack_layout;

/* Sets the result of a replacement to scratch that holds the target's rows from `rows` on, so that the caller
 * may write the first ones while it still reads the target. */
yoke_status yk_stand_in(yk_call *call, yk_replacement *replacement, size_t rows);

#endif
