/* Changing the number of a buffer's rows. */
#include "memory/allocation.h"
#include "memory/host_copy.h"
#include "memory/rows.h"

/* Windows stay where they are; the next run places them anew. */
static void clip_windows(yoke_buffer *buffer)
{
    for (size_t i = 0; i < buffer->manager->device_count; i++) {
        yk_window *window = &buffer->windows[i];
        window->rows = yk_span_overlap(window->rows, yk_all_rows(buffer));
        window->home = yk_span_overlap(window->home, yk_all_rows(buffer));
        if (yk_span_empty(window->rows))
            yk_window_release(buffer, &buffer->manager->devices[i]);
    }
}

/* A window that reached the old end follows a small growth, with headroom, so that a device does not copy its
 * rows for every few that are appended. If that fails, the next run places it. */
static void extend_window(yoke_buffer *buffer, yoke_device *device, size_t old_rows)
{
    yk_window *window = &buffer->windows[device->index];
    if (!window->memory || window->view || window->rows.end != old_rows || device->failure)
        return;
    if (yk_buffer_bytes(buffer) <= window->origin + window->bytes) {
        window->rows.end = buffer->rows;
        return;
    }
    yk_span roomy = {window->rows.begin, old_rows + yk_span_size(window->rows) / 8};
    size_t bytes = yk_window_over(buffer, roomy).bytes;
    if (roomy.end < buffer->rows || bytes > yk_min(yk_memory_unused(device), device->traits.max_allocation))
        return;
    buffer->busy = true;
    yk_window_place(buffer, device, roomy);
    buffer->busy = false;
}

static yoke_status resize(yoke_buffer *buffer, size_t rows)
{
    if (buffer->wrapped)
        return yk_fail(YOKE_ERROR_ARGUMENT, "a buffer that wraps an array cannot be resized");
    yoke_status status = yk_buffer_check_shape(buffer->manager, buffer->stretched, rows, buffer->row_size);
    if (!status)
        status = yk_host_copy_resize(buffer, rows);
    if (status)
        return status;
    yk_rows_change(buffer, (yk_span){yk_min(rows, buffer->rows), yk_max(rows, buffer->rows)}, 0, YK_ZERO);
    size_t old_rows = buffer->rows;
    buffer->rows = rows;
    for (size_t i = 0; rows > old_rows && i < buffer->manager->device_count; i++)
        extend_window(buffer, &buffer->manager->devices[i], old_rows);
    clip_windows(buffer);
    return YOKE_OK;
}

yoke_status yoke_buffer_resize(yoke_buffer *buffer, size_t rows)
{
    yoke_status status = yk_buffer_enter(buffer, 0, 0);
    if (status)
        return status;
    yk_turn_settle(buffer->manager->turn);
    return yk_buffer_leave(buffer, resize(buffer, rows));
}
