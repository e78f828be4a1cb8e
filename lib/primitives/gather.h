/* Copying rows as an index or a mask for each says. */
#ifndef YK_PRIMITIVES_GATHER_H
#define YK_PRIMITIVES_GATHER_H

#include "primitives/call.h"

/* Sets call->device to the holder of `from`, or to NULL. False if no device can hold all of `from` and still
 * stream the other buffers. */
bool yk_place_gather(yk_call *call, const yoke_buffer *from);

/* Gives scratch whose row i is row indices[i] of `from`. The indices are valid, and of 4 or 8 bytes. */
yoke_status yk_gather(yk_call *call, yoke_buffer *from, yoke_buffer *indices, yoke_buffer **out);

/* Copies the rows that the mask picks to the same rows of `to`. */
yoke_status yk_copy_masked(yk_call *call, yoke_buffer *to, yoke_buffer *from, yoke_buffer *mask);

#endif
