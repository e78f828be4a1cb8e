#include "platform/platform.h"

#include <stdlib.h>

#include "base/cl_error.h"
#include "platform/discover.h"
#include "platform/drivers.h"

yoke_status yk_platform_for(yoke_manager *manager, const yk_found *found, yoke_platform **out)
{
    for (size_t i = 0; i < manager->platform_count; i++) {
        *out = manager->platforms[i];
        if ((*out)->id == found->platform_handle)
            return YOKE_OK;
    }
    yoke_platform *platform = calloc(1, sizeof *platform);
    if (!platform)
        return yk_fail_memory();
    atomic_init(&platform->references, 1);
    platform->id = found->platform_handle;
    platform->name = found->platform_name;
    *out = manager->platforms[manager->platform_count++] = platform;
    return YOKE_OK;
}

/* The loader refuses a platform that it has not loaded itself. */
static cl_context make_context(const yoke_platform *platform, const cl_device_id *ids, size_t count,
                               cl_int *error)
{
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform->id, 0};
    cl_context context =
        clCreateContext(yk_bypasses_loader() ? NULL : properties, (cl_uint)count, ids, NULL, NULL, error);
    return *error == CL_SUCCESS ? context : NULL;
}

void yk_platform_share_context(yoke_platform *platform)
{
    cl_device_id ids[YK_MAX_DEVICES];
    for (size_t i = 0; i < platform->slot_count; i++)
        ids[i] = platform->slots[i].id;
    cl_int error = CL_SUCCESS;
    cl_context context = make_context(platform, ids, platform->slot_count, &error);
    for (size_t i = 0; context && i < platform->slot_count; i++)
        if (i == 0 || clRetainContext(context) == CL_SUCCESS)
            platform->slots[i].context = context;
}

yoke_status yk_platform_open_slot(const yoke_platform *platform, yk_slot *slot, const char *who)
{
    cl_int error = CL_SUCCESS;
    if (!slot->context)
        slot->context = make_context(platform, &slot->id, 1, &error);
    if (error != CL_SUCCESS)
        return yk_cl_check(error, who, "clCreateContext");
    cl_command_queue queue = clCreateCommandQueue(slot->context, slot->id, CL_QUEUE_PROFILING_ENABLE, &error);
    slot->queue = error == CL_SUCCESS ? queue : NULL;
    return yk_cl_check(error, who, "clCreateCommandQueue");
}

cl_command_queue yk_platform_work_queue(yk_slot *slot, const yk_traits *traits)
{
    if (traits->discrete)
        slot->plain_queue = clCreateCommandQueue(slot->context, slot->id, 0, NULL);
    return slot->plain_queue ? slot->plain_queue : slot->queue;
}

void yoke_platform_retain(yoke_platform *platform)
{
    if (platform)
        atomic_fetch_add(&platform->references, 1);
}

static void release_handles(const yoke_platform *platform)
{
    const yk_slot *end = platform->slots + platform->slot_count;
    for (const yk_slot *slot = platform->slots; slot < end; slot++) {
        if (slot->plain_queue)
            clReleaseCommandQueue(slot->plain_queue);
        if (slot->queue)
            clReleaseCommandQueue(slot->queue);
        if (slot->context)
            clReleaseContext(slot->context);
    }
}

void yoke_platform_release(yoke_platform *platform)
{
    if (!platform || atomic_fetch_sub(&platform->references, 1) != 1 || yk_check_not_forked() != YOKE_OK)
        return;
    if (platform->serial)
        yk_serial_lock();
    release_handles(platform);
    if (platform->serial)
        yk_serial_unlock();
    free(platform);
}

const char *yoke_platform_name(const yoke_platform *platform)
{
    return platform ? platform->name.text : NULL;
}

cl_platform_id yoke_platform_id(const yoke_platform *platform)
{
    return platform ? platform->id : NULL;
}

size_t yoke_platform_device_count(const yoke_platform *platform)
{
    return platform ? platform->slot_count : 0;
}

static yk_slot slot_at(const yoke_platform *platform, size_t index)
{
    return index < yoke_platform_device_count(platform) ? platform->slots[index] : (yk_slot){0};
}

cl_device_id yoke_platform_device_id(const yoke_platform *platform, size_t index)
{
    return slot_at(platform, index).id;
}

cl_context yoke_platform_context(const yoke_platform *platform, size_t index)
{
    return slot_at(platform, index).context;
}

cl_command_queue yoke_platform_queue(const yoke_platform *platform, size_t index)
{
    return slot_at(platform, index).queue;
}
