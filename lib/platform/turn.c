#include "platform/turn.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/error.h"

/* A thread that gets this far ahead does the queued jobs itself, which bounds their memory. */
enum {
    MAX_QUEUED = 4096
};

struct yk_turn {
    pthread_mutex_t turn; /* recursive; guards the next two */
    size_t depth;
    yk_settler settler;

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t job_queued, job_done;
    yk_job *first, *last;
    atomic_size_t queued, done; /* jobs ever */
    size_t last_marker;         /* what `queued` was after the latest marker job */
    size_t failures, reported;  /* of queued work ever, and those that yk_turn_wait has told of */
    yk_error error;
    pthread_t dispatcher;
    bool has_dispatcher;
    atomic_bool stopping;
};

yoke_status yk_turn_create(yk_turn **out)
{
    yk_turn *turn = *out = calloc(1, sizeof *turn);
    if (!turn)
        return yk_fail_memory();
    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&turn->turn, &recursive);
    pthread_mutexattr_destroy(&recursive);
    pthread_mutex_init(&turn->lock, NULL);
    yk_condition_init(&turn->job_queued);
    yk_condition_init(&turn->job_done);
    return YOKE_OK;
}

static void stop_dispatcher(yk_turn *turn)
{
    pthread_mutex_lock(&turn->lock);
    turn->stopping = true;
    pthread_cond_signal(&turn->job_queued);
    pthread_mutex_unlock(&turn->lock);
    pthread_mutex_lock(&turn->turn); /* waits for the job under way */
    pthread_mutex_unlock(&turn->turn);
}

void yk_turn_destroy(yk_turn *turn)
{
    if (!turn)
        return;
    stop_dispatcher(turn);
    if (turn->has_dispatcher)
        pthread_join(turn->dispatcher, NULL);
    pthread_cond_destroy(&turn->job_queued);
    pthread_cond_destroy(&turn->job_done);
    pthread_mutex_destroy(&turn->lock);
    pthread_mutex_destroy(&turn->turn);
    free(turn);
}

static void run_next_job(yk_turn *turn)
{
    pthread_mutex_lock(&turn->lock);
    yk_job *job = turn->first;
    turn->first = job->next;
    if (!turn->first)
        turn->last = NULL;
    pthread_mutex_unlock(&turn->lock);
    if (job->run)
        yk_turn_report(turn, job->run(job));
    else
        yk_turn_settle(turn);
    free(job);
    pthread_mutex_lock(&turn->lock);
    turn->done++;
    pthread_cond_broadcast(&turn->job_done);
    pthread_mutex_unlock(&turn->lock);
}

yoke_status yk_turn_enter(yk_turn *turn)
{
    if (yk_check_not_forked() != YOKE_OK)
        return YOKE_ERROR_FORKED;
    pthread_mutex_lock(&turn->turn);
    if (turn->depth++ == 0)
        for (size_t queued = turn->queued; turn->done < queued;)
            run_next_job(turn);
    return YOKE_OK;
}

bool yk_turn_try_enter(yk_turn *turn)
{
    if (yk_check_not_forked() != YOKE_OK || pthread_mutex_trylock(&turn->turn) != 0)
        return false;
    if (turn->depth++ > 0 || turn->done == turn->queued)
        return true;
    yk_turn_leave(turn);
    return false;
}

void yk_turn_leave(yk_turn *turn)
{
    turn->depth--;
    pthread_mutex_unlock(&turn->turn);
}

bool yk_turn_nested(const yk_turn *turn)
{
    return turn->depth > 1;
}

static void pass_through(yk_turn *turn)
{
    if (yk_turn_enter(turn) == YOKE_OK)
        yk_turn_leave(turn);
}

static void *dispatch(void *argument)
{
    yk_turn *turn = argument;
    while (!turn->stopping) {
        pthread_mutex_lock(&turn->lock);
        while (!turn->first && !turn->stopping)
            pthread_cond_wait(&turn->job_queued, &turn->lock);
        pthread_mutex_unlock(&turn->lock);
        pthread_mutex_lock(&turn->turn);
        turn->depth++;
        for (size_t queued = turn->queued; turn->done < queued && !turn->stopping;)
            run_next_job(turn);
        yk_turn_leave(turn);
    }
    return NULL;
}

/* False if there is no thread to run the job. `lock` is held. */
static bool append(yk_turn *turn, yk_job *job)
{
    job->next = NULL;
    *(turn->last ? &turn->last->next : &turn->first) = job;
    turn->last = job;
    turn->queued++;
    if (!turn->has_dispatcher)
        turn->has_dispatcher = pthread_create(&turn->dispatcher, NULL, dispatch, turn) == 0;
    pthread_cond_signal(&turn->job_queued);
    return turn->has_dispatcher && !turn->stopping;
}

void yk_turn_queue(yk_turn *turn, yk_job *job)
{
    pthread_mutex_lock(&turn->lock);
    bool left_to_dispatcher = append(turn, job) && turn->queued - turn->done < MAX_QUEUED;
    pthread_mutex_unlock(&turn->lock);
    if (!left_to_dispatcher)
        pass_through(turn);
}

void yk_turn_set_settler(yk_turn *turn, const yk_settler *settler)
{
    turn->settler = settler ? *settler : (yk_settler){0};
}

void yk_turn_settle(yk_turn *turn)
{
    if (turn->settler.settle)
        turn->settler.settle(turn->settler.context);
}

void yk_turn_halt(yk_turn *turn)
{
    stop_dispatcher(turn);
    pthread_mutex_lock(&turn->turn);
    if (turn->settler.halt)
        turn->settler.halt(turn->settler.context);
    pthread_mutex_unlock(&turn->turn);
}

void yk_turn_report(yk_turn *turn, yoke_status status)
{
    if (!status)
        return;
    pthread_mutex_lock(&turn->lock);
    yk_error_keep_first(&turn->error, status);
    turn->failures++;
    pthread_mutex_unlock(&turn->lock);
}

size_t yk_turn_next_failure(const yk_turn *turn)
{
    return turn->failures + 1;
}

bool yk_turn_has_reported(yk_turn *turn, size_t failure)
{
    pthread_mutex_lock(&turn->lock);
    bool reported = failure <= turn->reported;
    pthread_mutex_unlock(&turn->lock);
    return reported;
}

static bool is_idle(yk_turn *turn)
{
    if (!yk_turn_try_enter(turn))
        return false;
    bool idle = !turn->settler.is_idle || turn->settler.is_idle(turn->settler.context);
    yk_turn_leave(turn);
    return idle;
}

/* Has the dispatcher settle, through a marker job without a function, and waits for that. `lock` is held. */
static yoke_status await_marker(yk_turn *turn, double deadline)
{
    if (turn->last_marker != turn->queued || turn->done == turn->queued) {
        yk_job *marker = calloc(1, sizeof *marker);
        if (!marker)
            return yk_fail_memory();
        if (!append(turn, marker))
            return yk_fail(YOKE_ERROR_MEMORY, "cannot start a thread to wait with a deadline");
        turn->last_marker = turn->queued;
    }
    for (size_t marker = turn->last_marker; turn->done < marker;)
        if (!yk_wait_until(&turn->job_done, &turn->lock, deadline) && turn->done < marker)
            return yk_fail(YOKE_ERROR_TIMEOUT, "the deadline passed while queued work was still running");
    return YOKE_OK;
}

yoke_status yk_turn_wait(yk_turn *turn, double deadline)
{
    yoke_status status = yk_check_not_forked();
    if (status)
        return status;
    if (turn->stopping) /* no other thread will do the jobs */
        deadline = INFINITY;
    if (isinf(deadline) && yk_turn_enter(turn) == YOKE_OK) {
        yk_turn_settle(turn);
        yk_turn_leave(turn);
    }
    bool finished = isinf(deadline) || is_idle(turn);
    pthread_mutex_lock(&turn->lock);
    if (!finished)
        status = await_marker(turn, deadline);
    if (!status) {
        turn->reported = turn->failures;
        status = yk_error_raise(&turn->error);
    }
    pthread_mutex_unlock(&turn->lock);
    return status;
}
