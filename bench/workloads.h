/* Kernels of different kinds for measuring the balancer. A config may define SLOWDOWN for a device, which
 * makes the compute-bound and the irregular one so many times slower there. */
#ifndef BENCH_WORKLOADS_H
#define BENCH_WORKLOADS_H

#include <yoke/yoke.h>

typedef enum workload_kind {
    COMPUTE,
    IRREGULAR,
    MEMORY,
    STENCIL,
    MERGE,
    TINY,
    WORKLOAD_KINDS
} workload_kind;

extern const char *const workload_names[WORKLOAD_KINDS];

/* A kernel with data of its own, and a history of its own. */
typedef struct workload {
    workload_kind kind;
    size_t items; /* a multiple of 1024 */
    yoke_manager *manager;
    yoke_kernel *kernel;
    yoke_buffer *in, *out;
    const double *weights; /* its fixed split, or NULL for the balancer's */
} workload;

void workload_open(workload *work, yoke_manager *manager, workload_kind kind, size_t items,
                   const double *weights);
void workload_close(workload *work);

/* The two halves of a bench_step. */
void workload_prepare(void *context);
void workload_run(void *context);

void workload_run_part(workload *work, size_t first, size_t count);

#endif
