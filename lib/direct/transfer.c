#include "direct/transfer.h"

#include "base/clock.h"
#include "direct/device.h"
#include "platform/fill.h"

void yk_note_transfer(yoke_device *device, yk_direction direction, double start, size_t bytes)
{
    bool up = direction == YK_UP;
    atomic_fetch_add(up ? &device->uploaded : &device->downloaded, bytes);
    yk_trace_span(device->manager->trace, device->trace_id, up ? YK_TRACK_UPLOADS : YK_TRACK_DOWNLOADS,
                  up ? "upload" : "download", start, bytes);
}

static yoke_status transfer(yk_direction direction, yk_remote remote, void *host, size_t bytes)
{
    if (bytes == 0)
        return YOKE_OK;
    double start = yk_now();
    yoke_status status = yk_transfer(direction, remote, host, bytes);
    if (!status)
        yk_note_transfer(remote.device, direction, start, bytes);
    return status;
}

yoke_status yk_upload(yk_remote to, const void *from, size_t bytes)
{
    return transfer(YK_UP, to, (void *)from, bytes);
}

yoke_status yk_download(void *to, yk_remote from, size_t bytes)
{
    return transfer(YK_DOWN, from, to, bytes);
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
    return yk_direct_finish(to.device, code, event, "clEnqueueCopyBuffer");
}

yoke_status yk_fill_on_device(yk_remote to, const void *pattern, size_t pattern_size, size_t bytes)
{
    if (bytes == 0)
        return YOKE_OK;
    cl_event event = NULL;
    yk_driver_lock(to.device);
    cl_int code =
        yk_enqueue_fill(to.queue, to.memory, pattern, pattern_size, to.offset, bytes, 0, NULL, &event);
    yk_driver_unlock(to.device);
    return yk_direct_finish(to.device, code, event, "clEnqueueFillBuffer");
}
