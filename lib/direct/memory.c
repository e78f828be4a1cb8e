#include "direct/memory.h"

#include <stdlib.h>

#include <yoke/interop.h>
#include <yoke/sizes.h>

#include "base/cl_error.h"
#include "base/span.h"
#include "memory/budget.h"
#include "memory/evict.h"
#include "memory/start.h"
#include "platform/wait.h"
#include "stream/pinned.h"

enum {
    PITCH_ALIGNMENT = 128 /* the largest type, and a GPU's cache line */
};

static yoke_status allocate(yoke_memory *memory)
{
    static const uint32_t zero = 0;
    yoke_device *device = memory->device;
    yoke_status status = yk_direct_enter(device);
    if (status != YOKE_OK)
        return status;
    status = yk_memory_start(device->manager);
    if (status == YOKE_OK && memory->size)
        status = yk_allocate_evicting(device, memory->size, &memory->handle);
    /* This also makes a driver that allocates at first use do so now. */
    if (status == YOKE_OK)
        status = yk_fill_on_device(yk_memory_at(memory, 0), &zero,
                                   memory->size % sizeof zero ? 1 : sizeof zero, memory->size);
    if (status != YOKE_OK)
        yk_budget_release(device, memory->handle, memory->size);
    return yk_direct_leave(device, status);
}

static yoke_status create(yoke_device *device, size_t width, size_t height, size_t pitch, yoke_memory **out)
{
    size_t size = 0;
    if (__builtin_mul_overflow(pitch, height, &size))
        return yk_fail(YOKE_ERROR_ARGUMENT, "%zu rows of %zu bytes are more than a size_t counts", height,
                       width);
    yoke_memory *memory = malloc(sizeof *memory);
    if (!memory)
        return yk_fail_memory();
    *memory = (yoke_memory){.device = device, .width = width, .height = height, .pitch = pitch, .size = size};
    yoke_status status = allocate(memory);
    if (status != YOKE_OK) {
        free(memory);
        return status;
    }
    yk_manager_retain(device->manager);
    *out = memory;
    return YOKE_OK;
}

yoke_status yoke_memory_create(yoke_device *device, size_t bytes, yoke_memory **out)
{
    if (!out)
        return yk_fail_null("out");
    *out = NULL;
    return device ? create(device, bytes, 1, bytes, out) : yk_fail_null("device");
}

yoke_status yoke_memory_create_2d(yoke_device *device, size_t width, size_t height, yoke_memory **out)
{
    if (!out)
        return yk_fail_null("out");
    *out = NULL;
    return device ? create(device, width, height, yoke_round_up(width, PITCH_ALIGNMENT), out)
                  : yk_fail_null("device");
}

static yoke_status unmap(yoke_memory *memory)
{
    yoke_status status = YOKE_OK;
    if (memory->host) {
        cl_event event = NULL;
        yk_driver_lock(memory->device);
        cl_int code =
            clEnqueueUnmapMemObject(memory->device->queue, memory->handle, memory->host, 0, NULL, &event);
        yk_driver_unlock(memory->device);
        if (code != CL_SUCCESS)
            return yk_cl_check(code, memory->device->name, "clEnqueueUnmapMemObject");
        status = yk_device_wait(memory->device, memory->device->queue, event, 0);
    }
    memory->host = NULL;
    memory->mapped = false;
    return status;
}

void yoke_memory_destroy(yoke_memory *memory)
{
    if (!memory)
        return;
    yoke_manager *manager = memory->device->manager;
    yk_direct_drain(memory->device);
    if (yk_lock_enter(manager->lock) != YOKE_OK)
        return;
    (void)unmap(memory);
    yk_budget_release(memory->device, memory->handle, memory->size);
    yk_lock_leave(manager->lock);
    free(memory);
    yk_manager_release(manager);
}

size_t yoke_memory_size(const yoke_memory *memory)
{
    return memory ? memory->size : 0;
}

size_t yoke_memory_pitch(const yoke_memory *memory)
{
    return memory ? memory->pitch : 0;
}

cl_mem yoke_memory_handle(const yoke_memory *memory)
{
    return memory ? memory->handle : NULL;
}

yoke_status yk_memory_check(const yoke_memory *memory, const char *caller)
{
    if (!memory)
        return yk_fail(YOKE_ERROR_ARGUMENT, "%s: the memory is NULL", caller);
    if (memory->mapped)
        return yk_fail(YOKE_ERROR_ARGUMENT, "%s: the memory is mapped; call yoke_memory_unmap first", caller);
    return YOKE_OK;
}

static yoke_status check_bytes(const yoke_memory *memory, size_t offset, size_t bytes, const char *caller)
{
    yoke_status status = yk_memory_check(memory, caller);
    if (status == YOKE_OK && (offset > memory->size || bytes > memory->size - offset))
        return yk_fail(YOKE_ERROR_ARGUMENT, "%s: %zu bytes from offset %zu on lie outside its %zu bytes",
                       caller, bytes, offset, memory->size);
    return status;
}

static yoke_status enter_for(const yoke_memory *memory, size_t offset, size_t bytes, const char *caller)
{
    yoke_status status = check_bytes(memory, offset, bytes, caller);
    return status == YOKE_OK ? yk_direct_enter(memory->device) : status;
}

yoke_status yoke_memory_write(yoke_memory *memory, size_t offset, size_t bytes, const void *from)
{
    yoke_status status = from || !bytes ? enter_for(memory, offset, bytes, __func__) : yk_fail_null("from");
    if (status != YOKE_OK)
        return status;
    return yk_direct_leave(memory->device, yk_upload(yk_memory_at(memory, offset), from, bytes));
}

yoke_status yoke_memory_read(yoke_memory *memory, size_t offset, size_t bytes, void *to)
{
    yoke_status status = to || !bytes ? enter_for(memory, offset, bytes, __func__) : yk_fail_null("to");
    if (status != YOKE_OK)
        return status;
    return yk_direct_leave(memory->device, yk_download(to, yk_memory_at(memory, offset), bytes));
}

static yoke_status set(yoke_memory *memory, size_t offset, size_t count, const void *value, size_t size,
                       const char *caller)
{
    if (offset % size)
        return yk_fail(YOKE_ERROR_ARGUMENT, "%s: offset %zu is not a multiple of %zu", caller, offset, size);
    size_t bytes = count > SIZE_MAX / size ? SIZE_MAX : count * size;
    yoke_status status = enter_for(memory, offset, bytes, caller);
    if (status != YOKE_OK)
        return status;
    return yk_direct_leave(memory->device,
                           yk_fill_on_device(yk_memory_at(memory, offset), value, size, bytes));
}

yoke_status yoke_memory_set8(yoke_memory *memory, size_t offset, size_t count, uint8_t value)
{
    return set(memory, offset, count, &value, sizeof value, __func__);
}

yoke_status yoke_memory_set16(yoke_memory *memory, size_t offset, size_t count, uint16_t value)
{
    return set(memory, offset, count, &value, sizeof value, __func__);
}

yoke_status yoke_memory_set32(yoke_memory *memory, size_t offset, size_t count, uint32_t value)
{
    return set(memory, offset, count, &value, sizeof value, __func__);
}

yoke_status yk_memory_enter_both(const yoke_memory *to, const yoke_memory *from, const char *caller)
{
    if (to->device->manager != from->device->manager)
        return yk_fail(YOKE_ERROR_ARGUMENT, "%s: the two memories belong to different managers", caller);
    yoke_status status = yk_direct_wait(from->device);
    return status == YOKE_OK ? yk_direct_enter(to->device) : status;
}

yoke_status yk_bounce_take(yoke_device *to, yoke_device *from, size_t bytes, void **out)
{
    return yk_pinned_take(from->traits.discrete ? from : to, bytes, out);
}

static yoke_status copy_through_host(yk_remote to, yk_remote from, size_t bytes)
{
    void *bounce = NULL;
    bool backwards = to.memory == from.memory && to.offset > from.offset;
    yoke_status status = yk_bounce_take(to.device, from.device, yk_min(bytes, YK_BOUNCE_BYTES), &bounce);
    for (size_t done = 0; status == YOKE_OK && done < bytes; done += YK_BOUNCE_BYTES) {
        size_t part = yk_min(bytes - done, YK_BOUNCE_BYTES);
        size_t at = backwards ? bytes - done - part : done;
        status =
            yk_download(bounce, (yk_remote){from.device, from.queue, from.memory, from.offset + at}, part);
        if (status == YOKE_OK)
            status = yk_upload((yk_remote){to.device, to.queue, to.memory, to.offset + at}, bounce, part);
    }
    yk_pinned_give_back(to.device->manager, bounce);
    return status;
}

yoke_status yoke_memory_copy(yoke_memory *to, size_t to_offset, yoke_memory *from, size_t from_offset,
                             size_t bytes)
{
    yoke_status status = check_bytes(to, to_offset, bytes, __func__);
    if (status == YOKE_OK)
        status = check_bytes(from, from_offset, bytes, __func__);
    if (status == YOKE_OK)
        status = yk_memory_enter_both(to, from, __func__);
    if (status != YOKE_OK)
        return status;
    bool overlap = to == from && to_offset < from_offset + bytes && from_offset < to_offset + bytes;
    if (to->device == from->device && !overlap)
        status = yk_copy_on_device(yk_memory_at(to, to_offset), yk_memory_at(from, from_offset), bytes);
    else if (bytes)
        status = copy_through_host(yk_memory_at(to, to_offset), yk_memory_at(from, from_offset), bytes);
    return yk_direct_leave(to->device, status);
}

yoke_status yoke_memory_map(yoke_memory *memory, void **out)
{
    if (!out)
        return yk_fail_null("out");
    *out = NULL;
    yoke_status status = enter_for(memory, 0, 0, __func__);
    if (status != YOKE_OK)
        return status;
    yoke_device *device = memory->device;
    cl_int code = CL_SUCCESS;
    yk_driver_lock(device);
    if (memory->size)
        *out = memory->host =
            clEnqueueMapBuffer(device->queue, memory->handle, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                               memory->size, 0, NULL, NULL, &code);
    yk_driver_unlock(device);
    memory->mapped = code == CL_SUCCESS;
    return yk_direct_leave(device, yk_check_submission(device, code, "clEnqueueMapBuffer"));
}

yoke_status yoke_memory_unmap(yoke_memory *memory)
{
    if (!memory)
        return yk_fail_null("memory");
    yoke_status status = yk_direct_enter(memory->device);
    if (status != YOKE_OK)
        return status;
    status = memory->mapped ? unmap(memory) : yk_fail(YOKE_ERROR_ARGUMENT, "%s: it is not mapped", __func__);
    return yk_direct_leave(memory->device, status);
}
