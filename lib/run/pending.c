#include "run/pending.h"

#include "base/clock.h"
#include "memory/rows.h"

/* A wait of this length should sleep, for which it needs an event. */
static const double LONG_SECONDS = 10e-3;

yoke_status yk_await_events(yoke_device *device, const cl_event *events, size_t count,
                            double expected_seconds)
{
    if (count == 0)
        return yk_device_wait(device, device->queue, NULL, expected_seconds);
    /* The queue is in order: once the last is done, the others only have their outcome to tell. */
    yoke_status status = yk_device_wait(device, device->queue, events[count - 1], expected_seconds);
    for (size_t i = 0; i + 1 < count; i++) {
        yoke_status earlier = yk_device_wait(device, device->queue, events[i], 0);
        status = earlier ? earlier : status;
    }
    return status;
}

static yoke_status await(yk_pending *pending)
{
    yoke_device *device = pending->device;
    double left =
        pending->expected_seconds > LONG_SECONDS ? pending->start + pending->expected_seconds - yk_now() : 0;
    cl_event marker = NULL;
    yk_driver_lock(device);
    bool marked = !pending->event_count && left > LONG_SECONDS &&
                  clEnqueueMarkerWithWaitList(device->queue, 0, NULL, &marker) == CL_SUCCESS;
    yk_driver_unlock(device);
    if (marked) {
        yoke_status status = yk_device_wait(device, device->queue, marker, left);
        if (status)
            return status;
    }
    return yk_await_events(device, pending->events, pending->event_count, left);
}

static yoke_status settle(void *context)
{
    yk_pending *pending = context;
    yoke_status status = await(pending);
    if (status) {
        yk_device_retire(pending->device);
        for (size_t i = 0; i < pending->write_count; i++)
            yk_rows_lose(pending->writes[i].window->buffer, pending->writes[i].rows);
        yk_windows_distrust(pending->device);
        yk_error_prefix("a queued run failed");
    }
    pending->device = NULL;
    pending->event_count = pending->write_count = 0;
    return status;
}

static void add_write(yk_pending *pending, const yk_window *window, yk_span rows)
{
    for (size_t i = pending->write_count; i-- > 0;) {
        yk_span *known = &pending->writes[i].rows;
        if (pending->writes[i].window == window && rows.begin <= known->end && known->begin <= rows.end) {
            *known = yk_span_hull(*known, rows);
            return;
        }
    }
    pending->writes[pending->write_count].window = window;
    pending->writes[pending->write_count++].rows = rows;
}

void yk_pending_add(yk_pending *pending, const yk_request *request, yoke_device *device, yk_span items,
                    const yk_launched *launched, double expected_seconds)
{
    if (pending->event_count + launched->event_count > YK_MAX_PENDING ||
        pending->write_count + request->use_count > YK_MAX_PENDING)
        yk_turn_settle(device->manager->turn);
    if (!pending->device) {
        pending->device = device;
        pending->start = yk_now();
        pending->expected_seconds = 0;
        yk_turn_defer(device->manager->turn, settle, pending);
    }
    pending->expected_seconds += expected_seconds;
    for (size_t i = 0; i < launched->event_count; i++)
        pending->events[pending->event_count++] = launched->events[i];
    YK_FOR_USES (use, request)
        if (use->writes)
            add_write(pending, &use->buffer->windows[device->index], yk_own_rows(use, items));
}
