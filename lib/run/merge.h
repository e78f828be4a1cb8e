/* Merges on several devices: each updates a partial result that starts as the identity, and the host combines
 * them with what the buffer held. */
#ifndef YK_RUN_MERGE_H
#define YK_RUN_MERGE_H

#include "run/state.h"

/* Before the lanes start. */
yoke_status yk_partials_open(const yk_run *run, yk_lane *lane);

/* On the lane's thread, before its first piece and after its last. */
yoke_status yk_partials_reset(const yk_run *run, yk_lane *lane);
yoke_status yk_partials_fetch(const yk_run *run, yk_lane *lane);

/* After all lanes, for each in device order, which keeps rounding the same from run to run. */
void yk_partials_close(yk_run *run, yk_lane *lane);

#endif
