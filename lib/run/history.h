/* What a kernel's runs have taught: its balancer and its counters. */
#ifndef YK_RUN_HISTORY_H
#define YK_RUN_HISTORY_H

#include <yoke/stats.h>

#include "balance/balancer.h"
#include "program/kernel.h"

/* What a run must be like to go by the last plan. */
typedef struct yk_repeat {
    size_t left; /* how many more may */
    yoke_device *device, *pinned;
    size_t breadth, split_changes;
} yk_repeat;

typedef struct yk_history {
    yoke_balancer *balancer;
    yk_key key;
    yk_repeat repeat;
    bool went_as_planned;     /* in the last round, each device did about its share */
    double seconds, saved_at; /* of all its runs, and of those before the models were last stored */
    /* Of the launches since the last that was waited for and measured: */
    size_t unmeasured_runs;
    double unmeasured_seconds;
    yoke_kernel_stats stats[];
} yk_history;

/* Makes it at first need, with the models that earlier processes stored. Call it within a turn. */
yoke_status yk_history_of(yoke_kernel *kernel, yk_history **out);

/* Adds a run's time. The models are stored at growing intervals, as a program need not destroy its kernels.
 */
void yk_history_add_time(yk_history *history, double seconds);

#endif
