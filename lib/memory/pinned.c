#include "memory/pinned.h"

#include <stdlib.h>

#include "base/cl_error.h"
#include "base/format.h"
#include "memory/state.h"

typedef struct yk_pinned {
    struct yk_pinned *next; /* the list runs from the newest block to the oldest */
    yoke_device *device;
    cl_mem memory;
    char *address;
    size_t bytes;
    bool taken;
} block;

enum {
    MAX_IDLE_BLOCKS = 128,
    PAGE = 4096
};

static void unpin(block *pinned)
{
    yoke_device *device = pinned->device;
    yk_driver_lock(device);
    if (!pinned->memory) {
        free(pinned->address);
    } else if (pinned->address) {
        clEnqueueUnmapMemObject(device->queue, pinned->memory, pinned->address, 0, NULL, NULL);
        clFinish(device->queue);
    }
    if (pinned->memory)
        clReleaseMemObject(pinned->memory);
    yk_driver_unlock(device);
    free(pinned);
}

static void unpin_all(block *list)
{
    for (block *next; list; list = next) {
        next = list->next;
        unpin(list);
    }
}

/* A device that cannot pin gets ordinary memory. */
static cl_int allocate(block *pinned)
{
    yoke_device *device = pinned->device;
    if (!device->traits.pinning_flags) {
        bool failed = posix_memalign((void **)&pinned->address, PAGE, pinned->bytes) != 0;
        return failed ? CL_OUT_OF_HOST_MEMORY : CL_SUCCESS;
    }
    cl_int code = CL_SUCCESS;
    yk_driver_lock(device);
    pinned->memory = clCreateBuffer(device->context, CL_MEM_READ_WRITE | device->traits.pinning_flags,
                                    pinned->bytes, NULL, &code);
    if (code == CL_SUCCESS)
        pinned->address =
            clEnqueueMapBuffer(device->queue, pinned->memory, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                               pinned->bytes, 0, NULL, NULL, &code);
    yk_driver_unlock(device);
    return code;
}

static yoke_status pin(yoke_device *device, size_t bytes, block **out)
{
    block *pinned = malloc(sizeof *pinned);
    if (!pinned)
        return yk_fail_memory();
    *pinned = (block){.device = device, .bytes = bytes, .taken = true};
    cl_int code = allocate(pinned);
    if (code == CL_SUCCESS) {
        *out = pinned;
        return YOKE_OK;
    }
    unpin(pinned);
    return yk_fail(YOKE_ERROR_MEMORY, "%s: cannot pin %s of host memory: %s", device->name,
                   yk_bytes(bytes).text, yk_cl_error_name(code));
}

static block *reuse(yk_memory *memory, const yoke_device *device, size_t bytes)
{
    pthread_mutex_lock(&memory->lock);
    block *found = memory->pinned;
    while (found && (found->taken || found->device->context != device->context || found->bytes < bytes ||
                     found->bytes / 2 > bytes))
        found = found->next;
    if (found)
        found->taken = true;
    pthread_mutex_unlock(&memory->lock);
    return found;
}

yoke_status yk_pinned_take(yoke_device *device, size_t bytes, void **out)
{
    *out = NULL;
    yoke_status status = yk_memory_start(device->manager);
    if (status)
        return status;
    yk_memory *memory = yk_memory_of(device->manager);
    block *pinned = reuse(memory, device, bytes);
    if (!pinned) {
        status = pin(device, bytes, &pinned);
        if (status)
            return status;
        pthread_mutex_lock(&memory->lock);
        pinned->next = memory->pinned;
        memory->pinned = pinned;
        pthread_mutex_unlock(&memory->lock);
    }
    *out = pinned->address;
    return YOKE_OK;
}

/* Idle blocks may take an eighth of the host's memory; the oldest go first. */
void yk_pinned_give_back(yoke_manager *manager, void *address)
{
    if (!address)
        return;
    yk_memory *memory = yk_memory_of(manager);
    size_t idle_bytes = 0;
    size_t idle_blocks = 0;
    block *surplus = NULL;
    pthread_mutex_lock(&memory->lock);
    for (block **link = &memory->pinned, *pinned; (pinned = *link);) {
        pinned->taken &= pinned->address != address;
        if (!pinned->taken &&
            (idle_bytes + pinned->bytes > memory->host_size / 8 || idle_blocks == MAX_IDLE_BLOCKS)) {
            *link = pinned->next;
            pinned->next = surplus;
            surplus = pinned;
            continue;
        }
        idle_bytes += pinned->taken ? 0 : pinned->bytes;
        idle_blocks += !pinned->taken;
        link = &pinned->next;
    }
    pthread_mutex_unlock(&memory->lock);
    unpin_all(surplus); /* it waits for a device, which must not hold up the others' threads */
}

bool yk_pinned_holds(const yoke_device *device, const void *address, size_t bytes)
{
    yk_memory *memory = yk_memory_of(device->manager);
    if (!memory)
        return false;
    bool holds = false;
    pthread_mutex_lock(&memory->lock);
    for (const block *pinned = memory->pinned; pinned && !holds; pinned = pinned->next) {
        uintptr_t offset = (uintptr_t)address - (uintptr_t)pinned->address;
        holds = pinned->device->context == device->context && offset < pinned->bytes &&
                bytes <= pinned->bytes - offset;
    }
    pthread_mutex_unlock(&memory->lock);
    return holds;
}

void yk_pinned_free_all(yk_memory *memory)
{
    unpin_all(memory->pinned);
    memory->pinned = NULL;
}
