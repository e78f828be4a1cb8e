/* Start-up and the buffer calls that the other groups leave out, on the first device. */
#include <stdlib.h>

#include "bench.h"
#include "raw.h"

enum {
    ROW = 40,
    SCATTERED = 20000
};

typedef struct rig {
    yoke_manager *manager;
    yoke_kernel *kernel;
    yoke_buffer *a, *b;
    size_t rows;
    char *host;
    raw_device raw;
    cl_mem raw_a, raw_b;
} rig;

static void start_manager(void *context)
{
    (void)context;
    yoke_manager_destroy(bench_manager());
}

static void start_raw(void *context)
{
    rig *r = context;
    cl_int code = CL_SUCCESS;
    cl_context made = clCreateContext(NULL, 1, &r->raw.id, NULL, NULL, &code);
    raw_must(code);
    raw_must(clReleaseCommandQueue(clCreateCommandQueue(made, r->raw.id, 0, NULL)));
    raw_must(clReleaseContext(made));
}

static void short_life(void *context)
{
    rig *r = context;
    yoke_buffer *buffer = NULL;
    bench_must(yoke_stretched_create(r->manager, r->rows, ROW, &buffer));
    bench_must(yoke_buffer_write(buffer, 0, r->rows, r->host));
    bench_must(yoke_buffer_prefetch(buffer, 0, r->rows));
    yoke_buffer_destroy(buffer);
}

static void raw_short_life(void *context)
{
    rig *r = context;
    cl_mem memory = raw_buffer(&r->raw, r->rows * ROW);
    raw_must(clEnqueueWriteBuffer(r->raw.queue, memory, CL_TRUE, 0, r->rows * ROW, r->host, 0, NULL, NULL));
    raw_must(clReleaseMemObject(memory));
}

static void copy(void *context)
{
    rig *r = context;
    bench_must(yoke_buffer_copy(r->b, 0, r->a, 0, r->rows));
}

static void raw_copy(void *context)
{
    rig *r = context;
    raw_must(clEnqueueCopyBuffer(r->raw.queue, r->raw_a, r->raw_b, 0, 0, r->rows * ROW, 0, NULL, NULL));
    raw_must(clFinish(r->raw.queue));
}

static void read_third(void *context)
{
    rig *r = context;
    bench_must(yoke_buffer_read(r->a, r->rows / 3, r->rows / 3, r->host));
}

static void raw_read_third(void *context)
{
    rig *r = context;
    size_t bytes = r->rows / 3 * ROW;
    raw_must(clEnqueueReadBuffer(r->raw.queue, r->raw_a, CL_TRUE, bytes, bytes, r->host, 0, NULL, NULL));
}

static void scatter(void *context)
{
    rig *r = context;
    for (size_t i = 0; i < SCATTERED; i++)
        bench_must(yoke_buffer_write(r->a, i * 7919 % r->rows, 1, r->host));
    bench_must(yoke_buffer_prefetch(r->a, 0, r->rows));
}

static void raw_scatter(void *context)
{
    rig *r = context;
    for (size_t i = 0; i < SCATTERED; i++)
        raw_must(clEnqueueWriteBuffer(r->raw.queue, r->raw_a, CL_FALSE, i * 7919 % r->rows * ROW, ROW,
                                      r->host, 0, NULL, NULL));
    raw_must(clFinish(r->raw.queue));
}

static void change_on_device(void *context)
{
    rig *r = context;
    bench_must(yoke_run(r->kernel, r->rows, (yoke_arg[]){yoke_inout(r->a)}, 1));
}

static void compare(rig *r, const char *name, void (*ours)(void *), void (*raw)(void *))
{
    if (!bench_wanted(name))
        return;
    change_on_device(r);
    double seconds[2];
    bench_side_by_side((bench_step[]){{NULL, ours, r}, {NULL, raw, r}}, 2, seconds);
    bench_report(seconds[0] * 1e6, "us", "%s, %zu rows of %d bytes (%.2f x raw OpenCL's time)", name, r->rows,
                 ROW, seconds[0] / seconds[1]);
}

static void measure_size(rig *r, size_t rows, bool first)
{
    r->rows = rows;
    r->host = bench_random_bytes(rows * ROW);
    bench_must(yoke_stretched_create(r->manager, rows, ROW, &r->a));
    bench_must(yoke_stretched_create(r->manager, rows, ROW, &r->b));
    r->raw_a = raw_buffer(&r->raw, rows * ROW);
    r->raw_b = raw_buffer(&r->raw, rows * ROW);
    raw_must(clEnqueueWriteBuffer(r->raw.queue, r->raw_a, CL_TRUE, 0, rows * ROW, r->host, 0, NULL, NULL));
    if (first)
        compare(r, "manager", start_manager, start_raw);
    compare(r, "create, write and destroy", short_life, raw_short_life);
    compare(r, "copy", copy, raw_copy);
    compare(r, "read a third", read_third, raw_read_third);
    compare(r, "20,000 scattered writes", scatter, raw_scatter);
    clReleaseMemObject(r->raw_a);
    clReleaseMemObject(r->raw_b);
    yoke_buffer_destroy(r->a);
    yoke_buffer_destroy(r->b);
    free(r->host);
}

void bench_calls(void)
{
    static const size_t sizes[] = {301, 77003, 9000011};
    rig r = {.manager = bench_manager()};
    bench_use_only(r.manager, 0);
    r.raw = raw_open(yoke_manager_device(r.manager, 0));
    bench_must(yoke_kernel_create(r.manager,
                                  "kernel void touch(global int *x) { x[10 * get_global_id(0)]++; }", "touch",
                                  NULL, &r.kernel));
    for (size_t i = 0; i < (bench_small() ? 1 : 3); i++)
        measure_size(&r, sizes[i], i == 0);
    yoke_kernel_destroy(r.kernel);
    raw_close(&r.raw);
    yoke_manager_destroy(r.manager);
}
