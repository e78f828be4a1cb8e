/* One round of a run: plan, place, drive the lanes, merge, and learn. */
#ifndef YK_RUN_ROUND_H
#define YK_RUN_ROUND_H

#include "run/state.h"

/* Works on run->items. What a lane cannot do is postponed; a failure means that no device can do them at all,
 * and that nothing of them has run. */
yoke_status yk_run_round(yk_run *run);

#endif
