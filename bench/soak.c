/* Whether time grows with use: over a million runs, and with the number of scattered one-row writes. */
#include "bench.h"

enum {
    RUNS_IN_ROUND = 1000,
    ITEMS = 1024,
    WINDOW = 20 /* rounds whose median is reported */
};

static const char source[] = "kernel void add(global uint *x) { x[get_global_id(0)]++; }";

/* Seconds for each run, with the making and destroying of its buffer and kernel. */
static double time_round(yoke_manager *manager)
{
    double start = bench_now();
    yoke_buffer *buffer = NULL;
    yoke_kernel *kernel = NULL;
    bench_must(yoke_stretched_create(manager, ITEMS, sizeof(uint32_t), &buffer));
    bench_must(yoke_kernel_create(manager, source, "add", NULL, &kernel));
    yoke_arg arg = yoke_inout(buffer);
    for (size_t run = 0; run < RUNS_IN_ROUND; run++)
        bench_must((run % 8 ? yoke_run_async : yoke_run)(kernel, ITEMS, &arg, 1));
    bench_must(yoke_wait(manager));
    yoke_kernel_destroy(kernel);
    yoke_buffer_destroy(buffer);
    return (bench_now() - start) / RUNS_IN_ROUND;
}

static void time_runs(yoke_manager *manager)
{
    size_t rounds = bench_small() ? WINDOW : 1000;
    double seconds[WINDOW];
    for (size_t round = 1; round <= rounds; round++) {
        seconds[round % WINDOW] = time_round(manager);
        if (round == WINDOW || round % 250 == 0)
            bench_report(bench_median_of(seconds, WINDOW) * 1e6, "us", "a run, after %zu",
                         round * RUNS_IN_ROUND);
    }
}

static void time_scattered_writes(yoke_manager *manager, size_t writes)
{
    size_t rows = 16 * writes;
    yoke_buffer *buffer = NULL;
    yoke_kernel *kernel = NULL;
    bench_must(yoke_stretched_create(manager, rows, sizeof(uint32_t), &buffer));
    bench_must(yoke_kernel_create(manager, source, "add", NULL, &kernel));
    yoke_arg arg = yoke_inout(buffer);
    bench_must(yoke_run(kernel, rows, &arg, 1));
    double start = bench_now();
    for (uint32_t i = 0; i < writes; i++)
        bench_must(yoke_buffer_write(buffer, (uint64_t)i * 2654435761U % rows, 1, &i));
    double written = bench_now();
    bench_must(yoke_run(kernel, rows, &arg, 1));
    double ran = bench_now();
    bench_report((written - start) / (double)writes * 1e6, "us", "scattered write, each of %zu", writes);
    bench_report((ran - written) / (double)writes * 1e6, "us", "the run after them, for each of %zu", writes);
    yoke_kernel_destroy(kernel);
    yoke_buffer_destroy(buffer);
}

void bench_soak(void)
{
    yoke_manager *manager = bench_manager();
    if (bench_wanted("runs"))
        time_runs(manager);
    for (size_t writes = 10000; bench_wanted("scattered") && writes <= (bench_small() ? 10000 : 1000000);
         writes *= 10)
        time_scattered_writes(manager, writes);
    yoke_manager_destroy(manager);
}
