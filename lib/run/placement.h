/* Giving the lanes of an assignment their windows. */
#ifndef YK_RUN_PLACEMENT_H
#define YK_RUN_PLACEMENT_H

#include "run/types.h"

typedef enum yk_placement_cost {
    YK_PLACED_AT_ONCE,
    YK_STREAMS,    /* planning its pieces will wait for the earlier ones */
    YK_MOVES_BYTES /* placing it waits, and nothing may be in flight */
} yk_placement_cost;

yk_placement_cost yk_cost_of_placement(const yk_assignment *work);

/* On failure `culprit` is the device that could not be given them. */
yoke_status yk_place_lanes(const yk_assignment *work, yoke_device **culprit);

#endif
