/* What a kernel's runs have taught: its analysis, its balancer and its counters. */
#ifndef YK_RUN_HISTORY_H
#define YK_RUN_HISTORY_H

#include <yoke/stats.h>

#include "access/cause.h"
#include "balance/balancer.h"
#include "memory/types.h"
#include "program/kernel.h"

/* What a run must be like to go by the last split. */
typedef struct yk_run_shape {
    yk_span items;
    size_t breadth, block, split_changes;
    size_t moves;      /* after another run has moved bytes, the same split would move them back */
    yk_devices usable; /* by the range and by failures, not by what fits */
    size_t group[3], local_bytes;
    size_t solo, has_load; /* flags, as wide as the rest so that the struct has no padding */
} yk_run_shape;

enum {
    YK_KEPT_BOUNDS = 4 /* a kernel may take turns on a matrix, its transpose and a few more */
};

typedef struct yk_kept_bounds {
    yk_key key;
    struct yk_derived *derived; /* whose address is part of the key */
    struct yk_bounds *bounds;
} yk_kept_bounds;

/* narrow.c */
typedef struct yk_narrowing {
    yk_kept_bounds kept[YK_KEPT_BOUNDS]; /* the latest first */
    double saved_seconds;                /* less those that were spent */
    uint64_t latest_version;             /* of the buffers that its runs have indexed */
} yk_narrowing;

typedef struct yk_history {
    yoke_balancer *balancer;
    yk_key key;
    struct yk_analysis *analysis; /* NULL until a run has a buffer that is not trusted */
    struct yk_derived *explained; /* what the log was last told of */
    struct yk_alone {             /* alone.c; why a run last stayed on one of several devices */
        const char *choice;       /* NULL if none has, or if the source is why */
        yk_reason source;
    } alone;
    yk_run_shape shape; /* split.c */
    yk_narrowing narrowing;
    double seconds, saved_at; /* of all its runs, and of those before the models were last stored */
    uint64_t runs;            /* account.c */
    yoke_kernel_stats stats[];
} yk_history;

/* Makes it at first need, with the models that earlier processes stored. Call it under the manager's lock. */
yoke_status yk_history_of(yoke_kernel *kernel, yk_history **out);

void yk_kept_bounds_free(yk_kept_bounds *kept);

/* Adds a run's time. The models are stored at growing intervals, as a program need not destroy its kernels.
 */
void yk_history_add_time(yk_history *history, double seconds);

#endif
