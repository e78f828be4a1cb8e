/* Driving one device through a round. */
#ifndef YK_RUN_LANE_H
#define YK_RUN_LANE_H

#include "run/state.h"

/* On the run's thread, before any lane starts: windows, partials, and the rows that would otherwise have to
 * be fetched from a device that is already at work. */
yoke_status yk_lane_prepare(yk_run *run, yk_lane *lane);

/* Runs pieces until none is left that the lane should take. Failures go to yk_lane_fail. */
void yk_lane_drive(yk_run *run, size_t lane_index);

#endif
