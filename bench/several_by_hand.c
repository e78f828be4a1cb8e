/* The steps of `several` in plain OpenCL, as one would write them for GPUs with a memory each: no event
 * without a reader, no wait without a need, and small transfers from pinned memory. */
#include <stdlib.h>
#include <string.h>

#include "bench.h"
#include "several.h"

static const size_t ROW_BYTES = GRID_WIDTH * sizeof(cl_uint);
static const size_t BIN_BYTES = BINS * sizeof(cl_uint);

typedef struct part {
    cl_command_queue queue;
    size_t first;         /* item */
    cl_mem arrays[2];     /* each has room for all items, so that the kernels are Yoke's */
    cl_kernel kernels[2]; /* from that array to the other, with the arguments set once */
    cl_mem limits, counts;
    cl_event done;
} part;

struct by_hand {
    const job *work;
    size_t share; /* items of each part */
    part parts[MOST_QUEUES];
    cl_mem pinned;
    cl_uint *mapped; /* the limits, then the counts of each part */
    cl_uint counts[BINS];
};

static cl_kernel bound_kernel(const job *work, const part *it, cl_program program, size_t from)
{
    cl_int code = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(program, work->kernel, &code);
    raw_must(code);
    raw_must(clSetKernelArg(kernel, 0, sizeof(cl_mem), &it->arrays[from]));
    if (work->kind == MERGED) {
        raw_must(clSetKernelArg(kernel, 1, sizeof(cl_mem), &it->limits));
        raw_must(clSetKernelArg(kernel, 2, sizeof(cl_mem), &it->counts));
    } else if (work->kind == HALO || work->kind == GATHERED) {
        raw_must(clSetKernelArg(kernel, 1, sizeof(cl_mem), &it->arrays[1 - from]));
        raw_must(clSetKernelArg(kernel, 2, sizeof(cl_ulong), &(cl_ulong){work->items}));
    }
    return kernel;
}

static void open_part(by_hand *self, size_t index, cl_program program)
{
    const raw_device *device = &self->work->queues[index];
    part *it = &self->parts[index];
    *it = (part){.queue = device->queue, .first = index * self->share};
    it->limits = raw_buffer(device, BIN_BYTES);
    it->counts = raw_buffer(device, BIN_BYTES);
    for (size_t i = 0; i < 2; i++)
        it->arrays[i] = raw_buffer(device, self->work->items * sizeof(cl_uint));
    for (size_t i = 0; i < 2; i++)
        it->kernels[i] = bound_kernel(self->work, it, program, i);
}

by_hand *by_hand_open(const job *work)
{
    by_hand *self = bench_random_bytes(sizeof *self);
    *self = (by_hand){.work = work, .share = work->items / work->queue_count};
    cl_kernel built = raw_kernel(work->queues, work->source, work->kernel);
    cl_program program = NULL;
    raw_must(clGetKernelInfo(built, CL_KERNEL_PROGRAM, sizeof(cl_program), (void *)&program, NULL));
    for (size_t i = 0; i < work->queue_count; i++)
        open_part(self, i, program);
    raw_must(clReleaseKernel(built));
    cl_int code = CL_SUCCESS;
    size_t bytes = (1 + work->queue_count) * BIN_BYTES;
    self->pinned = clCreateBuffer(work->queues->context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &code);
    raw_must(code);
    self->mapped = clEnqueueMapBuffer(work->queues->queue, self->pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                      0, bytes, 0, NULL, NULL, &code);
    raw_must(code);
    return self;
}

static void finish(const by_hand *self)
{
    for (size_t i = 0; i < self->work->queue_count; i++)
        raw_must(clFinish(self->parts[i].queue));
}

void by_hand_close(by_hand *self)
{
    raw_must(clEnqueueUnmapMemObject(self->parts->queue, self->pinned, self->mapped, 0, NULL, NULL));
    finish(self);
    raw_must(clReleaseMemObject(self->pinned));
    for (part *it = self->parts; it < self->parts + self->work->queue_count; it++) {
        for (size_t i = 0; i < 2; i++) {
            raw_must(clReleaseKernel(it->kernels[i]));
            raw_must(clReleaseMemObject(it->arrays[i]));
        }
        raw_must(clReleaseMemObject(it->limits));
        raw_must(clReleaseMemObject(it->counts));
    }
    free(self);
}

void by_hand_load(by_hand *self)
{
    const job *work = self->work;
    for (part *it = self->parts; it < self->parts + work->queue_count; it++)
        raw_must(clEnqueueWriteBuffer(it->queue, it->arrays[0], CL_TRUE, 0, work->items * sizeof(cl_uint),
                                      work->values, 0, NULL, NULL));
}

static void launch(const by_hand *self, const part *it, size_t from, cl_event *done)
{
    size_t offset[2] = {it->first, 0};
    size_t size[2] = {self->share, 1};
    cl_uint dimensions = 1;
    if (self->work->kind == HALO) {
        dimensions = 2;
        offset[0] = 0;
        offset[1] = it->first / GRID_WIDTH;
        size[0] = GRID_WIDTH;
        size[1] = self->share / GRID_WIDTH;
    }
    raw_must(
        clEnqueueNDRangeKernel(it->queue, it->kernels[from], dimensions, offset, size, NULL, 0, NULL, done));
}

static void step_in_place(by_hand *self)
{
    size_t count = self->work->queue_count;
    for (part *it = self->parts; it < self->parts + count; it++) {
        launch(self, it, 0, NULL);
        if (self->work->kind == WAITED && count > 1)
            raw_must(clFlush(it->queue));
    }
    if (self->work->kind == WAITED)
        finish(self);
}

/* Fetches what `to` needs of what `from` has written. */
static void fetch(const by_hand *self, const part *to, const part *from, size_t array)
{
    size_t offset = from->first * sizeof(cl_uint);
    size_t bytes = self->share * sizeof(cl_uint);
    if (self->work->kind == HALO) {
        if (from + 1 != to && to + 1 != from)
            return;
        offset += from < to ? bytes - ROW_BYTES : 0;
        bytes = ROW_BYTES;
    }
    raw_must(clEnqueueCopyBuffer(to->queue, from->arrays[array], to->arrays[array], offset, offset, bytes, 1,
                                 &from->done, NULL));
}

/* Fetching is mutual, so nobody overwrites an array two steps later while another still reads it. */
static void step_and_exchange(by_hand *self, size_t from)
{
    if (self->work->queue_count == 1) {
        launch(self, self->parts, from, NULL);
        return;
    }
    part *end = self->parts + self->work->queue_count;
    for (part *it = self->parts; it < end; it++) {
        launch(self, it, from, &it->done);
        raw_must(clFlush(it->queue));
    }
    for (const part *it = self->parts; it < end; it++)
        for (const part *other = self->parts; other < end; other++)
            if (other != it)
                fetch(self, it, other, 1 - from);
    for (part *it = self->parts; it < end; it++)
        raw_must(clReleaseEvent(it->done));
}

static void step_and_merge(by_hand *self)
{
    size_t count = self->work->queue_count;
    memcpy(self->mapped, self->work->values, BIN_BYTES);
    for (size_t i = 0; i < count; i++) {
        const part *it = &self->parts[i];
        raw_must(
            clEnqueueWriteBuffer(it->queue, it->limits, CL_FALSE, 0, BIN_BYTES, self->mapped, 0, NULL, NULL));
        raw_must(clEnqueueFillBuffer(it->queue, it->counts, &(cl_uint){0}, sizeof(cl_uint), 0, BIN_BYTES, 0,
                                     NULL, NULL));
        launch(self, it, 0, NULL);
        raw_must(clEnqueueReadBuffer(it->queue, it->counts, CL_FALSE, 0, BIN_BYTES,
                                     self->mapped + (1 + i) * BINS, 0, NULL, NULL));
        raw_must(clFlush(it->queue));
    }
    memset(self->counts, 0, BIN_BYTES);
    for (size_t i = 0; i < count; i++) {
        raw_must(clFinish(self->parts[i].queue));
        for (size_t bin = 0; bin < BINS; bin++)
            self->counts[bin] += self->mapped[(1 + i) * BINS + bin];
    }
}

void by_hand_run(void *context)
{
    by_hand *self = context;
    step_kind kind = self->work->kind;
    for (size_t step = 0; step < self->work->steps; step++) {
        if (kind == MERGED)
            step_and_merge(self);
        else if (kind == HALO || kind == GATHERED)
            step_and_exchange(self, step % 2);
        else
            step_in_place(self);
    }
    finish(self);
}

void by_hand_read(by_hand *self, cl_uint *result)
{
    if (self->work->kind == MERGED) {
        memcpy(result, self->counts, BIN_BYTES);
        return;
    }
    for (const part *it = self->parts; it < self->parts + self->work->queue_count; it++)
        raw_must(clEnqueueReadBuffer(it->queue, it->arrays[0], CL_TRUE, it->first * sizeof(cl_uint),
                                     self->share * sizeof(cl_uint), result + it->first, 0, NULL, NULL));
}
