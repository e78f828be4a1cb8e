/* Memory on one device. */
#ifndef YK_DIRECT_MEMORY_H
#define YK_DIRECT_MEMORY_H

#include "direct/device.h"
#include "direct/transfer.h"

/* Copies that pass through the host go in pieces of this size. */
enum {
    YK_BOUNCE_BYTES = 16 << 20
};

struct yoke_memory {
    yoke_device *device;
    cl_mem handle; /* NULL if it has no bytes */
    size_t width, height, pitch, size;
    void *host; /* while it is mapped */
    atomic_bool mapped;
};

static inline yk_remote yk_memory_at(const yoke_memory *memory, size_t offset)
{
    return (yk_remote){memory->device, memory->device->queue, memory->handle, offset};
}

/* Fails for NULL, and while it is mapped. */
yoke_status yk_memory_check(const yoke_memory *memory, const char *caller);

/* Enters the manager's lock for a copy between the two, which passed yk_memory_check. */
yoke_status yk_memory_enter_both(const yoke_memory *to, const yoke_memory *from, const char *caller);

/* Pinned memory for a copy between the two; see yk_pinned_give_back. */
yoke_status yk_bounce_take(yoke_device *to, yoke_device *from, size_t bytes, void **out);

#endif
