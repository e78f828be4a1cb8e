#include "stream/workers.h"

#include <math.h>

#include "balance/policy.h"
#include "base/clock.h"
#include "platform/wait.h"
#include "stream/confirm.h"
#include "stream/issue.h"
#include "stream/start.h"

static void *work(void *argument);

static void announce_change(yk_workers *self)
{
    atomic_fetch_add_explicit(&self->changes, 1, memory_order_relaxed);
    if (self->sleepers)
        pthread_cond_broadcast(&self->changed);
}

static void call_worker(yk_workers *self)
{
    if (self->calls < self->idle) {
        self->calls++;
        pthread_cond_signal(&self->called);
    } else if (!self->stopping && self->worker_count < self->most_workers &&
               pthread_create(&self->threads[self->worker_count], NULL, work, self) == 0) {
        self->worker_count++;
    }
}

static bool is_unattended(const yk_stream *stream)
{
    return stream->watched && !stream->confirming;
}

/* Before this thread turns to `own`, or away: calls a worker for each other job that is waiting. */
static void hand_over(yk_workers *self, const yk_stream *own, bool watching_too)
{
    size_t jobs = 0;
    bool needs_poller = false;
    YK_FOR_STREAMS (stream, self)
        jobs += stream != own && self->all.planned && yk_stream_is_ready(&self->all, stream);
    YK_FOR_STREAMS (stream, self)
        needs_poller |= stream != own && is_unattended(stream);
    jobs += watching_too && needs_poller && !self->has_poller;
    for (size_t called = self->calls; called < jobs; called++)
        call_worker(self);
}

/* Starts one command. Of those that block, it takes none beyond number `limit`. */
static bool start_next(yk_workers *self, uint64_t limit)
{
    yk_stream *blocking = NULL;
    YK_FOR_STREAMS (stream, self) {
        if (!self->all.planned || !yk_stream_is_ready(&self->all, stream))
            continue;
        if (!yk_command_blocks(stream->planned)) {
            yk_stream_start(&self->all, stream);
            announce_change(self);
            return true;
        }
        if (stream->planned->number <= limit &&
            (!blocking || stream->planned->number < blocking->planned->number))
            blocking = stream;
    }
    if (!blocking)
        return false;
    hand_over(self, blocking, true);
    yk_stream_start(&self->all, blocking);
    announce_change(self);
    return true;
}

static void sleep_until(yk_workers *self, double deadline)
{
    self->sleepers++;
    yk_wait_until(&self->changed, &self->all.mutex, deadline);
    self->sleepers--;
}

/* Looks once at each watched stream, and sleeps a little if there is no news. False if that is not this
 * thread's job. A wait in a GPU's driver is short, so it does not pay to wake another thread for the other
 * streams. */
static bool watch(yk_workers *self, double deadline)
{
    if (self->has_poller)
        return false;
    double nap = INFINITY;
    size_t changes = self->changes;
    YK_FOR_STREAMS (stream, self) {
        if (!is_unattended(stream))
            continue;
        yk_command *target = yk_confirm_target(&self->all, stream, deadline);
        if (!target) {
            hand_over(self, stream, !yk_is_asynchronous(stream->device));
            if (is_unattended(stream))
                yk_confirm_by_waiting(&self->all, stream);
            announce_change(self);
            return true;
        }
        const yk_command *unended = stream->unended;
        self->has_poller = true;
        nap = fmin(nap, yk_confirm_by_polling(&self->all, stream, target));
        self->has_poller = false;
        if (stream->unended != unended)
            announce_change(self);
    }
    if (nap > 0 && !isinf(nap) && changes == self->changes) {
        self->has_poller = true;
        sleep_until(self, fmin(deadline, yk_now() + nap));
        self->has_poller = false;
    }
    return !isinf(nap);
}

/* Lets go of the mutex until `counter` leaves `value`, for a short while at most. */
static void spin(yk_workers *self, const atomic_size_t *counter, size_t value)
{
    pthread_mutex_unlock(&self->all.mutex);
    yk_spin_while_equal(counter, value, true);
    pthread_mutex_lock(&self->all.mutex);
}

static void idle(yk_workers *self)
{
    self->idle++;
    spin(self, &self->calls, 0);
    while (!self->calls && !self->stopping)
        pthread_cond_wait(&self->called, &self->all.mutex);
    self->calls -= self->calls > 0;
    self->idle--;
}

static void *work(void *argument)
{
    yk_workers *self = argument;
    pthread_mutex_lock(&self->all.mutex);
    while (!self->stopping)
        if (!start_next(self, UINT64_MAX) && !watch(self, INFINITY))
            idle(self);
    pthread_mutex_unlock(&self->all.mutex);
    return NULL;
}

/* Also has them watched, and raises `latest` to their numbers. */
static bool any_is_done(yk_workers *self, yk_command *const *commands, size_t count, uint64_t *latest)
{
    for (size_t i = 0; i < count; i++) {
        if (atomic_load_explicit(&commands[i]->done, memory_order_relaxed))
            return true;
        yk_streams_watch(&self->all, commands[i]);
        *latest = yk_max(*latest, commands[i]->number);
    }
    return false;
}

static void await_change(yk_workers *self, double deadline, yk_role role)
{
    size_t changes = self->changes;
    if (self->has_poller && self->sleepers) /* it may not know of what is newly watched */
        pthread_cond_broadcast(&self->changed);
    if (role == YK_WORKS)
        spin(self, &self->changes, changes);
    if (changes == self->changes)
        sleep_until(self, deadline);
}

/* Does one thing that helps the commands on, or waits for another thread to. */
static void help(yk_workers *self, uint64_t limit, double deadline, yk_role role)
{
    if (start_next(self, limit))
        return;
    if (self->all.planned)
        hand_over(self, NULL, false);
    if (!self->worker_count && start_next(self, UINT64_MAX)) /* no thread could be started */
        return;
    if (!watch(self, deadline))
        await_change(self, deadline, role);
}

void yk_workers_wait(yk_executor *base, yk_command *const *commands, size_t count, double deadline,
                     yk_role role)
{
    yk_workers *self = (yk_workers *)base;
    uint64_t latest = 0;
    pthread_mutex_lock(&self->all.mutex);
    while (!any_is_done(self, commands, count, &latest) && (isinf(deadline) || yk_now() < deadline))
        help(self, role == YK_WORKS ? latest : 0, deadline, role);
    hand_over(self, NULL, true);
    pthread_mutex_unlock(&self->all.mutex);
}

static bool has_short_work(const yk_workers *self)
{
    YK_FOR_STREAMS (stream, self) {
        const yk_command *next = stream->watched ? stream->watched : stream->planned;
        if (next && !yk_command_blocks(next) && yk_is_asynchronous(next->device) &&
            next->expected_seconds < YK_BRIEF_SECONDS)
            return true;
    }
    return false;
}

/* A worker that takes over short commands falls behind the planner, and the two then fight for the mutex. So
 * the planner stays while things move. */
static void linger(yk_workers *self)
{
    double now = yk_now();
    for (double deadline = now + YK_LINGER_SECONDS; now >= self->linger_from && has_short_work(self);) {
        size_t changes = self->changes;
        help(self, 0, deadline, YK_WORKS);
        now = yk_now();
        if (changes != self->changes)
            deadline = now + YK_LINGER_SECONDS;
        else if (now > deadline)
            self->linger_from = now + YK_SPIN_SECONDS;
    }
}

static void issue_ready(yk_workers *self, const yk_command *member)
{
    yk_stream *stream = &self->all.streams[member->stream];
    while (stream->planned && !yk_command_blocks(stream->planned) && yk_stream_is_ready(&self->all, stream))
        yk_stream_start(&self->all, stream);
}

void yk_workers_submit(yk_executor *base, yk_command *first, yk_role role)
{
    yk_workers *self = (yk_workers *)base;
    pthread_mutex_lock(&self->all.mutex);
    bool is_watched = false;
    for (yk_command *command = first; command; command = command->next) {
        yk_streams_append(&self->all, command);
        is_watched |= command->times_end;
    }
    /* Issuing takes time, so each device gets to its first launch before the copies beside that. */
    for (const yk_command *command = first; command; command = command->next)
        if (command->kind == YK_LAUNCH)
            issue_ready(self, command);
    for (const yk_command *command = first; command && self->all.planned; command = command->next)
        issue_ready(self, command);
    if (self->all.planned || is_watched) {
        announce_change(self);
        if (role == YK_RETURNS)
            linger(self);
        if (role != YK_WORKS)
            hand_over(self, NULL, true);
    }
    pthread_mutex_unlock(&self->all.mutex);
}

void yk_workers_halt(yk_executor *base)
{
    yk_workers *self = (yk_workers *)base;
    pthread_mutex_lock(&self->all.mutex);
    self->stopping = true;
    pthread_cond_broadcast(&self->called);
    announce_change(self);
    pthread_mutex_unlock(&self->all.mutex);
    while (self->worker_count > 0)
        pthread_join(self->threads[--self->worker_count], NULL);
}
