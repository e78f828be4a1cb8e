/* Counters: who did the work, and what it cost. Reading them waits for queued work. */
#ifndef YOKE_STATS_H
#define YOKE_STATS_H

#include <stdio.h>

#include <yoke/status.h>
#include <yoke/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What one device did for one kernel since the kernel was made or its counters were reset. */
typedef struct yoke_kernel_stats {
    uint64_t runs; /* that the device took part in */
    uint64_t launches;
    uint64_t items;
    uint64_t bytes_moved;  /* to and from the device during the kernel's runs */
    double kernel_seconds; /* short queued runs count with their predicted time */
    double idle_seconds;   /* within its runs, neither computing nor moving rows */
} yoke_kernel_stats;

/* `device` is its number in the kernel's manager. */
yoke_status yoke_kernel_get_stats(yoke_kernel *kernel, size_t device, yoke_kernel_stats *out);

/* Sets the counters to zero. What the balancer has learnt stays. */
yoke_status yoke_kernel_reset_stats(yoke_kernel *kernel);

/* Prints the counters as a table with one line for each device. YOKE_ERROR_FILE if the stream fails. */
yoke_status yoke_kernel_print_stats(yoke_kernel *kernel, FILE *stream);

/* Totals since the manager was made. A device that works in the host's memory neither moves nor allocates
 * rows. */
typedef struct yoke_device_stats {
    uint64_t bytes_uploaded;
    uint64_t bytes_downloaded;
    uint64_t bytes_allocated; /* now */
    uint64_t peak_bytes_allocated;
} yoke_device_stats;

/* Shows what a loop moves, and how much of the budget it takes. */
yoke_status yoke_device_get_stats(yoke_device *device, yoke_device_stats *out);

#ifdef __cplusplus
}
#endif

#endif
