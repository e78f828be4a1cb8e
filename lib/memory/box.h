/* Copying boxes of up to three dimensions between buffers whose rows are bytes, and the caller's memory. */
#ifndef YK_MEMORY_BOX_H
#define YK_MEMORY_BOX_H

#include "memory/types.h"

/* Where a box lies: in `buffer`, or if that is NULL in `array`. */
typedef struct yk_box {
    yoke_buffer *buffer;
    char *array;
    size_t offset;
    size_t line_pitch, slice_pitch; /* at least a line; at least a slice's lines */
} yk_box;

/* Line number `line` of all its slices. `size` is bytes, lines and slices, none 0. */
static inline yk_span yk_box_line(const yk_box *box, const size_t size[3], size_t line)
{
    size_t begin = box->offset + line % size[1] * box->line_pitch + line / size[1] * box->slice_pitch;
    return (yk_span){begin, begin + size[0]};
}

/* Both boxes are within bounds and share no byte, and at least one is in a buffer. Unless both are without
 * gaps, the bytes pass through the host. */
yoke_status yk_copy_box(const yk_box *to, const yk_box *from, const size_t size[3]);

#endif
