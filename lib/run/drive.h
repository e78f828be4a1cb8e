/* Going through the shares of an assignment, piece by piece. Both ways stop at the first sign of a failure,
 * and leave the items that they have not planned to the recovery. */
#ifndef YK_RUN_DRIVE_H
#define YK_RUN_DRIVE_H

#include "run/types.h"

/* Plans every share. It waits only to keep the commands in flight bounded. The last are not yet submitted. */
void yk_drive_shares(const yk_assignment *work);

/* Hands out pieces as devices finish theirs, and returns when all are done. */
void yk_drive_adaptively(const yk_assignment *work);

static inline size_t yk_most_in_flight(const yoke_manager *manager)
{
    return (manager->device_count + 1) * YK_COMMANDS_PER_DEVICE;
}

#endif
