/* The platform wrapper, which owns the OpenCL objects of one platform's devices. */
#ifndef YK_PLATFORM_PLATFORM_H
#define YK_PLATFORM_PLATFORM_H

#include <yoke/opencl.h>

#include "config/machine.h"
#include "platform/manager.h"

/* Each slot holds a reference of its own to its context and queues. */
typedef struct yk_slot {
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
    cl_command_queue plain_queue; /* without profiling, or NULL */
    yoke_device *device;          /* valid only while the manager starts */
} yk_slot;

struct yoke_platform {
    atomic_size_t references;
    cl_platform_id id;
    yk_name name;
    bool serial;
    bool context_per_device;
    size_t slot_count;
    yk_slot slots[YK_MAX_DEVICES];
};

/* The manager's wrapper for the device's platform, made on first use. */
yoke_status yk_platform_for(yoke_manager *manager, const yk_found *found, yoke_platform **out);

/* Gives all slots one context, if the driver can. */
void yk_platform_share_context(yoke_platform *platform);

/* Makes the slot's queue, and a context if it has none. */
yoke_status yk_platform_open_slot(const yoke_platform *platform, yk_slot *slot, const char *who);

/* Profiling adds about 7 us to each transfer of a discrete device, so Yoke's own work there gets a queue
 * without it. Returns the queue for that work. */
cl_command_queue yk_platform_work_queue(yk_slot *slot, const yk_traits *traits);

#endif
