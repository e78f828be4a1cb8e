/* Copying rows between buffers. */
#include <string.h>

#include "memory/allocation.h"
#include "memory/host_copy.h"
#include "memory/rows.h"

/* Whether the device's window of `to` covers `rows`. A buffer without one gets the like of its source's. */
static bool can_receive(yoke_buffer *to, yk_span rows, const yoke_buffer *from, yoke_device *device)
{
    const yk_window *window = &to->windows[device->index];
    if (to->wrapped || device->failure || yk_works_in_place(to, device))
        return false;
    if (window->memory)
        return yk_span_covers(window->rows, rows);
    yk_span like_source = from->windows[device->index].rows;
    yk_span wanted =
        to->rows == from->rows && yk_span_covers(like_source, rows) ? like_source : yk_all_rows(to);
    size_t bytes = yk_window_over(to, wanted).bytes;
    return bytes <= yk_min(yk_memory_unused(device), device->traits.max_allocation) &&
           yk_window_place(to, device, wanted) == YOKE_OK;
}

static bool copy_on_device(yoke_buffer *to, yk_span target, yoke_buffer *from, yk_stretch source)
{
    yk_holders devices = source.holders & yk_working_devices(from->manager);
    yoke_device *device = devices ? yk_first_holder(from, devices) : NULL;
    if (!device || !can_receive(to, target, from, device))
        return false;
    bool copied =
        yk_copy_on_device(yk_window_at(to, &to->windows[device->index], device, target.begin),
                          yk_window_at(from, &from->windows[device->index], device, source.rows.begin),
                          yk_bytes_of(to, target)) == YOKE_OK;
    yk_rows_change(to, target, copied ? 0 : ~yk_device_bit(device), copied ? yk_device_bit(device) : 0);
    return copied;
}

static yoke_status copy_stretch(yoke_buffer *to, size_t to_row, yoke_buffer *from, yk_stretch source)
{
    yk_span target = {to_row, to_row + yk_span_size(source.rows)};
    if (source.holders & YK_ZERO)
        return yoke_buffer_clear(to, to_row, yk_span_size(target));
    if (copy_on_device(to, target, from, source))
        return YOKE_OK;
    yoke_status status = yk_host_copy_ensure(to);
    if (status)
        return status;
    status = yk_rows_read(from, source.rows, yk_host_row(to, to_row));
    yk_rows_change(to, target, status ? ~YK_HOST : 0, status ? 0 : YK_HOST);
    return status;
}

static yoke_status move_within(yoke_buffer *buffer, yk_span target, yk_span source)
{
    yoke_status status = yk_rows_to_host(buffer, source);
    if (status)
        return status;
    memmove(yk_host_row(buffer, target.begin), yk_host_row(buffer, source.begin),
            yk_bytes_of(buffer, source));
    yk_rows_change(buffer, target, 0, YK_HOST);
    return YOKE_OK;
}

static yoke_status copy_rows(yoke_buffer *to, yk_span target, yoke_buffer *from, yk_span source)
{
    yoke_status status = yk_rows_check_present(from, source);
    if (!status && to == from && !yk_span_empty(yk_span_overlap(target, source)))
        return move_within(to, target, source);
    to->busy = from->busy = true;
    YK_FOR_STRETCHES (it, &from->holders, source)
        if (!status)
            status = copy_stretch(to, target.begin + (it.rows.begin - source.begin), from, it);
    to->busy = from->busy = false;
    return status;
}

static yoke_status check_source(const yoke_buffer *to, const yoke_buffer *from, size_t from_row, size_t rows)
{
    if (from && from->manager != to->manager)
        return yk_fail(YOKE_ERROR_ARGUMENT, "the source belongs to another manager");
    if (from && from->row_size != to->row_size)
        return yk_fail(YOKE_ERROR_ARGUMENT, "cannot copy rows of %zu bytes to rows of %zu bytes",
                       from->row_size, to->row_size);
    return yk_buffer_check_rows(from, from_row, rows);
}

yoke_status yoke_buffer_copy(yoke_buffer *to, size_t to_row, yoke_buffer *from, size_t from_row, size_t rows)
{
    yoke_status status = yk_buffer_enter(to, to_row, rows);
    if (status)
        return status;
    yk_turn_settle(to->manager->turn);
    status = check_source(to, from, from_row, rows);
    if (!status)
        status = yk_buffer_check_withheld(from);
    if (!status)
        status = copy_rows(to, (yk_span){to_row, to_row + rows}, from, (yk_span){from_row, from_row + rows});
    if (!status)
        yk_buffer_note_replaced(to, rows);
    return yk_buffer_leave(to, status);
}
