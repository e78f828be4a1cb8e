/* The host's access to rows: write, read, clear and map. */
#include <string.h>

#include "memory/homes.h"
#include "memory/host_copy.h"
#include "memory/rows.h"

/* Smaller writes wait on the host, and go up with the next run at less cost. */
enum {
    LEAST_DIRECT_WRITE = 128 << 10
};

static void note_rewrite(yoke_buffer *buffer, size_t rows)
{
    if (rows > buffer->rows / 8) {
        buffer->habit.quiet_runs = 0;
        buffer->habit.patience = 1;
    }
}

static yoke_status write_to_host(yoke_buffer *buffer, yk_span rows, const char *from)
{
    if (yk_span_empty(rows))
        return YOKE_OK;
    yoke_status status = yk_host_copy_ensure(buffer);
    if (status)
        return status;
    if (buffer->wrapped) /* `from` may lie in the array itself */
        memmove(yk_host_row(buffer, rows.begin), from, yk_bytes_of(buffer, rows));
    else
        yk_copy_on_host(buffer->manager, yk_host_row(buffer, rows.begin), from, yk_bytes_of(buffer, rows));
    yk_rows_change(buffer, rows, 0, YK_HOST);
    return YOKE_OK;
}

/* If the device fails, the host takes the rows. */
static yoke_status write_to_device(yoke_buffer *buffer, yk_span rows, const char *from, yoke_device *device)
{
    yk_remote to = yk_window_at(buffer, &buffer->windows[device->index], device, rows.begin);
    bool arrived = yk_upload(to, from, yk_bytes_of(buffer, rows)) == YOKE_OK;
    yk_rows_change(buffer, rows, arrived ? 0 : ~yk_device_bit(device), arrived ? yk_device_bit(device) : 0);
    return arrived ? YOKE_OK : write_to_host(buffer, rows, from);
}

/* Rows skip the host only where it is clear which one device will want them. */
static bool homes_are_certain(yoke_buffer *buffer)
{
    yk_guess_homes(buffer);
    size_t homes = 0;
    for (size_t i = 0; i < buffer->manager->device_count; i++)
        homes += !yk_span_empty(buffer->windows[i].home);
    return homes == 1 || (buffer->stretched && buffer->habit.placed);
}

static yoke_status write_rows(yoke_buffer *buffer, yk_span rows, const char *from)
{
    bool direct =
        !buffer->wrapped && yk_bytes_of(buffer, rows) >= LEAST_DIRECT_WRITE && homes_are_certain(buffer);
    for (size_t i = 0; direct && i < buffer->manager->device_count; i++) {
        yoke_device *device = &buffer->manager->devices[i];
        const yk_window *window = &buffer->windows[i];
        if (yk_span_empty(yk_span_overlap(rows, window->home)) || !yk_open_home(buffer, device))
            continue;
        yk_span part = yk_span_overlap(rows, yk_span_overlap(window->home, window->rows));
        if (yk_span_empty(part))
            continue;
        yk_span before = {rows.begin, part.begin};
        yoke_status status = write_to_host(buffer, before, from);
        if (!status)
            status = write_to_device(buffer, part, from + yk_bytes_of(buffer, before), device);
        if (status)
            return status;
        from += yk_bytes_of(buffer, before) + yk_bytes_of(buffer, part);
        rows.begin = part.end;
    }
    return write_to_host(buffer, rows, from);
}

yoke_status yoke_buffer_write(yoke_buffer *buffer, size_t first_row, size_t rows, const void *from)
{
    if (!from && rows)
        return yk_fail_null("from");
    yoke_status status = yk_buffer_enter(buffer, first_row, rows);
    if (status)
        return status;
    yk_turn_settle(buffer->manager->turn);
    note_rewrite(buffer, rows);
    status = write_rows(buffer, (yk_span){first_row, first_row + rows}, from);
    if (!status)
        yk_buffer_note_replaced(buffer, rows);
    return yk_buffer_leave(buffer, status);
}

/* A download waits behind its device's launches by itself, which saves a round trip. Only if they failed, and
 * so changed what is current, are the rows read again. */
static yoke_status read_rows(yoke_buffer *buffer, yk_span rows, char *to)
{
    yk_stretch first = yk_row_map_first(&buffer->holders, rows);
    bool on_one_device = first.rows.end == rows.end && !(first.holders & ~YK_DEVICES);
    yoke_status status = on_one_device ? yk_rows_read(buffer, rows, to) : YOKE_OK;
    bool launches_failed = yk_turn_settle(buffer->manager->turn) != YOKE_OK;
    return on_one_device && !launches_failed ? status : yk_rows_read(buffer, rows, to);
}

yoke_status yoke_buffer_read(yoke_buffer *buffer, size_t first_row, size_t rows, void *to)
{
    if (!to && rows)
        return yk_fail_null("to");
    yoke_status status = yk_buffer_enter(buffer, first_row, rows);
    if (status)
        return status;
    status = yk_buffer_check_withheld(buffer);
    if (!status)
        status = read_rows(buffer, (yk_span){first_row, first_row + rows}, to);
    return yk_buffer_leave(buffer, status);
}

yoke_status yoke_buffer_clear(yoke_buffer *buffer, size_t first_row, size_t rows)
{
    yoke_status status = yk_buffer_enter(buffer, first_row, rows);
    if (status)
        return status;
    yk_turn_settle(buffer->manager->turn); /* a launch that failed later would lose the cleared rows */
    yk_buffer_note_replaced(buffer, rows);
    yk_span cleared = {first_row, first_row + rows};
    if (buffer->wrapped && rows)
        memset(yk_host_row(buffer, first_row), 0, yk_bytes_of(buffer, cleared));
    yk_rows_change(buffer, cleared, 0, buffer->wrapped ? YK_HOST : YK_ZERO);
    return yk_buffer_leave(buffer, YOKE_OK);
}

static yoke_status map_rows(yoke_buffer *buffer, yk_span rows, yoke_access access, void **out)
{
    yk_turn_settle(buffer->manager->turn);
    yoke_status status = access & YOKE_READ ? yk_buffer_check_withheld(buffer) : YOKE_OK;
    if (!status)
        status = yk_host_copy_pin(buffer);
    if (!status && (access & YOKE_READ))
        status = yk_rows_to_host(buffer, rows);
    if (status)
        return status;
    if (access & YOKE_WRITE) {
        yk_rows_change(buffer, rows, 0, YK_HOST);
        note_rewrite(buffer, yk_span_size(rows));
        yk_buffer_note_replaced(buffer, yk_span_size(rows));
    }
    buffer->mapped = true;
    *out = buffer->rows ? yk_host_row(buffer, rows.begin) : buffer->host.bytes;
    return YOKE_OK;
}

yoke_status yoke_buffer_map(yoke_buffer *buffer, size_t first_row, size_t rows, yoke_access access,
                            void **out)
{
    if (!out)
        return yk_fail_null("out");
    *out = NULL;
    if (access < YOKE_READ || access > YOKE_READ_WRITE)
        return yk_fail(YOKE_ERROR_ARGUMENT, "yoke_buffer_map: %d is no yoke_access", (int)access);
    yoke_status status = yk_buffer_enter(buffer, first_row, rows);
    if (status)
        return status;
    return yk_buffer_leave(buffer, map_rows(buffer, (yk_span){first_row, first_row + rows}, access, out));
}

yoke_status yoke_buffer_unmap(yoke_buffer *buffer)
{
    if (!buffer)
        return yk_fail_null("buffer");
    yoke_status status = yk_turn_enter(buffer->manager->turn);
    if (status)
        return status;
    if (!buffer->mapped)
        status = yk_fail(YOKE_ERROR_ARGUMENT, "yoke_buffer_unmap: the buffer is not mapped");
    buffer->mapped = false;
    return yk_buffer_leave(buffer, status);
}
