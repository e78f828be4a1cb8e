/* How near the first runs come to the sum of the devices' rates, beside an even split, a queue of fixed
 * chunks and the best fixed split. bench/unlike.json makes one device slower. */
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#include "bench.h"
#include "workloads.h"

enum {
    CHUNKS = 32,
    REPEATS = 5,
    EARLY_RUNS = 3,
    FIXED_SPLITS = 10
};

/* Each device, through a manager of its own, takes the next chunk when it is free. */
typedef struct chunk_queue {
    size_t devices;
    atomic_size_t next_chunk, next_worker;
    workload works[BENCH_MOST_DEVICES];
} chunk_queue;

static void *take_chunks(void *context)
{
    chunk_queue *queue = context;
    workload *work = &queue->works[queue->next_worker++];
    for (size_t chunk; (chunk = queue->next_chunk++) < CHUNKS;)
        workload_run_part(work, chunk * work->items / CHUNKS, work->items / CHUNKS);
    return NULL;
}

static void run_queue(void *context)
{
    chunk_queue *queue = context;
    pthread_t threads[BENCH_MOST_DEVICES];
    size_t started = 0;
    queue->next_chunk = queue->next_worker = 0;
    while (started + 1 < queue->devices && pthread_create(&threads[started], NULL, take_chunks, queue) == 0)
        started++;
    take_chunks(queue);
    while (started)
        pthread_join(threads[--started], NULL);
}

static double queue_seconds(size_t devices, workload_kind kind, size_t items)
{
    chunk_queue queue = {.devices = devices};
    for (size_t i = 0; i < devices; i++)
        workload_open(&queue.works[i], bench_manager(), kind, items, bench_weights_for_only(i));
    double seconds = bench_median(NULL, run_queue, &queue);
    for (size_t i = 0; i < devices; i++) {
        workload_close(&queue.works[i]);
        yoke_manager_destroy(queue.works[i].manager);
    }
    return seconds;
}

static double fixed_seconds(workload *work, const double *weights)
{
    work->weights = weights;
    return bench_median(workload_prepare, workload_run, work);
}

/* By the measured rates, and for two devices also by trying cuts. */
static double best_fixed_seconds(workload *work, const double *rates)
{
    double best = fixed_seconds(work, rates);
    for (int i = 1; yoke_manager_device_count(work->manager) == 2 && !bench_small() && i < FIXED_SPLITS; i++)
        best = fmin(best, fixed_seconds(work, (double[]){i, FIXED_SPLITS - i}));
    return best;
}

/* Or the first run would wait for clang. */
static void read_source(const workload *work)
{
    yoke_arg args[] = {yoke_in(work->in), yoke_out(work->out), yoke_value(&(uint32_t){1}, sizeof(uint32_t))};
    FILE *nowhere = fopen("/dev/null", "w");
    bench_must(yoke_kernel_print_accesses(work->kernel, &(yoke_range){.size = {1}}, args, 3, nowhere));
    fclose(nowhere);
}

/* Each repeat is a kernel that Yoke has never run. The driver has, so the median holds no compile time. */
static void report_early_runs(yoke_manager *manager, workload_kind kind, size_t items, double ideal)
{
    double seconds[EARLY_RUNS][REPEATS];
    for (size_t repeat = 0; repeat < REPEATS; repeat++) {
        workload work;
        workload_open(&work, manager, kind, items, NULL);
        read_source(&work);
        for (size_t run = 0; run < EARLY_RUNS; run++)
            seconds[run][repeat] = bench_once(&(bench_step){NULL, workload_run, &work});
        workload_close(&work);
    }
    for (size_t run = 0; run < EARLY_RUNS; run++)
        bench_report(ideal / bench_median_of(seconds[run], REPEATS), "of sum", "%s: Yoke's run %zu",
                     workload_names[kind], run + 1);
}

static void measure(yoke_manager *manager, workload_kind kind, size_t items)
{
    size_t devices = yoke_manager_device_count(manager);
    double rates[BENCH_MOST_DEVICES];
    double even[BENCH_MOST_DEVICES];
    double summed = 0;
    workload work;
    workload_open(&work, manager, kind, items, NULL);
    for (size_t i = 0; i < devices; i++) {
        summed += rates[i] = 1 / fixed_seconds(&work, bench_weights_for_only(i));
        even[i] = 1;
        bench_report(1e3 / rates[i], "ms", "%s: device %zu alone", workload_names[kind], i);
    }
    report_early_runs(manager, kind, items, 1 / summed);
    bench_report(1 / summed / fixed_seconds(&work, even), "of sum", "%s: even split", workload_names[kind]);
    bench_report(1 / summed / queue_seconds(devices, kind, items), "of sum", "%s: queue of %d chunks",
                 workload_names[kind], CHUNKS);
    bench_report(1 / summed / best_fixed_seconds(&work, rates), "of sum", "%s: best fixed split",
                 workload_names[kind]);
    workload_close(&work);
}

void bench_unlike(void)
{
    yoke_manager *manager = bench_manager();
    for (workload_kind kind = COMPUTE; kind <= IRREGULAR && yoke_manager_device_count(manager) > 1; kind++)
        if (bench_wanted(workload_names[kind]))
            measure(manager, kind, (size_t)1 << (bench_small() ? 12 : 19));
    yoke_manager_destroy(manager);
}
