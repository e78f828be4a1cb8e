#include "stream/pinned.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

#include <yoke/sizes.h>

#include "base/cl_error.h"
#include "base/format.h"

typedef struct yk_pinned {
    struct yk_pinned *next; /* the list runs from the newest block to the oldest */
    yoke_device *device;
    cl_mem memory;
    char *address;
    size_t bytes;
    bool taken;
    bool is_mapped; /* the driver owns the memory */
    bool is_lent;   /* a host copy does */
} block;

typedef struct pool {
    pthread_mutex_t lock;
    block *blocks;
    size_t lent_bytes;
} pool;

enum {
    MAX_IDLE_BLOCKS = 128,
    PAGE = 4096,
    HUGE_PAGE = 2 << 20
};

static void unpin(block *pinned)
{
    yoke_device *device = pinned->device;
    yk_driver_lock(device);
    if (pinned->is_mapped && pinned->address) {
        clEnqueueUnmapMemObject(device->queue, pinned->memory, pinned->address, 0, NULL, NULL);
        clFinish(device->queue);
    }
    if (pinned->memory)
        clReleaseMemObject(pinned->memory);
    yk_driver_unlock(device);
    if (!pinned->is_mapped && !pinned->is_lent)
        free(pinned->address);
    free(pinned);
}

static void unpin_all(block *list)
{
    for (block *next; list; list = next) {
        next = list->next;
        unpin(list);
    }
}

/* NVIDIA's driver pins the memory of a buffer that is created over it. No command uses that buffer, so it
 * takes none of the device's memory, as a mapped one would. */
static cl_int pin_in_place(block *pinned)
{
    cl_int code = CL_SUCCESS;
    pinned->memory =
        clCreateBuffer(pinned->device->context, CL_MEM_USE_HOST_PTR, pinned->bytes, pinned->address, &code);
    return code;
}

static cl_int allocate_pages(block *pinned)
{
    size_t page = pinned->bytes < HUGE_PAGE ? PAGE : HUGE_PAGE;
    size_t bytes = yoke_round_up(pinned->bytes, page);
    if (bytes > PTRDIFF_MAX)
        return CL_OUT_OF_HOST_MEMORY;
    pinned->address = aligned_alloc(page, bytes);
    if (!pinned->address)
        return CL_OUT_OF_HOST_MEMORY;
    if (page == HUGE_PAGE)
        madvise(pinned->address, bytes, MADV_HUGEPAGE);
    return pinned->device->traits.nvidia && pinned->device->traits.pinning_flags ? pin_in_place(pinned)
                                                                                 : CL_SUCCESS;
}

/* A device that cannot pin gets ordinary memory. */
static cl_int allocate(block *pinned)
{
    yoke_device *device = pinned->device;
    if (!device->traits.pinning_flags || device->traits.nvidia)
        return allocate_pages(pinned);
    cl_int code = CL_SUCCESS;
    pinned->is_mapped = true;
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

static pool *pool_of(const yoke_manager *manager)
{
    return manager->attachments[YK_LAYER_PINNED].state;
}

static void stop(void *state)
{
    pool *pinned = state;
    unpin_all(pinned->blocks);
    pthread_mutex_destroy(&pinned->lock);
    free(pinned);
}

yoke_status yk_pinned_start(yoke_manager *manager)
{
    if (pool_of(manager))
        return YOKE_OK;
    pool *pinned = malloc(sizeof *pinned);
    if (!pinned)
        return yk_fail_memory();
    *pinned = (pool){.lock = PTHREAD_MUTEX_INITIALIZER};
    manager->attachments[YK_LAYER_PINNED] = (yk_attachment){pinned, stop};
    return YOKE_OK;
}

static block *reuse(pool *memory, const yoke_device *device, size_t bytes)
{
    pthread_mutex_lock(&memory->lock);
    block *found = memory->blocks;
    while (found && (found->taken || found->device->context != device->context || found->bytes < bytes ||
                     found->bytes / 2 > bytes))
        found = found->next;
    if (found)
        found->taken = true;
    pthread_mutex_unlock(&memory->lock);
    return found;
}

static void add(pool *memory, block *pinned)
{
    pthread_mutex_lock(&memory->lock);
    pinned->next = memory->blocks;
    memory->blocks = pinned;
    pthread_mutex_unlock(&memory->lock);
}

yoke_status yk_pinned_take(yoke_device *device, size_t bytes, void **out)
{
    *out = NULL;
    yoke_status status = yk_pinned_start(device->manager);
    if (status)
        return status;
    pool *memory = pool_of(device->manager);
    block *pinned = reuse(memory, device, bytes);
    if (!pinned) {
        status = pin(device, bytes, &pinned);
        if (status)
            return status;
        add(memory, pinned);
    }
    *out = pinned->address;
    return YOKE_OK;
}

/* Idle blocks may take an eighth of the host's memory; the oldest go first. */
void yk_pinned_give_back(yoke_manager *manager, void *address)
{
    if (!address)
        return;
    pool *memory = pool_of(manager);
    size_t idle_bytes = 0;
    size_t idle_blocks = 0;
    block *surplus = NULL;
    pthread_mutex_lock(&memory->lock);
    for (block **link = &memory->blocks, *pinned; (pinned = *link);) {
        pinned->taken &= pinned->address != address;
        if (!pinned->taken &&
            (idle_bytes + pinned->bytes > manager->host_memory / 8 || idle_blocks == MAX_IDLE_BLOCKS)) {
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

/* Pinned pages cannot be swapped out, so they may take a third of the host's memory. */
bool yk_pin_in_place(yoke_device *device, void *address, size_t bytes)
{
    pool *memory = pool_of(device->manager);
    if (!device->traits.nvidia || !device->traits.pinning_flags ||
        memory->lent_bytes + bytes > device->manager->host_memory / 3)
        return false;
    block *pinned = malloc(sizeof *pinned);
    if (!pinned)
        return false;
    *pinned = (block){.device = device, .address = address, .bytes = bytes, .taken = true, .is_lent = true};
    if (pin_in_place(pinned) != CL_SUCCESS) {
        unpin(pinned);
        return false;
    }
    memory->lent_bytes += bytes;
    add(memory, pinned);
    return true;
}

void yk_unpin_in_place(yoke_manager *manager, const void *address, size_t bytes)
{
    pool *memory = pool_of(manager);
    block *found = NULL;
    pthread_mutex_lock(&memory->lock);
    for (block **link = &memory->blocks, *pinned; (pinned = *link);) {
        if (!pinned->is_lent || (uintptr_t)pinned->address - (uintptr_t)address >= bytes) {
            link = &pinned->next;
            continue;
        }
        *link = pinned->next;
        pinned->next = found;
        found = pinned;
        memory->lent_bytes -= pinned->bytes;
    }
    pthread_mutex_unlock(&memory->lock);
    unpin_all(found);
}

bool yk_pinned_holds(const yoke_device *device, const void *address, size_t bytes)
{
    pool *memory = pool_of(device->manager);
    if (!memory)
        return false;
    bool holds = false;
    pthread_mutex_lock(&memory->lock);
    for (const block *pinned = memory->blocks; pinned && !holds; pinned = pinned->next) {
        uintptr_t offset = (uintptr_t)address - (uintptr_t)pinned->address;
        holds = pinned->device->context == device->context && offset < pinned->bytes &&
                bytes <= pinned->bytes - offset;
    }
    pthread_mutex_unlock(&memory->lock);
    return holds;
}
