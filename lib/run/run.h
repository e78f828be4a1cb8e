/* Runs beyond the public ones. */
#ifndef YK_RUN_RUN_H
#define YK_RUN_RUN_H

#include <yoke/run.h>

/* Far above any run that would end, and low enough for arithmetic on items and rows not to overflow. */
#define YK_MAX_ITEMS ((size_t)1 << 48)

/* What OpenCL allows a launch beyond a yoke_range, whose `first` is then 0. No argument of such a run is
 * declared. */
typedef struct yk_run_extras {
    size_t offset[3];      /* the global offsets; at most YK_MAX_ITEMS */
    bool may_read_outside; /* programs read past a buffer's end and drop the value, and drivers let them */
} yk_run_extras;

/* As yoke_run_range and its queued form. `extras` may be NULL. */
yoke_status yk_run_with(yoke_kernel *kernel, const yoke_range *range, const yk_run_extras *extras,
                        const yoke_arg *args, size_t arg_count);
yoke_status yk_run_with_async(yoke_kernel *kernel, const yoke_range *range, const yk_run_extras *extras,
                              const yoke_arg *args, size_t arg_count);

#endif
