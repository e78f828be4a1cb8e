#include "platform/lock.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/error.h"

/* A thread that gets this far ahead does the queued jobs itself, which bounds their memory. */
enum {
    MAX_QUEUED = 4096
};

struct yk_lock {
    pthread_mutex_t mutex; /* recursive; guards the next two */
    size_t depth;
    yk_settler settler;
    _Atomic uint64_t latest_command; /* the settler's, as of the last job or leaving */

    pthread_mutex_t jobs_mutex; /* guards the rest */
    pthread_cond_t job_queued, job_done;
    yk_job *first, *last;
    atomic_size_t queued, done; /* jobs ever */
    size_t idle_after;          /* what `done` was when a job last left nothing in flight */
    size_t last_marker;         /* what `queued` was after the latest marker job */
    size_t failures, reported;  /* of queued work ever, and those that yk_lock_wait has told of */
    yk_error error;
    pthread_t dispatcher;
    bool has_dispatcher;
    atomic_bool stopping;
};

yoke_status yk_lock_create(yk_lock **out)
{
    yk_lock *lock = *out = calloc(1, sizeof *lock);
    if (!lock)
        return yk_fail_memory();
    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&lock->mutex, &recursive);
    pthread_mutexattr_destroy(&recursive);
    pthread_mutex_init(&lock->jobs_mutex, NULL);
    yk_condition_init(&lock->job_queued);
    yk_condition_init(&lock->job_done);
    return YOKE_OK;
}

static void stop_dispatcher(yk_lock *lock)
{
    pthread_mutex_lock(&lock->jobs_mutex);
    bool had_dispatcher = lock->has_dispatcher;
    lock->has_dispatcher = false;
    lock->stopping = true;
    pthread_cond_signal(&lock->job_queued);
    pthread_cond_broadcast(&lock->job_done);
    pthread_mutex_unlock(&lock->jobs_mutex);
    pthread_mutex_lock(&lock->mutex); /* waits for the job under way */
    pthread_mutex_unlock(&lock->mutex);
    if (had_dispatcher)
        pthread_join(lock->dispatcher, NULL);
}

void yk_lock_destroy(yk_lock *lock)
{
    if (!lock)
        return;
    stop_dispatcher(lock);
    pthread_cond_destroy(&lock->job_queued);
    pthread_cond_destroy(&lock->job_done);
    pthread_mutex_destroy(&lock->jobs_mutex);
    pthread_mutex_destroy(&lock->mutex);
    free(lock);
}

static void publish_latest_command(yk_lock *lock)
{
    if (lock->settler.latest_command)
        atomic_store_explicit(&lock->latest_command, *lock->settler.latest_command, memory_order_release);
}

static bool nothing_in_flight(const yk_lock *lock)
{
    return !lock->settler.is_idle || lock->settler.is_idle(lock->settler.context);
}

static void settle_through(const yk_lock *lock, uint64_t command)
{
    if (lock->settler.settle)
        lock->settler.settle(lock->settler.context, command);
}

static void run_next_job(yk_lock *lock)
{
    pthread_mutex_lock(&lock->jobs_mutex);
    yk_job *job = lock->first;
    lock->first = job->next;
    if (!lock->first)
        lock->last = NULL;
    pthread_mutex_unlock(&lock->jobs_mutex);
    if (job->run)
        yk_lock_report(lock, job->run(job));
    else
        yk_lock_settle(lock);
    free(job);
    bool is_idle = nothing_in_flight(lock);
    publish_latest_command(lock);
    pthread_mutex_lock(&lock->jobs_mutex);
    lock->done++;
    if (is_idle)
        lock->idle_after = lock->done;
    pthread_cond_broadcast(&lock->job_done);
    pthread_mutex_unlock(&lock->jobs_mutex);
}

yoke_status yk_lock_enter(yk_lock *lock)
{
    if (yk_check_not_forked() != YOKE_OK)
        return YOKE_ERROR_FORKED;
    pthread_mutex_lock(&lock->mutex);
    if (lock->depth++ == 0)
        for (size_t queued = lock->queued; lock->done < queued;)
            run_next_job(lock);
    return YOKE_OK;
}

bool yk_lock_try_enter(yk_lock *lock)
{
    if (yk_check_not_forked() != YOKE_OK || pthread_mutex_trylock(&lock->mutex) != 0)
        return false;
    if (lock->depth++ > 0 || lock->done == lock->queued)
        return true;
    yk_lock_leave(lock);
    return false;
}

void yk_lock_leave(yk_lock *lock)
{
    publish_latest_command(lock);
    lock->depth--;
    pthread_mutex_unlock(&lock->mutex);
}

bool yk_lock_nested(const yk_lock *lock)
{
    return lock->depth > 1;
}

static void pass_through(yk_lock *lock)
{
    if (yk_lock_enter(lock) == YOKE_OK)
        yk_lock_leave(lock);
}

static void *dispatch(void *argument)
{
    yk_lock *lock = argument;
    while (!lock->stopping) {
        pthread_mutex_lock(&lock->jobs_mutex);
        while (!lock->first && !lock->stopping)
            pthread_cond_wait(&lock->job_queued, &lock->jobs_mutex);
        pthread_mutex_unlock(&lock->jobs_mutex);
        pthread_mutex_lock(&lock->mutex);
        lock->depth++;
        for (size_t queued = lock->queued; lock->done < queued && !lock->stopping;)
            run_next_job(lock);
        yk_lock_leave(lock);
    }
    return NULL;
}

/* False if there is no thread to run the job. `jobs_mutex` is held. */
static bool append(yk_lock *lock, yk_job *job)
{
    job->next = NULL;
    *(lock->last ? &lock->last->next : &lock->first) = job;
    lock->last = job;
    lock->queued++;
    if (!lock->has_dispatcher && !lock->stopping)
        lock->has_dispatcher = pthread_create(&lock->dispatcher, NULL, dispatch, lock) == 0;
    pthread_cond_signal(&lock->job_queued);
    return lock->has_dispatcher;
}

void yk_lock_queue(yk_lock *lock, yk_job *job)
{
    pthread_mutex_lock(&lock->jobs_mutex);
    bool left_to_dispatcher = append(lock, job) && lock->queued - lock->done < MAX_QUEUED;
    pthread_mutex_unlock(&lock->jobs_mutex);
    if (!left_to_dispatcher)
        pass_through(lock);
}

void yk_lock_set_settler(yk_lock *lock, const yk_settler *settler)
{
    lock->settler = settler ? *settler : (yk_settler){0};
}

void yk_lock_settle(yk_lock *lock)
{
    settle_through(lock, UINT64_MAX);
}

void yk_lock_halt(yk_lock *lock)
{
    stop_dispatcher(lock);
    pthread_mutex_lock(&lock->mutex);
    if (lock->settler.halt)
        lock->settler.halt(lock->settler.context);
    pthread_mutex_unlock(&lock->mutex);
}

void yk_lock_report(yk_lock *lock, yoke_status status)
{
    if (!status)
        return;
    pthread_mutex_lock(&lock->jobs_mutex);
    yk_error_keep_first(&lock->error, status);
    lock->failures++;
    pthread_mutex_unlock(&lock->jobs_mutex);
}

size_t yk_lock_next_failure(const yk_lock *lock)
{
    return lock->failures + 1;
}

bool yk_lock_has_reported(yk_lock *lock, size_t failure)
{
    pthread_mutex_lock(&lock->jobs_mutex);
    bool reported = failure <= lock->reported;
    pthread_mutex_unlock(&lock->jobs_mutex);
    return reported;
}

yk_backlog yk_lock_backlog(const yk_lock *lock)
{
    size_t queued = lock->queued;
    if (lock->done < queued)
        return (yk_backlog){queued, UINT64_MAX};
    return (yk_backlog){queued + 1, lock->latest_command};
}

/* Taking the lock would mean doing the later jobs too, so while there are any it leaves them to the
 * dispatcher. */
bool yk_lock_await(yk_lock *lock, yk_backlog backlog)
{
    if (yk_check_not_forked() != YOKE_OK)
        return false;
    pthread_mutex_lock(&lock->jobs_mutex);
    while (lock->idle_after < backlog.jobs && lock->done < lock->queued && lock->has_dispatcher)
        pthread_cond_wait(&lock->job_done, &lock->jobs_mutex);
    bool is_reached = lock->idle_after >= backlog.jobs;
    pthread_mutex_unlock(&lock->jobs_mutex);
    if (!is_reached && yk_lock_enter(lock) == YOKE_OK) {
        settle_through(lock, backlog.command);
        yk_lock_leave(lock);
    }
    pthread_mutex_lock(&lock->jobs_mutex);
    bool is_sound = lock->failures == lock->reported;
    pthread_mutex_unlock(&lock->jobs_mutex);
    return is_sound;
}

static bool is_idle(yk_lock *lock)
{
    if (!yk_lock_try_enter(lock))
        return false;
    bool idle = nothing_in_flight(lock);
    yk_lock_leave(lock);
    return idle;
}

/* Has the dispatcher settle, through a marker job without a function, and waits for that. `jobs_mutex` is
 * held. */
static yoke_status await_marker(yk_lock *lock, double deadline)
{
    if (lock->last_marker != lock->queued || lock->done == lock->queued) {
        yk_job *marker = calloc(1, sizeof *marker);
        if (!marker)
            return yk_fail_memory();
        if (!append(lock, marker))
            return yk_fail(YOKE_ERROR_MEMORY, "cannot start a thread to wait with a deadline");
        lock->last_marker = lock->queued;
    }
    for (size_t marker = lock->last_marker; lock->done < marker;)
        if (!yk_wait_until(&lock->job_done, &lock->jobs_mutex, deadline) && lock->done < marker)
            return yk_fail(YOKE_ERROR_TIMEOUT, "the deadline passed while queued work was still running");
    return YOKE_OK;
}

yoke_status yk_lock_wait(yk_lock *lock, double deadline)
{
    yoke_status status = yk_check_not_forked();
    if (status)
        return status;
    if (lock->stopping) /* no other thread will do the jobs */
        deadline = INFINITY;
    if (isinf(deadline) && yk_lock_enter(lock) == YOKE_OK) {
        yk_lock_settle(lock);
        yk_lock_leave(lock);
    }
    bool finished = isinf(deadline) || is_idle(lock);
    pthread_mutex_lock(&lock->jobs_mutex);
    if (!finished)
        status = await_marker(lock, deadline);
    if (!status) {
        lock->reported = lock->failures;
        status = yk_error_raise(&lock->error);
    }
    pthread_mutex_unlock(&lock->jobs_mutex);
    return status;
}
