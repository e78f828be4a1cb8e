/* Transfers to and from the first device, and streaming through it. */
#include <stdlib.h>
#include <string.h>

#include "bench.h"
#include "raw.h"

enum {
    ROW = 16
};

static const char source[] =
    "kernel void touch(global uint4 *x) { x[get_global_id(0)].x += 1; }\n"
    "kernel void scan(global const uint4 *x, global uint *found)\n"
    "{ uint4 v = x[get_global_id(0)]; if ((v.x ^ v.y ^ v.z ^ v.w) == 1) atomic_inc(found); }\n";

typedef struct rig {
    yoke_manager *manager;
    yoke_kernel *touch, *scan;
    yoke_buffer *buffer, *found;
    size_t rows;
    char *host;
    raw_device raw;
    cl_mem raw_buffer;
} rig;

static void upload(void *context)
{
    rig *r = context;
    bench_must(yoke_buffer_write(r->buffer, 0, r->rows, r->host));
    bench_must(yoke_buffer_prefetch(r->buffer, 0, r->rows));
}

/* Leaves the device with the only current copy. */
static void change_on_device(void *context)
{
    rig *r = context;
    bench_must(yoke_run(r->touch, r->rows, (yoke_arg[]){yoke_inout(r->buffer)}, 1));
}

/* Leaves the host's pinned memory with the only current copy. */
static void change_on_host(void *context)
{
    rig *r = context;
    void *rows = NULL;
    bench_must(yoke_buffer_map(r->buffer, 0, r->rows, YOKE_WRITE, &rows));
    bench_must(yoke_buffer_unmap(r->buffer));
}

static void download(void *context)
{
    rig *r = context;
    bench_must(yoke_buffer_read(r->buffer, 0, r->rows, r->host));
}

static void prefetch(void *context)
{
    rig *r = context;
    bench_must(yoke_buffer_prefetch(r->buffer, 0, r->rows));
}

static void fetch(void *context)
{
    rig *r = context;
    bench_must(yoke_buffer_fetch(r->buffer, 0, r->rows));
}

static void raw_upload(void *context)
{
    rig *r = context;
    raw_must(
        clEnqueueWriteBuffer(r->raw.queue, r->raw_buffer, CL_TRUE, 0, r->rows * ROW, r->host, 0, NULL, NULL));
    raw_must(clFinish(r->raw.queue));
}

static void raw_download(void *context)
{
    rig *r = context;
    raw_must(
        clEnqueueReadBuffer(r->raw.queue, r->raw_buffer, CL_TRUE, 0, r->rows * ROW, r->host, 0, NULL, NULL));
}

static void scan(void *context)
{
    rig *r = context;
    yoke_arg args[] = {yoke_in(r->buffer), yoke_merge(r->found, YOKE_U32, YOKE_SUM)};
    bench_must(yoke_run(r->scan, r->rows, args, 2));
}

static void write_to_host(void *context)
{
    rig *r = context;
    void *rows = NULL;
    bench_must(yoke_buffer_map(r->buffer, 0, r->rows, YOKE_WRITE, &rows));
    memcpy(rows, r->host, r->rows * ROW);
    bench_must(yoke_buffer_unmap(r->buffer));
}

static double rate(const rig *r, double seconds)
{
    return (double)(r->rows * ROW) / seconds / 1e9;
}

static void measure_size(rig *r, size_t bytes)
{
    r->rows = bytes / ROW;
    bench_must(yoke_stretched_create(r->manager, r->rows, ROW, &r->buffer));
    r->raw_buffer = raw_buffer(&r->raw, bytes);
    double seconds[4];
    bench_side_by_side((bench_step[]){{NULL, upload, r}, {NULL, raw_upload, r}}, 2, seconds);
    change_on_device(r);
    bench_side_by_side((bench_step[]){{NULL, download, r}, {NULL, raw_download, r}}, 2, seconds + 2);
    for (size_t i = 0; i < 4; i += 2) {
        bench_report(rate(r, seconds[i]), "GB/s", "%zu KiB %s, malloc memory", bytes >> 10,
                     i ? "down" : "up");
        bench_report(seconds[i] / seconds[i + 1], "x", "%zu KiB %s: time over a plain call's", bytes >> 10,
                     i ? "down" : "up");
    }
    clReleaseMemObject(r->raw_buffer);
    yoke_buffer_destroy(r->buffer);
}

/* Half of the bytes go up while the other half comes down, on a queue of its own. */
static void raw_exchange(void *context)
{
    const rig *sides = context;
    size_t half = sides->rows * ROW / 2;
    raw_must(clEnqueueWriteBuffer(sides[0].raw.queue, sides[0].raw_buffer, CL_FALSE, 0, half, sides->host, 0,
                                  NULL, NULL));
    raw_must(clEnqueueReadBuffer(sides[1].raw.queue, sides[1].raw_buffer, CL_FALSE, 0, half,
                                 (char *)sides->host + half, 0, NULL, NULL));
    raw_must(clFinish(sides[0].raw.queue));
    raw_must(clFinish(sides[1].raw.queue));
}

static void measure_raw_duplex(const rig *pinned, size_t bytes)
{
    rig sides[2] = {*pinned, *pinned};
    sides[1].raw = raw_open(yoke_manager_device(pinned->manager, 0));
    sides[1].raw_buffer = raw_buffer(&sides[1].raw, bytes);
    bench_report(rate(pinned, bench_median(NULL, raw_exchange, sides)) / 2, "GB/s",
                 "each way at once, pinned: raw OpenCL");
    clReleaseMemObject(sides[1].raw_buffer);
    raw_close(&sides[1].raw);
}

/* The link's own rate. */
static void measure_raw_pinned(const rig *r, size_t bytes)
{
    rig pinned = *r;
    cl_int code = CL_SUCCESS;
    cl_mem block = clCreateBuffer(r->raw.context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &code);
    raw_must(code);
    pinned.host = clEnqueueMapBuffer(r->raw.queue, block, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0,
                                     NULL, NULL, &code);
    raw_must(code);
    pinned.raw_buffer = raw_buffer(&r->raw, bytes);
    bench_report(rate(r, bench_median(NULL, raw_upload, &pinned)), "GB/s", "%zu KiB up, pinned: raw OpenCL",
                 bytes >> 10);
    bench_report(rate(r, bench_median(NULL, raw_download, &pinned)), "GB/s",
                 "%zu KiB down, pinned: raw OpenCL", bytes >> 10);
    measure_raw_duplex(&pinned, bytes);
    raw_must(clEnqueueUnmapMemObject(r->raw.queue, block, pinned.host, 0, NULL, NULL));
    raw_must(clFinish(r->raw.queue));
    clReleaseMemObject(pinned.raw_buffer);
    clReleaseMemObject(block);
}

static void measure_pinned(rig *r, size_t bytes)
{
    r->rows = bytes / ROW;
    bench_must(yoke_stretched_create(r->manager, r->rows, ROW, &r->buffer));
    write_to_host(r);
    measure_raw_pinned(r, bytes);
    bench_report(rate(r, bench_median(change_on_host, prefetch, r)), "GB/s", "%zu KiB up, mapped memory",
                 bytes >> 10);
    bench_report(rate(r, bench_median(change_on_device, fetch, r)), "GB/s", "%zu KiB down, mapped memory",
                 bytes >> 10);
    yoke_buffer_destroy(r->buffer);
}

static void open_rig(rig *r, yoke_manager *manager)
{
    r->manager = manager;
    bench_must(yoke_kernel_create(manager, source, "touch", NULL, &r->touch));
    bench_must(yoke_kernel_create(manager, source, "scan", NULL, &r->scan));
    bench_must(yoke_cloned_create(manager, 1, sizeof(uint32_t), &r->found));
}

static void close_rig(rig *r)
{
    yoke_buffer_destroy(r->found);
    yoke_kernel_destroy(r->touch);
    yoke_kernel_destroy(r->scan);
    yoke_manager_destroy(r->manager);
}

/* The rows are changed on the host before each pass, so none of them is left on the device. */
static void measure_streaming(const rig *unlimited, size_t bytes)
{
    yoke_config *config = NULL;
    bench_must(yoke_config_create(&config));
    bench_must(
        yoke_config_set_int(config, &(yoke_section){"*", "*", NULL}, "MEMORY_BUDGET", (int64_t)bytes / 4));
    yoke_manager *manager = NULL;
    cl_command_queue queue = yoke_device_queue(yoke_manager_device(unlimited->manager, 0));
    bench_must(yoke_manager_adopt(&queue, 1, config, &manager));
    yoke_config_destroy(config);
    rig r = {.rows = bytes / ROW, .host = unlimited->host};
    open_rig(&r, manager);
    bench_must(yoke_stretched_create(manager, r.rows, ROW, &r.buffer));
    write_to_host(&r);
    bench_report(rate(&r, bench_median(change_on_host, scan, &r)), "GB/s",
                 "reading mapped rows 4x the budget");
    bench_report(rate(&r, bench_median(change_on_host, change_on_device, &r)), "GB/s",
                 "updating mapped rows 4x the budget");
    yoke_buffer_destroy(r.buffer);
    bench_must(yoke_stretched_wrap(manager, r.rows, ROW, r.host, &r.buffer));
    bench_report(rate(&r, bench_median(NULL, scan, &r)), "GB/s", "reading a wrapped array 4x the budget");
    yoke_buffer_destroy(r.buffer);
    close_rig(&r);
}

static bool has_own_memory(rig *r)
{
    r->rows = 1;
    bench_must(yoke_stretched_create(r->manager, r->rows, ROW, &r->buffer));
    change_on_device(r);
    yoke_device_stats stats;
    bench_must(yoke_device_get_stats(yoke_manager_device(r->manager, 0), &stats));
    yoke_buffer_destroy(r->buffer);
    return stats.bytes_allocated > 0;
}

void bench_transfer(void)
{
    size_t largest = (size_t)1 << (bench_small() ? 20 : 30);
    rig r = {.host = bench_random_bytes(largest)};
    open_rig(&r, bench_manager());
    bench_use_only(r.manager, 0);
    r.raw = raw_open(yoke_manager_device(r.manager, 0));
    for (size_t bytes = 4096; bytes <= largest && bench_wanted("sizes"); bytes *= 4)
        measure_size(&r, bytes);
    if (bench_wanted("mapped") && has_own_memory(&r))
        measure_pinned(&r, largest);
    if (bench_wanted("streaming"))
        measure_streaming(&r, largest);
    raw_close(&r.raw);
    close_rig(&r);
    free(r.host);
}
