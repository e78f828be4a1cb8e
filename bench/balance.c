/* All devices together, once settled, beside each device alone. */
#include <math.h>
#include <stdlib.h>

#include "bench.h"
#include "workloads.h"

/* On rows in the host's memory, the CPU promises too little to be tried soon. */
static const double HOST_SETTLING_SECONDS = 15;

/* Once a device alone takes this many times the best, it is not measured further. */
static const double HOPELESS = 8;

static double first_device_share(const bench_step *step)
{
    workload *work = step->context;
    bench_must(yoke_kernel_reset_stats(work->kernel));
    bench_once(step);
    yoke_kernel_stats stats;
    bench_must(yoke_kernel_get_stats(work->kernel, 0, &stats));
    return 100 * (double)stats.items /
           (double)(work->kind == STENCIL ? yoke_buffer_rows(work->in) : work->items);
}

/* Leaves the rows current on the host alone, in pinned memory. */
static void prepare_on_host(void *context)
{
    workload *work = context;
    void *rows = NULL;
    workload_prepare(work);
    bench_must(yoke_buffer_map(work->in, 0, work->items, YOKE_READ_WRITE, &rows));
    bench_must(yoke_buffer_unmap(work->in));
}

static void compare(yoke_manager *manager, workload_kind kind, size_t items, bool on_host)
{
    size_t devices = yoke_manager_device_count(manager);
    workload works[BENCH_MOST_DEVICES + 1];
    bench_step steps[BENCH_MOST_DEVICES + 1];
    double seconds[BENCH_MOST_DEVICES + 1];
    size_t count = 0;
    double best = INFINITY;
    double summed_rates = 0;
    for (size_t i = 0; i <= devices; i++) {
        workload_open(&works[i], manager, kind, items, i ? bench_weights_for_only(i - 1) : NULL);
        steps[count] = (bench_step){on_host ? prepare_on_host : workload_prepare, workload_run, &works[i]};
        if (i == 0)
            bench_settle(&steps[0], on_host ? HOST_SETTLING_SECONDS : BENCH_SETTLING_SECONDS);
        bench_once(&steps[count]);
        double second_run = bench_once(&steps[count]);
        best = fmin(best, second_run);
        summed_rates += second_run > HOPELESS * best ? 1 / second_run : 0;
        count += second_run <= HOPELESS * best;
    }
    bench_side_by_side(steps, count, seconds);
    best = count > 1 ? INFINITY : best;
    for (size_t i = 1; i < count; i++) {
        best = fmin(best, seconds[i]);
        summed_rates += 1 / seconds[i];
    }
    bench_report(seconds[0] / best, "x",
                 "%s%s, %zu items: time over the best device's (%.4g ms, %.2f of the summed rates, %.0f %% "
                 "on device 0)",
                 workload_names[kind], on_host ? " from the host" : "", items, seconds[0] * 1e3,
                 1 / seconds[0] / summed_rates, first_device_share(&steps[0]));
    for (size_t i = 0; i <= devices; i++)
        workload_close(&works[i]);
}

void bench_balance(void)
{
    /* Powers of two of the items, for machines without and with a GPU. */
    static const int sizes[WORKLOAD_KINDS][2][3] = {
        [COMPUTE] = {{12, 16, 19}, {14, 20, 25}}, [IRREGULAR] = {{12, 16, 19}, {14, 20, 25}},
        [MEMORY] = {{16, 21, 25}, {16, 22, 28}},  [STENCIL] = {{16, 20, 24}, {16, 22, 27}},
        [MERGE] = {{16, 20, 24}, {16, 22, 28}},   [TINY] = {{10, 12, 14}, {10, 12, 14}}};
    yoke_manager *manager = bench_manager();
    bool gpu = bench_has_gpu(manager);
    for (workload_kind kind = 0; kind < WORKLOAD_KINDS; kind++)
        for (size_t i = 0; i < (bench_small() ? 1 : 3) && bench_wanted(workload_names[kind]); i++)
            compare(manager, kind, (size_t)1 << sizes[kind][gpu][i], false);
    if (gpu && bench_wanted("host"))
        compare(manager, MERGE, (size_t)1 << (bench_small() ? 16 : 28), true);
    yoke_manager_destroy(manager);
}
