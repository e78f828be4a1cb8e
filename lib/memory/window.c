#include "memory/window.h"

#include "base/cl_error.h"
#include "memory/allocation.h"
#include "memory/host_copy.h"
#include "memory/rows.h"

yk_window yk_window_over(const yoke_buffer *buffer, yk_span rows)
{
    size_t origin = rows.begin * buffer->row_size / YK_WINDOW_ALIGNMENT * YK_WINDOW_ALIGNMENT;
    return (yk_window){.rows = rows, .origin = origin, .bytes = rows.end * buffer->row_size - origin};
}

void yk_window_release(yoke_buffer *buffer, yoke_device *device)
{
    yk_window *window = &buffer->windows[device->index];
    if (window->memory && !window->view) {
        TAILQ_REMOVE(&yk_memory_on(device)->windows, window, by_use);
        yk_memory_on(device)->window_bytes -= window->bytes;
    }
    yk_memory_release(device, window->memory, window->view ? 0 : window->bytes);
    *window = (yk_window){.buffer = buffer, .home = window->home};
}

static void install(yoke_buffer *buffer, yoke_device *device, yk_window next)
{
    yk_window *window = &buffer->windows[device->index];
    yk_window_release(buffer, device);
    next.buffer = buffer;
    next.home = window->home;
    *window = next;
    if (!window->view) {
        TAILQ_INSERT_TAIL(&yk_memory_on(device)->windows, window, by_use);
        yk_memory_on(device)->window_bytes += window->bytes;
    }
}

void yk_window_touch(yoke_buffer *buffer, const yoke_device *device)
{
    yk_window *window = &buffer->windows[device->index];
    if (window->memory && !window->view) {
        TAILQ_REMOVE(&yk_memory_on(device)->windows, window, by_use);
        TAILQ_INSERT_TAIL(&yk_memory_on(device)->windows, window, by_use);
    }
}

/* The device gives up `rows`. A copy on a device out of service does not count as one. */
static yoke_status vacate(yoke_buffer *buffer, const yoke_device *device, yk_span rows)
{
    yk_holders own = yk_device_bit(device);
    yk_holders others = YK_HOST | YK_ZERO | (yk_working_devices(buffer->manager) & ~own);
    YK_FOR_STRETCHES (it, &buffer->holders, rows) {
        yoke_status status = (it.holders & own) && !(it.holders & others)
                                 ? yk_rows_to_host(buffer, it.rows)
                                 : yk_row_map_reserve(&buffer->holders);
        if (status)
            return status;
        yk_row_map_change(&buffer->holders, it.rows, ~own, 0);
    }
    return YOKE_OK;
}

yoke_status yk_window_evict(yoke_buffer *buffer, yoke_device *device)
{
    yoke_status status = vacate(buffer, device, buffer->windows[device->index].rows);
    if (!status)
        yk_window_release(buffer, device);
    return status;
}

static yoke_status vacate_outside(yoke_buffer *buffer, const yoke_device *device, yk_span kept)
{
    yk_span old = buffer->windows[device->index].rows;
    yoke_status status = vacate(buffer, device, yk_span_overlap(old, (yk_span){0, kept.begin}));
    return status ? status : vacate(buffer, device, yk_span_overlap(old, (yk_span){kept.end, SIZE_MAX}));
}

/* One copy from the first row that the device holds to the last. */
static yoke_status carry_over(yoke_buffer *buffer, yoke_device *device, const yk_window *next)
{
    const yk_window *old = &buffer->windows[device->index];
    yk_span common = yk_span_overlap(old->rows, next->rows);
    yk_span held = {0, 0};
    YK_FOR_STRETCHES (it, &buffer->holders, common)
        if (it.holders & yk_device_bit(device))
            held = yk_span_hull(held, it.rows);
    return yk_copy_on_device(yk_window_at(buffer, next, device, held.begin),
                             yk_window_at(buffer, old, device, held.begin), yk_bytes_of(buffer, held));
}

yoke_status yk_window_place(yoke_buffer *buffer, yoke_device *device, yk_span rows)
{
    yk_window next = yk_window_over(buffer, rows);
    yoke_status status = vacate_outside(buffer, device, rows);
    if (status)
        return status;
    if (yk_span_empty(yk_span_overlap(buffer->windows[device->index].rows, rows)))
        yk_window_release(buffer, device);
    status = yk_memory_allocate(device, next.bytes, &next.memory);
    if (status == YOKE_ERROR_MEMORY && buffer->windows[device->index].memory) {
        status = yk_window_evict(buffer, device); /* there is no room for both */
        if (!status)
            status = yk_memory_allocate(device, next.bytes, &next.memory);
    }
    if (!status)
        status = carry_over(buffer, device, &next);
    if (status)
        yk_memory_release(device, next.memory, next.bytes);
    else
        install(buffer, device, next);
    return status;
}

yoke_status yk_window_view(yoke_buffer *buffer, yoke_device *device, yk_span rows)
{
    yoke_status status = yk_host_copy_ensure_locking(buffer);
    if (status)
        return status;
    yk_window_release(buffer, device);
    yk_window next = yk_window_over(buffer, rows);
    next.view = true;
    cl_int code = CL_SUCCESS;
    yk_driver_lock(device);
    next.memory = clCreateBuffer(device->context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, next.bytes,
                                 buffer->host.bytes + next.origin, &code);
    yk_driver_unlock(device);
    if (code == CL_SUCCESS)
        install(buffer, device, next);
    return yk_cl_check(code, device->name, "clCreateBuffer");
}
