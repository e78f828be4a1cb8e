/* Planning costs about a microsecond, which shows in the shortest runs. One that is like the run before, and
 * finds all its rows in place, goes to the same device unplanned. */
#ifndef YK_RUN_REPEAT_H
#define YK_RUN_REPEAT_H

#include "run/state.h"

/* After a round that took `seconds`: notes whether its plan may serve again. */
void yk_review_repeat(const yk_run *run, double seconds);

/* Sets up the round's one lane, ready to be driven, if the last plan serves. */
bool yk_repeat_plan(yk_run *run);

#endif
