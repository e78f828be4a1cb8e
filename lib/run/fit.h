/* Whether a device can take part in a run at all, and how much of it fits there. */
#ifndef YK_RUN_FIT_H
#define YK_RUN_FIT_H

#include "memory/window.h"
#include "run/types.h"

/* Sets lane->fit, or fails with the reason why the device cannot run even one block of the items. */
yoke_status yk_fit_lane(const yk_run *run, yk_span items, yk_lane *lane);

/* Whether the device must have the buffer whole, from byte 0 on. */
static inline bool yk_needs_whole(const yk_run *run, const yk_use *use, const yoke_device *device)
{
    return use->whole || !run->request.kernel->targets[device->index].can_shift;
}

/* What a window must cover for the items to run in it. */
static inline yk_span yk_needed_bytes(const yk_run *run, const yk_use *use, const yoke_device *device,
                                      yk_span items)
{
    return yk_needs_whole(run, use, device) ? yk_all_bytes(use->buffer) : yk_use_hull(use, items);
}

static inline size_t yk_largest_window(const yk_use *use, const yoke_device *device)
{
    const yk_traits *traits = &device->traits;
    return use->constant && !traits->cpu ? yk_min(traits->max_allocation, traits->max_constant_buffer)
                                         : traits->max_allocation;
}

/* A window of the device over `bytes` that the kernel can take; or NULL. */
static inline yk_window *yk_window_for(const yk_use *use, const yoke_device *device, yk_span bytes)
{
    return yk_window_covering(use->buffer, device, bytes, yk_largest_window(use, device));
}

/* The size of a window that is enough for any `count` consecutive ones of `items`, or if they are indexed,
 * for any block and so many on average. */
size_t yk_window_size_for(const yk_run *run, const yk_use *use, yk_span items, size_t count);

/* The longest start of `items` for which a window of `size` bytes is enough: all, or whole blocks. */
yk_span yk_items_in_window(const yk_assignment *work, const yk_use *use, yk_span items, size_t size);

#endif
