/* The raw OpenCL handles behind a manager, and managers made from an application's own. Getters only lend,
 * and give NULL or 0 for a NULL object or an index out of range. */
#ifndef YOKE_OPENCL_H
#define YOKE_OPENCL_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>

#include <yoke/manager.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Makes a manager whose device i works on queues[i], in that queue's context. The queues are in-order and
 * distinct; the manager retains them and their contexts. `config` may be NULL for none. It gives settings
 * but, like YOKE_DEVICES, leaves no queue out and cuts no device. A queue that is out of order or given twice
 * gives YOKE_ERROR_ARGUMENT. */
yoke_status yoke_manager_adopt(const cl_command_queue *queues, size_t count, const yoke_config *config,
                               yoke_manager **out);

/* For OpenCL calls of your own on a manager's device. */
cl_device_id yoke_device_id(const yoke_device *device);
cl_context yoke_device_context(const yoke_device *device);

/* The in-order queue that the device's kernels go to. On a GPU it has no profiling, which would slow every
 * transfer; yoke_platform_queue has. */
cl_command_queue yoke_device_queue(const yoke_device *device);

/* A platform wrapper owns the context and the queues of one platform's selected devices. */
size_t yoke_manager_platform_count(const yoke_manager *manager);
yoke_platform *yoke_manager_platform(const yoke_manager *manager, size_t index);
yoke_platform *yoke_device_platform(const yoke_device *device);

/* A retained wrapper and its handles outlive the manager, until the last release. */
void yoke_platform_retain(yoke_platform *platform);
void yoke_platform_release(yoke_platform *platform);

/* The driver's name and handle for the platform, and how many of its devices are selected. */
const char *yoke_platform_name(const yoke_platform *platform);
cl_platform_id yoke_platform_id(const yoke_platform *platform);
size_t yoke_platform_device_count(const yoke_platform *platform);

/* The handles of the wrapper's device number `index`. All have one context, except under
 * CONTEXT_PER_DEVICE, on Intel's GPUs, or where the driver refuses to share one. */
cl_device_id yoke_platform_device_id(const yoke_platform *platform, size_t index);
cl_context yoke_platform_context(const yoke_platform *platform, size_t index);
cl_command_queue yoke_platform_queue(const yoke_platform *platform, size_t index);

#ifdef __cplusplus
}
#endif

#endif
