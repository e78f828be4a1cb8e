/* What a run does about failures. Any of its threads may call these. */
#ifndef YK_RUN_RECOVERY_H
#define YK_RUN_RECOVERY_H

#include "run/state.h"

/* Leaves the items to a later round. */
void yk_postpone(yk_run *run, yk_span items);

/* Gives the items up for the cause in yoke_last_error(): the rows that they were to write are lost. */
void yk_abandon(yk_run *run, yk_span items, yoke_status status);

/* Stops the lane for the cause in yoke_last_error(), and postpones the items that it has not begun. */
void yk_lane_fail(yk_run *run, size_t lane_index, yoke_status status);

/* Between rounds: a device that ran out of memory will be asked for less, and any other that failed is left
 * out. */
void yk_draw_consequences(yk_run *run, yk_lane *lane);

/* Whether items can be run again from the start, merges aside: they update no row in place. */
bool yk_is_repeatable(const yk_request *request);

#endif
