/* Device memory, counted against each device's budget. */
#ifndef YK_MEMORY_ALLOCATION_H
#define YK_MEMORY_ALLOCATION_H

#include "platform/manager.h"

/* Allocates `bytes` > 0, evicting idle buffers to the host if the budget or the driver has no room. Call it
 * within a settled turn. */
yoke_status yk_memory_allocate(yoke_device *device, size_t bytes, cl_mem *out);
void yk_memory_release(yoke_device *device, cl_mem memory, size_t bytes);

/* The same without evicting, which any thread of a run may call. */
yoke_status yk_memory_try_allocate(yoke_device *device, size_t bytes, cl_mem *out);

/* Evicts idle buffers until `bytes` of the budget are free, or none is left. */
yoke_status yk_memory_make_room(yoke_device *device, size_t bytes);

/* The part of the budget that is not allocated. */
size_t yk_memory_unused(const yoke_device *device);

/* The budget less what eviction cannot free. */
size_t yk_memory_available(yoke_device *device);

#endif
