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
    rig *l = context;
    bench_must(yoke_buffer_write(l->buffer, 0, l->rows, l->host));
    bench_must(yoke_buffer_prefetch(l->buffer, 0, l->rows));
}

/* Leaves the device with the only current copy. */
static void change_on_device(void *context)
{
    rig *l = context;
    bench_must(yoke_run(l->touch, l->rows, (yoke_arg[]){yoke_inout(l->buffer)}, 1));
}

/* Leaves the host's pinned memory with the only current copy. */
static void change_on_host(void *context)
{
    rig *l = context;
    void *rows = NULL;
    bench_must(yoke_buffer_map(l->buffer, 0, l->rows, YOKE_WRITE, &rows));
    bench_must(yoke_buffer_unmap(l->buffer));
}

static void download(void *context)
{
    rig *l = context;
    bench_must(yoke_buffer_read(l->buffer, 0, l->rows, l->host));
}

static void prefetch(void *context)
{
    rig *l = context;
    bench_must(yoke_buffer_prefetch(l->buffer, 0, l->rows));
}

static void fetch(void *context)
{
    rig *l = context;
    bench_must(yoke_buffer_fetch(l->buffer, 0, l->rows));
}

static void raw_upload(void *context)
{
    rig *l = context;
    raw_must(
        clEnqueueWriteBuffer(l->raw.queue, l->raw_buffer, CL_TRUE, 0, l->rows * ROW, l->host, 0, NULL, NULL));
    raw_must(clFinish(l->raw.queue));
}

static void raw_download(void *context)
{
    rig *l = context;
    raw_must(
        clEnqueueReadBuffer(l->raw.queue, l->raw_buffer, CL_TRUE, 0, l->rows * ROW, l->host, 0, NULL, NULL));
}

static void scan(void *context)
{
    rig *l = context;
    yoke_arg args[] = {yoke_in(l->buffer), yoke_merge(l->found, YOKE_U32, YOKE_SUM)};
    bench_must(yoke_run(l->scan, l->rows, args, 2));
}

static void write_to_host(void *context)
{
    rig *l = context;
    void *rows = NULL;
    bench_must(yoke_buffer_map(l->buffer, 0, l->rows, YOKE_WRITE, &rows));
    memcpy(rows, l->host, l->rows * ROW);
    bench_must(yoke_buffer_unmap(l->buffer));
}

static double rate(const rig *l, double seconds)
{
    return (double)(l->rows * ROW) / seconds / 1e9;
}

static void measure_size(rig *l, size_t bytes)
{
    l->rows = bytes / ROW;
    bench_must(yoke_stretched_create(l->manager, l->rows, ROW, &l->buffer));
    l->raw_buffer = raw_buffer(&l->raw, bytes);
    double seconds[4];
    bench_side_by_side((bench_step[]){{NULL, upload, l}, {NULL, raw_upload, l}}, 2, seconds);
    change_on_device(l);
    bench_side_by_side((bench_step[]){{NULL, download, l}, {NULL, raw_download, l}}, 2, seconds + 2);
    for (size_t i = 0; i < 4; i += 2) {
        bench_report(rate(l, seconds[i]), "GB/s", "%zu KiB %s, malloc memory", bytes >> 10,
                     i ? "down" : "up");
        bench_report(seconds[i] / seconds[i + 1], "x", "%zu KiB %s: time over a plain call's", bytes >> 10,
                     i ? "down" : "up");
    }
    clReleaseMemObject(l->raw_buffer);
    yoke_buffer_destroy(l->buffer);
}

static void measure_pinned(rig *l, size_t bytes)
{
    l->rows = bytes / ROW;
    bench_must(yoke_stretched_create(l->manager, l->rows, ROW, &l->buffer));
    write_to_host(l);
    bench_report(rate(l, bench_median(change_on_host, prefetch, l)), "GB/s", "%zu KiB up, mapped memory",
                 bytes >> 10);
    bench_report(rate(l, bench_median(change_on_device, fetch, l)), "GB/s", "%zu KiB down, mapped memory",
                 bytes >> 10);
    yoke_buffer_destroy(l->buffer);
}

static void open_rig(rig *l, yoke_manager *manager)
{
    l->manager = manager;
    bench_must(yoke_kernel_create(manager, source, "touch", NULL, &l->touch));
    bench_must(yoke_kernel_create(manager, source, "scan", NULL, &l->scan));
    bench_must(yoke_cloned_create(manager, 1, sizeof(uint32_t), &l->found));
}

static void close_rig(rig *l)
{
    yoke_buffer_destroy(l->found);
    yoke_kernel_destroy(l->touch);
    yoke_kernel_destroy(l->scan);
    yoke_manager_destroy(l->manager);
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
    rig l = {.rows = bytes / ROW, .host = unlimited->host};
    open_rig(&l, manager);
    bench_must(yoke_stretched_create(manager, l.rows, ROW, &l.buffer));
    write_to_host(&l);
    bench_report(rate(&l, bench_median(change_on_host, scan, &l)), "GB/s",
                 "reading mapped rows 4x the budget");
    bench_report(rate(&l, bench_median(change_on_host, change_on_device, &l)), "GB/s",
                 "updating mapped rows 4x the budget");
    yoke_buffer_destroy(l.buffer);
    bench_must(yoke_stretched_wrap(manager, l.rows, ROW, l.host, &l.buffer));
    bench_report(rate(&l, bench_median(NULL, scan, &l)), "GB/s", "reading a wrapped array 4x the budget");
    yoke_buffer_destroy(l.buffer);
    close_rig(&l);
}

static bool has_own_memory(rig *l)
{
    l->rows = 1;
    bench_must(yoke_stretched_create(l->manager, l->rows, ROW, &l->buffer));
    change_on_device(l);
    yoke_device_stats stats;
    bench_must(yoke_device_get_stats(yoke_manager_device(l->manager, 0), &stats));
    yoke_buffer_destroy(l->buffer);
    return stats.bytes_allocated > 0;
}

void bench_transfer(void)
{
    size_t largest = (size_t)1 << (bench_small() ? 20 : 30);
    rig l = {.host = bench_random_bytes(largest)};
    open_rig(&l, bench_manager());
    bench_use_only(l.manager, 0);
    l.raw = raw_open(yoke_manager_device(l.manager, 0));
    for (size_t bytes = 4096; bytes <= largest && bench_wanted("sizes"); bytes *= 4)
        measure_size(&l, bytes);
    if (bench_wanted("mapped") && has_own_memory(&l))
        measure_pinned(&l, largest);
    if (bench_wanted("streaming"))
        measure_streaming(&l, largest);
    raw_close(&l.raw);
    close_rig(&l);
    free(l.host);
}
