/* Many copies between buffers at once, each to a device of the caller's choice. Call these under the
 * manager's lock. They wait for all that is in flight, and for their own transfers. */
#ifndef YK_MEMORY_SLICES_H
#define YK_MEMORY_SLICES_H

#include "memory/types.h"

/* `rows` of `from` go to the rows from `to_row` on of another buffer, which is not wrapped. */
typedef struct yk_slice {
    yoke_buffer *to, *from;
    size_t to_row;
    yk_span rows;
    yoke_device *device;
} yk_slice;

/* Gives the device a window over `rows` if it needs one and can have it, for which it evicts any other. */
void yk_reserve_rows(yoke_buffer *buffer, yk_span rows, yoke_device *device);

/* A slice goes into its device's window over it. Without one, or after a failure, it goes to the host. If the
 * call fails, the targets' rows are undefined. */
yoke_status yk_copy_slices(const yk_slice *slices, size_t count);

#endif
