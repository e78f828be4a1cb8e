/* Creating kernels, and the speed of what is created, beside raw OpenCL on the first device. */
#include <stdio.h>
#include <unistd.h>

#include "bench.h"
#include "raw.h"

enum {
    FIRST_ITEMS = 256
};

static const float half = 0.5F;

static const char saxpy[] = "kernel void saxpy(global float *y, float a)\n"
                            "{ size_t i = get_global_id(0); y[i] = a * y[i] + 1.0f; }\n";

typedef struct both {
    yoke_manager *manager;
    raw_device raw;
    char source[256];
    yoke_buffer *buffer; /* for first runs */
} both;

/* A text that no cache has seen. */
static void renew(void *context)
{
    both *b = context;
    snprintf(b->source, sizeof b->source, "constant ulong stamp = %.0fUL;\n%s", bench_now() * 1e9 + getpid(),
             saxpy);
}

static void create(void *context)
{
    const both *b = context;
    yoke_kernel *kernel = NULL;
    bench_must(yoke_kernel_create(b->manager, b->source, "saxpy", NULL, &kernel));
    yoke_kernel_destroy(kernel);
}

static void create_and_run(const both *b, yoke_arg y)
{
    yoke_kernel *kernel = NULL;
    bench_must(yoke_kernel_create(b->manager, b->source, "saxpy", NULL, &kernel));
    bench_must(yoke_run(kernel, FIRST_ITEMS, (yoke_arg[]){y, yoke_value(&half, sizeof half)}, 2));
    yoke_kernel_destroy(kernel);
}

static void create_and_derive(void *context)
{
    const both *b = context;
    create_and_run(b, yoke_buffer_arg(b->buffer));
}

static void create_and_trust(void *context)
{
    const both *b = context;
    create_and_run(b, yoke_trusted(yoke_inout(b->buffer)));
}

static void create_raw(void *context)
{
    const both *b = context;
    clReleaseKernel(raw_kernel(&b->raw, b->source, "saxpy"));
}

static void measure_creation(both *b, void (*prepare)(void *context), const char *name)
{
    bench_step steps[] = {{prepare, create, b},
                          {prepare, create_raw, b},
                          {prepare, create_and_derive, b},
                          {prepare, create_and_trust, b}};
    double seconds[4];
    renew(b);
    bench_must(yoke_stretched_create(b->manager, FIRST_ITEMS, sizeof(float), &b->buffer));
    bench_side_by_side(steps, 4, seconds);
    bench_report(seconds[0] * 1e3, "ms", "%s", name);
    bench_report(seconds[1] * 1e3, "ms", "%s: raw OpenCL%s", name, prepare ? "" : ", the driver's cache");
    bench_report(seconds[2] * 1e3, "ms", "%s and run it: nothing declared", name);
    bench_report(seconds[3] * 1e3, "ms", "%s and run it: trusted", name);
    yoke_buffer_destroy(b->buffer);
}

typedef struct running {
    size_t items;
    yoke_kernel *kernel;
    yoke_buffer *buffer;
    const raw_device *raw;
    cl_kernel raw_kernel;
} running;

static void run(void *context)
{
    const running *r = context;
    yoke_arg args[] = {yoke_inout(r->buffer), yoke_value(&half, sizeof half)};
    bench_must(yoke_run(r->kernel, r->items, args, 2));
}

static void run_raw(void *context)
{
    const running *r = context;
    raw_must(clEnqueueNDRangeKernel(r->raw->queue, r->raw_kernel, 1, NULL, &r->items, NULL, 0, NULL, NULL));
    raw_must(clFinish(r->raw->queue));
}

/* Raw OpenCL leaves the work-group size to the driver, as Yoke's user does to Yoke. */
static void measure_speed(both *b, size_t items)
{
    running fresh = {.items = items, .raw = &b->raw};
    renew(b);
    bench_must(yoke_stretched_create(b->manager, items, sizeof(float), &fresh.buffer));
    bench_must(yoke_kernel_create(b->manager, b->source, "saxpy", NULL, &fresh.kernel));
    running cached = fresh;
    bench_must(yoke_kernel_create(b->manager, b->source, "saxpy", NULL, &cached.kernel));
    cl_mem memory = raw_buffer(&b->raw, items * sizeof(float));
    raw_must(
        clEnqueueFillBuffer(b->raw.queue, memory, &half, sizeof half, 0, items * sizeof half, 0, NULL, NULL));
    fresh.raw_kernel = raw_kernel(&b->raw, b->source, "saxpy");
    raw_must(clSetKernelArg(fresh.raw_kernel, 0, sizeof(cl_mem), &memory));
    raw_must(clSetKernelArg(fresh.raw_kernel, 1, sizeof half, &half));

    bench_step steps[] = {{NULL, run, &fresh}, {NULL, run, &cached}, {NULL, run_raw, &fresh}};
    double seconds[3];
    bench_side_by_side(steps, 3, seconds);
    bench_report(seconds[0] * 1e6, "us", "saxpy of %zu, fresh kernel", items);
    bench_report(seconds[1] * 1e6, "us", "saxpy of %zu, cached kernel", items);
    bench_report(seconds[2] * 1e6, "us", "saxpy of %zu: raw OpenCL", items);
    clReleaseKernel(fresh.raw_kernel);
    clReleaseMemObject(memory);
    yoke_kernel_destroy(cached.kernel);
    yoke_kernel_destroy(fresh.kernel);
    yoke_buffer_destroy(fresh.buffer);
}

void bench_build(void)
{
    both b = {.manager = bench_manager()};
    b.raw = raw_open(yoke_manager_device(b.manager, 0));
    bench_use_only(b.manager, 0);
    if (bench_wanted("create a cached kernel"))
        measure_creation(&b, NULL, "create a cached kernel");
    if (bench_wanted("create a new kernel") && !bench_small())
        measure_creation(&b, renew, "create a new kernel");
    if (bench_wanted("saxpy")) {
        measure_speed(&b, 100000);
        if (!bench_small()) {
            measure_speed(&b, 100003); /* a prime */
            measure_speed(&b, (size_t)1 << 24);
        }
    }
    raw_close(&b.raw);
    yoke_manager_destroy(b.manager);
}
