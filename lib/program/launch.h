/* Launching some items of a run on one device, so that the kernel sees what it would see on one device. */
#ifndef YK_PROGRAM_LAUNCH_H
#define YK_PROGRAM_LAUNCH_H

#include "base/span.h"
#include "program/kernel.h"

/* A buffer argument as the device holds it. */
typedef struct yk_binding {
    cl_mem memory; /* NULL for a buffer of no rows */
    size_t origin; /* which byte of the whole buffer is its byte 0; a multiple of 128 that may wrap */
} yk_binding;

typedef struct yk_launch {
    /* Normalised: `dimensions` is 1 to 3, unused sizes are 1, and `group` is all zero or all set, as the user
     * or the kernel fixed it. */
    const yoke_range *range;
    yk_span items; /* global ids in the split dimension; not empty; a fixed group is never cut */
    const yoke_arg *args;
    const yk_binding *bindings; /* one for each argument; read only for buffers */
    size_t arg_count;
    size_t offset[3]; /* the global offsets of the dimensions that are not split; that one has range->first */
} yk_launch;

/* A launch is a body of full work-groups with, where the group size is Yoke's choice, a few single items on
 * either side. Each of those is a part, and so is each piece of a body that is too long for a driver. */
typedef struct yk_launch_part {
    struct yk_variant *variant;
    unsigned dimensions;
    bool cold; /* something was built, or the driver may compile at this launch: its time means little */
    size_t items;
    size_t offset[3], size[3], group[3];
} yk_launch_part;

/* The work-group size along the split dimension that a launch of `range` will use on the device. Pieces are
 * best cut at multiples of it from range->first. Cheap. */
size_t yk_launch_granule(const yoke_kernel *kernel, const yoke_device *device, const yoke_range *range);

/* Fails if the range's work-group, or the kernel's local memory with `local_bytes` more, is over the device's
 * limits. */
yoke_status yk_launch_check_limits(const yoke_kernel *kernel, const yoke_device *device,
                                   const yoke_range *range, size_t local_bytes);

/* Fails if no device that the range allows has built the user's kernel and passes that check. It needs no
 * lock. */
yoke_status yk_launch_check_possible(const yoke_kernel *kernel, const yoke_range *range, size_t local_bytes);

/* If the target may_shift, builds its entry, and on success sets can_shift. Call it under the manager's lock,
 * when a run would gain by windows. A failure leaves the target to whole buffers. */
void yk_launch_try_shift(yoke_kernel *kernel, const yoke_device *device, const yoke_range *range);

/* Describes the first part of the launch, building what is not built yet. Call it under the manager's lock. A
 * build that fails gives YOKE_ERROR_BUILD and sets the target's exclusion. */
yoke_status yk_launch_prepare(yoke_kernel *kernel, yoke_device *device, const yk_launch *launch,
                              yk_launch_part *out);

/* A part stays valid until the next call of that, or while it is retained. Call these under the manager's
 * lock. */
void yk_launch_part_retain(const yk_launch_part *part);
void yk_launch_part_release(const yk_launch_part *part);

/* Sets the arguments and enqueues on the device's queue. It does not flush or wait. Call it within
 * yk_driver_lock, on one thread at a time for each device. `event` may be NULL. */
yoke_status yk_launch_issue(const yk_launch_part *part, const yoke_arg *args, const yk_binding *bindings,
                            yk_events after, cl_event *event);

#endif
