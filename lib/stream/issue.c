#include "stream/issue.h"

#include "platform/fill.h"
#include "platform/wait.h"
#include "stream/host_work.h"
#include "stream/transfer.h"

enum {
    MOST_UNPINNED_AHEAD = 64 << 10 /* from ordinary memory, a larger upload is faster if it blocks */
};

static const yk_address *host_side(const yk_copy_command *copy)
{
    return copy->to.host ? &copy->to : &copy->from;
}

static yk_remote device_side(const yk_copy_command *copy, cl_command_queue queue)
{
    const yk_address *side = copy->to.host ? &copy->from : &copy->to;
    return (yk_remote){side->device, queue, side->memory, side->offset};
}

static yk_direction direction_of(const yk_copy_command *copy)
{
    return copy->to.host ? YK_DOWN : YK_UP;
}

/* NVIDIA's read into ordinary memory blocks, whatever it is asked. */
static bool copy_blocks(const yk_copy_command *copy)
{
    const yk_address *host = host_side(copy);
    if (!host->host)
        return false;
    if (copy->parts && !copy->regular)
        return true;
    return !host->pinned && (copy->to.host || copy->size > MOST_UNPINNED_AHEAD);
}

bool yk_command_blocks(const yk_command *command)
{
    if (!command->device)
        return true;
    if (!yk_is_asynchronous(command->device))
        return !command->brief;
    return command->kind == YK_COPY && copy_blocks(&command->copy);
}

bool yk_command_leads_on(const yk_command *command)
{
    return command->kind == YK_LAUNCH && !command->launch.closes && !command->device->traits.serial;
}

bool yk_command_works_on_host(const yk_command *command)
{
    const yk_copy_command *copy = &command->copy;
    return command->kind == YK_COPY && (copy->parts || yk_is_staged(command->device, copy->size));
}

/* The bytes `columns` of each stripe but the last. */
static cl_int enqueue_rectangle(const yk_copy_command *copy, yk_remote remote, yk_span columns,
                                yk_events after)
{
    size_t pitch = copy->parts[1].begin;
    size_t offset = remote.offset + columns.begin;
    const size_t origin[3] = {offset % pitch, offset / pitch, 0};
    const size_t host_origin[3] = {0};
    const size_t region[3] = {yk_span_size(columns), copy->part_count - 1, 1};
    char *host = host_side(copy)->host + columns.begin;
    if (copy->to.host)
        return clEnqueueReadBufferRect(remote.queue, remote.memory, CL_FALSE, origin, host_origin, region,
                                       pitch, 0, pitch, 0, host, after.count, after.events, NULL);
    return clEnqueueWriteBufferRect(remote.queue, remote.memory, CL_FALSE, origin, host_origin, region, pitch,
                                    0, pitch, 0, host, after.count, after.events, NULL);
}

/* Drivers take a buffer for whole lines of the pitch. So no rectangle crosses a line's end, and the last
 * stripe, whose line may reach beyond the buffer, goes by itself. */
static cl_int enqueue_stripes(const yk_copy_command *copy, yk_remote remote, yk_events after, cl_event *event)
{
    size_t pitch = copy->parts[1].begin;
    size_t width = copy->parts[0].end;
    size_t line_end = yk_min(pitch - remote.offset % pitch, width);
    size_t last = copy->parts[copy->part_count - 1].begin;
    cl_int code = enqueue_rectangle(copy, remote, (yk_span){0, line_end}, after);
    if (code == CL_SUCCESS && line_end < width)
        code = enqueue_rectangle(copy, remote, (yk_span){line_end, width}, (yk_events){0});
    remote.offset += last;
    if (code == CL_SUCCESS)
        code = yk_enqueue_transfer(direction_of(copy), remote, host_side(copy)->host + last, width, false,
                                   (yk_events){0}, event);
    if (code != CL_SUCCESS) /* what was accepted must not outlive its memory */
        clFinish(remote.queue);
    return code;
}

static yoke_status enqueue_copy(const yk_command *command, cl_command_queue queue, yk_events after,
                                cl_event *event)
{
    const yk_copy_command *copy = &command->copy;
    if (!host_side(copy)->host) {
        cl_int code = clEnqueueCopyBuffer(queue, copy->from.memory, copy->to.memory, copy->from.offset,
                                          copy->to.offset, copy->size, after.count, after.events, event);
        return yk_check_submission(command->device, code, "clEnqueueCopyBuffer");
    }
    yk_remote remote = device_side(copy, queue);
    cl_int code = copy->regular ? enqueue_stripes(copy, remote, after, event)
                                : yk_enqueue_transfer(direction_of(copy), remote, host_side(copy)->host,
                                                      copy->size, false, after, event);
    return yk_transfer_check(code, command->device, direction_of(copy));
}

static yoke_status enqueue_fill(const yk_command *command, cl_command_queue queue, yk_events after,
                                cl_event *event)
{
    const yk_fill_command *fill = &command->fill;
    cl_int code = yk_enqueue_fill(queue, fill->to.memory, &fill->pattern, fill->pattern_size, fill->to.offset,
                                  fill->size, after.count, after.events, event);
    return yk_check_submission(command->device, code, "clEnqueueFillBuffer");
}

yoke_status yk_command_enqueue(const yk_command *command, cl_command_queue queue, yk_events after,
                               cl_event *event)
{
    const yk_launch_command *launch = &command->launch;
    yoke_status status = YOKE_OK;
    yk_driver_lock(command->device);
    if (command->kind == YK_LAUNCH)
        status = yk_launch_issue(&launch->part, launch->args, launch->bindings, after, event);
    else if (command->kind == YK_COPY)
        status = enqueue_copy(command, queue, after, event);
    else
        status = enqueue_fill(command, queue, after, event);
    yk_driver_unlock(command->device);
    return status;
}

static yoke_status transfer(const yk_copy_command *copy, cl_command_queue queue)
{
    yk_remote remote = device_side(copy, queue);
    char *host = host_side(copy)->host;
    if (copy->parts)
        return yk_transfer_parts(direction_of(copy), remote, host, copy->size, copy->parts, copy->part_count);
    return yk_transfer(direction_of(copy), remote, host, copy->size);
}

/* A second try at a download costs little beside losing the only copy. A blocking write may return once the
 * driver has a copy of the bytes, before another queue would find them. */
static yoke_status perform_transfer(const yk_command *command, cl_command_queue queue)
{
    yoke_status status = transfer(&command->copy, queue);
    if (yk_is_download(command))
        return status ? transfer(&command->copy, queue) : YOKE_OK;
    return status ? status : yk_device_wait(command->device, queue, NULL, 0);
}

static void perform_on_host(const yk_command *command, yoke_manager *manager)
{
    const yk_combine_command *combine = &command->combine;
    if (command->kind == YK_FILL)
        yk_zero_on_host(manager, command->fill.to.host, command->fill.size);
    else
        yk_combine_on_host(manager, combine);
}

yoke_status yk_command_perform(const yk_command *command, yoke_manager *manager, cl_command_queue queue,
                               yk_result *result)
{
    *result = YK_GOOD;
    if (!command->device) {
        perform_on_host(command, manager);
        return YOKE_OK;
    }
    yoke_status status = YOKE_OK;
    if ((yk_is_upload(command) || yk_is_download(command)) && !command->copy.regular) {
        status = perform_transfer(command, queue);
    } else {
        cl_event event = NULL;
        status = yk_command_enqueue(command, queue, (yk_events){0}, &event);
        if (status) {
            *result = YK_REFUSED;
            return status;
        }
        status = yk_device_wait(command->device, queue, event, command->expected_seconds);
    }
    if (status)
        *result = YK_FAILED;
    return status;
}

void yk_command_trace(const yk_command *command, yk_trace *trace)
{
    if (command->kind == YK_LAUNCH)
        yk_trace_span(trace, command->device->trace_id, YK_TRACK_KERNELS, command->launch.kernel->name,
                      command->started, yk_span_size(command->launch.items));
    const yk_copy_command *copy = &command->copy;
    if (command->kind != YK_COPY || copy->from.device == copy->to.device)
        return;
    if (copy->from.device)
        yk_trace_span(trace, copy->from.device->trace_id, YK_TRACK_DOWNLOADS, "download", command->started,
                      copy->size);
    if (copy->to.device)
        yk_trace_span(trace, copy->to.device->trace_id, YK_TRACK_UPLOADS, "upload", command->started,
                      copy->size);
}
