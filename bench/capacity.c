/* Passes over one large buffer: what fits in the devices should stay there, and only the rest travel. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench.h"
#include "raw.h"

enum {
    MOST_SIZES = 32,
    WARM_PASSES = 3,
    TIMED_PASSES = 5,
    PASSES = WARM_PASSES + TIMED_PASSES,
    SAMPLED_ROWS = 101
};

static const double GIB = 1 << 30;
static const double LARGEST_GIB = 1 << 20;
static const double USUAL_GIB[] = {8, 16, 40, 70, 100};

static const char source[] =
    "uint4 mark(ulong i) { return (uint4)((uint)i, (uint)(i >> 32), 1, ~(uint)i); }\n"
    "kernel void update(global uint4 *x) { x[get_global_id(0)] += mark(get_global_id(0)); }\n"
    "kernel void check(global const uint4 *x, uint passes, global uint *wrong)\n"
    "{ if (any(x[get_global_id(0)] != passes * mark(get_global_id(0)))) atomic_max(wrong, 1u); }\n";

static double chosen_gib[MOST_SIZES];
static size_t chosen_count;

void bench_capacity_add_size(const char *text)
{
    char *end = NULL;
    double gib = strtod(text, &end);
    if (*end || !(gib >= 1e-3 && gib <= LARGEST_GIB))
        bench_must(yoke_set_error(YOKE_ERROR_ARGUMENT, "--gib takes a number from 0.001 to %.0f, not \"%s\"",
                                  LARGEST_GIB, text));
    if (chosen_count == MOST_SIZES)
        bench_must(yoke_set_error(YOKE_ERROR_ARGUMENT, "--gib may be given %d times at most", MOST_SIZES));
    else
        chosen_gib[chosen_count++] = gib;
}

static double bytes_of(const yoke_device *device, cl_device_info property)
{
    cl_ulong bytes = 0;
    raw_must(clGetDeviceInfo(yoke_device_id(device), property, sizeof bytes, &bytes, NULL));
    return (double)bytes;
}

/* Half of the host's memory, and most of that of the devices that have their own. */
static double room_gib(const yoke_manager *manager)
{
    double bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE) / 2;
    for (size_t i = 0; i < yoke_manager_device_count(manager); i++) {
        const yoke_device *device = yoke_manager_device(manager, i);
        cl_bool shared = CL_TRUE;
        clGetDeviceInfo(yoke_device_id(device), CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof shared, &shared, NULL);
        if (!shared)
            bytes += 0.9 * bytes_of(device, CL_DEVICE_GLOBAL_MEM_SIZE);
    }
    return bytes / GIB;
}

typedef struct raw_pass {
    raw_device device;
    cl_kernel kernel;
    size_t rows;
} raw_pass;

static void run_raw_pass(void *context)
{
    raw_pass *pass = context;
    raw_must(
        clEnqueueNDRangeKernel(pass->device.queue, pass->kernel, 1, NULL, &pass->rows, NULL, 0, NULL, NULL));
    raw_must(clFinish(pass->device.queue));
}

/* By plain OpenCL, on a buffer that one allocation holds. */
static double resident_seconds_per_gib(const yoke_device *device)
{
    double gib = fmin(bench_small() ? 1.0 / 64 : 4, bytes_of(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE) / GIB);
    raw_pass pass = {.device = raw_open(device), .rows = (size_t)(gib * GIB) / sizeof(cl_uint4)};
    pass.kernel = raw_kernel(&pass.device, source, "update");
    cl_mem memory = raw_buffer(&pass.device, pass.rows * sizeof(cl_uint4));
    raw_must(clSetKernelArg(pass.kernel, 0, sizeof(cl_mem), &memory));
    double seconds = bench_median(NULL, run_raw_pass, &pass);
    raw_must(clReleaseMemObject(memory));
    raw_must(clReleaseKernel(pass.kernel));
    raw_close(&pass.device);
    return seconds / gib;
}

/* A kernel checks every row, and the host a sample. */
static void verify(yoke_manager *manager, yoke_buffer *buffer)
{
    size_t rows = yoke_buffer_rows(buffer);
    cl_uint passes = PASSES;
    cl_uint wrong = 0;
    yoke_kernel *check = NULL;
    yoke_buffer *flag = NULL;
    bench_must(yoke_kernel_create(manager, source, "check", NULL, &check));
    bench_must(yoke_cloned_create(manager, 1, sizeof wrong, &flag));
    yoke_arg args[] = {yoke_in(buffer), yoke_value(&passes, sizeof passes),
                       yoke_merge(flag, YOKE_U32, YOKE_MAX)};
    bench_must(yoke_run(check, rows, args, 3));
    bench_must(yoke_buffer_read(flag, 0, 1, &wrong));
    for (size_t i = 0; i < SAMPLED_ROWS; i++) {
        uint64_t row = (rows - 1) * i / (SAMPLED_ROWS - 1);
        cl_uint expected[4] = {passes * (cl_uint)row, passes * (cl_uint)(row >> 32), passes,
                               passes * ~(cl_uint)row};
        cl_uint found[4];
        bench_must(yoke_buffer_read(buffer, row, 1, found));
        wrong |= memcmp(found, expected, sizeof found) != 0;
    }
    bench_verify(!wrong, "the passes over a large buffer");
    yoke_buffer_destroy(flag);
    yoke_kernel_destroy(check);
}

static double moved_gib(const yoke_manager *manager)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < yoke_manager_device_count(manager); i++) {
        yoke_device_stats stats;
        bench_must(yoke_device_get_stats(yoke_manager_device(manager, i), &stats));
        bytes += stats.bytes_uploaded + stats.bytes_downloaded;
    }
    return (double)bytes / GIB;
}

static void measure(yoke_manager *manager, double gib, double seconds_per_gib)
{
    size_t rows = (size_t)(gib * GIB) / sizeof(cl_uint4);
    yoke_kernel *update = NULL;
    yoke_buffer *buffer = NULL;
    bench_must(yoke_kernel_create(manager, source, "update", NULL, &update));
    bench_must(yoke_stretched_create(manager, rows, sizeof(cl_uint4), &buffer));
    double seconds[PASSES];
    double moved_before = 0;
    for (size_t pass = 0; pass < PASSES; pass++) {
        if (pass == WARM_PASSES)
            moved_before = moved_gib(manager);
        double start = bench_now();
        bench_must(yoke_run(update, rows, (yoke_arg[]){yoke_inout(buffer)}, 1));
        seconds[pass] = bench_now() - start;
    }
    double moved = (moved_gib(manager) - moved_before) / TIMED_PASSES;
    verify(manager, buffer);
    double median = bench_median_of(seconds + WARM_PASSES, TIMED_PASSES);
    bench_report(median * 1e3, "ms",
                 "a pass over %g GiB (%.2f of the time at device 0's resident rate, %.2f GiB moved; the "
                 "first took %.0f ms)",
                 gib, median / (gib * seconds_per_gib), moved, seconds[0] * 1e3);
    yoke_buffer_destroy(buffer);
    yoke_kernel_destroy(update);
}

void bench_capacity(void)
{
    if (!bench_wanted("pass"))
        return;
    yoke_manager *manager = bench_manager();
    double seconds_per_gib = resident_seconds_per_gib(yoke_manager_device(manager, 0));
    if (!chosen_count && !bench_small())
        for (size_t i = 0; i < sizeof USUAL_GIB / sizeof *USUAL_GIB && USUAL_GIB[i] <= room_gib(manager); i++)
            chosen_gib[chosen_count++] = USUAL_GIB[i];
    if (!chosen_count)
        chosen_gib[chosen_count++] = bench_small() ? 1.0 / 64 : 1;
    for (size_t i = 0; i < chosen_count; i++)
        measure(manager, chosen_gib[i], seconds_per_gib);
    yoke_manager_destroy(manager);
}
