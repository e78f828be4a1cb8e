/* The cost of a run on resident data, beside raw OpenCL on the first device. */
#include <math.h>
#include <time.h>

#include "bench.h"
#include "raw.h"

enum {
    QUEUED = 1000,
    GROUP = 256,
    SHIFTS = 1024 /* far more than Yoke remembers */
};

static const char source[] =
    "kernel void empty(global float *x, uint steps) {}\n"
    "kernel void spin(global float *x, uint steps)\n"
    "{ float v = x[get_global_id(0)];\n"
    "  for (uint i = 0; i < steps; i++) v = v * 0.999f + 0.5f;\n"
    "  x[get_global_id(0)] = v; }\n"
    "kernel void count(global uint *x, uint shift) { x[get_global_id(0) + shift]++; }\n";

typedef struct both {
    const char *name;
    size_t items;
    cl_uint steps;
    yoke_manager *manager;
    yoke_kernel *kernel;
    yoke_buffer *buffer;
    raw_device raw;
    cl_kernel raw_kernel;
    cl_mem raw_buffer;
} both;

static void open_both(both *b)
{
    bench_must(yoke_kernel_create(b->manager, source, b->name, NULL, &b->kernel));
    bench_must(yoke_stretched_create(b->manager, b->items, sizeof(float), &b->buffer));
    b->raw = raw_open(yoke_manager_device(b->manager, 0));
    b->raw_kernel = raw_kernel(&b->raw, source, b->name);
    b->raw_buffer = raw_buffer(&b->raw, b->items * sizeof(float));
    raw_must(clEnqueueFillBuffer(b->raw.queue, b->raw_buffer, &(float){0}, sizeof(float), 0,
                                 b->items * sizeof(float), 0, NULL, NULL));
    raw_must(clSetKernelArg(b->raw_kernel, 0, sizeof(cl_mem), &b->raw_buffer));
}

static void close_both(both *b)
{
    clReleaseMemObject(b->raw_buffer);
    clReleaseKernel(b->raw_kernel);
    raw_close(&b->raw);
    yoke_buffer_destroy(b->buffer);
    yoke_kernel_destroy(b->kernel);
    yoke_manager_destroy(b->manager);
}

static void raw_launches(both *b, int count)
{
    raw_must(clSetKernelArg(b->raw_kernel, 1, sizeof b->steps, &b->steps));
    for (int i = 0; i < count; i++)
        raw_must(clEnqueueNDRangeKernel(b->raw.queue, b->raw_kernel, 1, NULL, &b->items, &(size_t){GROUP}, 0,
                                        NULL, NULL));
    raw_must(clFinish(b->raw.queue));
}

static void raw_waited(void *context)
{
    raw_launches(context, 1);
}

static void raw_queued(void *context)
{
    raw_launches(context, QUEUED);
}

static void launch(both *b, yoke_status (*run)(yoke_kernel *, const yoke_range *, const yoke_arg *, size_t))
{
    yoke_arg args[] = {yoke_inout(b->buffer), yoke_value(&b->steps, sizeof b->steps)};
    bench_must(run(b->kernel, &(yoke_range){.size = {b->items}, .group = {GROUP}}, args, 2));
}

static void waited(void *context)
{
    launch(context, yoke_run_range);
}

static void queued(void *context)
{
    both *b = context;
    for (int i = 0; i < QUEUED; i++)
        launch(b, yoke_run_range_async);
    bench_must(yoke_wait(b->manager));
}

static void report_starpu(const both *b, double scale, const char *unit, const char *what)
{
    double seconds = bench_small() ? 0 : starpu_seconds(&b->raw, source, b->name, b->items, b->steps);
    if (seconds > 0)
        bench_report(seconds * scale, unit, "%s: StarPU", what);
}

static void measure_empty(void)
{
    both b = {.name = "empty", .items = GROUP, .manager = bench_manager()};
    open_both(&b);
    bench_step steps[] = {
        {NULL, waited, &b}, {NULL, raw_waited, &b}, {NULL, queued, &b}, {NULL, raw_queued, &b}};
    double seconds[4];
    bench_side_by_side(steps, 4, seconds);
    bench_report(seconds[0] * 1e6, "us", "empty kernel, run and wait");
    bench_report(seconds[1] * 1e6, "us", "empty kernel, run and wait: raw OpenCL");
    report_starpu(&b, 1e6, "us", "empty kernel, run and wait");
    bench_report(seconds[2] * 1e6 / QUEUED, "us", "empty kernel, queued");
    bench_report(seconds[3] * 1e6 / QUEUED, "us", "empty kernel, queued: raw OpenCL");
    close_both(&b);
}

/* A kernel's runs under one way to pass its buffer. */
typedef struct counting {
    const char *name;
    bool trusted, moves;
    yoke_manager *manager;
    yoke_kernel *kernel;
    yoke_buffer *buffer;
    uint32_t runs;
} counting;

static void count(counting *c,
                  yoke_status (*run)(yoke_kernel *, const yoke_range *, const yoke_arg *, size_t))
{
    uint32_t shift = c->moves ? c->runs % SHIFTS : 0;
    yoke_arg args[] = {c->trusted ? yoke_trusted(yoke_inout(c->buffer)) : yoke_buffer_arg(c->buffer),
                       yoke_value(&shift, sizeof shift)};
    bench_must(run(c->kernel, &(yoke_range){.size = {GROUP}, .group = {GROUP}}, args, 2));
    c->runs++;
}

static void count_waited(void *context)
{
    count(context, yoke_run_range);
}

static void count_queued(void *context)
{
    counting *c = context;
    for (int i = 0; i < QUEUED; i++)
        count(c, yoke_run_range_async);
    bench_must(yoke_wait(c->manager));
}

static void close_counting(counting *c)
{
    uint32_t counts[GROUP + SHIFTS];
    size_t total = 0;
    bench_must(yoke_buffer_read(c->buffer, 0, GROUP + SHIFTS, counts));
    for (size_t i = 0; i < GROUP + SHIFTS; i++)
        total += counts[i];
    bench_verify(total == (size_t)c->runs * GROUP, c->name);
    yoke_buffer_destroy(c->buffer);
    yoke_kernel_destroy(c->kernel);
}

static void measure_deriving(void)
{
    counting ways[] = {{.name = "trusted", .trusted = true},
                       {.name = "nothing declared"},
                       {.name = "nothing declared, and a new offset each time", .moves = true}};
    enum {
        WAYS = sizeof ways / sizeof *ways
    };
    yoke_manager *manager = bench_manager();
    bench_step steps[2 * WAYS];
    double seconds[2 * WAYS];
    for (size_t i = 0; i < WAYS; i++) {
        ways[i].manager = manager;
        bench_must(yoke_kernel_create(manager, source, "count", NULL, &ways[i].kernel));
        bench_must(yoke_stretched_create(manager, GROUP + SHIFTS, sizeof(uint32_t), &ways[i].buffer));
        steps[i] = (bench_step){NULL, count_waited, &ways[i]};
        steps[WAYS + i] = (bench_step){NULL, count_queued, &ways[i]};
    }
    bench_side_by_side(steps, 2 * WAYS, seconds);
    for (size_t i = 0; i < WAYS; i++) {
        bench_report(seconds[i] * 1e6, "us", "tiny kernel, run and wait: %s", ways[i].name);
        bench_report(seconds[WAYS + i] * 1e6 / QUEUED, "us", "tiny kernel, queued: %s", ways[i].name);
        close_counting(&ways[i]);
    }
    yoke_manager_destroy(manager);
}

static void lengthen_to(both *b, double seconds)
{
    for (int round = 0; round < 5; round++) {
        double factor = seconds / bench_once(&(bench_step){NULL, raw_waited, b});
        b->steps = (cl_uint)fmax(1, round < 1 ? b->steps : b->steps * fmin(factor, 100));
    }
}

static double cores_used(both *b)
{
    double start = bench_now();
    clock_t used = clock();
    for (int i = 0; i < 5; i++)
        waited(b);
    return (double)(clock() - used) / CLOCKS_PER_SEC / (bench_now() - start);
}

static void measure_long(double length)
{
    both b = {.name = "spin", .steps = 1, .manager = bench_manager()};
    cl_uint units = 1;
    cl_device_type type = 0;
    cl_device_id id = yoke_device_id(yoke_manager_device(b.manager, 0));
    raw_must(clGetDeviceInfo(id, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
    raw_must(clGetDeviceInfo(id, CL_DEVICE_TYPE, sizeof type, &type, NULL));
    b.items = (size_t)units * GROUP * (type == CL_DEVICE_TYPE_GPU ? 64 : 16);
    bench_use_only(b.manager, 0);
    open_both(&b);
    lengthen_to(&b, length);
    double seconds[2];
    bench_side_by_side((bench_step[]){{NULL, waited, &b}, {NULL, raw_waited, &b}}, 2, seconds);
    bench_report(seconds[1] * 1e3, "ms", "kernel of about %g ms: raw OpenCL", length * 1e3);
    bench_report(100 * (seconds[0] / seconds[1] - 1), "%", "kernel of about %g ms: Yoke over raw",
                 length * 1e3);
    if (length < 2e-3)
        report_starpu(&b, 1e3, "ms", "kernel of about 1 ms");
    if (length > 50e-3 && type == CL_DEVICE_TYPE_GPU)
        bench_report(100 * cores_used(&b), "%", "kernel of about %g ms: of one core, while waiting",
                     length * 1e3);
    close_both(&b);
}

void bench_launch(void)
{
    if (bench_wanted("empty"))
        measure_empty();
    if (bench_wanted("deriving"))
        measure_deriving();
    static const double lengths[] = {1e-3, 10e-3, 100e-3};
    for (size_t i = 0; i < (bench_small() ? 1 : 3) && bench_wanted("long"); i++)
        measure_long(lengths[i]);
}
