/* Giving a new manager its platforms, devices and explanation. On failure, yk_stop_devices cleans up. */
#ifndef YK_PLATFORM_START_H
#define YK_PLATFORM_START_H

#include "config/select.h"
#include "platform/platform.h"

/* Selects devices by the manager's rules and starts them. Those that cannot start are left out. */
yoke_status yk_start_selected(yoke_manager *manager);

/* Takes a device from each of an application's queues. */
yoke_status yk_start_adopted(yoke_manager *manager, const cl_command_queue *queues, size_t count);

void yk_stop_devices(yoke_manager *manager);

/* For the two ways to start: appends a device, and a slot that holds no reference yet. Its weight goes to
 * manager->split. `share` is its part of `found`. */
yoke_status yk_add_device(yoke_manager *manager, const yk_found *found, const yk_verdict *verdict,
                          cl_device_id id, double share, yk_slot **out);

#endif
