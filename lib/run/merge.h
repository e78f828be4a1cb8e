/* Buffers that several devices write at once. Each device has a partial result: for a merge it starts as the
 * identity, and for scattered writes as a copy. The host combines them with what the buffer held, in device
 * order, which keeps rounding the same from run to run. */
#ifndef YK_RUN_MERGE_H
#define YK_RUN_MERGE_H

#include "run/types.h"

/* Takes the partial results, if the assignment has any. On failure `culprit` is the device without room, or
 * NULL. */
yoke_status yk_merge_open(const yk_assignment *work, yoke_device **culprit);

yk_block *yk_partial_of(const yk_run *run, const yoke_device *device, const yk_use *use);

/* Adds the commands before a device's first piece, and after every device's last. */
yoke_status yk_merge_plan_reset(yk_run *run, const yoke_device *device);
yoke_status yk_merge_plan_combine(yk_run *run);

/* Told of each launch that has run and each combine that counts. */
void yk_merge_note(yk_run *run, const yk_command *command);

/* Whether all that the devices did has reached the buffers. */
bool yk_merge_is_complete(const yk_run *run);

/* With nothing in flight: combines the partial results that are sound. The items of the others are postponed,
 * or if they cannot be repeated, the merged buffers are lost. Then it closes. */
void yk_merge_salvage(yk_run *run);

void yk_merge_close(yk_run *run);

#endif
