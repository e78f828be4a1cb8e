#include "memory/rows.h"

#include <stdio.h>
#include <string.h>

#include "memory/crowd.h"
#include "memory/host_copy.h"

yk_holders yk_working_devices(const yoke_manager *manager)
{
    yk_holders working = 0;
    for (size_t i = 0; i < manager->device_count; i++)
        working |= manager->devices[i].failure ? 0 : (yk_holders)1 << i;
    return working;
}

void yk_rows_change(yoke_buffer *buffer, yk_span rows, yk_holders keep, yk_holders add)
{
    pthread_mutex_lock(&buffer->lock);
    yk_row_map_change(&buffer->holders, rows, keep, add);
    pthread_mutex_unlock(&buffer->lock);
}

static yk_stretch first_without(yoke_buffer *buffer, yk_span rows, yk_holders holders)
{
    pthread_mutex_lock(&buffer->lock);
    yk_stretch first = yk_row_map_first_without(&buffer->holders, rows, holders);
    pthread_mutex_unlock(&buffer->lock);
    return first;
}

#define LOST_BECAUSE "lost until written again: "

static yoke_status fail_lost(const yoke_buffer *buffer, yk_span rows, const char *cause)
{
    return yk_fail(YOKE_ERROR_LOST, "rows %zu to %zu of a %s buffer of %zu rows are " LOST_BECAUSE "%s",
                   rows.begin, rows.end - 1, buffer->stretched ? "stretched" : "cloned", buffer->rows, cause);
}

static const char *cause_of_loss(const yoke_buffer *buffer)
{
    return buffer->loss[0] ? buffer->loss : "a run that was to write them failed";
}

void yk_rows_lose(yoke_buffer *buffer, yk_span rows)
{
    pthread_mutex_lock(&buffer->lock);
    yk_row_map_change(&buffer->holders, rows, 0, 0);
    const char *nested = strstr(yoke_last_error(), LOST_BECAUSE);
    snprintf(buffer->loss, sizeof buffer->loss, "%s",
             nested ? nested + strlen(LOST_BECAUSE) : yoke_last_error());
    pthread_mutex_unlock(&buffer->lock);
}

yoke_status yk_rows_check_present(yoke_buffer *buffer, yk_span rows)
{
    yk_span lost = yk_row_map_first_without(&buffer->holders, rows, YK_ANYONE).rows;
    return yk_span_empty(lost) ? YOKE_OK : fail_lost(buffer, lost, cause_of_loss(buffer));
}

/* Tries each device that holds the stretch, those in service first. */
static yoke_status download_stretch(const yoke_buffer *buffer, yk_stretch stretch, char *to)
{
    yk_holders left = stretch.holders & YK_DEVICES;
    if (!left)
        return fail_lost(buffer, stretch.rows, cause_of_loss(buffer));
    while (left) {
        yk_holders working = left & yk_working_devices(buffer->manager);
        yoke_device *device = yk_first_holder(buffer, working ? working : left);
        yk_remote from = yk_window_at(buffer, &buffer->windows[device->index], device, stretch.rows.begin);
        yoke_status status = yk_download_patiently(to, from, yk_bytes_of(buffer, stretch.rows));
        if (status == YOKE_OK || status == YOKE_ERROR_MEMORY) /* the device and its rows are sound */
            return status;
        yk_device_retire(device);
        left &= ~yk_device_bit(device);
    }
    return fail_lost(buffer, stretch.rows, yoke_last_error());
}

static yoke_status read_stretch(const yoke_buffer *buffer, yk_stretch stretch, char *to)
{
    size_t bytes = yk_bytes_of(buffer, stretch.rows);
    if (stretch.holders & YK_ZERO)
        memset(to, 0, bytes);
    else if (stretch.holders & YK_HOST)
        yk_copy_on_host(buffer->manager, to, yk_host_row(buffer, stretch.rows.begin), bytes);
    else
        return download_stretch(buffer, stretch, to);
    return YOKE_OK;
}

/* The crowd on a device in service that starts with `first`, if there is one, and its place there. */
static yk_span crowd_on_device(const yoke_buffer *buffer, yk_stretch first, size_t end, yk_holders enough,
                               yk_remote *place)
{
    yk_holders devices = first.rows.end == end || (first.holders & enough)
                             ? 0
                             : first.holders & yk_working_devices(buffer->manager);
    if (!devices)
        return (yk_span){0};
    yoke_device *device = yk_first_holder(buffer, devices);
    *place = yk_window_at(buffer, &buffer->windows[device->index], device, first.rows.begin);
    return yk_crowd_at(buffer, (yk_span){first.rows.begin, end}, enough, yk_device_bit(device));
}

/* Where a crowd fails, its first stretch goes alone, which tries again and draws the consequences. */
yoke_status yk_rows_read(yoke_buffer *buffer, yk_span rows, char *to)
{
    while (!yk_span_empty(rows)) {
        yk_remote from;
        yk_stretch it = yk_row_map_first(&buffer->holders, rows);
        yk_span crowd = crowd_on_device(buffer, it, rows.end, YK_HOST | YK_ZERO, &from);
        bool crowded = !yk_span_empty(crowd) && yk_crowd_read(buffer, crowd, from, to) == YOKE_OK;
        yoke_status status = crowded ? YOKE_OK : read_stretch(buffer, it, to);
        if (status)
            return status;
        yk_span done = crowded ? crowd : it.rows;
        to += yk_bytes_of(buffer, done);
        rows.begin = done.end;
    }
    return YOKE_OK;
}

static bool pull_crowd(yoke_buffer *buffer, yk_stretch first, size_t end, yk_holders enough)
{
    yk_remote from;
    yk_span crowd = crowd_on_device(buffer, first, end, enough | YK_ZERO, &from);
    return !yk_span_empty(crowd) && yk_crowd_fetch(buffer, crowd, enough | YK_ZERO, from) == YOKE_OK;
}

/* Brings to the host the rows that none of `enough` holds. The buffer is locked. */
static yoke_status pull(yoke_buffer *buffer, yk_span rows, yk_holders enough)
{
    for (yk_stretch it; !yk_span_empty(rows); rows.begin = it.rows.end) {
        it = yk_row_map_first_without(&buffer->holders, rows, enough);
        if (yk_span_empty(it.rows))
            break;
        if (pull_crowd(buffer, it, rows.end, enough))
            continue;
        bool fresh = !buffer->host.bytes;
        yoke_status status = yk_host_copy_ensure(buffer);
        if (!status && !(fresh && buffer->host.kind == YK_HOST_PAGES && (it.holders & YK_ZERO)))
            status = read_stretch(buffer, it, yk_host_row(buffer, it.rows.begin));
        if (status)
            return status;
        yk_row_map_change(&buffer->holders, it.rows, YK_ANYONE, YK_HOST);
    }
    return YOKE_OK;
}

static yoke_status pull_locking(yoke_buffer *buffer, yk_span rows, yk_holders enough)
{
    pthread_mutex_lock(&buffer->lock);
    yoke_status status = pull(buffer, rows, enough);
    pthread_mutex_unlock(&buffer->lock);
    return status;
}

yoke_status yk_rows_to_host(yoke_buffer *buffer, yk_span rows)
{
    return pull_locking(buffer, rows, YK_HOST);
}

yoke_status yk_rows_offer(yoke_buffer *buffer, yk_span rows, const yoke_device *device)
{
    return pull_locking(buffer, rows, YK_HOST | YK_ZERO | yk_device_bit(device));
}

static yoke_status send_stretch(yoke_buffer *buffer, yk_stretch stretch, yk_remote to)
{
    size_t bytes = yk_bytes_of(buffer, stretch.rows);
    if (stretch.holders & YK_ZERO)
        return yk_zero_ahead(to, bytes);
    yoke_status status = stretch.holders & YK_HOST ? YOKE_OK : yk_rows_to_host(buffer, stretch.rows);
    return status ? status : yk_upload_ahead(to, yk_host_row(buffer, stretch.rows.begin), bytes);
}

/* Sends `first`, or the crowd that starts with it, and then widens `first` to that. Up to `end`, the rows of
 * the holder `present` are there already. */
static yoke_status send_next(yoke_buffer *buffer, yk_stretch *first, size_t end, yk_holders present,
                             yk_remote to)
{
    if (first->rows.end == end)
        return send_stretch(buffer, *first, to);
    pthread_mutex_lock(&buffer->lock);
    yk_span crowd = yk_crowd_at(buffer, (yk_span){first->rows.begin, end}, present, YK_HOST | YK_ZERO);
    yoke_status status = yk_span_empty(crowd) ? YOKE_OK : yk_crowd_send(buffer, crowd, to);
    pthread_mutex_unlock(&buffer->lock);
    if (yk_span_empty(crowd) || status == YOKE_ERROR_MEMORY)
        return send_stretch(buffer, *first, to);
    first->rows = crowd;
    return status;
}

yoke_status yk_rows_to_device(yoke_buffer *buffer, yk_span rows, yoke_device *device)
{
    if (yk_works_in_place(buffer, device))
        return yk_rows_to_host(buffer, rows);
    const yk_window *window = &buffer->windows[device->index];
    for (yk_stretch it; !yk_span_empty(rows); rows.begin = it.rows.end) {
        it = first_without(buffer, rows, yk_device_bit(device));
        if (yk_span_empty(it.rows))
            break;
        yk_remote to = yk_window_at(buffer, window, device, it.rows.begin);
        yoke_status status = send_next(buffer, &it, rows.end, yk_device_bit(device), to);
        if (status)
            return status;
        yk_rows_change(buffer, it.rows, YK_ANYONE, yk_device_bit(device));
    }
    return YOKE_OK;
}

yoke_status yk_rows_stream_in(yoke_buffer *buffer, yk_span rows, yoke_device *device,
                              const yk_window *passing, cl_command_queue queue)
{
    yoke_status status = YOKE_OK;
    for (yk_stretch it; !status && !yk_span_empty(rows); rows.begin = it.rows.end) {
        it = first_without(buffer, rows, 0);
        yk_remote to = yk_window_at(buffer, passing, device, it.rows.begin);
        to.queue = queue;
        status = send_next(buffer, &it, rows.end, 0, to);
    }
    yoke_status waited = yk_device_wait(device, queue, NULL, 0);
    return status ? status : waited;
}

yoke_status yk_rows_stream_out(yoke_buffer *buffer, yk_span rows, yoke_device *device,
                               const yk_window *passing, cl_command_queue queue)
{
    yk_remote from = yk_window_at(buffer, passing, device, rows.begin);
    from.queue = queue;
    yoke_status status =
        yk_download_patiently(yk_host_row(buffer, rows.begin), from, yk_bytes_of(buffer, rows));
    yk_rows_change(buffer, rows, status ? ~YK_HOST : 0, status ? 0 : YK_HOST);
    return status;
}

bool yk_rows_are_current(const yoke_buffer *buffer, yk_span rows, const yoke_device *device)
{
    return yk_row_map_all_have(&buffer->holders, rows, yk_holder_for(buffer, device));
}

void yk_windows_distrust(const yoke_device *device)
{
    yk_holders own = yk_device_bit(device);
    yk_window *window = NULL;
    TAILQ_FOREACH (window, &yk_memory_on(device)->windows, by_use)
        YK_FOR_STRETCHES (it, &window->buffer->holders, window->rows)
            if (it.holders & ~own)
                yk_row_map_change(&window->buffer->holders, it.rows, ~own, 0);
}
