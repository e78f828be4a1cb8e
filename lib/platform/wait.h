/* Waiting for a device. GPU drivers spin in clFinish, so a long wait polls between naps. */
#ifndef YK_PLATFORM_WAIT_H
#define YK_PLATFORM_WAIT_H

#include "platform/device.h"

/* Up to here, a nap's late wake-up would cost more than 1 % of the wait. */
#define YK_SPIN_SECONDS 4e-3

/* Waits for `event`, which it releases, or without one for all of `queue`. A long wait sleeps.
 * `expected_seconds` may be 0 for unknown. */
yoke_status yk_device_wait(yoke_device *device, cl_command_queue queue, cl_event event,
                           double expected_seconds);

/* After a failure: lets the queue's commands end, so that they do not outlive their memory. */
void yk_device_quiesce(yoke_device *device, cl_command_queue queue);

/* These three leave the event to the caller, and fail if its command has. The first waits in the driver. The
 * second flushes `queue`, unless that is NULL, and looks once. The third is for a command that has ended. */
yoke_status yk_event_await(yoke_device *device, cl_event event);
yoke_status yk_event_poll(yoke_device *device, cl_command_queue queue, cl_event event, bool *ended);
yoke_status yk_event_check(yoke_device *device, cl_event event);

/* How long to sleep between two polls of a wait that is expected to last `expected` seconds in all. */
double yk_nap_seconds(double waited, double expected);

#endif
