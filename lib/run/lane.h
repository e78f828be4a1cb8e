/* Driving one device through a round. */
#ifndef YK_RUN_LANE_H
#define YK_RUN_LANE_H

#include "run/state.h"

/* Runs pieces until none is left that the lane should take. Failures go to yk_lane_fail. */
void yk_lane_drive(yk_run *run, size_t lane_index);

#endif
