/* The calls that enqueue commands and wait for them. */
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/sparse.h"

#define WAIT_PARAMETERS cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event
#define WAIT num_events_in_wait_list, event_wait_list, event

typedef struct command {
    cl_command_queue queue;
    cl_device_id device;
    cl_event *event;
    cl_int code;
    bool broken;
} command;

static bool has_failed(const char *call, cl_event event)
{
    object known = object_get(call, event);
    return known.failed || is_lost(known.device);
}

static cl_int late_allocation_failure(void)
{
    return poses_as_intel() ? CL_OUT_OF_RESOURCES : CL_MEM_OBJECT_ALLOCATION_FAILURE;
}

/* The blocking write that has returned but not happened. */
static struct deferred_write {
    cl_command_queue queue;
    cl_mem buffer;
    size_t offset, size;
    void *bytes;
} deferred;
static pthread_mutex_t deferring = PTHREAD_MUTEX_INITIALIZER;

/* Does the deferred write if it is that queue's, or if `next` is to take its place. */
static void catch_up(cl_command_queue queue, const struct deferred_write *next)
{
    if (!quirks.defers_writes)
        return;
    pthread_mutex_lock(&deferring);
    if (deferred.queue && (next || deferred.queue == queue)) {
        cl_int code = REAL(clEnqueueWriteBuffer)(deferred.queue, deferred.buffer, CL_TRUE, deferred.offset,
                                                 deferred.size, deferred.bytes, 0, NULL, NULL);
        if (code || REAL(clFinish)(deferred.queue))
            abort();
        free(deferred.bytes);
        deferred.queue = NULL;
    }
    if (next)
        deferred = *next;
    pthread_mutex_unlock(&deferring);
}

/* `first` and `second` are the command's buffers, or NULL. It goes on to the real driver unless `code` is
 * set.
 */
static command begin(const char *call, cl_command_queue queue, cl_mem first, cl_mem second, WAIT_PARAMETERS)
{
    command begun = {.queue = queue, .device = object_get(call, queue).device, .event = event};
    catch_up(queue, NULL);
    begun.code = fault_for(call, begun.device, &begun.broken);
    if ((first && object_get(call, first).failed) || (second && object_get(call, second).failed))
        begun.code = late_allocation_failure();
    for (cl_uint i = 0; i < num_events_in_wait_list; i++)
        begun.broken |= has_failed(call, event_wait_list[i]);
    return begun;
}

static cl_int end(command begun, cl_bool blocking)
{
    if (begun.code)
        return begun.code;
    if (quirks.blocks)
        REAL(clFinish)(begun.queue);
    if (begun.broken && blocking) {
        if (begun.event)
            REAL(clReleaseEvent)(*begun.event);
        return CL_OUT_OF_RESOURCES;
    }
    if (begun.event)
        object_add((object){.handle = *begun.event, .device = begun.device, .failed = begun.broken});
    return CL_SUCCESS;
}

/* How much of `amount` the command does, in whole units. */
static size_t done_of(command begun, size_t amount, size_t unit)
{
    return begun.broken ? (amount / unit + 1) / 2 * unit : amount;
}

/* For a command that was done here, on a sparse buffer. */
static cl_int end_done(command begun, cl_bool blocking)
{
    begun.code = REAL(clEnqueueMarkerWithWaitList)(begun.queue, 0, NULL, begun.event);
    return end(begun, blocking);
}

cl_int clEnqueueReadBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read,
                           size_t offset, size_t size, void *ptr, WAIT_PARAMETERS)
{
    command it = begin(__func__, command_queue, buffer, NULL, WAIT);
    const char *from = it.code ? NULL : sparse_bytes(command_queue, buffer, offset, size);
    if (from) {
        memcpy(ptr, from, done_of(it, size, 1));
        return end_done(it, blocking_read);
    }
    if (!it.code)
        it.code = REAL(clEnqueueReadBuffer)(command_queue, buffer, blocking_read, offset,
                                            done_of(it, size, 1), ptr, WAIT);
    return end(it, blocking_read);
}

cl_int clEnqueueWriteBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_write,
                            size_t offset, size_t size, const void *ptr, WAIT_PARAMETERS)
{
    command it = begin(__func__, command_queue, buffer, NULL, WAIT);
    char *to = it.code ? NULL : sparse_bytes(command_queue, buffer, offset, size);
    if (to) {
        memcpy(to, ptr, done_of(it, size, 1));
        return end_done(it, blocking_write);
    }
    void *copy = !it.code && blocking_write && quirks.defers_writes ? malloc(size) : NULL;
    if (copy) {
        catch_up(NULL,
                 &(struct deferred_write){command_queue, buffer, offset, size, memcpy(copy, ptr, size)});
        return CL_SUCCESS;
    }
    if (!it.code)
        it.code = REAL(clEnqueueWriteBuffer)(command_queue, buffer, blocking_write, offset,
                                             done_of(it, size, 1), ptr, WAIT);
    return end(it, blocking_write);
}

#define RECTANGLE_PARAMETERS                                                                                 \
    const size_t *buffer_origin, const size_t *host_origin, const size_t *region, size_t buffer_row_pitch,   \
        size_t buffer_slice_pitch, size_t host_row_pitch, size_t host_slice_pitch
#define RECTANGLE                                                                                            \
    buffer_origin, host_origin, region, buffer_row_pitch, buffer_slice_pitch, host_row_pitch, host_slice_pitch

/* NVIDIA takes a buffer for whole lines. */
static bool leaves_its_lines(cl_mem buffer, const size_t *origin, const size_t *region, size_t pitch)
{
    size_t size = 0;
    REAL(clGetMemObjectInfo)(buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
    return quirks.discrete && (origin[0] + region[0] > pitch || (origin[1] + region[1]) * pitch > size);
}

cl_int clEnqueueReadBufferRect(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read,
                               RECTANGLE_PARAMETERS, void *ptr, WAIT_PARAMETERS)
{
    if (leaves_its_lines(buffer, buffer_origin, region, buffer_row_pitch))
        return trap(__func__, CL_INVALID_VALUE);
    command it = begin(__func__, command_queue, buffer, NULL, WAIT);
    if (!it.code)
        it.code = REAL(clEnqueueReadBufferRect)(command_queue, buffer, blocking_read, RECTANGLE, ptr, WAIT);
    return end(it, blocking_read);
}

cl_int clEnqueueWriteBufferRect(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_write,
                                RECTANGLE_PARAMETERS, const void *ptr, WAIT_PARAMETERS)
{
    if (leaves_its_lines(buffer, buffer_origin, region, buffer_row_pitch))
        return trap(__func__, CL_INVALID_VALUE);
    command it = begin(__func__, command_queue, buffer, NULL, WAIT);
    if (!it.code)
        it.code = REAL(clEnqueueWriteBufferRect)(command_queue, buffer, blocking_write, RECTANGLE, ptr, WAIT);
    return end(it, blocking_write);
}

cl_int clEnqueueCopyBuffer(cl_command_queue command_queue, cl_mem src_buffer, cl_mem dst_buffer,
                           size_t src_offset, size_t dst_offset, size_t size, WAIT_PARAMETERS)
{
    command it = begin(__func__, command_queue, src_buffer, dst_buffer, WAIT);
    if (it.code)
        return it.code;
    const char *from = sparse_bytes(command_queue, src_buffer, src_offset, size);
    char *to = sparse_bytes(command_queue, dst_buffer, dst_offset, size);
    size = done_of(it, size, 1);
    if (from && to) {
        memcpy(to, from, size);
        return end_done(it, CL_FALSE);
    }
    if (from)
        it.code =
            REAL(clEnqueueWriteBuffer)(command_queue, dst_buffer, CL_TRUE, dst_offset, size, from, WAIT);
    else if (to)
        it.code = REAL(clEnqueueReadBuffer)(command_queue, src_buffer, CL_TRUE, src_offset, size, to, WAIT);
    else
        it.code = REAL(clEnqueueCopyBuffer)(command_queue, src_buffer, dst_buffer, src_offset, dst_offset,
                                            size, WAIT);
    return end(it, CL_FALSE);
}

cl_int clEnqueueFillBuffer(cl_command_queue command_queue, cl_mem buffer, const void *pattern,
                           size_t pattern_size, size_t offset, size_t size, WAIT_PARAMETERS)
{
    command it = begin(__func__, command_queue, buffer, NULL, WAIT);
    if ((offset + size) / pattern_size > INT32_MAX) /* NVIDIA faults, or fills another place */
        return trap(__func__, CL_OUT_OF_RESOURCES);
    char *to = it.code ? NULL : sparse_bytes(command_queue, buffer, offset, size);
    if (to) {
        sparse_fill(to, pattern, pattern_size, done_of(it, size, pattern_size));
        return end_done(it, CL_FALSE);
    }
    if (!it.code)
        it.code = REAL(clEnqueueFillBuffer)(command_queue, buffer, pattern, pattern_size, offset,
                                            done_of(it, size, pattern_size), WAIT);
    return end(it, CL_FALSE);
}

void *clEnqueueMapBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_map,
                         cl_map_flags map_flags, size_t offset, size_t size, WAIT_PARAMETERS,
                         cl_int *errcode_ret)
{
    command it = begin(__func__, command_queue, buffer, NULL, WAIT);
    if (it.broken && blocking_map)
        it.code = CL_MAP_FAILURE;
    void *mapped = it.code ? NULL
                           : REAL(clEnqueueMapBuffer)(command_queue, buffer, blocking_map, map_flags, offset,
                                                      size, WAIT, &it.code);
    return with_code(mapped, end(it, blocking_map), errcode_ret);
}

cl_int clEnqueueUnmapMemObject(cl_command_queue command_queue, cl_mem memobj, void *mapped_ptr,
                               WAIT_PARAMETERS)
{
    command it = begin(__func__, command_queue, memobj, NULL, WAIT);
    if (!it.code)
        it.code = REAL(clEnqueueUnmapMemObject)(command_queue, memobj, mapped_ptr, WAIT);
    return end(it, CL_FALSE);
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue command_queue, WAIT_PARAMETERS)
{
    command it = begin(__func__, command_queue, NULL, NULL, WAIT);
    if (!it.code)
        it.code = REAL(clEnqueueMarkerWithWaitList)(command_queue, WAIT);
    return end(it, CL_FALSE);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t *global_work_offset, const size_t *global_work_size,
                              const size_t *local_work_size, WAIT_PARAMETERS)
{
    command it = begin(__func__, command_queue, NULL, NULL, WAIT);
    size_t size[3];
    size_t group_items = 1;
    double seconds = quirks.seconds_per_item;
    for (cl_uint i = 0; i < work_dim && i < 3; i++) {
        size_t group = local_work_size ? local_work_size[i] : 1;
        size[i] = done_of(it, global_work_size[i], group);
        group_items *= group;
        seconds *= (double)size[i];
        if (quirks.discrete && global_work_size[i] > UINT32_MAX) /* ROCm refuses it */
            return trap(__func__, CL_INVALID_GLOBAL_WORK_SIZE);
        if (quirks.discrete && global_work_offset && global_work_offset[i] > INT32_MAX) /* NVIDIA cuts it */
            return trap(__func__, CL_INVALID_GLOBAL_OFFSET);
    }
    if (seconds > 0)
        usleep((useconds_t)(seconds * 1e6));
    if (quirks.max_group && group_items > quirks.max_group)
        it.code = CL_INVALID_WORK_GROUP_SIZE;
    if (object_get(__func__, kernel).unallocated_args)
        it.code = late_allocation_failure();
    if (!it.code)
        it.code = REAL(clEnqueueNDRangeKernel)(command_queue, kernel, work_dim, global_work_offset, size,
                                               local_work_size, WAIT);
    return end(it, CL_FALSE);
}

cl_int clFlush(cl_command_queue command_queue)
{
    cl_int fault = fault_for(__func__, object_get(__func__, command_queue).device, NULL);
    return fault ? fault : REAL(clFlush)(command_queue);
}

/* A wait that is refused returns at once. On a lost device it returns when nothing runs there any more. */
cl_int clFinish(cl_command_queue command_queue)
{
    cl_device_id device = object_get(__func__, command_queue).device;
    catch_up(command_queue, NULL);
    cl_int fault = fault_for(__func__, device, NULL);
    cl_int code = fault && !is_lost(device) ? fault : REAL(clFinish)(command_queue);
    return fault ? fault : code;
}

cl_int clWaitForEvents(cl_uint num_events, const cl_event *event_list)
{
    cl_device_id device = num_events ? object_get(__func__, event_list[0]).device : NULL;
    cl_int fault = fault_for(__func__, device, NULL);
    if (fault && !is_lost(device))
        return fault;
    cl_int code = REAL(clWaitForEvents)(num_events, event_list);
    for (cl_uint i = 0; i < num_events; i++)
        if (has_failed(__func__, event_list[i]))
            return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    return code;
}

cl_int clGetEventInfo(cl_event event, cl_event_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret)
{
    cl_device_id device = object_get(__func__, event).device;
    cl_int code = fault_for(__func__, device, NULL);
    if (!code || is_lost(device))
        code = REAL(clGetEventInfo)(event, param_name, param_value_size, param_value, param_value_size_ret);
    cl_int *state = param_name == CL_EVENT_COMMAND_EXECUTION_STATUS ? param_value : NULL;
    if (!code && state && *state == CL_COMPLETE && has_failed(__func__, event))
        *state = CL_OUT_OF_RESOURCES;
    return code;
}

static cl_ulong false_time(cl_ulong time)
{
    cl_ulong scrambled = time * 0x9e3779b97f4a7c15U;
    switch (quirks.clock) {
    case CLOCK_ZERO:
        return 0;
    case CLOCK_BACKWARDS:
        return ~time;
    case CLOCK_WILD:
        return scrambled >> (scrambled >> 32) % 48;
    default:
        return time;
    }
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info param_name, size_t param_value_size,
                               void *param_value, size_t *param_value_size_ret)
{
    cl_int code = fault_for(__func__, object_get(__func__, event).device, NULL);
    if (!code && (quirks.clock == CLOCK_ABSENT || has_failed(__func__, event)))
        code = CL_PROFILING_INFO_NOT_AVAILABLE;
    if (!code)
        code = REAL(clGetEventProfilingInfo)(event, param_name, param_value_size, param_value,
                                             param_value_size_ret);
    if (!code && param_value)
        *(cl_ulong *)param_value = false_time(*(cl_ulong *)param_value);
    return code;
}
