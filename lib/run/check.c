#include "run/check.h"

#include "program/launch.h"
#include "run/check_copy.h"
#include "run/rehearsal.h"

/* A device in service is best, and then one that allows a margin before row 0. */
static double merit(const yoke_kernel *kernel, const yoke_device *device)
{
    if (device->failure)
        return 0;
    return kernel->targets[device->index].can_shift && !device->traits.serial ? 2 + device->traits.power : 1;
}

static yoke_device *best_device(const yoke_kernel *kernel, yk_devices tried)
{
    yoke_device *best = NULL;
    for (size_t i = 0; i < kernel->manager->device_count; i++) {
        yoke_device *device = &kernel->manager->devices[i];
        if (!(tried >> i & 1) && !kernel->targets[i].exclusion &&
            (!best || merit(kernel, device) > merit(kernel, best)))
            best = device;
    }
    return best;
}

/* Only a user's trusted declarations can be wrong, and on one device only those of whole outputs matter. A
 * run whose inputs are lost fails by itself. */
static bool needs_check(const yk_request *request)
{
    bool is_at_risk = false;
    YK_FOR_USES (use, request)
        is_at_risk |= request->solo ? yk_is_whole_output(use) : use->trusted;
    return is_at_risk && !request->range.device && request->kernel->holds_manager &&
           yk_request_check_inputs(request, request->items) == YOKE_OK;
}

yoke_status yk_check_run(const yk_request *request)
{
    const yoke_kernel *kernel = request->kernel;
    yk_lock_settle(kernel->manager->lock);
    if (!needs_check(request))
        return YOKE_OK;
    yoke_status status = YOKE_OK;
    yk_devices tried = 0;
    for (yoke_device *device; (device = best_device(kernel, tried)); tried |= yk_device_bit(device)) {
        yk_launch_try_shift(request->kernel, device, &request->range);
        status = yk_rehearse(request, device);
        if (status == YOKE_OK || status == YOKE_ERROR_CHECK)
            return status;
    }
    if (status == YOKE_ERROR_MEMORY)
        yk_error_prefix("kernel \"%s\": YOKE_CHECK needs all of a run's buffers on one device", kernel->name);
    return status;
}
