/* Command queues, and their markers and barriers. */
#include "icd/answer.h"
#include "icd/command.h"
#include "icd/platform.h"
#include "icd/progress.h"
#include "icd/slots.h"

static void destroy(void *self)
{
    yk_ticket_forget(&((cl_command_queue)self)->ticket);
}

static cl_int check_new(cl_context context, cl_device_id device, cl_command_queue_properties properties)
{
    const cl_command_queue_properties known =
        CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    if (!yk_is(YK_CONTEXT, context))
        return CL_INVALID_CONTEXT;
    if (device != yk_the_device)
        return CL_INVALID_DEVICE;
    return properties & ~known ? CL_INVALID_VALUE : CL_SUCCESS;
}

static cl_command_queue create(cl_context context, cl_device_id device,
                               cl_command_queue_properties properties, cl_int *code_out)
{
    cl_int code = check_new(context, device, properties);
    cl_command_queue queue = code ? NULL : yk_object_create(YK_QUEUE, context, destroy);
    if (!queue)
        return yk_hand_out(NULL, code ? code : CL_OUT_OF_HOST_MEMORY, code_out);
    queue->properties = properties;
    TAILQ_INIT(&queue->waiting);
    return yk_hand_out(queue, CL_SUCCESS, code_out);
}

static cl_int retain(cl_command_queue queue)
{
    return yk_retain(YK_QUEUE, queue, CL_INVALID_COMMAND_QUEUE);
}

static cl_int release(cl_command_queue queue)
{
    return yk_release(YK_QUEUE, queue, CL_INVALID_COMMAND_QUEUE);
}

static cl_int get_info(cl_command_queue queue, cl_command_queue_info what, size_t room, void *to,
                       size_t *size)
{
    yk_reply reply = {room, to, size};
    if (!yk_is(YK_QUEUE, queue))
        return CL_INVALID_COMMAND_QUEUE;
    switch (what) {
    case CL_QUEUE_CONTEXT:
        return YK_ANSWER(reply, cl_context, queue->object.context);
    case CL_QUEUE_DEVICE:
        return YK_ANSWER(reply, cl_device_id, yk_the_device);
    case CL_QUEUE_REFERENCE_COUNT:
        return YK_ANSWER(reply, cl_uint, queue->object.references);
    case CL_QUEUE_PROPERTIES:
        return YK_ANSWER(reply, cl_command_queue_properties, queue->properties);
    default:
        return CL_INVALID_VALUE;
    }
}

/* What is submitted goes on by itself. */
static cl_int flush(cl_command_queue queue)
{
    return yk_is(YK_QUEUE, queue) ? CL_SUCCESS : CL_INVALID_COMMAND_QUEUE;
}

static cl_int finish(cl_command_queue queue)
{
    if (!yk_is(YK_QUEUE, queue))
        return CL_INVALID_COMMAND_QUEUE;
    yk_await_submission(queue);
    return yk_queue_wait(queue);
}

static cl_int enqueue_nothing(const yk_enqueuing *call)
{
    return yk_is(YK_QUEUE, call->queue) ? yk_enqueue(call, &(yk_order){0}) : CL_INVALID_COMMAND_QUEUE;
}

static cl_int marker_after(cl_command_queue queue, cl_uint count, const cl_event *events, cl_event *event)
{
    return enqueue_nothing(&(yk_enqueuing){queue, CL_COMMAND_MARKER, count, events, .event = event});
}

static cl_int barrier_after(cl_command_queue queue, cl_uint count, const cl_event *events, cl_event *event)
{
    return enqueue_nothing(&(yk_enqueuing){queue, CL_COMMAND_BARRIER, count, events, .event = event});
}

static cl_int marker(cl_command_queue queue, cl_event *event)
{
    return event || !yk_is(YK_QUEUE, queue) ? marker_after(queue, 0, NULL, event) : CL_INVALID_VALUE;
}

static cl_int barrier(cl_command_queue queue)
{
    return barrier_after(queue, 0, NULL, NULL);
}

static cl_int wait_for_events(cl_command_queue queue, cl_uint count, const cl_event *events)
{
    if (yk_is(YK_QUEUE, queue) && (count == 0 || !events))
        return CL_INVALID_VALUE;
    cl_int code = barrier_after(queue, count, events, NULL);
    return code == CL_INVALID_EVENT_WAIT_LIST ? CL_INVALID_EVENT : code;
}

void yk_add_queue_calls(cl_icd_dispatch *table)
{
    table->clCreateCommandQueue = create;
    table->clRetainCommandQueue = retain;
    table->clReleaseCommandQueue = release;
    table->clGetCommandQueueInfo = get_info;
    table->clFlush = flush;
    table->clFinish = finish;
    table->clEnqueueMarkerWithWaitList = marker_after;
    table->clEnqueueBarrierWithWaitList = barrier_after;
    table->clEnqueueMarker = marker;
    table->clEnqueueBarrier = barrier;
    table->clEnqueueWaitForEvents = wait_for_events;
}
