#include "stream/confirm.h"

#include <math.h>

#include "balance/policy.h"
#include "base/clock.h"
#include "platform/wait.h"

static bool others_are_timed(const yk_streams *all, const yk_stream *stream)
{
    for (const yk_stream *other = all->streams; other < all->streams + all->count; other++)
        if (other != stream && other->timed)
            return true;
    return false;
}

/* A CPU's driver sleeps while it waits. A GPU's spins in clFinish, blind to all else, but that is the fastest
 * way for a short wait: NVIDIA's takes 180 us to tell of a marker. */
yk_command *yk_confirm_target(const yk_streams *all, yk_stream *stream, double deadline)
{
    if (!yk_is_asynchronous(stream->device))
        return NULL;
    yk_command *milestone = stream->tail.after;
    if (stream->watched->progress.event || (milestone && milestone->number > stream->watched->number))
        return yk_stream_signal(stream, stream->watched);
    if (milestone)
        return milestone;
    bool would_blind = stream->tail.seconds > YK_BRIEF_SECONDS && others_are_timed(all, stream);
    return would_blind || !isinf(deadline) ? yk_stream_signal(stream, stream->watched) : NULL;
}

/* `last` has ended, or the wait for it has failed with `status`. The mutex is not held. */
static void conclude(yk_streams *all, yk_stream *stream, yk_command *unended, yk_command *last,
                     cl_event event, yoke_status status)
{
    if (status) /* if only the waiting failed, the commands must not outlive their memory */
        yk_device_quiesce(stream->device, stream->queue);
    yk_command *suspect = event && !stream->device->traits.nvidia ? last : unended;
    yk_command *culprit = yk_find_culprit(stream, unended, last, suspect, &status);
    pthread_mutex_lock(&all->mutex);
    stream->confirming = false;
    yk_stream_end(all, stream, last, culprit, status);
}

void yk_confirm_by_waiting(yk_streams *all, yk_stream *stream)
{
    yk_command *unended = stream->unended;
    cl_event event = stream->watched->progress.event;
    yk_command *last = event ? stream->watched : stream->issued;
    stream->confirming = true;
    pthread_mutex_unlock(&all->mutex);
    yoke_status status = event ? yk_event_await(stream->device, event)
                               : yk_device_wait(stream->device, stream->queue, NULL, 0);
    conclude(all, stream, unended, last, event, status);
}

double yk_confirm_by_polling(yk_streams *all, yk_stream *stream, yk_command *last)
{
    yk_command *unended = stream->unended;
    cl_event event = last->progress.event;
    if (stream->watched_since == 0)
        stream->watched_since = yk_now();
    double since = stream->watched_since;
    stream->confirming = true;
    pthread_mutex_unlock(&all->mutex);
    bool ended = false;
    yoke_status status = yk_event_poll(stream->device, NULL, event, &ended);
    if (ended || status) {
        conclude(all, stream, unended, last, event, status);
        return 0;
    }
    pthread_mutex_lock(&all->mutex);
    stream->confirming = false;
    return yk_nap_seconds(yk_now() - since, last->progress.due - since);
}
