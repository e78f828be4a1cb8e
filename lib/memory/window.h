/* A buffer's one window on each device. A device holds only rows that lie in its window. */
#ifndef YK_MEMORY_WINDOW_H
#define YK_MEMORY_WINDOW_H

#include "memory/buffer.h"
#include "memory/transfer.h"

/* A window over `rows`, as yet without memory. */
yk_window yk_window_over(const yoke_buffer *buffer, yk_span rows);

/* Where `row` lies in a window, which may also be a passing one that the buffer does not know of. */
static inline yk_remote yk_window_at(const yoke_buffer *buffer, const yk_window *window, yoke_device *device,
                                     size_t row)
{
    return (yk_remote){device, device->queue, window->memory, row * buffer->row_size - window->origin};
}

/* Makes the device's window cover exactly `rows`, not empty. Rows that stay are copied on the device, and
 * those that leave are saved. The buffer is `busy`. */
yoke_status yk_window_place(yoke_buffer *buffer, yoke_device *device, yk_span rows);

/* The same for a device that works in place, which any thread of a run may do for its own. */
yoke_status yk_window_view(yoke_buffer *buffer, yoke_device *device, yk_span rows);

/* Marks the window as the last to be evicted. */
void yk_window_touch(yoke_buffer *buffer, const yoke_device *device);

/* Saves the rows that only this window holds to the host, and releases it. */
yoke_status yk_window_evict(yoke_buffer *buffer, yoke_device *device);

/* Releases the window and leaves the holders to the caller. */
void yk_window_release(yoke_buffer *buffer, yoke_device *device);

#endif
