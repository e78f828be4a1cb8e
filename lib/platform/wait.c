/* Waiting for a device. GPU drivers spin in clFinish, so a long wait polls between naps. */
#include <math.h>

#include "base/cl_error.h"
#include "base/clock.h"
#include "platform/device.h"

/* Up to here, a nap's late wake-up would cost more than 1 % of the wait. */
static const double SPIN_SECONDS = 4e-3;

/* Spins only at first and around the expected end. Other naps grow with the time already waited. */
static double nap_length(double waited, double expected)
{
    double until_due = 0.96 * expected - 500e-6 - waited;
    if (expected > SPIN_SECONDS && until_due > 0)
        return fmin(until_due, fmax(waited / 100, 100e-6));
    return waited < fmax(SPIN_SECONDS, 1.03 * expected) ? 0 : waited / 200;
}

static cl_int query(cl_event event, cl_int *state)
{
    return clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof *state, state, NULL);
}

static cl_int poll_event(cl_command_queue queue, cl_event event, double expected, cl_int *state)
{
    double start = yk_now();
    cl_int code = clFlush(queue);
    while (code == CL_SUCCESS && (code = query(event, state)) == CL_SUCCESS && *state > CL_COMPLETE) {
        double nap = nap_length(yk_now() - start, expected);
        if (nap > 0)
            yk_sleep(nap);
    }
    return code;
}

static cl_int block_on_event(cl_event event, cl_int *state)
{
    cl_int code = clWaitForEvents(1, &event);
    return code == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST && query(event, state) == CL_SUCCESS &&
                   *state < 0
               ? *state
               : code;
}

static cl_int await_event(const yoke_device *device, cl_command_queue queue, cl_event event, double expected)
{
    cl_int state = CL_COMPLETE;
    bool driver_sleeps = device->traits.cpu || device->traits.serial;
    cl_int code = driver_sleeps ? block_on_event(event, &state) : poll_event(queue, event, expected, &state);
    if (code == CL_SUCCESS && driver_sleeps)
        code = query(event, &state);
    clReleaseEvent(event);
    return code == CL_SUCCESS ? state : code;
}

yoke_status yk_device_wait(yoke_device *device, cl_command_queue queue, cl_event event,
                           double expected_seconds)
{
    yk_driver_lock(device);
    cl_int code = event ? await_event(device, queue, event, expected_seconds) : clFinish(queue);
    if (code != CL_SUCCESS)
        clFinish(queue); /* if only the waiting failed, the command must not outlive its memory */
    yk_driver_unlock(device);
    return yk_cl_check(code, device->name, "a queued command");
}
