#include "stream/start.h"

#include <math.h>

#include "balance/policy.h"
#include "base/clock.h"
#include "base/invariant.h"
#include "platform/wait.h"
#include "stream/confirm.h"
#include "stream/issue.h"

/* The events that a command waits for, and the commands that lend them. */
typedef struct links {
    size_t count;
    cl_event events[YK_MAX_STREAMS];
    yk_command *lenders[YK_MAX_STREAMS];
    double due;
} links;

static void borrow_events(yk_streams *all, const yk_command *command, links *out)
{
    out->count = 0;
    out->due = 0;
    YK_FOR_DEPENDENCIES (it, command) {
        if (!yk_needs_event(all, it))
            continue;
        yk_command *lender = yk_stream_signal(&all->streams[it->stream], it->command);
        YK_INVARIANT(lender); /* or the command would not be ready */
        lender->progress.borrowers++;
        out->due = fmax(out->due, lender->progress.due);
        out->events[out->count] = lender->progress.event;
        out->lenders[out->count++] = lender;
        all->streams[it->stream].lends |= it->command->kind == YK_LAUNCH;
    }
}

static void return_events(yk_streams *all, const links *borrowed)
{
    bool any_ended = false;
    for (size_t i = 0; i < borrowed->count; i++) {
        borrowed->lenders[i]->progress.borrowers--;
        any_ended |= borrowed->lenders[i]->progress.state == YK_ENDED;
    }
    if (any_ended)
        yk_streams_advance(all);
}

/* Without a queue of its own the stream shares the kernels', which costs only their overlap. Commands get
 * there after all that they depend on, so that cannot deadlock. */
static void open_queue(yk_stream *stream)
{
    yoke_device *device = stream->device;
    if (stream->queue || !device)
        return;
    yk_driver_lock(device);
    stream->queue = clCreateCommandQueue(device->context, device->id, 0, NULL);
    yk_driver_unlock(device);
    stream->owns_queue = stream->queue != NULL;
    if (!stream->queue)
        stream->queue = device->queue;
}

/* On NVIDIA an event nearly doubles the cost of a launch, and clFinish reports a failure without one. A
 * launch starts without a flush, but a download behind it does not. */
static yoke_status enqueue(yk_stream *stream, yk_command *command, const links *after, bool signals,
                           cl_event *event)
{
    const yk_traits *traits = &stream->device->traits;
    yk_events events = {(cl_uint)after->count, after->count ? after->events : NULL};
    yoke_status status =
        yk_command_enqueue(command, stream->queue, events, signals || !traits->nvidia ? event : NULL);
    if (!status && (signals || !traits->nvidia || yk_is_download(command)))
        yk_stream_flush(stream);
    return status;
}

static void note_issued(yk_streams *all, yk_stream *stream, yk_command *command, double not_before)
{
    command->progress.state = YK_ISSUED;
    stream->issued = command;
    stream->tail.commands++;
    stream->tail.seconds += command->expected_seconds;
    if (command->progress.event) {
        stream->due = fmax(fmax(stream->due, not_before), yk_now()) + stream->tail.seconds;
        command->progress.due = stream->due;
        stream->tail = (struct yk_tail){.after = command};
    }
    if (command->times_end) {
        stream->timed = command;
        yk_streams_watch(all, command);
    }
}

/* A refused command keeps its place behind those that are issued, and ends with them. */
static void note_refused(yk_streams *all, yk_stream *stream, yk_command *command, yoke_status status)
{
    yk_stream_blame(stream, command, YK_REFUSED, status);
    command->progress.refused = true;
    stream->planned = command;
    all->planned++;
}

/* Events at intervals let a wait sleep, and tell how far a queue has got without draining it. */
static bool gets_event(yk_stream *stream, const yk_command *command)
{
    bool is_expected = false;
    if (command->kind == YK_LAUNCH && command->launch.closes) {
        is_expected = stream->lends;
        stream->lends = false;
    }
    return is_expected || command->signals || command->progress.wants_event ||
           stream->tail.commands >= YK_MILESTONE_COMMANDS ||
           stream->tail.seconds + command->expected_seconds >= YK_MILESTONE_SECONDS;
}

static void issue(yk_streams *all, yk_stream *stream, yk_command *command)
{
    links after;
    borrow_events(all, command, &after);
    bool signals = gets_event(stream, command);
    cl_event event = NULL;
    pthread_mutex_unlock(&all->mutex);
    open_queue(stream);
    if (command->times_start)
        command->started = yk_now();
    yoke_status status = enqueue(stream, command, &after, signals, &event);
    pthread_mutex_lock(&all->mutex);
    if (status) {
        note_refused(all, stream, command, status);
    } else {
        command->progress.event = event;
        note_issued(all, stream, command, after.due);
    }
    return_events(all, &after);
}

/* A blocking command that has gone well has seen those before it end. If it has failed, they are waited for.
 */
static void perform(yk_streams *all, yk_stream *stream, yk_command *command)
{
    yk_command *unended = stream->unended;
    stream->confirming = true;
    pthread_mutex_unlock(&all->mutex);
    open_queue(stream);
    command->started = yk_now();
    yk_result result = YK_GOOD;
    yoke_status status = yk_command_perform(command, all->manager, stream->queue, &result);
    yk_command *culprit = unended;
    if (!status || unended == command || yk_device_wait(stream->device, stream->queue, NULL, 0) == YOKE_OK)
        culprit = yk_find_culprit(stream, unended, command, command, &status);
    pthread_mutex_lock(&all->mutex);
    stream->confirming = false;
    command->result = result;
    yk_stream_end(all, stream, command, culprit, status);
}

void yk_stream_start(yk_streams *all, yk_stream *stream)
{
    yk_command *command = stream->planned;
    stream->planned = command->progress.next;
    all->planned--;
    stream->starting = true;
    if (command->progress.refused) {
        yk_stream_end(all, stream, command, NULL, YOKE_OK);
    } else if (yk_is_doomed(all, command)) {
        yk_stream_blame(stream, command, YK_SKIPPED, YOKE_OK);
        yk_stream_end(all, stream, command, NULL, YOKE_OK);
    } else if (command->abandoned) {
        command->result = YK_REFUSED;
        yk_stream_end(all, stream, command, command, yk_fail_memory());
    } else if (yk_command_blocks(command) && !yk_command_leads_on(command)) {
        perform(all, stream, command);
    } else {
        issue(all, stream, command);
    }
    stream->starting = false;
}
