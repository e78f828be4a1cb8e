#include "memory/state.h"

#include <stdlib.h>
#include <sys/sysinfo.h>

#include "base/cl_error.h"
#include "memory/spare.h"

static void stop_device(yoke_device *device)
{
    yk_spares_free(device, YK_ALL_SPARES);
    yk_driver_lock(device);
    for (size_t i = 0; i < YK_STREAMS; i++)
        if (yk_memory_on(device)->streams[i])
            clReleaseCommandQueue(yk_memory_on(device)->streams[i]);
    yk_driver_unlock(device);
}

static void stop(void *state)
{
    yk_memory *memory = state;
    yk_pinned_free_all(memory);
    for (size_t i = 0; i < memory->manager->device_count; i++)
        stop_device(&memory->manager->devices[i]);
    pthread_mutex_destroy(&memory->lock);
    free(memory);
}

static size_t host_size(void)
{
    struct sysinfo host;
    return sysinfo(&host) == 0 ? (host.totalram + host.totalswap) * host.mem_unit : SIZE_MAX / 2;
}

yoke_status yk_memory_start(yoke_manager *manager)
{
    if (yk_memory_of(manager))
        return YOKE_OK;
    yk_memory *memory = calloc(1, sizeof *memory + manager->device_count * sizeof *memory->devices);
    if (!memory)
        return yk_fail_memory();
    memory->manager = manager;
    memory->host_size = host_size();
    memory->cores = yk_core_count();
    pthread_mutex_init(&memory->lock, NULL);
    for (size_t i = 0; i < manager->device_count; i++) {
        TAILQ_INIT(&memory->devices[i].windows);
        memory->devices[i].seconds_per_byte = manager->devices[i].traits.discrete ? 1 / 25e9 : 1 / 8e9;
    }
    manager->attachments[YK_LAYER_MEMORY] = (yk_attachment){memory, stop};
    return YOKE_OK;
}

yoke_status yk_stream_queue(yoke_device *device, size_t stream, cl_command_queue *out)
{
    cl_command_queue *queue = &yk_memory_on(device)->streams[stream];
    cl_int code = CL_SUCCESS;
    yk_driver_lock(device);
    if (!*queue && !device->traits.serial)
        *queue = clCreateCommandQueue(device->context, device->id, 0, &code);
    yk_driver_unlock(device);
    *out = *queue ? *queue : device->queue;
    return yk_cl_check(code, device->name, "clCreateCommandQueue");
}
