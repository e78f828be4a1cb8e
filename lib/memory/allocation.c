#include "memory/allocation.h"

#include "base/cl_error.h"
#include "base/format.h"
#include "memory/spare.h"
#include "memory/window.h"

size_t yk_memory_unused(const yoke_device *device)
{
    return device->traits.memory_budget - yk_min(device->allocated, device->traits.memory_budget);
}

size_t yk_memory_available(yoke_device *device)
{
    if (!yk_memory_of(device->manager))
        return yk_memory_unused(device);
    return yk_memory_unused(device) + yk_memory_on(device)->window_bytes + yk_memory_on(device)->spare_bytes;
}

static yoke_status charge(yoke_device *device, size_t bytes)
{
    if (bytes > device->traits.max_allocation)
        return yk_fail(YOKE_ERROR_MEMORY, "%s: cannot allocate %s: its largest allocation is %s",
                       device->name, yk_bytes(bytes).text, yk_bytes(device->traits.max_allocation).text);
    size_t total = atomic_fetch_add(&device->allocated, bytes) + bytes;
    if (total > device->traits.memory_budget) {
        device->allocated -= bytes;
        return yk_fail(YOKE_ERROR_MEMORY, "%s: cannot allocate %s: %s of its budget of %s are in use",
                       device->name, yk_bytes(bytes).text, yk_bytes(total - bytes).text,
                       yk_bytes(device->traits.memory_budget).text);
    }
    size_t peak = device->peak_allocated;
    while (peak < total && !atomic_compare_exchange_weak(&device->peak_allocated, &peak, total))
        continue;
    return YOKE_OK;
}

yoke_status yk_memory_try_allocate(yoke_device *device, size_t bytes, cl_mem *out)
{
    *out = NULL;
    yoke_status status = charge(device, bytes);
    if (status)
        return status;
    cl_int code = CL_SUCCESS;
    yk_driver_lock(device);
    *out = clCreateBuffer(device->context, CL_MEM_READ_WRITE, bytes, NULL, &code);
    yk_driver_unlock(device);
    if (code != CL_SUCCESS)
        device->allocated -= bytes;
    status = yk_cl_check(code, device->name, "clCreateBuffer");
    return code == CL_OUT_OF_RESOURCES ? YOKE_ERROR_MEMORY : status;
}

yoke_status yk_memory_make_room(yoke_device *device, size_t bytes)
{
    if (yk_memory_unused(device) >= bytes || !yk_memory_of(device->manager))
        return YOKE_OK;
    yoke_status status = yk_turn_settle(device->manager->turn);
    yk_spares_free(device, YK_ALL_SPARES);
    yk_window *window = TAILQ_FIRST(&yk_memory_on(device)->windows);
    for (yk_window *next; !status && window && yk_memory_unused(device) < bytes; window = next) {
        next = TAILQ_NEXT(window, by_use);
        if (!window->buffer->busy)
            status = yk_window_evict(window->buffer, device);
    }
    return status;
}

yoke_status yk_memory_allocate(yoke_device *device, size_t bytes, cl_mem *out)
{
    *out = NULL;
    if (bytes > device->traits.max_allocation || bytes > yk_memory_available(device))
        return yk_memory_try_allocate(device, bytes, out);
    yoke_status status = yk_memory_make_room(device, bytes);
    if (!status)
        status = yk_memory_try_allocate(device, bytes, out);
    if (status != YOKE_ERROR_MEMORY)
        return status;
    /* Other programs may hold memory that the budget counts on. */
    status = yk_memory_make_room(device, SIZE_MAX);
    return status ? status : yk_memory_try_allocate(device, bytes, out);
}

void yk_memory_release(yoke_device *device, cl_mem memory, size_t bytes)
{
    if (!memory)
        return;
    device->releases++;
    yk_driver_lock(device);
    clReleaseMemObject(memory);
    yk_driver_unlock(device);
    device->allocated -= bytes;
}
