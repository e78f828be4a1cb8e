#include "stream/transfer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "balance/policy.h"
#include "base/clock.h"
#include "stream/pinned.h"

enum {
    LEAST_MEASURED = 4 << 20 /* below this, latency hides the link's rate */
};

double yk_nominal_seconds_per_byte(const yoke_device *device)
{
    return 1 / (device->traits.discrete ? YK_DISCRETE_LINK_RATE : YK_SHARED_LINK_RATE);
}

static double seconds_per_byte(const yoke_device *device)
{
    double measured = atomic_load_explicit(&device->seconds_per_byte, memory_order_relaxed);
    return measured > 0 ? measured : yk_nominal_seconds_per_byte(device);
}

double yk_transfer_seconds(const yoke_device *device, size_t size)
{
    return YK_TRANSFER_LATENCY + (double)size * seconds_per_byte(device);
}

/* A transfer may have shared the link or the cores, so one slow sample counts for little. */
static void measure_link(yoke_device *device, size_t size, double seconds)
{
    double known = seconds_per_byte(device);
    device->seconds_per_byte = 0.7 * known + 0.3 * fmin(seconds / (double)size, 1.5 * known);
}

yoke_status yk_transfer_check(cl_int code, const yoke_device *device, yk_direction direction)
{
    return yk_check_submission(device, code,
                               direction == YK_UP ? "clEnqueueWriteBuffer" : "clEnqueueReadBuffer");
}

yoke_status yk_transfer(yk_direction direction, yk_remote remote, void *host, size_t size)
{
    yoke_device *device = remote.device;
    double start = size >= LEAST_MEASURED ? yk_now() : 0;
    bool staged = yk_is_staged(device, size) && !yk_pinned_holds(device, host, size);
    cl_int code = staged ? yk_stage(direction, remote, host, size)
                         : yk_transfer_and_wait(direction, remote, host, size);
    if (code == CL_SUCCESS && size >= LEAST_MEASURED)
        measure_link(device, size, yk_now() - start);
    return yk_transfer_check(code, device, direction);
}

static void copy_parts(char *to, const char *from, const yk_span *parts, size_t part_count)
{
    for (const yk_span *part = parts; part < parts + part_count; part++)
        memcpy(to + part->begin, from + part->begin, yk_span_size(*part));
}

/* Without a staging buffer, each part goes by itself. */
static yoke_status transfer_each(yk_direction direction, yk_remote remote, char *host, const yk_span *parts,
                                 size_t part_count)
{
    yoke_status status = YOKE_OK;
    for (const yk_span *part = parts; !status && part < parts + part_count; part++) {
        yk_remote at = remote;
        at.offset += part->begin;
        status = yk_transfer(direction, at, host + part->begin, yk_span_size(*part));
    }
    return status;
}

yoke_status yk_transfer_parts(yk_direction direction, yk_remote remote, char *host, size_t size,
                              const yk_span *parts, size_t part_count)
{
    void *staging = NULL;
    if (yk_pinned_take(remote.device, YK_COALESCED_BYTES, &staging) != YOKE_OK)
        return transfer_each(direction, remote, host, parts, part_count);
    yoke_status status = yk_transfer(YK_DOWN, remote, staging, size);
    if (!status && direction == YK_DOWN)
        copy_parts(host, staging, parts, part_count);
    if (!status && direction == YK_UP) {
        copy_parts(staging, host, parts, part_count);
        status = yk_transfer(YK_UP, remote, staging, size);
    }
    yk_pinned_give_back(remote.device->manager, staging);
    return status;
}
