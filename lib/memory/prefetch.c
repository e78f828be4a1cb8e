/* Moving rows ahead of need, at once or as a queued job. */
#include <stdlib.h>

#include "memory/acquire.h"
#include "memory/affinity.h"
#include "memory/buffer.h"
#include "memory/contents.h"
#include "memory/settle.h"
#include "memory/window.h"
#include "memory/withheld.h"

typedef yoke_status (*mover)(yoke_buffer *buffer, size_t first_row, size_t rows);

typedef struct prefetch {
    yoke_buffer *buffer;
    yk_span bytes;
} prefetch;

typedef struct move_job {
    yk_job job;
    mover move;
    yoke_buffer *buffer;
    size_t first_row, rows;
} move_job;

static yoke_status plan_device(yk_plan *plan, yoke_buffer *buffer, yoke_device *device, yk_span bytes)
{
    if (yk_works_in_place(buffer, device))
        return yk_acquire_on_host(plan, buffer, &(yk_stripes){.hull = bytes}, 0);
    yk_affinity_open(buffer, device);
    yoke_status status = YOKE_OK;
    YK_FOR_WINDOWS (window, buffer, device) {
        yk_place to = yk_place_in_window(window);
        if (!status)
            status = yk_acquire(plan, buffer, &(yk_stripes){.hull = yk_span_overlap(bytes, window->bytes)},
                                &to, 0);
    }
    return status;
}

/* A device that fails here goes without; the run that needs the bytes deals with it. */
static yoke_status plan_prefetch(yk_plan *plan, void *context)
{
    const prefetch *work = context;
    yoke_manager *manager = work->buffer->manager;
    yoke_status status = YOKE_OK;
    for (size_t i = 0; !status && !plan->broken && i < manager->device_count; i++) {
        yoke_device *device = &manager->devices[i];
        yk_span expected = yk_span_overlap(work->bytes, yk_affinity_on(work->buffer, device));
        if (!yk_span_empty(expected) && !device->failure)
            status = plan_device(plan, work->buffer, device, expected);
    }
    return status;
}

static yoke_status prefetch_bytes(yoke_buffer *buffer, yk_span bytes)
{
    yoke_status status = yk_contents_check(buffer, &(yk_stripes){.hull = bytes});
    if (status || buffer->wrapped)
        return status;
    yk_affinity_guess(buffer);
    return yk_carry_out(yk_memory_of(buffer->manager), plan_prefetch, &(prefetch){buffer, bytes});
}

static yoke_status move_now(yoke_status (*move)(yoke_buffer *, yk_span), yoke_buffer *buffer,
                            size_t first_row, size_t rows)
{
    yoke_status status = yk_buffer_enter(buffer, first_row, rows);
    if (status)
        return status;
    yk_settle_buffer(buffer);
    status = yk_check_not_withheld(buffer);
    return yk_buffer_leave(buffer, status ? status : move(buffer, yk_bytes_of_rows(buffer, first_row, rows)));
}

yoke_status yoke_buffer_prefetch(yoke_buffer *buffer, size_t first_row, size_t rows)
{
    return move_now(prefetch_bytes, buffer, first_row, rows);
}

yoke_status yoke_buffer_fetch(yoke_buffer *buffer, size_t first_row, size_t rows)
{
    return move_now(yk_contents_fetch, buffer, first_row, rows);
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
    yk_lock_queue(buffer->manager->lock, &queued->job);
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
