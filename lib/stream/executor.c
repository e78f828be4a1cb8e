/* The executor for real devices: its life, and its calls that need no other thread. */
#include "stream/executor.h"

#include <stdlib.h>

#include "base/cl_error.h"
#include "base/clock.h"
#include "stream/workers.h"

enum {
    LEAST_WORKERS = 2 /* so that one long command holds up nothing else, even on one core */
};

static void release(yk_executor *base, yoke_device *device, cl_mem memory)
{
    (void)base;
    device->releases++;
    yk_driver_lock(device);
    clReleaseMemObject(memory);
    yk_driver_unlock(device);
}

static yoke_status allocate(yk_executor *base, yoke_device *device, size_t size, void *host, cl_mem *out)
{
    (void)base;
    cl_int code = CL_SUCCESS;
    yk_driver_lock(device);
    *out = clCreateBuffer(device->context, CL_MEM_READ_WRITE | (host ? CL_MEM_USE_HOST_PTR : 0), size, host,
                          &code);
    yk_driver_unlock(device);
    yoke_status status = yk_cl_check(code, device->name, "clCreateBuffer");
    return code == CL_OUT_OF_RESOURCES && !host ? YOKE_ERROR_MEMORY : status;
}

static void forget(yk_executor *base, yk_command *command)
{
    (void)base;
    yk_driver_lock(command->device);
    clReleaseEvent(command->progress.event);
    yk_driver_unlock(command->device);
}

static yoke_status explain(yk_executor *base, const yk_command *command)
{
    yk_workers *self = (yk_workers *)base;
    pthread_mutex_lock(&self->all.mutex);
    const yk_stream *stream = &self->all.streams[command->stream];
    yoke_status status = yk_fail(stream->failure, "%s", stream->cause);
    pthread_mutex_unlock(&self->all.mutex);
    return status;
}

static void resume(yk_executor *base)
{
    yk_workers *self = (yk_workers *)base;
    pthread_mutex_lock(&self->all.mutex);
    YK_FOR_STREAMS (stream, self)
        stream->first_bad = UINT64_MAX;
    pthread_mutex_unlock(&self->all.mutex);
}

static double now(yk_executor *base)
{
    (void)base;
    return yk_now();
}

static void destroy(yk_executor *base)
{
    yk_workers *self = (yk_workers *)base;
    yk_workers_halt(base);
    pthread_cond_destroy(&self->changed);
    pthread_cond_destroy(&self->called);
    yk_streams_free(&self->all);
    free(self);
}

yoke_status yk_executor_create(yoke_manager *manager, yk_executor **out)
{
    size_t most_workers = yk_max(manager->cores, LEAST_WORKERS);
    yk_workers *self = calloc(1, sizeof *self + most_workers * sizeof *self->threads);
    if (!self || yk_streams_init(&self->all, manager) != YOKE_OK) {
        free(self);
        return yk_fail_memory();
    }
    self->base = (yk_executor){.submit = yk_workers_submit,
                               .wait = yk_workers_wait,
                               .forget = forget,
                               .explain = explain,
                               .resume = resume,
                               .now = now,
                               .allocate = allocate,
                               .release = release,
                               .halt = yk_workers_halt,
                               .destroy = destroy};
    self->most_workers = most_workers;
    yk_condition_init(&self->changed);
    yk_condition_init(&self->called);
    *out = &self->base;
    return YOKE_OK;
}
