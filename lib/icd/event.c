/* The calls on events. */
#include "icd/answer.h"
#include "icd/command.h"
#include "icd/progress.h"
#include "icd/slots.h"

static cl_event create_user_event(cl_context context, cl_int *code_out)
{
    if (!yk_is(YK_CONTEXT, context))
        return yk_hand_out(NULL, CL_INVALID_CONTEXT, code_out);
    cl_event event = yk_event_create(context, NULL, CL_COMMAND_USER);
    return yk_hand_out(event, event ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, code_out);
}

static cl_int set_user_status(cl_event event, cl_int status)
{
    if (!yk_is(YK_EVENT, event) || event->queue)
        return CL_INVALID_EVENT;
    if (status > CL_COMPLETE)
        return CL_INVALID_VALUE;
    if (!yk_event_end(event, status))
        return CL_INVALID_OPERATION;
    yk_submit_ready();
    return CL_SUCCESS;
}

static cl_int retain(cl_event event)
{
    return yk_retain(YK_EVENT, event, CL_INVALID_EVENT);
}

static cl_int release(cl_event event)
{
    return yk_release(YK_EVENT, event, CL_INVALID_EVENT);
}

static cl_int wait_for_all(cl_uint count, const cl_event *events)
{
    if (count == 0 || !events)
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < count; i++) {
        if (!yk_is(YK_EVENT, events[i]))
            return CL_INVALID_EVENT;
        if (events[i]->object.context != events[0]->object.context)
            return CL_INVALID_CONTEXT;
    }
    for (cl_uint i = 0; i < count; i++) /* a callback may release them */
        yk_hold(events[i]);
    cl_int code = CL_SUCCESS;
    for (cl_uint i = 0; i < count; i++) {
        if (yk_event_wait(events[i]) < 0)
            code = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
        yk_drop(events[i]);
    }
    return code;
}

static cl_int set_callback(cl_event event, cl_int status, yk_event_callback call, void *user_data)
{
    if (!yk_is(YK_EVENT, event))
        return CL_INVALID_EVENT;
    if (!call || status < CL_COMPLETE || status > CL_SUBMITTED)
        return CL_INVALID_VALUE;
    return yk_event_add_callback(event, status, call, user_data);
}

static cl_int get_info(cl_event event, cl_event_info what, size_t room, void *to, size_t *size)
{
    yk_reply reply = {room, to, size};
    if (!yk_is(YK_EVENT, event))
        return CL_INVALID_EVENT;
    switch (what) {
    case CL_EVENT_COMMAND_QUEUE:
        return YK_ANSWER(reply, cl_command_queue, event->queue);
    case CL_EVENT_CONTEXT:
        return YK_ANSWER(reply, cl_context, event->object.context);
    case CL_EVENT_COMMAND_TYPE:
        return YK_ANSWER(reply, cl_command_type, event->type);
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
        return YK_ANSWER(reply, cl_int, yk_event_status(event));
    case CL_EVENT_REFERENCE_COUNT:
        return YK_ANSWER(reply, cl_uint, event->object.references);
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_int get_time(cl_event event, cl_profiling_info what, size_t room, void *to, size_t *size)
{
    if (!yk_is(YK_EVENT, event))
        return CL_INVALID_EVENT;
    if (!event->queue || !(event->queue->properties & CL_QUEUE_PROFILING_ENABLE) ||
        yk_event_status(event) != CL_COMPLETE)
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    if (what < CL_PROFILING_COMMAND_QUEUED || what > CL_PROFILING_COMMAND_END)
        return CL_INVALID_VALUE;
    yk_reply reply = {room, to, size};
    return YK_ANSWER(reply, cl_ulong, event->times[what - CL_PROFILING_COMMAND_QUEUED]);
}

void yk_add_event_calls(cl_icd_dispatch *table)
{
    table->clCreateUserEvent = create_user_event;
    table->clSetUserEventStatus = set_user_status;
    table->clRetainEvent = retain;
    table->clReleaseEvent = release;
    table->clWaitForEvents = wait_for_all;
    table->clSetEventCallback = set_callback;
    table->clGetEventInfo = get_info;
    table->clGetEventProfilingInfo = get_time;
}
