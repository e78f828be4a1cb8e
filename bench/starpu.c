/* StarPU as a peer for the cost of a run. */
#include "raw.h"

#include <stdlib.h>

#include "bench.h"

#ifdef HAVE_STARPU

#include <starpu.h>

typedef struct job {
    struct starpu_opencl_program program;
    struct starpu_codelet codelet;
    starpu_data_handle_t data;
    cl_kernel kernel;
    cl_command_queue queue;
    const char *name;
    size_t items;
    cl_uint value;
} job;

static void launch(void *buffers[], void *context)
{
    job *work = context;
    if (!work->kernel)
        raw_must(starpu_opencl_load_kernel(&work->kernel, &work->queue, &work->program, work->name,
                                           starpu_worker_get_devid(starpu_worker_get_id())));
    cl_mem memory = (cl_mem)STARPU_VECTOR_GET_DEV_HANDLE(buffers[0]); // NOLINT(performance-no-int-to-ptr)
    raw_must(clSetKernelArg(work->kernel, 0, sizeof(cl_mem), &memory));
    raw_must(clSetKernelArg(work->kernel, 1, sizeof work->value, &work->value));
    raw_must(clEnqueueNDRangeKernel(work->queue, work->kernel, 1, NULL, &work->items, NULL, 0, NULL, NULL));
    raw_must(clFinish(work->queue));
}

static void submit(void *context)
{
    job *work = context;
    struct starpu_task *task = starpu_task_create();
    task->cl = &work->codelet;
    task->handles[0] = work->data;
    task->cl_arg = work;
    task->synchronous = 1;
    raw_must(starpu_task_submit(task));
}

static double measure(job *work, const char *source)
{
    float *values = calloc(work->items, sizeof *values);
    starpu_vector_data_register(&work->data, STARPU_MAIN_RAM, (uintptr_t)values, (uint32_t)work->items,
                                sizeof *values);
    raw_must(starpu_opencl_load_opencl_from_string(source, &work->program, NULL));
    double seconds = bench_median(NULL, submit, work);
    starpu_data_unregister(work->data);
    starpu_opencl_release_kernel(work->kernel);
    starpu_opencl_unload_opencl(&work->program);
    free(values);
    return seconds;
}

double starpu_seconds(const raw_device *device, const char *source, const char *name, size_t items,
                      cl_uint value)
{
    cl_device_type type = 0;
    raw_must(clGetDeviceInfo(device->id, CL_DEVICE_TYPE, sizeof type, &type, NULL));
    setenv("STARPU_OPENCL_ONLY_ON_CPUS", type == CL_DEVICE_TYPE_CPU ? "1" : "0", 1);
    setenv("STARPU_SILENT", "1", 1);
    setenv("STARPU_WORKERS_NOBIND", "1", 1);
    struct starpu_conf conf;
    starpu_conf_init(&conf);
    conf.ncpus = conf.ncuda = 0;
    conf.nopencl = 1;
    if (starpu_init(&conf) != 0)
        return 0;
    job work = {
        .codelet = {.where = STARPU_OPENCL, .opencl_funcs = {launch}, .nbuffers = 1, .modes = {STARPU_RW}},
        .name = name,
        .items = items,
        .value = value};
    double seconds = starpu_opencl_worker_get_count() ? measure(&work, source) : 0;
    starpu_shutdown();
    return seconds;
}

#else

double starpu_seconds(const raw_device *device, const char *source, const char *name, size_t items,
                      cl_uint value)
{
    (void)device, (void)source, (void)name, (void)items, (void)value;
    return 0;
}

#endif
