#include "direct/device.h"

#include <stdio.h>

#include <yoke/opencl.h>

#include "base/format.h"
#include "memory/budget.h"
#include "platform/wait.h"

yoke_status yk_direct_check(const yoke_device *device)
{
    const char *failure = yoke_device_failure(device);
    if (failure)
        return yk_fail(YOKE_ERROR_NO_DEVICE, "%s is out of service: %s", device->name, failure);
    return yk_check_not_forked();
}

yoke_status yk_direct_finish(yoke_device *device, cl_int code, cl_event event, const char *call)
{
    if (code != CL_SUCCESS)
        return yk_check_submission(device, code, call);
    return yk_device_wait(device, device->queue, event, 0);
}

/* With an event, a long wait sleeps. */
static yoke_status wait_for_launches(yoke_device *device)
{
    uint64_t launched = device->direct_launches;
    if (device->direct_awaited == launched)
        return YOKE_OK;
    cl_event marker = NULL;
    yk_driver_lock(device);
    cl_int code = clEnqueueMarkerWithWaitList(device->queue, 0, NULL, &marker);
    yk_driver_unlock(device);
    yoke_status status = yk_direct_finish(device, code, marker, "clEnqueueMarkerWithWaitList");
    if (status == YOKE_OK)
        device->direct_awaited = launched;
    return status;
}

yoke_status yk_direct_wait(yoke_device *device)
{
    yoke_status status = yk_direct_check(device);
    return status == YOKE_OK ? wait_for_launches(device) : status;
}

/* After a failure the launches count as not done, so the next call that waits meets it again. */
void yk_direct_drain(yoke_device *device)
{
    if (!yoke_device_failure(device))
        (void)yk_direct_wait(device);
}

yoke_status yoke_device_synchronize(yoke_device *device)
{
    if (!device)
        return yk_fail_null("device");
    device->direct_launches++; /* the caller may have enqueued on the raw queue */
    return yk_direct_wait(device);
}

yoke_status yk_direct_enter(yoke_device *device)
{
    yoke_status status = yk_direct_wait(device);
    return status == YOKE_OK ? yk_lock_enter(device->manager->lock) : status;
}

yoke_status yk_direct_leave(yoke_device *device, yoke_status status)
{
    yk_lock_leave(device->manager->lock);
    return status;
}

yoke_status yoke_device_get_info(yoke_device *device, yoke_device_info *out)
{
    if (!device || !out)
        return yk_fail_null(device ? "out" : "device");
    yoke_status status = yk_lock_enter(device->manager->lock);
    if (status != YOKE_OK)
        return status;
    const yk_traits *traits = &device->traits;
    *out = (yoke_device_info){.fp64 = traits->fp64,
                              .compute_units = traits->compute_units,
                              .local_memory = traits->local_memory,
                              .memory_budget = traits->memory_budget,
                              .largest_allocation = traits->max_allocation,
                              .memory_in_use = device->allocated,
                              .memory_available = yk_budget_available(device)};
    snprintf(out->description, sizeof out->description,
             "%.100s (%.60s): %zu compute unit%s, a budget of %s, %s", device->name,
             yoke_platform_name(device->platform), traits->compute_units,
             traits->compute_units == 1 ? "" : "s", yk_bytes(traits->memory_budget).text,
             traits->fp64 ? "fp64" : "no fp64");
    return yk_direct_leave(device, YOKE_OK);
}
