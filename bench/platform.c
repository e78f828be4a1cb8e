/* The same OpenCL calls on the Yoke platform and on the first selected device's own driver. Both are in this
 * process, so that they can take turns, and both are called through the loader. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"
#include "raw.h"
#include "run/locate.h"

enum {
    DIRECT,
    YOKE,
    SIDES,
    QUEUED_LAUNCHES = 1000,
    BUSY_ITEMS = 1 << 18,
    BUSY_GROUP = 128,
    PASSES = 6,
    CLBLAST_ROW_MAJOR = 101,
    CLBLAST_NO_TRANSPOSE = 111
};

static const double GIB = 1 << 30;
static const char *const side_names[SIDES] = {"directly", "through yoke-run"};

static const char source[] =
    "kernel void busy(global uint *x, uint rounds)\n"
    "{ uint v = x[get_global_id(0)]; for (uint i = 0; i < rounds; i++) v = v * v + i; x[get_global_id(0)] = "
    "v; }\n"
    "kernel void update(global uint4 *x) { x[get_global_id(0)] += (uint)(get_global_id(0) >> 8); }\n";

typedef int (*sgemm_call)(int layout, int a_transpose, int b_transpose, size_t m, size_t n, size_t k,
                          float alpha, cl_mem a, size_t a_offset, size_t a_pitch, cl_mem b, size_t b_offset,
                          size_t b_pitch, float beta, cl_mem c, size_t c_offset, size_t c_pitch,
                          cl_command_queue *queue, cl_event *event);

typedef struct side {
    raw_device device;
    cl_kernel kernel;
    cl_mem mem, product;
    size_t items, group, launches; /* a group of 0 is left to the driver */
    size_t bytes;
    void *array;
    sgemm_call sgemm;
} side;

static raw_device open_yoke(const char *path)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    cl_int (*get_platforms)(cl_uint, cl_platform_id *, cl_uint *) = NULL;
    cl_platform_id platform = NULL;
    raw_device yoke = {0};
    cl_int code = CL_SUCCESS;
    if (library)
        *(void **)&get_platforms = dlsym(library, "clIcdGetPlatformIDsKHR");
    raw_must(get_platforms ? get_platforms(1, &platform, NULL) : CL_INVALID_PLATFORM);
    raw_must(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &yoke.id, NULL));
    yoke.context = clCreateContext(NULL, 1, &yoke.id, NULL, NULL, &code);
    raw_must(code);
    yoke.queue = clCreateCommandQueue(yoke.context, yoke.id, 0, &code);
    raw_must(code);
    return yoke;
}

static void take_buffer(side *it, size_t bytes, const void *word)
{
    it->bytes = bytes;
    it->mem = raw_buffer(&it->device, bytes);
    raw_must(clEnqueueFillBuffer(it->device.queue, it->mem, word, 4, 0, bytes, 0, NULL, NULL));
    raw_must(clFinish(it->device.queue));
}

static void launch(void *context)
{
    const side *it = context;
    for (size_t i = 0; i < it->launches; i++)
        raw_must(clEnqueueNDRangeKernel(it->device.queue, it->kernel, 1, NULL, &it->items,
                                        it->group ? &it->group : NULL, 0, NULL, NULL));
    raw_must(clFinish(it->device.queue));
}

static void compare(side *sides, void (*step)(void *), double *seconds)
{
    bench_step steps[SIDES] = {{NULL, step, &sides[DIRECT]}, {NULL, step, &sides[YOKE]}};
    bench_side_by_side(steps, SIDES, seconds);
}

static void compare_launches(side *sides, const char *name, size_t items, cl_uint rounds, size_t launches)
{
    double seconds[SIDES];
    for (side *it = sides; it < sides + SIDES; it++) {
        raw_must(clSetKernelArg(it->kernel, 1, sizeof rounds, &rounds));
        it->items = items;
        it->launches = launches;
    }
    compare(sides, launch, seconds);
    for (size_t i = 0; i < SIDES; i++)
        bench_report(1e6 * seconds[i] / (double)launches, "us", "%s, %s", name, side_names[i]);
}

static cl_uint rounds_for_a_millisecond(side *it)
{
    it->items = BUSY_ITEMS;
    it->launches = 1;
    for (cl_uint rounds = 1;; rounds *= 2) {
        raw_must(clSetKernelArg(it->kernel, 1, sizeof rounds, &rounds));
        double seconds = bench_median(NULL, launch, it);
        if (seconds > 0.4e-3 || bench_small())
            return 1 + (cl_uint)(bench_small() ? 0 : rounds * 1e-3 / seconds);
    }
}

static void measure_launches(side *sides)
{
    for (side *it = sides; it < sides + SIDES; it++) {
        take_buffer(it, 4 * (size_t)BUSY_ITEMS, &(cl_uint){3});
        it->kernel = raw_kernel(&it->device, source, "busy");
        it->group = BUSY_GROUP;
        raw_must(clSetKernelArg(it->kernel, 0, sizeof(cl_mem), (void *)&it->mem));
    }
    compare_launches(sides, "launch and wait", BUSY_GROUP, 0, 1);
    compare_launches(sides, "queued launch", BUSY_GROUP, 0, bench_small() ? 10 : QUEUED_LAUNCHES);
    compare_launches(sides, "kernel of about 1 ms", BUSY_ITEMS, rounds_for_a_millisecond(&sides[DIRECT]), 1);
    for (side *it = sides; it < sides + SIDES; it++) {
        raw_must(clReleaseKernel(it->kernel));
        raw_must(clReleaseMemObject(it->mem));
    }
}

static void write_all(void *context)
{
    const side *it = context;
    raw_must(
        clEnqueueWriteBuffer(it->device.queue, it->mem, CL_TRUE, 0, it->bytes, it->array, 0, NULL, NULL));
    raw_must(clFinish(it->device.queue));
}

static void read_all(void *context)
{
    const side *it = context;
    raw_must(clEnqueueReadBuffer(it->device.queue, it->mem, CL_TRUE, 0, it->bytes, it->array, 0, NULL, NULL));
}

static void open_update(side *it, size_t bytes)
{
    take_buffer(it, bytes, &(cl_uint){0});
    it->kernel = raw_kernel(&it->device, source, "update");
    it->items = bytes / sizeof(cl_uint4);
    it->group = 0;
    it->launches = 1;
    raw_must(clSetKernelArg(it->kernel, 0, sizeof(cl_mem), (void *)&it->mem));
}

/* A kernel runs between the transfers, so that the bytes really lie on the devices. */
static void measure_transfers(side *sides)
{
    size_t bytes = bench_small() ? 1 << 20 : (size_t)GIB;
    void *array = bench_random_bytes(bytes);
    for (size_t i = 0; i < SIDES; i++) {
        side *it = &sides[i];
        open_update(it, bytes);
        it->array = array;
        bench_report((double)bytes / bench_median(launch, write_all, it) / 1e9, "GB/s",
                     "write from malloc memory, %s", side_names[i]);
        bench_report((double)bytes / bench_median(launch, read_all, it) / 1e9, "GB/s",
                     "read into malloc memory, %s", side_names[i]);
        raw_must(clReleaseKernel(it->kernel));
        raw_must(clReleaseMemObject(it->mem));
    }
    free(array);
}

static void measure_capacity(side *yoke)
{
    cl_ulong most = 0;
    size_t bytes = bench_small() ? 4 << 20 : (size_t)(100 * GIB);
    raw_must(clGetDeviceInfo(yoke->device.id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof most, &most, NULL));
    if (bytes > most / 3 * 2)
        return;
    open_update(yoke, bytes);
    double seconds[PASSES];
    for (size_t pass = 0; pass < PASSES; pass++)
        seconds[pass] = bench_once(&(bench_step){NULL, launch, yoke});
    for (size_t item = yoke->items - 1; item > 0; item = item / 8 * 7) {
        cl_uint4 seen;
        raw_must(clEnqueueReadBuffer(yoke->device.queue, yoke->mem, CL_TRUE, item * sizeof seen, sizeof seen,
                                     &seen, 0, NULL, NULL));
        bench_verify(seen.s[3] == PASSES * (cl_uint)(item >> 8), "a pass over a large buffer");
    }
    bench_report(1e3 * bench_median_of(seconds + PASSES / 2, PASSES / 2), "ms", "a pass over %.3g GiB, %s",
                 (double)bytes / GIB, side_names[YOKE]);
    raw_must(clReleaseKernel(yoke->kernel));
    raw_must(clReleaseMemObject(yoke->mem));
}

static void square_matrix(void *context)
{
    side *it = context;
    size_t n = it->items;
    raw_must(it->sgemm(CLBLAST_ROW_MAJOR, CLBLAST_NO_TRANSPOSE, CLBLAST_NO_TRANSPOSE, n, n, n, 1, it->mem, 0,
                       n, it->mem, 0, n, 0, it->product, 0, n, &it->device.queue, NULL));
    raw_must(clFinish(it->device.queue));
}

/* CLBlast is a peer that need not be installed. */
static void measure_sgemm(side *sides)
{
    void *library = dlopen("libclblast.so.1", RTLD_NOW | RTLD_LOCAL);
    size_t n = bench_small() ? 128 : 1024;
    double seconds[SIDES];
    if (!library)
        return;
    for (side *it = sides; it < sides + SIDES; it++) {
        *(void **)&it->sgemm = dlsym(library, "CLBlastSgemm");
        take_buffer(it, n * n * sizeof(float), &(float){0.5F});
        it->product = raw_buffer(&it->device, it->bytes);
        it->items = n;
    }
    compare(sides, square_matrix, seconds);
    for (size_t i = 0; i < SIDES; i++) {
        float last = 0;
        raw_must(clEnqueueReadBuffer(sides[i].device.queue, sides[i].product, CL_TRUE,
                                     sides[i].bytes - sizeof last, sizeof last, &last, 0, NULL, NULL));
        bench_verify(last == (float)n / 4, "CLBlast's SGEMM");
        bench_report(1e3 * seconds[i], "ms", "CLBlast's SGEMM of %zu, %s", n, side_names[i]);
        raw_must(clReleaseMemObject(sides[i].mem));
        raw_must(clReleaseMemObject(sides[i].product));
    }
}

void bench_platform(void)
{
    char path[PATH_MAX];
    if (!locate_driver(path)) /* it is built only with shared libraries */
        return;
    yoke_manager *manager = bench_manager();
    side sides[SIDES] = {{.device = raw_open(yoke_manager_device(manager, 0))}, {.device = open_yoke(path)}};
    if (bench_wanted("launch"))
        measure_launches(sides);
    if (bench_wanted("transfer"))
        measure_transfers(sides);
    if (bench_wanted("sgemm"))
        measure_sgemm(sides);
    if (bench_wanted("capacity"))
        measure_capacity(&sides[YOKE]);
    raw_close(&sides[DIRECT].device);
    raw_close(&sides[YOKE].device);
    raw_must(clReleaseContext(sides[YOKE].device.context));
    yoke_manager_destroy(manager);
}
