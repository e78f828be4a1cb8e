/* Which devices sort, and which rows each of them gets. */
#ifndef YK_PRIMITIVES_SORT_TEAM_H
#define YK_PRIMITIVES_SORT_TEAM_H

#include "primitives/sort.h"

typedef struct yk_sort_share {
    yoke_device *device;
    yk_span rows; /* of the input, and of the result */
    bool stays;   /* the device has room to keep them between the passes, and afterwards */
} yk_sort_share;

typedef struct yk_sort_team {
    size_t count;
    size_t rounds; /* each share is sorted in so many portions */
    yk_sort_share shares[YK_MAX_DEVICES];
} yk_sort_team;

/* The quickest of: each device alone, the devices that hold the rows, and all that are strong enough. A fixed
 * split is followed, but for a few rows. */
yoke_status yk_choose_sort_team(const yk_call *call, const yk_sorting *sorting, yk_pairs from,
                                yk_sort_team *out);

/* For a team of more than one portion. call->device is the team's only device, or NULL. */
yoke_status yk_sort_in_portions(yk_call *call, const yk_sorting *sorting, const yk_sort_team *team,
                                yk_pairs from, yk_pairs *out);

#endif
