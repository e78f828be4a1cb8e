#include "icd/command.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "icd/platform.h"
#include "icd/progress.h"

enum {
    BRIEF_BYTES = 1 << 20 /* moving these takes about as long as waking the dispatcher and waiting for it */
};

/* An order with its own arguments, whose values follow them. */
typedef struct kept_order {
    yk_job job;
    yoke_manager *manager;
    cl_event timed; /* held; or NULL */
    yk_order order;
    yoke_arg args[];
} kept_order;

/* A command that is held up. It holds its event and all that it lists. */
typedef struct yk_waiting {
    TAILQ_ENTRY(yk_waiting) in_order;
    cl_event event;
    kept_order *kept;
    size_t wait_count, count;
    void *objects[]; /* the wait list first */
} yk_waiting;

static LIST_HEAD(, _cl_command_queue) waiting_queues;
static bool is_submitting; /* those commands, which one thread at a time does */

static void stamp(cl_event timed, size_t time)
{
    if (timed)
        timed->times[time] = (cl_ulong)(yk_now() * 1e9);
}

static cl_event if_timed(cl_event event)
{
    return event && (event->queue->properties & CL_QUEUE_PROFILING_ENABLE) ? event : NULL;
}

/* Only the host's clock is common to all devices, so a timed command has the manager to itself. */
static yoke_status perform(yoke_manager *manager, const yk_order *order, cl_event timed)
{
    yoke_status status = yk_lock_enter(manager->lock);
    if (status)
        return status;
    if (timed)
        yk_lock_settle(manager->lock);
    stamp(timed, YK_STARTED_AT);
    status = order->perform ? order->perform(order) : YOKE_OK;
    stamp(timed, YK_ENDED_AT);
    yk_lock_leave(manager->lock);
    return status;
}

static yoke_status perform_kept(yk_job *job)
{
    const kept_order *kept = (const kept_order *)job;
    yoke_status status = perform(kept->manager, &kept->order, kept->timed);
    yk_drop(kept->timed);
    return status;
}

static kept_order *keep(const yk_order *order)
{
    size_t size = sizeof(kept_order) + order->arg_count * sizeof(yoke_arg);
    for (size_t i = 0; i < order->arg_count; i++)
        size += order->args[i].kind == YOKE_ARG_VALUE ? order->args[i].size : 0;
    kept_order *kept = malloc(size);
    if (!kept)
        return NULL;
    *kept = (kept_order){.job.run = perform_kept, .order = *order};
    kept->order.args = kept->args;
    char *values = (char *)(kept->args + order->arg_count);
    for (size_t i = 0; i < order->arg_count; i++) {
        kept->args[i] = order->args[i];
        if (order->args[i].kind != YOKE_ARG_VALUE)
            continue;
        kept->args[i].value = memcpy(values, order->args[i].value, order->args[i].size);
        values += order->args[i].size;
    }
    return kept;
}

static yoke_status perform_later(yoke_manager *manager, const yk_order *order, cl_event timed)
{
    yoke_status status = yk_check_not_forked();
    kept_order *kept = status ? NULL : keep(order);
    if (!kept)
        return status ? status : yk_fail_memory();
    yk_hold(timed);
    kept->manager = manager;
    kept->timed = timed;
    yk_lock_queue(manager->lock, &kept->job);
    return YOKE_OK;
}

/* `event` may be NULL. */
static cl_int submit(cl_command_queue queue, const yk_order *order, cl_event event, bool blocks)
{
    yoke_manager *manager = queue->object.context->manager;
    cl_event timed = if_timed(event);
    size_t failures = yk_failures_seen();
    bool is_brief = !order->start && order->bytes <= BRIEF_BYTES && yk_nothing_in_flight();
    stamp(timed, YK_SUBMITTED_AT);
    yoke_status status = YOKE_OK;
    if (blocks || is_brief)
        status = perform(manager, order, timed);
    else if (order->start && !timed)
        status = order->start(order);
    else if (order->perform || timed)
        status = perform_later(manager, order, timed);
    if (status)
        return yk_code_of(queue->object.context, status);
    if (!is_brief)
        yk_note_submitted(queue, event, failures);
    else if (event)
        yk_event_end(event, CL_COMPLETE);
    return CL_SUCCESS;
}

/* CL_COMPLETE if a command may be submitted after these events, negative if one has failed, and else
 * CL_QUEUED. */
static cl_int status_of_all(void *const *events, size_t count)
{
    cl_int all = CL_COMPLETE;
    for (size_t i = 0; i < count; i++) {
        cl_event event = events[i];
        cl_int status = event->ticket.status;
        if (status < 0)
            return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
        if (status > (event->queue ? CL_SUBMITTED : CL_COMPLETE))
            all = CL_QUEUED;
    }
    return all;
}

static bool follows_all(const yk_waiting *command)
{
    cl_command_type type = command->event->type;
    return (type == CL_COMMAND_MARKER || type == CL_COMMAND_BARRIER) && command->wait_count == 0;
}

static yk_waiting *find_ready_in(cl_command_queue queue)
{
    yk_waiting *command = NULL;
    TAILQ_FOREACH (command, &queue->waiting, in_order) {
        bool is_its_turn = command == TAILQ_FIRST(&queue->waiting) || !follows_all(command);
        if (is_its_turn && status_of_all(command->objects, command->wait_count) != CL_QUEUED)
            return command;
        if (!(queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) ||
            command->event->type == CL_COMMAND_BARRIER)
            break;
    }
    return NULL;
}

static yk_waiting *find_ready(void)
{
    yk_waiting *ready = NULL;
    for (cl_command_queue it = LIST_FIRST(&waiting_queues); it && !ready; it = LIST_NEXT(it, among_waiting))
        ready = find_ready_in(it);
    return ready;
}

static void take_out(yk_waiting *command)
{
    cl_command_queue queue = command->event->queue;
    yk_progress_lock();
    TAILQ_REMOVE(&queue->waiting, command, in_order);
    if (TAILQ_EMPTY(&queue->waiting)) {
        LIST_REMOVE(queue, among_waiting);
        queue->has_waiting = false;
    }
    yk_progress_announce();
    yk_progress_unlock();
}

/* It stays in its queue until it is submitted, so that no later command passes it. */
static void submit_waiting(yk_waiting *command)
{
    cl_event event = command->event;
    cl_int code = status_of_all(command->objects, command->wait_count);
    if (!code && (code = submit(event->queue, &command->kept->order, event, false)))
        yk_queue_note_failure(event->queue, code);
    if (code)
        yk_event_end(event, code);
    take_out(command);
    for (size_t i = 0; i < command->count; i++)
        yk_drop(command->objects[i]);
    yk_drop(event);
    free(command->kept);
    free(command);
}

void yk_submit_ready(void)
{
    yk_progress_lock();
    for (yk_waiting *ready; !is_submitting && (ready = find_ready());) {
        is_submitting = true;
        yk_progress_unlock();
        submit_waiting(ready);
        yk_progress_lock();
        is_submitting = false;
    }
    yk_progress_unlock();
}

void yk_await_submission(cl_command_queue queue)
{
    if (!queue->has_waiting)
        return;
    yk_progress_lock();
    while (queue->has_waiting)
        yk_progress_await_change();
    yk_progress_unlock();
}

static cl_int hold_up(const yk_enqueuing *call, const yk_order *order, cl_event event)
{
    size_t count = call->wait_count + call->object_count;
    yk_waiting *command = malloc(sizeof *command + count * sizeof *command->objects);
    kept_order *kept = command ? keep(order) : NULL;
    if (!kept) {
        free(command);
        return CL_OUT_OF_HOST_MEMORY;
    }
    *command = (yk_waiting){.event = event, .kept = kept, .wait_count = call->wait_count, .count = count};
    for (size_t i = 0; i < count; i++) {
        command->objects[i] = i < call->wait_count ? call->wait_list[i] : call->objects[i - call->wait_count];
        yk_hold(command->objects[i]);
    }
    yk_hold(event);
    yk_progress_lock();
    if (!atomic_exchange(&call->queue->has_waiting, true))
        LIST_INSERT_HEAD(&waiting_queues, call->queue, among_waiting);
    TAILQ_INSERT_TAIL(&call->queue->waiting, command, in_order);
    yk_progress_unlock();
    yk_submit_ready();
    return call->blocks ? yk_event_wait(event) : CL_SUCCESS;
}

static cl_int check_wait_list(const yk_enqueuing *call)
{
    if ((call->wait_count == 0) != (call->wait_list == NULL))
        return CL_INVALID_EVENT_WAIT_LIST;
    for (cl_uint i = 0; i < call->wait_count; i++) {
        if (!yk_is(YK_EVENT, call->wait_list[i]))
            return CL_INVALID_EVENT_WAIT_LIST;
        if (call->wait_list[i]->object.context != call->queue->object.context)
            return CL_INVALID_CONTEXT;
    }
    return CL_SUCCESS;
}

cl_int yk_enqueue(const yk_enqueuing *call, const yk_order *order)
{
    cl_command_queue queue = call->queue;
    cl_int code = check_wait_list(call);
    if (code)
        return code;
    bool may_wait = queue->has_waiting || status_of_all((void *const *)call->wait_list, call->wait_count);
    cl_event event = NULL;
    if ((call->event || may_wait) && !(event = yk_event_create(queue->object.context, queue, call->type)))
        return CL_OUT_OF_HOST_MEMORY;
    stamp(if_timed(event), YK_QUEUED_AT);
    code = may_wait ? hold_up(call, order, event) : submit(queue, order, event, call->blocks);
    if (call->blocks) {
        cl_int earlier = yk_queue_wait(queue);
        code = code ? code : earlier;
    }
    if (!code && call->event)
        *call->event = event;
    else
        yk_release(YK_EVENT, event, CL_SUCCESS);
    return code;
}
