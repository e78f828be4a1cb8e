/* Planning a round: which devices take part, with which items. */
#ifndef YK_RUN_PLAN_H
#define YK_RUN_PLAN_H

#include "run/state.h"

/* Sets the active lanes, their shares and the schedule for run->items. It changes no buffer. Fails if no
 * device can do the work. */
yoke_status yk_plan_round(yk_run *run);

/* For a kernel that was never measured, while a weak device might yet help: the items for a first round,
 * whose time tells whether the rest is long enough for that. Otherwise all of run->items. */
yk_span yk_scouting_items(const yk_run *run);

static inline const yk_plan *yk_plan_of(const yk_run *run)
{
    return &run->history->balancer->plan;
}

#endif
