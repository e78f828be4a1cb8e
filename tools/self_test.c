/* Checking and timing each device. It calls OpenCL directly, so the figures are the driver's own. */
#include <math.h>
#include <stdlib.h>
#include <time.h>

#include <yoke/opencl.h>

#include "info.h"

enum {
    GROUP = 256,
    FEWEST_ITEMS = 1 << 12,
    MOST_ITEMS = 1 << 26
};

static const double enough_seconds = 0.01; /* for one measurement */

static const char source[] = "__kernel void scale(__global const uint *in, __global uint *out)\n"
                             "{\n"
                             "    size_t i = get_global_id(0);\n"
                             "    out[i] = 3u * in[i] + (uint)i;\n"
                             "}\n";

typedef struct trial {
    const yoke_device *device;
    cl_command_queue queue;
    cl_program program;
    cl_kernel kernel;
    size_t group, items;
    cl_mem in, out;
    cl_uint *host;
    char failure[128]; /* the first; after it every step does nothing */
} trial;

typedef struct timings {
    double upload, kernel, download;
} timings;

static bool passed(trial *self, cl_int error, const char *call)
{
    if (error != CL_SUCCESS && !self->failure[0])
        snprintf(self->failure, sizeof self->failure, "%s failed with error %d", call, error);
    return !self->failure[0];
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void build(trial *self)
{
    cl_device_id id = yoke_device_id(self->device);
    cl_int error = CL_SUCCESS;
    self->program = clCreateProgramWithSource(yoke_device_context(self->device), 1, (const char *[]){source},
                                              NULL, &error);
    if (!passed(self, error, "clCreateProgramWithSource") ||
        !passed(self, clBuildProgram(self->program, 1, &id, "", NULL, NULL), "clBuildProgram"))
        return;
    self->kernel = clCreateKernel(self->program, "scale", &error);
    size_t limit = 0;
    if (passed(self, error, "clCreateKernel"))
        passed(self, clGetDeviceInfo(id, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof limit, &limit, NULL),
               "clGetDeviceInfo");
    for (self->group = GROUP; self->group > limit && self->group > 1;)
        self->group /= 2;
}

static void release_memory(trial *self)
{
    if (self->in)
        clReleaseMemObject(self->in);
    if (self->out)
        clReleaseMemObject(self->out);
    free(self->host);
    self->in = self->out = NULL;
    self->host = NULL;
}

static cl_mem bind_buffer(trial *self, cl_uint argument)
{
    cl_int error = CL_SUCCESS;
    cl_mem memory = clCreateBuffer(yoke_device_context(self->device), CL_MEM_READ_WRITE,
                                   self->items * sizeof(cl_uint), NULL, &error);
    if (passed(self, error, "clCreateBuffer"))
        passed(self, clSetKernelArg(self->kernel, argument, sizeof(cl_mem), (void *)&memory),
               "clSetKernelArg");
    return memory;
}

static void upload(trial *self)
{
    size_t bytes = self->items * sizeof(cl_uint);
    passed(self, clEnqueueWriteBuffer(self->queue, self->in, CL_TRUE, 0, bytes, self->host, 0, NULL, NULL),
           "clEnqueueWriteBuffer");
    passed(self, clFinish(self->queue), "clFinish");
}

static void launch(trial *self)
{
    passed(
        self,
        clEnqueueNDRangeKernel(self->queue, self->kernel, 1, NULL, &self->items, &self->group, 0, NULL, NULL),
        "clEnqueueNDRangeKernel");
    passed(self, clFinish(self->queue), "clFinish");
}

static void download(trial *self)
{
    size_t bytes = self->items * sizeof(cl_uint);
    passed(self, clEnqueueReadBuffer(self->queue, self->out, CL_TRUE, 0, bytes, self->host, 0, NULL, NULL),
           "clEnqueueReadBuffer");
}

/* The least time of a few; the first may include a compilation or page faults. */
static double time_of(trial *self, void (*step)(trial *), int repeats)
{
    double least = INFINITY;
    for (int i = 0; i < repeats && !self->failure[0]; i++) {
        double start = now();
        step(self);
        least = fmin(least, now() - start);
    }
    return least;
}

static cl_uint input_at(size_t index)
{
    return (cl_uint)index * 2654435761U;
}

static timings measure(trial *self, size_t items)
{
    timings seconds = {0};
    release_memory(self);
    self->items = items;
    self->host = malloc(items * sizeof(cl_uint));
    if (!self->host) {
        passed(self, CL_OUT_OF_HOST_MEMORY, "malloc");
        return seconds;
    }
    self->in = bind_buffer(self, 0);
    self->out = bind_buffer(self, 1);
    for (size_t i = 0; i < items; i++)
        self->host[i] = input_at(i);
    seconds.upload = time_of(self, upload, 3);
    seconds.kernel = time_of(self, launch, 3);
    seconds.download = time_of(self, download, 3);
    for (size_t i = 0; i < items && !self->failure[0]; i++)
        if (self->host[i] != 3 * input_at(i) + (cl_uint)i)
            snprintf(self->failure, sizeof self->failure, "item %zu of %zu has a wrong result", i, items);
    return seconds;
}

/* The size grows until it takes long enough to time, so that a simulator is done as soon as a GPU. */
static void test(trial *self)
{
    cl_ulong largest = 0;
    passed(self,
           clGetDeviceInfo(yoke_device_id(self->device), CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof largest,
                           &largest, NULL),
           "clGetDeviceInfo");
    build(self);
    timings seconds = {0};
    for (size_t items = FEWEST_ITEMS; !self->failure[0]; items *= 4) {
        seconds = measure(self, items);
        if (items >= MOST_ITEMS || seconds.kernel > enough_seconds || 16 * items * sizeof(cl_uint) > largest)
            break;
    }
    double bytes = (double)(self->items * sizeof(cl_uint));
    self->items = self->group;
    double latency = time_of(self, launch, 50);
    if (self->failure[0])
        printf("FAILED: %s\n", self->failure);
    else
        printf("passed\n  launch and wait  %10.1f us\n  upload           %10.3f GB/s\n"
               "  download         %10.3f GB/s\n  device memory    %10.3f GB/s\n",
               latency * 1e6, bytes / seconds.upload * 1e-9, bytes / seconds.download * 1e-9,
               2 * bytes / seconds.kernel * 1e-9);
}

static bool test_device(const yoke_device *device)
{
    trial self = {.device = device, .queue = yoke_device_queue(device)};
    printf("%s (%s): ", yoke_device_name(device), yoke_platform_name(yoke_device_platform(device)));
    test(&self);
    release_memory(&self);
    if (self.kernel)
        clReleaseKernel(self.kernel);
    if (self.program)
        clReleaseProgram(self.program);
    return !self.failure[0];
}

/* With nothing verbose switched on, the log holds only failures. */
static void note_failure(const char *message, void *all_passed)
{
    printf("FAILED: %s\n", message);
    *(bool *)all_passed = false;
}

int info_self_test(const info_options *options)
{
    bool all_passed = true;
    yoke_config_set_log(options->config, note_failure, &all_passed);
    if (yoke_config_remove(options->config, NULL, "VERBOSE") != YOKE_OK ||
        yoke_config_remove(options->config, NULL, "OCL_MANAGER_VERBOSE") != YOKE_OK)
        return info_fail();
    yoke_manager *manager = info_manager(options);
    if (!manager)
        return EXIT_FAILURE;
    for (size_t i = 0; i < yoke_manager_device_count(manager); i++)
        all_passed = test_device(yoke_manager_device(manager, i)) && all_passed;
    yoke_manager_destroy(manager);
    return all_passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
