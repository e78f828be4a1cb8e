/* Reductions and scans, for other primitives to build on. */
#ifndef YK_PRIMITIVES_REDUCE_H
#define YK_PRIMITIVES_REDUCE_H

#include "primitives/tiling.h"

/* A buffer that is not empty, and how to combine its elements. */
typedef struct yk_reduction {
    yoke_buffer *buffer;
    yoke_type type;
    yoke_op op;
} yk_reduction;

/* One element for each tile. The caller frees `partials`, also after a failure. */
yoke_status yk_reduce_tiles(yk_call *call, const yk_reduction *from, yk_tiling tiling, void **partials);

/* Scans on call->device into another buffer. It may be under way when this returns. */
yoke_status yk_scan(yk_call *call, yoke_buffer *to, const yk_reduction *from, bool inclusive);

#endif
