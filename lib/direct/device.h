/* What the calls of <yoke/device.h> share. */
#ifndef YK_DIRECT_DEVICE_H
#define YK_DIRECT_DEVICE_H

#include <yoke/device.h>

#include "platform/manager.h"

/* Fails in a forked child, and for a device that is out of service. */
yoke_status yk_direct_check(const yoke_device *device);

/* The same, and waits for the device's launches. */
yoke_status yk_direct_wait(yoke_device *device);

/* Waits for them before an object that they may use is destroyed. */
void yk_direct_drain(yoke_device *device);

/* Enters the manager's lock, once the device's launches are done: other devices' calls need not wait for
 * them. */
yoke_status yk_direct_enter(yoke_device *device);

/* Leaves the manager's lock and returns `status`. */
yoke_status yk_direct_leave(yoke_device *device, yoke_status status);

/* Waits for what `call` enqueued, if it did. */
yoke_status yk_direct_finish(yoke_device *device, cl_int code, cl_event event, const char *call);

#endif
