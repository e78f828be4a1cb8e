/* Getting a lane ready. */
#ifndef YK_RUN_PREPARE_H
#define YK_RUN_PREPARE_H

#include "run/state.h"

/* On the run's thread, before any lane starts: windows, partials, and the rows that would otherwise have to
 * be fetched from a device that is already at work. */
yoke_status yk_lane_prepare(yk_run *run, yk_lane *lane);

#endif
