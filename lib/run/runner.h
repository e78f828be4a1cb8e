/* Starting runs. Call these under the manager's lock. */
#ifndef YK_RUN_RUNNER_H
#define YK_RUN_RUNNER_H

#include "run/types.h"

/* Takes the run over, unless it is `declined` because it would have to wait and may not. A failure that is
 * returned has not been told to anyone else. For a waiting caller the run is over when this returns. */
yoke_status yk_run_start(yk_run *run, yk_caller caller, bool may_wait, bool *declined);

/* The same for a queued job, whose failure goes to yoke_wait. */
void yk_run_start_queued(yk_run *run);

/* Waits for everything in flight, and returns the first failure of the runs that a primitive has queued. */
yoke_status yk_runs_finish(yoke_manager *manager);

#endif
