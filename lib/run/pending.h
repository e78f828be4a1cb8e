/* Launches that nobody has waited for yet. They are all on one device, and their rows already count as
 * written, so those rows are lost if one of them fails. */
#ifndef YK_RUN_PENDING_H
#define YK_RUN_PENDING_H

#include "program/launch.h"
#include "run/request.h"

enum {
    YK_MAX_PENDING = 512
};

typedef struct yk_pending {
    yoke_device *device; /* NULL if there are none */
    double start, expected_seconds;
    size_t event_count, write_count;
    cl_event events[YK_MAX_PENDING];
    struct {
        const yk_window *window; /* which, unlike its buffer, follows a swap of contents */
        yk_span rows;
    } writes[YK_MAX_PENDING];
} yk_pending;

/* Takes over the launch and its events. Any others are on the same device, and are settled if they fill the
 * lists. */
void yk_pending_add(yk_pending *pending, const yk_request *request, yoke_device *device, yk_span items,
                    const yk_launched *launched, double expected_seconds);

/* Waits for all the events and releases them; without any, for the device's queue. */
yoke_status yk_await_events(yoke_device *device, const cl_event *events, size_t count,
                            double expected_seconds);

#endif
