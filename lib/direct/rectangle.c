/* Copies and sets of rectangles in pitched memory. */
#include "base/clock.h"
#include "base/span.h"
#include "direct/memory.h"
#include "stream/pinned.h"

static bool is_empty(yoke_rectangle area)
{
    return !area.width || !area.height;
}

static yoke_status check_area(const yoke_memory *memory, yoke_rectangle area, const char *caller)
{
    yoke_status status = yk_memory_check(memory, caller);
    if (status == YOKE_OK && (area.x > memory->width || area.width > memory->width - area.x ||
                              area.y > memory->height || area.height > memory->height - area.y))
        return yk_fail(YOKE_ERROR_ARGUMENT,
                       "%s: %zu rows of %zu bytes at (%zu, %zu) lie outside its %zu rows of %zu", caller,
                       area.height, area.width, area.x, area.y, memory->height, memory->width);
    return status;
}

/* GPUs' copy engines count a pitch in 32 bits. Rows that lie further apart are few, and go one by one. */
static bool goes_by_rows(yoke_rectangle area, size_t pitch, size_t other_pitch)
{
    return area.height == 1 || pitch > INT32_MAX || other_pitch > INT32_MAX;
}

static yk_remote place_of(const yoke_memory *memory, size_t x, size_t y)
{
    return yk_memory_at(memory, y * memory->pitch + x);
}

static yoke_status transfer_line(yk_remote remote, void *host, size_t bytes, bool up)
{
    return up ? yk_upload(remote, host, bytes) : yk_download(host, remote, bytes);
}

static yoke_status transfer_rows(const yoke_memory *memory, yoke_rectangle area, char *host,
                                 size_t host_pitch, bool up)
{
    yoke_status status = YOKE_OK;
    for (size_t row = 0; status == YOKE_OK && row < area.height; row++)
        status =
            transfer_line(place_of(memory, area.x, area.y + row), host + row * host_pitch, area.width, up);
    return status;
}

static yoke_status transfer(const yoke_memory *memory, yoke_rectangle area, void *host, size_t host_pitch,
                            bool up)
{
    yoke_device *device = memory->device;
    size_t bytes = area.width * area.height;
    if (area.width == memory->pitch && area.width == host_pitch)
        return transfer_line(place_of(memory, area.x, area.y), host, bytes, up);
    if (goes_by_rows(area, memory->pitch, host_pitch))
        return transfer_rows(memory, area, host, host_pitch, up);
    const size_t origin[3] = {area.x, area.y, 0};
    const size_t host_origin[3] = {0};
    const size_t region[3] = {area.width, area.height, 1};
    double start = yk_now();
    cl_event event = NULL;
    yk_driver_lock(device);
    cl_int code =
        up ? clEnqueueWriteBufferRect(device->queue, memory->handle, CL_FALSE, origin, host_origin, region,
                                      memory->pitch, 0, host_pitch, 0, host, 0, NULL, &event)
           : clEnqueueReadBufferRect(device->queue, memory->handle, CL_FALSE, origin, host_origin, region,
                                     memory->pitch, 0, host_pitch, 0, host, 0, NULL, &event);
    yk_driver_unlock(device);
    yoke_status status =
        yk_direct_finish(device, code, event, up ? "clEnqueueWriteBufferRect" : "clEnqueueReadBufferRect");
    if (status != YOKE_OK)
        return status;
    yk_note_transfer(device, up ? YK_UP : YK_DOWN, start, bytes);
    return YOKE_OK;
}

static yoke_status transfer_for(const char *caller, const yoke_memory *memory, yoke_rectangle area,
                                void *host, size_t host_pitch, bool up)
{
    yoke_status status = check_area(memory, area, caller);
    if (status != YOKE_OK || is_empty(area))
        return status;
    if (!host)
        return yk_fail(YOKE_ERROR_ARGUMENT, "%s: the host's pointer is NULL", caller);
    if (host_pitch < area.width || host_pitch > SIZE_MAX / area.height)
        return yk_fail(YOKE_ERROR_ARGUMENT, "%s: a host pitch of %zu does not fit %zu rows of %zu bytes",
                       caller, host_pitch, area.height, area.width);
    status = yk_direct_enter(memory->device);
    if (status != YOKE_OK)
        return status;
    return yk_direct_leave(memory->device, transfer(memory, area, host, host_pitch, up));
}

yoke_status yoke_memory_write_2d(yoke_memory *memory, yoke_rectangle area, const void *from,
                                 size_t host_pitch)
{
    return transfer_for(__func__, memory, area, (void *)from, host_pitch, true);
}

yoke_status yoke_memory_read_2d(yoke_memory *memory, yoke_rectangle area, void *to, size_t host_pitch)
{
    return transfer_for(__func__, memory, area, to, host_pitch, false);
}

static yoke_status copy_rows(const yoke_memory *to, size_t x, size_t y, const yoke_memory *from,
                             yoke_rectangle area)
{
    yoke_status status = YOKE_OK;
    for (size_t row = 0; status == YOKE_OK && row < area.height; row++)
        status =
            yk_copy_on_device(place_of(to, x, y + row), place_of(from, area.x, area.y + row), area.width);
    return status;
}

static yoke_status copy_on_device(const yoke_memory *to, size_t x, size_t y, const yoke_memory *from,
                                  yoke_rectangle area)
{
    if (goes_by_rows(area, to->pitch, from->pitch))
        return copy_rows(to, x, y, from, area);
    const size_t from_origin[3] = {area.x, area.y, 0};
    const size_t to_origin[3] = {x, y, 0};
    const size_t region[3] = {area.width, area.height, 1};
    cl_event event = NULL;
    yk_driver_lock(to->device);
    cl_int code = clEnqueueCopyBufferRect(to->device->queue, from->handle, to->handle, from_origin, to_origin,
                                          region, from->pitch, 0, to->pitch, 0, 0, NULL, &event);
    yk_driver_unlock(to->device);
    return yk_direct_finish(to->device, code, event, "clEnqueueCopyBufferRect");
}

/* It goes in bands of rows, in the order that leaves unread rows intact. */
static yoke_status copy_through_host(const yoke_memory *to, size_t x, size_t y, const yoke_memory *from,
                                     yoke_rectangle area)
{
    void *bounce = NULL;
    size_t band = yk_min(area.height, yk_max(YK_BOUNCE_BYTES / area.width, 1));
    yoke_status status = yk_bounce_take(to->device, from->device, band * area.width, &bounce);
    for (size_t done = 0; status == YOKE_OK && done < area.height; done += band) {
        size_t rows = yk_min(band, area.height - done);
        size_t at = y > area.y ? area.height - done - rows : done;
        status = transfer(from, (yoke_rectangle){area.x, area.y + at, area.width, rows}, bounce, area.width,
                          false);
        if (status == YOKE_OK)
            status = transfer(to, (yoke_rectangle){x, y + at, area.width, rows}, bounce, area.width, true);
    }
    yk_pinned_give_back(to->device->manager, bounce);
    return status;
}

yoke_status yoke_memory_copy_2d(yoke_memory *to, size_t x, size_t y, yoke_memory *from, yoke_rectangle area)
{
    yoke_status status = check_area(from, area, __func__);
    if (status == YOKE_OK)
        status = check_area(to, (yoke_rectangle){x, y, area.width, area.height}, __func__);
    if (status != YOKE_OK || is_empty(area))
        return status;
    status = yk_memory_enter_both(to, from, __func__);
    if (status != YOKE_OK)
        return status;
    bool share_rows = to == from && y < area.y + area.height && area.y < y + area.height;
    status = to->device == from->device && !share_rows ? copy_on_device(to, x, y, from, area)
                                                       : copy_through_host(to, x, y, from, area);
    return yk_direct_leave(to->device, status);
}

/* OpenCL has no fill of a rectangle, so the first row is filled and then doubled. */
static yoke_status set(const yoke_memory *memory, yoke_rectangle area, const void *value, size_t value_size)
{
    size_t done = area.width == memory->pitch ? area.height : 1;
    yoke_status status =
        yk_fill_on_device(place_of(memory, area.x, area.y), value, value_size, done * area.width);
    for (; status == YOKE_OK && done < area.height; done *= 2)
        status =
            copy_on_device(memory, area.x, area.y + done, memory,
                           (yoke_rectangle){area.x, area.y, area.width, yk_min(done, area.height - done)});
    return status;
}

yoke_status yoke_memory_set_2d(yoke_memory *memory, yoke_rectangle area, const void *value, size_t value_size)
{
    if (!value)
        return yk_fail_null("value");
    if ((value_size != 1 && value_size != 2 && value_size != 4) || (area.x | area.width) % value_size)
        return yk_fail(YOKE_ERROR_ARGUMENT,
                       "%s: the value's size is %zu; it must be 1, 2 or 4, and divide x and width", __func__,
                       value_size);
    yoke_status status = check_area(memory, area, __func__);
    if (status != YOKE_OK || is_empty(area))
        return status;
    status = yk_direct_enter(memory->device);
    return status == YOKE_OK ? yk_direct_leave(memory->device, set(memory, area, value, value_size)) : status;
}
