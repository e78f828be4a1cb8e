/* The fixed cost of a step on several GPUs, beside hand-written OpenCL. Queues of one device stand in for the
 * GPUs. They share its link and its driver's lock, so this shows overhead, not scaling. */
#include "several.h"

#include <stdlib.h>
#include <string.h>

#include "bench.h"

enum {
    ROUNDS = 7,
    SCATTER = 7919
};

static const char source[] =
    "#define I get_global_id(0)\n"
    "kernel void bump(global uint *x) { x[I] += 1; }\n"
    "kernel void blur(global const uint *a, global uint *b, ulong n)\n"
    "{ size_t at = get_global_id(1) * 1024 + I;\n"
    "  b[at] = a[at >= 1024 ? at - 1024 : at] + 2 * a[at + 1024 < n ? at + 1024 : at]; }\n"
    "kernel void tally(global const uint *x, global const uint *limits, global uint *counts)\n"
    "{ if (x[I] >= limits[I % 1024]) atomic_inc(counts + I % 1024); }\n"
    "kernel void pick(global const uint *a, global uint *b, ulong n) { b[I] = a[I * 7919 % n] + 1; }\n";

static const struct {
    const char *name, *kernel, *what;
    size_t items, steps;
} cases[STEP_KINDS] = {
    [WAITED] = {"waited", "bump", "run and wait", 1 << 18, 200},
    [QUEUED] = {"queued", "bump", "queued", 1 << 18, 400},
    [HALO] = {"halo", "blur", "queued stencil with a halo", 1 << 18, 200},
    [MERGED] = {"merge", "tally", "write 4 KiB, run, merge, read", 1 << 18, 100},
    [GATHERED] = {"gather", "pick", "each device reads what all wrote", 1 << 24, 4},
};

typedef struct with_yoke {
    const job *work;
    yoke_manager *manager;
    yoke_kernel *kernel;
    yoke_buffer *arrays[2], *limits, *counts;
    size_t rows;
    cl_uint result[BINS];
} with_yoke;

static void open_yoke(with_yoke *self, const job *work, yoke_manager *manager)
{
    size_t width = work->kind == HALO ? GRID_WIDTH : 1;
    *self = (with_yoke){.work = work, .manager = manager, .rows = work->items / width};
    bench_must(yoke_kernel_create(manager, source, work->kernel, NULL, &self->kernel));
    for (size_t i = 0; i < 2; i++) {
        if (work->kind == GATHERED)
            bench_must(yoke_cloned_create(manager, self->rows, sizeof(cl_uint), &self->arrays[i]));
        else
            bench_must(yoke_stretched_create(manager, self->rows, width * sizeof(cl_uint), &self->arrays[i]));
    }
    bench_must(yoke_cloned_create(manager, BINS, sizeof(cl_uint), &self->limits));
    bench_must(yoke_cloned_create(manager, BINS, sizeof(cl_uint), &self->counts));
}

static void close_yoke(with_yoke *self)
{
    yoke_buffer_destroy(self->arrays[0]);
    yoke_buffer_destroy(self->arrays[1]);
    yoke_buffer_destroy(self->limits);
    yoke_buffer_destroy(self->counts);
    yoke_kernel_destroy(self->kernel);
}

static void merge_with_yoke(with_yoke *self)
{
    yoke_arg args[] = {yoke_in(self->arrays[0]), yoke_in(self->limits),
                       yoke_merge(self->counts, YOKE_U32, YOKE_SUM)};
    bench_must(yoke_buffer_write(self->limits, 0, BINS, self->work->values));
    bench_must(yoke_buffer_clear(self->counts, 0, BINS));
    bench_must(yoke_run(self->kernel, self->rows, args, 3));
    bench_must(yoke_buffer_read(self->counts, 0, BINS, self->result));
}

static void exchange_with_yoke(with_yoke *self, size_t from)
{
    cl_ulong items = self->work->items;
    yoke_arg args[] = {yoke_in(self->arrays[from]), yoke_out(self->arrays[1 - from]),
                       yoke_value(&items, sizeof items)};
    yoke_range range = {.size = {self->rows}};
    if (self->work->kind == HALO) {
        range = (yoke_range){.dimensions = 2, .split = 1, .size = {GRID_WIDTH, self->rows}};
        args[0] = yoke_halo(args[0], 1);
    }
    bench_must(yoke_run_range_async(self->kernel, &range, args, 3));
}

static void run_yoke(void *context)
{
    with_yoke *self = context;
    step_kind kind = self->work->kind;
    for (size_t step = 0; step < self->work->steps; step++) {
        if (kind == WAITED)
            bench_must(yoke_run(self->kernel, self->rows, (yoke_arg[]){yoke_inout(self->arrays[0])}, 1));
        else if (kind == QUEUED)
            bench_must(
                yoke_run_async(self->kernel, self->rows, (yoke_arg[]){yoke_inout(self->arrays[0])}, 1));
        else if (kind == MERGED)
            merge_with_yoke(self);
        else
            exchange_with_yoke(self, step % 2);
    }
    bench_must(yoke_wait(self->manager));
}

static cl_uint next_value(const job *work, const cl_uint *values, size_t at)
{
    if (work->kind == GATHERED)
        return values[at * SCATTER % work->items] + 1;
    if (work->kind != HALO)
        return values[at] + 1;
    size_t above = at >= GRID_WIDTH ? at - GRID_WIDTH : at;
    size_t below = at + GRID_WIDTH < work->items ? at + GRID_WIDTH : at;
    return values[above] + 2 * values[below];
}

/* What one batch makes of the job's values, by the host. */
static cl_uint *expected_result(const job *work)
{
    size_t bytes = work->items * sizeof(cl_uint);
    cl_uint *arrays[2] = {bench_random_bytes(bytes), bench_random_bytes(bytes)};
    if (work->kind == MERGED) {
        memset(arrays[0], 0, bytes);
        for (size_t at = 0; at < work->items; at++)
            arrays[0][at % BINS] += work->values[at] >= work->values[at % BINS];
    } else {
        memcpy(arrays[0], work->values, bytes);
        for (size_t step = 0; step < work->steps; step++)
            for (size_t at = 0; at < work->items; at++)
                arrays[1 - step % 2][at] = next_value(work, arrays[step % 2], at);
    }
    free(arrays[1]);
    return arrays[0];
}

static void load(with_yoke *yoke, by_hand *hand)
{
    bench_must(yoke_buffer_write(yoke->arrays[0], 0, yoke->rows, yoke->work->values));
    by_hand_load(hand);
}

static void verify(with_yoke *yoke, by_hand *hand, const cl_uint *expected)
{
    const job *work = yoke->work;
    size_t bytes = (work->kind == MERGED ? BINS : work->items) * sizeof(cl_uint);
    cl_uint *result = bench_random_bytes(bytes);
    load(yoke, hand);
    run_yoke(yoke);
    if (work->kind == MERGED)
        memcpy(result, yoke->result, bytes);
    else
        bench_must(yoke_buffer_read(yoke->arrays[0], 0, yoke->rows, result));
    bench_verify(memcmp(result, expected, bytes) == 0, cases[work->kind].what);
    yoke_kernel_stats last;
    bench_must(yoke_kernel_get_stats(yoke->kernel, work->queue_count - 1, &last));
    bench_verify(last.items > 0 || bench_small(), "the split between the queues");
    by_hand_run(hand);
    by_hand_read(hand, result);
    bench_verify(memcmp(result, expected, bytes) == 0, "hand-written OpenCL");
    free(result);
}

static void compare(const job *work, yoke_manager *manager, const cl_uint *expected)
{
    with_yoke yoke;
    open_yoke(&yoke, work, manager);
    by_hand *hand = by_hand_open(work);
    load(&yoke, hand);
    double seconds[2][ROUNDS];
    for (size_t round = 0; round <= ROUNDS; round++) { /* the last takes the place of the warm-up */
        seconds[0][round % ROUNDS] = bench_once(&(bench_step){NULL, run_yoke, &yoke}) / (double)work->steps;
        seconds[1][round % ROUNDS] = bench_once(&(bench_step){NULL, by_hand_run, hand}) / (double)work->steps;
    }
    verify(&yoke, hand, expected);
    double ours = bench_median_of(seconds[0], ROUNDS);
    double theirs = bench_median_of(seconds[1], ROUNDS);
    bench_report(ours / theirs, "x", "%s, %zu queues: time over hand-written OpenCL's (%.1f us, %.1f us)",
                 cases[work->kind].what, work->queue_count, ours * 1e6, theirs * 1e6);
    by_hand_close(hand);
    close_yoke(&yoke);
}

static yoke_manager *adopt_evenly(const raw_device *devices, size_t count)
{
    cl_command_queue queues[MOST_QUEUES] = {NULL};
    double weights[MOST_QUEUES];
    for (size_t i = 0; i < count; i++) {
        queues[i] = devices[i].queue;
        weights[i] = 1;
    }
    yoke_manager *manager = NULL;
    bench_must(yoke_manager_adopt(queues, count, NULL, &manager));
    if (count > 1)
        bench_must(yoke_manager_set_split(manager, weights, count));
    return manager;
}

static void measure(step_kind kind, const raw_device *queues)
{
    size_t items = bench_small() ? 16 * GRID_WIDTH : cases[kind].items;
    cl_uint *values = bench_random_bytes(items * sizeof *values);
    job work = {
        kind, bench_small() ? 4 : cases[kind].steps, items, source, cases[kind].kernel, values, queues, 1};
    cl_uint *expected = expected_result(&work);
    for (; work.queue_count <= MOST_QUEUES; work.queue_count *= 2) {
        yoke_manager *manager = adopt_evenly(queues, work.queue_count);
        compare(&work, manager, expected);
        yoke_manager_destroy(manager);
    }
    free(expected);
    free(values);
}

/* Several queues sort each key twice, and copy it four times. */
static void measure_sort(const raw_device *queues)
{
    double alone = 0;
    for (size_t count = 1; count <= MOST_QUEUES; count *= 2) {
        yoke_manager *manager = adopt_evenly(queues, count);
        double seconds = bench_sort_seconds(manager);
        if (count == 1)
            alone = seconds;
        else
            bench_report(seconds / alone, "x", "sort, %zu queues: time over one queue's (%.4g ms, %.4g ms)",
                         count, seconds * 1e3, alone * 1e3);
        yoke_manager_destroy(manager);
    }
}

void bench_several(void)
{
    yoke_manager *manager = bench_manager();
    raw_device queues[MOST_QUEUES];
    for (size_t i = 0; i < MOST_QUEUES; i++)
        queues[i] = raw_open(yoke_manager_device(manager, 0));
    for (step_kind kind = 0; kind < STEP_KINDS; kind++)
        if (bench_wanted(cases[kind].name))
            measure(kind, queues);
    if (bench_wanted("sort"))
        measure_sort(queues);
    for (size_t i = 0; i < MOST_QUEUES; i++)
        raw_close(&queues[i]);
    yoke_manager_destroy(manager);
}
