/* Whether a device can take part in a run at all, and how much of it fits there. */
#ifndef YK_RUN_FIT_H
#define YK_RUN_FIT_H

#include "run/state.h"

/* A smaller buffer is whole on a device that has room, which spares moves and a second build. */
enum {
    YK_LEAST_PARTITIONED = 64 << 20
};

/* Sets lane->fit, or fails with the reason why the device cannot run even one block. */
yoke_status yk_fit_lane(const yk_run *run, yk_lane *lane);

/* Whether the device must have the buffer whole, from byte 0 on. */
static inline bool yk_needs_whole(const yk_run *run, const yk_use *use, const yoke_device *device)
{
    return use->everywhere || !run->request->kernel->sites[device->index].can_shift;
}

static inline size_t yk_largest_window(const yk_use *use, const yoke_device *device)
{
    const yk_traits *traits = &device->traits;
    return use->constant && !traits->cpu ? yk_min(traits->max_allocation, traits->max_constant_buffer)
                                         : traits->max_allocation;
}

/* Whether the kernel can take the device's window as it is, which was perhaps made for another. */
static inline bool yk_can_bind(const yk_run *run, const yk_use *use, const yoke_device *device)
{
    const yk_window *window = &use->buffer->windows[device->index];
    return (!window->origin || !yk_needs_whole(run, use, device)) &&
           (!use->constant || window->bytes <= yk_largest_window(use, device));
}

/* The bytes of a window for any `items` consecutive items. */
size_t yk_window_bytes_for(const yk_use *use, size_t items);

#endif
