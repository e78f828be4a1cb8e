/* Work that a run cannot share out by itself, since its output has no rows for each item. It is cut into
 * portions of whole blocks. Each fits on one device, where it leaves its result in scratch for the host to
 * collect. */
#ifndef YK_PRIMITIVES_PORTIONS_H
#define YK_PRIMITIVES_PORTIONS_H

#include "primitives/tiling.h"

typedef struct yk_portion {
    yk_span tiles;
    yoke_device *device;
    yoke_buffer *result; /* set by `start`, unless there is nothing to collect */
} yk_portion;

typedef struct yk_portioned_work {
    const yk_tiling *tiling;
    const yoke_buffer *bulk; /* the input that should not have to move */
    size_t row_bytes;        /* that each of its rows needs on a device, in all buffers */
    size_t widest_row;       /* of those buffers */
    size_t fixed_bytes;      /* that each portion needs beside */
    /* It works on call->device, need not wait, and is safe to repeat. */
    yoke_status (*start)(yk_call *call, const void *context, yk_portion *portion);
    yoke_status (*collect)(const void *context, const yk_portion *portion);
    const void *context;
} yk_portioned_work;

/* Does all portions on call->device, or without one on all candidates at once, and collects them in any
 * order. A portion has fewer than 2^32 elements, unless it is one block. */
yoke_status yk_work_in_portions(yk_call *call, const yk_portioned_work *work);

#endif
