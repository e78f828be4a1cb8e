/* Making room on a device. These wait for their transfers, and nothing may be in flight before them. */
#ifndef YK_MEMORY_EVICT_H
#define YK_MEMORY_EVICT_H

#include "memory/types.h"

/* Saves the bytes that only this window holds to the host, and releases it. */
yoke_status yk_evict(yk_window *window);

/* The same for all of the buffer's windows on the device. */
yoke_status yk_evict_buffer(yoke_buffer *buffer, const yoke_device *device);

/* Copies what `from` holds of the bytes of `to`, which is on the same device. */
yoke_status yk_carry_over(yk_window *to, yk_window *from);

/* The bytes in windows that were last used before `time`, of buffers that are not in use. */
size_t yk_evictable_bytes(const yoke_device *device, uint64_t time);

/* Evicts until `size` bytes of the budget are unused, or only buffers in use are left. Windows that have lain
 * idle since before `time` go first, oldest first. The others belong to a loop, which will need the newest
 * last. */
yoke_status yk_make_room(yoke_device *device, size_t size, uint64_t time);

/* Memory for the caller's own use, for which any buffer is evicted if the budget or the driver has no room.
 * It first waits for what is in flight. */
yoke_status yk_allocate_evicting(yoke_device *device, size_t size, cl_mem *out);

#endif
