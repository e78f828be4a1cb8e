#include "stream/streams.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "platform/wait.h"
#include "stream/issue.h"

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

bool yk_needs_event(const yk_streams *all, const yk_dependency *dependency)
{
    return !dependency->is_implied && !is_done(all, dependency) &&
           dependency->command->progress.state != YK_ENDED;
}

void yk_stream_flush(const yk_stream *stream)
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
    yk_stream_flush(stream);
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
        if (!yk_needs_event(all, it) || !is_linkable(command, it->command))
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

bool yk_is_doomed(const yk_streams *all, const yk_command *command)
{
    YK_FOR_DEPENDENCIES (it, command)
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
        (!yk_needs_event(all, dependency) || yk_stream_signal(&all->streams[before->stream], before)))
        return true;
    yk_streams_watch(all, before);
    return false;
}

/* Whether a wait for all that is issued should sleep. */
static bool is_long(const yk_stream *stream)
{
    return stream->tail.after && stream->due - yk_now() > YK_SPIN_SECONDS;
}

/* A blocking read may follow short commands into their queue, which saves a round trip. */
static bool wants_idle_stream(const yk_streams *all, const yk_stream *stream, const yk_command *command)
{
    if (command->times_start || command->abandoned || command->progress.refused || yk_is_doomed(all, command))
        return true;
    return yk_command_blocks(command) &&
           (yk_command_works_on_host(command) || stream->timed || is_long(stream));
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
    YK_FOR_DEPENDENCIES (it, command)
        ready &= is_met(all, command, it);
    return ready;
}

void yk_stream_blame(yk_stream *stream, yk_command *culprit, yk_result result, yoke_status status)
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
        YK_FOR_DEPENDENCIES (it, command)
            if (it->stream == dependency->stream && it->number > dependency->number && yk_has_run(command))
                dependency = it;
    yk_streams_watch(all, dependency->command);
}

static bool can_be_done(yk_streams *all, const yk_command *command)
{
    bool can = command->progress.state == YK_ENDED && command->progress.borrowers == 0;
    YK_FOR_DEPENDENCIES (it, command) {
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
    if (yk_is_doomed(all, command)) {
        command->result = yk_has_run(command) ? YK_TAINTED : YK_SKIPPED;
        stream->first_bad = yk_min(stream->first_bad, command->number);
    }
    stream->done = command->number;
    stream->first = command->progress.next;
    if (!stream->first)
        stream->last = NULL;
    atomic_store_explicit(&command->done, true, memory_order_release);
}

void yk_streams_advance(yk_streams *all)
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
        yk_stream_blame(stream, culprit, culprit->result == YK_GOOD ? YK_FAILED : culprit->result, status);
    double now = yk_now();
    while (stream->unended && stream->unended->number <= last->number) {
        yk_command *command = stream->unended;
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
    yk_streams_advance(all);
}
