/* Moving rows ahead of need, at once or as a queued job. */
#include <stdlib.h>

#include "memory/homes.h"
#include "memory/rows.h"

typedef yoke_status (*mover)(yoke_buffer *buffer, size_t first_row, size_t rows);

typedef struct prefetch {
    yoke_buffer *buffer;
    yk_span parts[YK_MAX_DEVICES];
    yoke_device *devices[YK_MAX_DEVICES];
    bool failed[YK_MAX_DEVICES];
} prefetch;

typedef struct move_job {
    yk_job job;
    mover move;
    yoke_buffer *buffer;
    size_t first_row, rows;
} move_job;

static void send_part(void *context, size_t index)
{
    prefetch *work = context;
    yoke_device *device = work->devices[index];
    yk_rows_to_device(work->buffer, work->parts[index], device);
    work->failed[index] = yk_device_wait(device, device->queue, NULL, 0) != YOKE_OK;
}

/* A device that fails here goes without; the run that needs the rows deals with it. */
static yoke_status prefetch_rows(yoke_buffer *buffer, yk_span rows)
{
    yoke_status status = yk_rows_check_present(buffer, rows);
    if (status || buffer->wrapped)
        return status;
    yk_guess_homes(buffer);
    prefetch work;
    work.buffer = buffer;
    size_t count = 0;
    for (size_t i = 0; i < buffer->manager->device_count; i++) {
        yoke_device *device = &buffer->manager->devices[i];
        yk_span part = yk_span_overlap(rows, buffer->windows[i].home);
        if (!yk_span_empty(part) && !yk_works_in_place(buffer, device))
            part =
                yk_open_home(buffer, device) ? yk_span_overlap(part, buffer->windows[i].rows) : (yk_span){0};
        work.parts[count] = part;
        work.devices[count] = device;
        count += !yk_span_empty(part);
    }
    yk_parallel(buffer->manager->threads, count, send_part, &work);
    for (size_t i = 0; i < count; i++)
        if (work.failed[i])
            yk_windows_distrust(work.devices[i]);
    return YOKE_OK;
}

static yoke_status move_now(yoke_status (*move)(yoke_buffer *, yk_span), yoke_buffer *buffer,
                            size_t first_row, size_t rows)
{
    yoke_status status = yk_buffer_enter(buffer, first_row, rows);
    if (status)
        return status;
    yk_turn_settle(buffer->manager->turn);
    status = yk_buffer_check_withheld(buffer);
    if (!status)
        status = move(buffer, (yk_span){first_row, first_row + rows});
    return yk_buffer_leave(buffer, status);
}

yoke_status yoke_buffer_prefetch(yoke_buffer *buffer, size_t first_row, size_t rows)
{
    return move_now(prefetch_rows, buffer, first_row, rows);
}

yoke_status yoke_buffer_fetch(yoke_buffer *buffer, size_t first_row, size_t rows)
{
    return move_now(yk_rows_to_host, buffer, first_row, rows);
}

static yoke_status run_job(yk_job *job)
{
    const move_job *queued = (const move_job *)job;
    return queued->move(queued->buffer, queued->first_row, queued->rows);
}

static yoke_status move_later(mover move, yoke_buffer *buffer, size_t first_row, size_t rows)
{
    yoke_status status = yk_check_not_forked();
    if (!status)
        status = yk_buffer_check_rows(buffer, first_row, rows);
    if (status)
        return status;
    move_job *queued = malloc(sizeof *queued);
    if (!queued)
        return yk_fail_memory();
    *queued = (move_job){{.run = run_job}, move, buffer, first_row, rows};
    yk_turn_queue(buffer->manager->turn, &queued->job);
    return YOKE_OK;
}

yoke_status yoke_buffer_prefetch_async(yoke_buffer *buffer, size_t first_row, size_t rows)
{
    return move_later(yoke_buffer_prefetch, buffer, first_row, rows);
}

yoke_status yoke_buffer_fetch_async(yoke_buffer *buffer, size_t first_row, size_t rows)
{
    return move_later(yoke_buffer_fetch, buffer, first_row, rows);
}
