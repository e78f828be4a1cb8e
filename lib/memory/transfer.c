#include "memory/transfer.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/span.h"
#include "memory/staging.h"
#include "memory/state.h"
#include "platform/fill.h"

enum {
    MOST_AHEAD = 64 << 10,    /* larger uploads are waited for, and so timed */
    LEAST_MEASURED = 4 << 20, /* below this, latency hides the link's rate */
    HOST_BYTES_PER_THREAD = 2 << 20,
    MAX_HOST_THREADS = 8
};

static const double LATENCY_SECONDS = 8e-6;

double yk_transfer_seconds(const yoke_device *device, size_t bytes)
{
    return LATENCY_SECONDS + (double)bytes * yk_memory_on(device)->seconds_per_byte;
}

/* A transfer may have waited behind a kernel, so one slow sample counts for little. */
static void measure_link(const yoke_device *device, size_t bytes, double seconds)
{
    double known = yk_memory_on(device)->seconds_per_byte;
    yk_memory_on(device)->seconds_per_byte = 0.7 * known + 0.3 * fmin(seconds / (double)bytes, 1.5 * known);
}

static yoke_status transfer(yk_direction direction, yk_remote remote, void *host, size_t bytes, bool blocking)
{
    yoke_device *device = remote.device;
    yoke_status status = yk_memory_start(device->manager);
    if (status || bytes == 0)
        return status;
    double start = yk_now();
    cl_int code = yk_staging_pays(device, host, bytes) ? yk_stage(direction, remote, host, bytes)
                  : blocking                           ? yk_transfer_and_wait(direction, remote, host, bytes)
                             : yk_enqueue_transfer(direction, remote, host, bytes, false, NULL);
    bool up = direction == YK_UP;
    if (code != CL_SUCCESS)
        return yk_check_submission(device, code, up ? "clEnqueueWriteBuffer" : "clEnqueueReadBuffer");
    atomic_fetch_add(up ? &device->uploaded : &device->downloaded, bytes);
    if (bytes >= LEAST_MEASURED)
        measure_link(device, bytes, yk_now() - start);
    yk_trace_span(device->manager->trace, device->trace_id, up ? YK_TRACK_UPLOADS : YK_TRACK_DOWNLOADS,
                  up ? "upload" : "download", start, bytes);
    return YOKE_OK;
}

yoke_status yk_upload(yk_remote to, const void *from, size_t bytes)
{
    return transfer(YK_UP, to, (void *)from, bytes, true);
}

yoke_status yk_upload_ahead(yk_remote to, const void *from, size_t bytes)
{
    return transfer(YK_UP, to, (void *)from, bytes, !to.device->traits.nvidia || bytes > MOST_AHEAD);
}

yoke_status yk_download(void *to, yk_remote from, size_t bytes)
{
    return transfer(YK_DOWN, from, to, bytes, true);
}

yoke_status yk_download_patiently(void *to, yk_remote from, size_t bytes)
{
    return yk_download(to, from, bytes) ? yk_download(to, from, bytes) : YOKE_OK;
}

static yoke_status conclude(yk_remote at, cl_int code, cl_event event, const char *call)
{
    if (code != CL_SUCCESS)
        return yk_check_submission(at.device, code, call);
    return event ? yk_device_wait(at.device, at.queue, event, 0) : YOKE_OK;
}

yoke_status yk_copy_on_device(yk_remote to, yk_remote from, size_t bytes)
{
    if (bytes == 0)
        return YOKE_OK;
    cl_event event = NULL;
    yk_driver_lock(to.device);
    cl_int code =
        clEnqueueCopyBuffer(to.queue, from.memory, to.memory, from.offset, to.offset, bytes, 0, NULL, &event);
    yk_driver_unlock(to.device);
    return conclude(to, code, event, "clEnqueueCopyBuffer");
}

static yoke_status fill(yk_remote to, const void *pattern, size_t pattern_size, size_t bytes, bool wait)
{
    if (bytes == 0)
        return YOKE_OK;
    cl_event event = NULL;
    yk_driver_lock(to.device);
    cl_int code = yk_enqueue_fill(to.queue, to.memory, pattern, pattern_size, to.offset, bytes, 0, NULL,
                                  wait ? &event : NULL);
    yk_driver_unlock(to.device);
    return conclude(to, code, event, "clEnqueueFillBuffer");
}

yoke_status yk_fill_on_device(yk_remote to, const void *pattern, size_t pattern_size, size_t bytes)
{
    return fill(to, pattern, pattern_size, bytes, true);
}

yoke_status yk_zero_ahead(yk_remote to, size_t bytes)
{
    static const uint32_t zero = 0;
    size_t pattern_size = (to.offset | bytes) % sizeof zero ? 1 : sizeof zero;
    return fill(to, &zero, pattern_size, bytes, !to.device->traits.nvidia);
}

typedef struct host_copy {
    char *to;
    const char *from;
    size_t bytes, threads;
} host_copy;

static void copy_part(void *context, size_t thread)
{
    const host_copy *copy = context;
    size_t part = copy->bytes / copy->threads;
    size_t begin = thread * part;
    memcpy(copy->to + begin, copy->from + begin, thread + 1 == copy->threads ? copy->bytes - begin : part);
}

void yk_copy_on_host(yoke_manager *manager, void *to, const void *from, size_t bytes)
{
    size_t threads = yk_min(bytes / HOST_BYTES_PER_THREAD, MAX_HOST_THREADS);
    host_copy copy = {to, from, bytes, threads > 1 ? yk_min(threads, yk_core_count()) : 1};
    if (bytes && to != from)
        yk_parallel(manager->threads, copy.threads, copy_part, &copy);
}
