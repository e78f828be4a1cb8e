/* What the memory layer keeps for a manager. */
#ifndef YK_MEMORY_STATE_H
#define YK_MEMORY_STATE_H

#include <sys/queue.h>

#include "platform/manager.h"

enum {
    YK_STREAMS = 3 /* one piece going up, one computing, one coming down */
};

typedef struct yk_device_memory {
    TAILQ_HEAD(, yk_window) windows; /* least recently used first */
    struct yk_spare *spares;
    size_t window_bytes;
    atomic_size_t spare_bytes;
    cl_command_queue streams[YK_STREAMS];
    _Atomic double seconds_per_byte; /* of its link, as measured */
} yk_device_memory;

typedef struct yk_memory {
    yoke_manager *manager;
    pthread_mutex_t lock; /* guards spares and pinned blocks, which the threads of one run share */
    struct yk_pinned *pinned;
    size_t host_size; /* RAM and swap */
    size_t cores;
    yk_device_memory devices[];
} yk_memory;

/* Makes the state if it is not there yet. A buffer's manager has it. */
yoke_status yk_memory_start(yoke_manager *manager);

static inline yk_memory *yk_memory_of(const yoke_manager *manager)
{
    return manager->attachments[YK_LAYER_MEMORY].state;
}

static inline yk_device_memory *yk_memory_on(const yoke_device *device)
{
    return &yk_memory_of(device->manager)->devices[device->index];
}

/* A queue beside the device's own, for transfers that overlap its kernels. */
yoke_status yk_stream_queue(yoke_device *device, size_t stream, cl_command_queue *out);

/* Frees every pinned block; part of destroying the state. */
void yk_pinned_free_all(yk_memory *memory);

#endif
