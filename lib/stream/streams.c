#include "stream/streams.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "balance/policy.h"
#include "base/clock.h"
#include "base/invariant.h"
#include "platform/wait.h"
#include "stream/issue.h"

// NOLINTBEGIN(bugprone-macro-parentheses): `it` is declared
#define FOR_DEPENDENCIES(it, command)                                                                        \
    for (const yk_dependency *it = (command)->dependencies;                                                  \
         (it) < (command)->dependencies + (command)->dependency_count; (it)++)
// NOLINTEND(bugprone-macro-parentheses)

yoke_status yk_streams_init(yk_streams *all, yoke_manager *manager)
{
    size_t count = yk_stream_count(manager);
    *all = (yk_streams){.manager = manager, .mutex = PTHREAD_MUTEX_INITIALIZER, .count = count};
    all->streams = calloc(count, sizeof *all->streams + count * sizeof(uint64_t));
    if (!all->streams)
        return yk_fail_memory();
    for (size_t i = 0; i < count; i++) {
        yk_stream *stream = &all->streams[i];
        stream->follows = (uint64_t *)(all->streams + count) + i * count;
        stream->first_bad = UINT64_MAX;
        if (i != YK_HOST_STREAM)
            stream->device = &manager->devices[(i - 1) / YK_STREAM_KINDS];
        if (stream->device && i == yk_stream_of(stream->device, YK_KERNELS))
            stream->queue = stream->device->queue;
    }
    return YOKE_OK;
}

void yk_streams_free(yk_streams *all)
{
    for (yk_stream *stream = all->streams; stream < all->streams + all->count; stream++) {
        if (!stream->owns_queue)
            continue;
        yk_driver_lock(stream->device);
        clReleaseCommandQueue(stream->queue);
        yk_driver_unlock(stream->device);
    }
    pthread_mutex_destroy(&all->mutex);
    free(all->streams);
}

static bool is_done(const yk_streams *all, const yk_dependency *dependency)
{
    return dependency->number <= all->streams[dependency->stream].done;
}

static bool is_bad(const yk_streams *all, const yk_dependency *dependency)
{
    return dependency->number >= all->streams[dependency->stream].first_bad;
}

/* Whether the driver can order the two by an event. */
static bool is_linkable(const yk_command *command, const yk_command *before)
{
    return !command->waits_on_host && before->device && command->device &&
           before->device->context == command->device->context && yk_is_asynchronous(before->device) &&
           yk_is_asynchronous(command->device) && !yk_command_blocks(command);
}

static bool needs_event(const yk_streams *all, const yk_dependency *dependency)
{
    return !dependency->is_implied && !is_done(all, dependency) &&
           dependency->command->progress.state != YK_ENDED;
}

static void flush(const yk_stream *stream)
{
    yk_driver_lock(stream->device);
    if (clFlush(stream->queue) != CL_SUCCESS)
        clFinish(stream->queue); /* others may wait for an event of it; a failure shows there */
    yk_driver_unlock(stream->device);
}

yk_command *yk_stream_signal(yk_stream *stream, yk_command *command)
{
    yk_command *last = command;
    while (!last->progress.event && last != stream->issued)
        last = last->progress.next;
    if (last->progress.event)
        return last;
    if (clEnqueueMarkerWithWaitList(stream->queue, 0, NULL, &last->progress.event) != CL_SUCCESS) {
        last->progress.event = NULL;
        return NULL;
    }
    flush(stream);
    return last;
}

/* Markers go in before any new command does. Behind those, they would make each device wait for its
 * neighbour's new copies too. */
static void prepare_links(yk_streams *all, yk_command *command)
{
    uint64_t *follows = all->streams[command->stream].follows;
    for (yk_dependency *it = command->dependencies; it < command->dependencies + command->dependency_count;
         it++) {
        it->is_implied = it->number <= follows[it->stream];
        follows[it->stream] = yk_max(follows[it->stream], it->number);
        if (!needs_event(all, it) || !is_linkable(command, it->command))
            continue;
        if (it->command->progress.state == YK_ISSUED)
            yk_stream_signal(&all->streams[it->stream], it->command);
        else
            it->command->progress.wants_event = true;
    }
}

void yk_streams_append(yk_streams *all, yk_command *command)
{
    yk_stream *stream = &all->streams[command->stream];
    if (stream->last)
        stream->last->progress.next = command;
    stream->last = command;
    if (!stream->first)
        stream->first = command;
    if (!stream->unended)
        stream->unended = command;
    if (!stream->planned)
        stream->planned = command;
    all->planned++;
    prepare_links(all, command);
}

void yk_streams_watch(yk_streams *all, yk_command *command)
{
    yk_stream *stream = &all->streams[command->stream];
    if (command->progress.state != YK_ISSUED ||
        (stream->watched && stream->watched->number <= command->number))
        return;
    stream->watched = command;
    stream->watched_since = 0;
}

static bool is_doomed(const yk_streams *all, const yk_command *command)
{
    FOR_DEPENDENCIES (it, command)
        if (is_bad(all, it))
            return true;
    return command->number > all->streams[command->stream].first_bad;
}

static bool is_met(yk_streams *all, const yk_command *command, const yk_dependency *dependency)
{
    if (is_done(all, dependency))
        return true;
    yk_command *before = dependency->command;
    bool linkable =
        before->progress.state != YK_PLANNED && !command->times_start && is_linkable(command, before);
    if (linkable &&
        (!needs_event(all, dependency) || yk_stream_signal(&all->streams[before->stream], before)))
        return true;
    yk_streams_watch(all, before);
    return false;
}

bool yk_stream_is_long(const yk_stream *stream)
{
    return stream->tail.after && stream->due - yk_now() > YK_SPIN_SECONDS;
}

/* A blocking read may follow short commands into their queue, which saves a round trip. */
static bool wants_idle_stream(const yk_streams *all, const yk_stream *stream, const yk_command *command)
{
    if (command->times_start || command->abandoned || command->progress.refused || is_doomed(all, command))
        return true;
    return yk_command_blocks(command) &&
           (yk_command_works_on_host(command) || stream->timed || yk_stream_is_long(stream));
}

bool yk_stream_is_ready(yk_streams *all, yk_stream *stream)
{
    yk_command *command = stream->planned;
    if (!command || stream->starting)
        return false;
    bool ready = true;
    if (stream->issued && wants_idle_stream(all, stream, command)) {
        yk_streams_watch(all, stream->issued);
        ready = false;
    }
    if (stream->confirming && yk_command_blocks(command))
        ready = false;
    FOR_DEPENDENCIES (it, command)
        ready &= is_met(all, command, it);
    return ready;
}

static void blame(yk_stream *stream, yk_command *culprit, yk_result result, yoke_status status)
{
    culprit->result = result;
    if (culprit->number > stream->first_bad)
        return;
    stream->first_bad = culprit->number;
    stream->failure = status;
    snprintf(stream->cause, sizeof stream->cause, "%s", yoke_last_error());
}

/* What the stream's ended commands waited for has ended too, so one look at the latest of that tells of all.
 */
static void watch_all_behind(yk_streams *all, const yk_command *command, const yk_dependency *dependency)
{
    for (; command && command->progress.state == YK_ENDED; command = command->progress.next)
        FOR_DEPENDENCIES (it, command)
            if (it->stream == dependency->stream && it->number > dependency->number && yk_has_run(command))
                dependency = it;
    yk_streams_watch(all, dependency->command);
}

static bool can_be_done(yk_streams *all, const yk_command *command)
{
    bool can = command->progress.state == YK_ENDED && command->progress.borrowers == 0;
    FOR_DEPENDENCIES (it, command) {
        if (!can || is_done(all, it))
            continue;
        if (it->command->progress.state == YK_ISSUED && !all->streams[it->stream].watched)
            watch_all_behind(all, command, it);
        can = false;
    }
    return can;
}

/* A driver may fail a command because its event failed. That is not the fault of its own device. */
static void make_done(yk_streams *all, yk_stream *stream)
{
    yk_command *command = stream->first;
    if (is_doomed(all, command)) {
        command->result = yk_has_run(command) ? YK_TAINTED : YK_SKIPPED;
        stream->first_bad = yk_min(stream->first_bad, command->number);
    }
    stream->done = command->number;
    stream->first = command->progress.next;
    if (!stream->first)
        stream->last = NULL;
    atomic_store_explicit(&command->done, true, memory_order_release);
}

static void advance(yk_streams *all)
{
    for (bool moved = true; moved;) {
        moved = false;
        for (yk_stream *stream = all->streams; stream < all->streams + all->count; stream++)
            for (; stream->first && can_be_done(all, stream->first); moved = true)
                make_done(all, stream);
    }
}

void yk_stream_end(yk_streams *all, yk_stream *stream, yk_command *last, yk_command *culprit,
                   yoke_status status)
{
    if (culprit)
        blame(stream, culprit, culprit->result == YK_GOOD ? YK_FAILED : culprit->result, status);
    double now = yk_now();
    for (yk_command *command = NULL; command != last && stream->unended;) {
        command = stream->unended;
        command->progress.state = YK_ENDED;
        command->ended = now;
        stream->unended = command->progress.next;
        if (all->manager->trace && command->number < stream->first_bad && command->started > 0)
            yk_command_trace(command, all->manager->trace);
    }
    yk_command **marks[] = {&stream->issued, &stream->watched, &stream->timed, &stream->tail.after};
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++)
        if (*marks[i] && (*marks[i])->number <= last->number)
            *marks[i] = NULL;
    if (!stream->issued) {
        stream->due = 0;
        stream->tail = (struct yk_tail){0};
    }
    if (stream->timed)
        yk_streams_watch(all, stream->timed);
    advance(all);
}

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
    FOR_DEPENDENCIES (it, command) {
        if (!needs_event(all, it))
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
        advance(all);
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
        flush(stream);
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
    blame(stream, command, YK_REFUSED, status);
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

yk_command *yk_stream_find_failed(const yk_stream *stream, yk_command *from, const yk_command *until,
                                  yoke_status *status)
{
    for (; from != until && !stream->device->traits.nvidia; from = from->progress.next) {
        yoke_status own = yk_event_check(stream->device, from->progress.event);
        if (own) {
            *status = own;
            return from;
        }
    }
    return NULL;
}

/* A blocking command that went through the queue has seen those before it end. */
static yk_command *find_culprit(const yk_stream *stream, yk_command *unended, yk_command *command,
                                yoke_status *status)
{
    yk_command *own_fault = *status ? command : NULL;
    if (unended == command)
        return own_fault;
    if (own_fault && yk_device_wait(stream->device, stream->queue, NULL, 0) != YOKE_OK)
        return unended;
    yk_command *earlier = yk_stream_find_failed(stream, unended, command, status);
    return earlier ? earlier : own_fault;
}

static void perform(yk_streams *all, yk_stream *stream, yk_command *command)
{
    yk_command *unended = stream->unended;
    stream->confirming = true;
    pthread_mutex_unlock(&all->mutex);
    open_queue(stream);
    command->started = yk_now();
    yk_result result = YK_GOOD;
    yoke_status status = yk_command_perform(command, all->manager, stream->queue, &result);
    yk_command *culprit = find_culprit(stream, unended, command, &status);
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
    } else if (is_doomed(all, command)) {
        blame(stream, command, YK_SKIPPED, YOKE_OK);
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
