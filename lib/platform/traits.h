/* Learning what a device can do. */
#ifndef YK_PLATFORM_TRAITS_H
#define YK_PLATFORM_TRAITS_H

#include "config/machine.h"
#include "platform/device.h"

/* Fills the traits and identity of a device whose handles and rule are set. `share` is its part of the
 * device `found`: 1 unless that is cut. Call it under the driver's lock. */
yoke_status yk_device_learn(yoke_device *device, const yk_found *found, double share);

#endif
