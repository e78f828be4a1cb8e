#include "run/piece.h"

#include <string.h>

#include "base/clock.h"
#include "memory/host_copy.h"
#include "memory/rows.h"
#include "run/fit.h"
#include "run/pending.h"
#include "run/recovery.h"

/* On NVIDIA an event nearly doubles the cost of a launch. A wait this short needs none, as it will not sleep.
 */
static const double EVENTLESS_SECONDS = 4e-3;
static const double UNFLUSHED_SECONDS = 50e-6;

typedef struct piece {
    yk_stream *stream;
    yk_run *run;
    yoke_device *device;
    yk_span items;
    /* By use: */
    yk_binding bindings[YK_MAX_ARGS];
    bool passing[YK_MAX_ARGS]; /* its rows stream through a spare */
} piece;

static yk_window passing_window(const piece *work, const yk_use *use)
{
    const yk_binding *binding = &work->bindings[use - work->run->request->uses];
    return (yk_window){.memory = binding->memory, .origin = binding->origin};
}

static yoke_status open_stream(yk_stream *stream)
{
    if (stream->queue)
        return YOKE_OK;
    for (size_t i = 0; i < stream->run->request->use_count; i++)
        stream->spares[i] = NULL;
    return yk_stream_queue(stream->lane->device, stream->index, &stream->queue);
}

void yk_stream_close(yk_stream *stream)
{
    for (size_t i = 0; stream->queue && i < stream->run->request->use_count; i++)
        yk_spare_give_back(stream->lane->device, stream->spares[i]);
}

static yoke_status stream_in(piece *work, const yk_use *use, yk_span rows)
{
    yk_stream *stream = work->stream;
    size_t index = (size_t)(use - work->run->request->uses);
    yoke_status status = open_stream(stream);
    if (!status && !stream->spares[index])
        status = yk_spare_take(work->device, yk_window_bytes_for(use, stream->lane->fit.piece_items),
                               &stream->spares[index]);
    if (!status && use->writes)
        status = yk_host_copy_ensure_locking(use->buffer);
    if (status)
        return status;
    work->bindings[index] =
        (yk_binding){stream->spares[index]->memory, yk_window_over(use->buffer, rows).origin};
    work->passing[index] = true;
    yk_window passing = passing_window(work, use);
    return use->reads ? yk_rows_stream_in(use->buffer, rows, work->device, &passing, stream->queue) : YOKE_OK;
}

/* A view is of the whole buffer where the device's largest allocation allows. */
static yoke_status view(const piece *work, const yk_use *use, yk_span rows)
{
    if (work->run->deferred)
        yk_turn_settle(work->run->manager->turn);
    bool whole = yk_buffer_bytes(use->buffer) <= yk_largest_window(use, work->device);
    return yk_window_view(use->buffer, work->device, whole ? yk_all_rows(use->buffer) : rows);
}

/* Rows that any item may read were brought before the lane's first piece. */
static yoke_status bring(piece *work, const yk_use *use)
{
    yoke_buffer *buffer = use->buffer;
    size_t index = (size_t)(use - work->run->request->uses);
    const yk_window *window = &buffer->windows[work->device->index];
    yk_span rows = yk_reached_rows(use, work->items);
    if (buffer->rows == 0 || yk_is_apart(work->run, use)) {
        work->bindings[index] =
            (yk_binding){buffer->rows ? work->stream->lane->partials[index]->memory : NULL, 0};
        return YOKE_OK;
    }
    yoke_status status = YOKE_OK;
    if (!window->memory || !yk_span_covers(window->rows, rows)) {
        if (!yk_works_in_place(buffer, work->device))
            return stream_in(work, use, rows);
        status = view(work, use, rows);
    }
    work->bindings[index] = (yk_binding){window->memory, window->origin};
    return !status && use->reads && !use->everywhere ? yk_rows_to_device(buffer, rows, work->device) : status;
}

static yoke_status enqueue(const piece *work, bool want_events, yk_launched *launched)
{
    const yk_request *request = work->run->request;
    yk_binding bindings[YK_MAX_ARGS];
    for (size_t i = 0; i < request->arg_count; i++)
        if (yk_arg_is_buffer(&request->args[i]))
            bindings[i] = work->bindings[request->use_of[i]];
    yk_launch launch = {&request->range, work->items, request->args, bindings, request->arg_count};
    return yk_launch_enqueue(request->kernel, work->device, &launch, want_events, launched);
}

/* The items may have run in part, so what they wrote in the device's own place is no longer a copy of
 * anything. */
static void disown(const piece *work, yk_span items)
{
    YK_FOR_USES (use, work->run->request) {
        if (yk_is_apart(work->run, use))
            work->stream->lane->spoiled = true;
        else if (use->writes && !work->passing[use - work->run->request->uses])
            yk_rows_change(use->buffer, yk_own_rows(use, items), ~yk_holder_for(use->buffer, work->device),
                           0);
    }
}

/* Rows that cannot be brought down are lost, unless the piece can simply run again. */
static yoke_status commit(const piece *work, yk_span items, size_t *done)
{
    const yk_request *request = work->run->request;
    yoke_status status = YOKE_OK;
    bool scatters = false;
    YK_FOR_USES (use, request) {
        scatters |= use->scatters;
        if (!use->writes || yk_is_apart(work->run, use))
            continue;
        yk_span rows = yk_own_rows(use, items);
        if (!work->passing[use - request->uses]) {
            yk_rows_change(use->buffer, rows, 0, yk_holder_for(use->buffer, work->device));
            continue;
        }
        yk_window passing = passing_window(work, use);
        yoke_status fetched =
            yk_rows_stream_out(use->buffer, rows, work->device, &passing, work->stream->queue);
        status = fetched ? fetched : status;
    }
    bool runs_again = status && !scatters && yk_is_repeatable(request);
    *done = runs_again ? 0 : yk_span_size(items);
    if (status && !runs_again)
        yk_abandon(work->run, items,
                   yk_fail_within(YOKE_ERROR_LOST, "the rows of items %zu to %zu are lost", items.begin,
                                  items.end - 1));
    return status;
}

static void leave_pending(const piece *work, yk_span items, const yk_launched *launched,
                          double expected_seconds)
{
    yoke_device *device = work->device;
    /* A primitive's items vary in size and these launches are never timed, so its model would only mislead.
     */
    if (!work->run->request->kernel->holds_manager)
        expected_seconds = 0;
    yk_pending_add(work->run->pending, work->run->request, device, items, launched, expected_seconds);
    if (device->traits.nvidia && expected_seconds < UNFLUSHED_SECONDS)
        return;
    yk_driver_lock(device);
    clFlush(device->queue); /* a failure shows when the launch is waited for */
    yk_driver_unlock(device);
}

/* On return `ran` holds the items that are done, or will be. */
static yoke_status launch(const piece *work, double expected_seconds, yk_span *ran, yk_outcome *outcome)
{
    yoke_device *device = work->device;
    bool deferred = work->run->deferred;
    bool short_wait = expected_seconds > 0 && expected_seconds < EVENTLESS_SECONDS;
    double start = deferred ? 0 : yk_now();
    yk_launched launched;
    yoke_status status = enqueue(work, !device->traits.nvidia || !(deferred || short_wait), &launched);
    *ran = (yk_span){work->items.begin, work->items.begin + launched.items};
    if (yk_span_empty(*ran))
        return status;
    if (deferred) {
        leave_pending(work, *ran, &launched, expected_seconds);
        outcome->kernel_seconds = expected_seconds;
        return status;
    }
    yoke_status waited = yk_await_events(device, launched.events, launched.event_count, expected_seconds);
    outcome->kernel_seconds = yk_now() - start;
    outcome->cold = launched.cold;
    yk_trace_span(device->manager->trace, device->trace_id, YK_TRACK_KERNELS,
                  work->run->request->kernel->name, start, launched.items);
    if (!waited)
        return status;
    disown(work, *ran);
    ran->end = ran->begin;
    return waited;
}

yoke_status yk_run_piece(yk_stream *stream, yk_span items, double expected_seconds, yk_outcome *outcome)
{
    piece work;
    work.stream = stream;
    work.run = stream->run;
    work.device = stream->lane->device;
    work.items = items;
    memset(work.passing, 0, sizeof work.passing);
    *outcome = (yk_outcome){0};
    yoke_status status = YOKE_OK;
    YK_FOR_USES (use, work.run->request)
        if (!status)
            status = bring(&work, use);
    if (status)
        return status;
    yk_span ran;
    pthread_mutex_lock(&stream->lane->launching);
    status = launch(&work, expected_seconds, &ran, outcome);
    pthread_mutex_unlock(&stream->lane->launching);
    yoke_status committed = yk_span_empty(ran) ? YOKE_OK : commit(&work, ran, &outcome->done);
    return committed ? committed : status;
}
