#include "platform/wait.h"

#include <math.h>

#include "base/cl_error.h"
#include "base/clock.h"

/* Spins only at first and around the expected end. Other naps grow with the time already waited. */
double yk_nap_seconds(double waited, double expected)
{
    double until_due = 0.96 * expected - 500e-6 - waited;
    if (expected > YK_SPIN_SECONDS && until_due > 0)
        return fmin(until_due, fmax(waited / 100, 100e-6));
    return waited < fmax(YK_SPIN_SECONDS, 1.03 * expected) ? 0 : waited / 200;
}

static yoke_status check(const yoke_device *device, cl_int code)
{
    return yk_cl_check(code, device->name, "a queued command");
}

yoke_status yk_event_poll(yoke_device *device, cl_command_queue queue, cl_event event, bool *ended)
{
    cl_int state = CL_COMPLETE;
    yk_driver_lock(device);
    cl_int code = queue ? clFlush(queue) : CL_SUCCESS;
    if (code == CL_SUCCESS)
        code = clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    yk_driver_unlock(device);
    *ended = state <= CL_COMPLETE;
    return check(device, code == CL_SUCCESS && *ended ? state : code);
}

yoke_status yk_event_check(yoke_device *device, cl_event event)
{
    bool ended = false;
    return yk_event_poll(device, NULL, event, &ended);
}

/* The event's own code says more than the wait's. */
yoke_status yk_event_await(yoke_device *device, cl_event event)
{
    yk_driver_lock(device);
    cl_int code = clWaitForEvents(1, &event);
    yk_driver_unlock(device);
    bool has_ended = code == CL_SUCCESS || code == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    yoke_status status = has_ended ? yk_event_check(device, event) : YOKE_OK;
    return status ? status : check(device, code);
}

static yoke_status poll_until_ended(yoke_device *device, cl_command_queue queue, cl_event event,
                                    double expected)
{
    double start = yk_now();
    bool ended = false;
    yoke_status status = yk_event_poll(device, queue, event, &ended);
    while (!status && !ended) {
        double nap = yk_nap_seconds(yk_now() - start, expected);
        if (nap > 0)
            yk_sleep(nap);
        status = yk_event_poll(device, NULL, event, &ended);
    }
    return status;
}

void yk_device_quiesce(yoke_device *device, cl_command_queue queue)
{
    yk_driver_lock(device);
    clFinish(queue);
    yk_driver_unlock(device);
}

yoke_status yk_device_wait(yoke_device *device, cl_command_queue queue, cl_event event,
                           double expected_seconds)
{
    yoke_status status = YOKE_OK;
    yk_driver_lock(device);
    if (!event)
        status = check(device, clFinish(queue));
    else if (device->traits.cpu || device->traits.serial)
        status = yk_event_await(device, event);
    else
        status = poll_until_ended(device, queue, event, expected_seconds);
    if (event)
        clReleaseEvent(event);
    if (status)
        yk_device_quiesce(device, queue);
    yk_driver_unlock(device);
    return status;
}
