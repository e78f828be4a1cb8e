/* Changing the number of a buffer's rows. */
#include "balance/policy.h"
#include "memory/buffer.h"
#include "memory/directory.h"
#include "memory/evict.h"
#include "memory/host_copy.h"
#include "memory/settle.h"
#include "memory/window.h"

/* A window that reached the old end follows a small growth, with headroom, so that a device does not copy its
 * bytes for every few that are appended. If that fails, the next run places it. */
static void extend(yk_window *window)
{
    yoke_buffer *buffer = window->buffer;
    yk_span roomy = {window->bytes.begin, window->bytes.end + yk_span_size(window->bytes) / YK_WINDOW_SLACK};
    yk_window *larger = NULL;
    if (window->device->failure || roomy.end < buffer->size ||
        yk_window_create(buffer, window->device, roomy, &larger) != YOKE_OK)
        return;
    if (yk_carry_over(larger, window) == YOKE_OK)
        (void)yk_evict(window);
}

/* Other windows stay where they are; the next run places them anew. */
static void adjust_windows(yoke_buffer *buffer, const yoke_device *device, size_t old_size)
{
    for (yk_window *window = buffer->windows.by_device[device->index], *next; window; window = next) {
        next = window->next;
        if (window->bytes.begin >= buffer->size)
            yk_window_release(window);
        else if (!yk_is_view(window) && window->bytes.end >= old_size && window->bytes.end < buffer->size)
            extend(window);
    }
}

static yoke_status resize(yoke_buffer *buffer, size_t rows)
{
    if (buffer->wrapped)
        return yk_fail(YOKE_ERROR_ARGUMENT, "a buffer that wraps an array cannot be resized");
    yoke_status status = yk_buffer_check_shape(buffer->manager, buffer->stretched, rows, buffer->row_size);
    if (status)
        return status;
    size_t old_size = buffer->size;
    size_t size = rows * buffer->row_size;
    status = yk_host_copy_resize(buffer, size);
    if (!status)
        status = yk_directory_change(buffer, (yk_span){yk_min(size, old_size), yk_max(size, old_size)}, 0, 0,
                                     YK_ZERO);
    if (status)
        return status;
    yk_buffer_set_rows(buffer, rows);
    for (size_t i = 0; i < buffer->manager->device_count; i++)
        adjust_windows(buffer, &buffer->manager->devices[i], old_size);
    return YOKE_OK;
}

yoke_status yoke_buffer_resize(yoke_buffer *buffer, size_t rows)
{
    yoke_status status = yk_buffer_enter(buffer, 0, 0);
    if (status)
        return status;
    yk_settle_all(yk_memory_of(buffer->manager));
    return yk_buffer_leave(buffer, resize(buffer, rows));
}
