#include "base/threads.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/error.h"

/* In a steady loop, tasks end and the next ones come within this. Waking a sleeping core can take as long. */
static const double SPIN_SECONDS = 150e-6;

typedef struct batch {
    yk_task task;
    void *context;
    atomic_size_t running;
    pthread_cond_t done;
} batch;

typedef struct worker {
    yk_threads *pool;
    struct worker *next_idle;
    pthread_t thread;
    pthread_cond_t wake;
    _Atomic(batch *) batch; /* NULL while idle */
    size_t index;
} worker;

struct yk_threads {
    pthread_mutex_t lock;
    worker *idle;
    bool stopping;
};

static void *work(void *argument)
{
    worker *self = argument;
    yk_threads *pool = self->pool;
    pthread_mutex_lock(&pool->lock);
    for (;;) {
        while (!self->batch && !pool->stopping)
            pthread_cond_wait(&self->wake, &pool->lock);
        batch *mine = self->batch;
        if (!mine)
            break;
        pthread_mutex_unlock(&pool->lock);
        mine->task(mine->context, self->index);
        pthread_mutex_lock(&pool->lock);
        self->batch = NULL;
        self->next_idle = pool->idle;
        pool->idle = self;
        if (--mine->running == 0)
            pthread_cond_signal(&mine->done);
        pthread_mutex_unlock(&pool->lock);
        for (double until = yk_now() + SPIN_SECONDS; !self->batch && yk_now() < until;)
            sched_yield();
        pthread_mutex_lock(&pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static void free_worker(worker *self)
{
    pthread_cond_destroy(&self->wake);
    free(self);
}

/* An idle or new worker, or NULL. The pool is locked. */
static worker *hire(yk_threads *pool)
{
    worker *hired = pool->idle;
    if (hired) {
        pool->idle = hired->next_idle;
        return hired;
    }
    hired = calloc(1, sizeof *hired);
    if (!hired)
        return NULL;
    hired->pool = pool;
    pthread_cond_init(&hired->wake, NULL);
    if (pthread_create(&hired->thread, NULL, work, hired) == 0)
        return hired;
    free_worker(hired);
    return NULL;
}

static bool hand_out(yk_threads *pool, batch *tasks, size_t index)
{
    pthread_mutex_lock(&pool->lock);
    worker *hired = hire(pool);
    if (hired) {
        hired->batch = tasks;
        hired->index = index;
        tasks->running++;
    }
    pthread_mutex_unlock(&pool->lock);
    if (hired)
        pthread_cond_signal(&hired->wake);
    return hired != NULL;
}

static void await(yk_threads *pool, batch *tasks)
{
    double until = yk_now() + SPIN_SECONDS;
    while (tasks->running && yk_now() < until)
        sched_yield();
    pthread_mutex_lock(&pool->lock);
    while (tasks->running)
        pthread_cond_wait(&tasks->done, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

void yk_parallel(yk_threads *threads, size_t count, yk_task task, void *context)
{
    if (count <= 1) {
        if (count)
            task(context, 0);
        return;
    }
    batch tasks = {.task = task, .context = context};
    pthread_cond_init(&tasks.done, NULL);
    size_t next = 1;
    while (next < count && hand_out(threads, &tasks, next))
        next++;
    task(context, 0);
    for (; next < count; next++)
        task(context, next);
    await(threads, &tasks);
    pthread_cond_destroy(&tasks.done);
}

yoke_status yk_threads_create(yk_threads **out)
{
    *out = calloc(1, sizeof **out);
    if (!*out)
        return yk_fail_memory();
    pthread_mutex_init(&(*out)->lock, NULL);
    return YOKE_OK;
}

void yk_threads_destroy(yk_threads *threads)
{
    if (!threads)
        return;
    pthread_mutex_lock(&threads->lock);
    threads->stopping = true;
    pthread_mutex_unlock(&threads->lock);
    for (worker *next; threads->idle; threads->idle = next) {
        next = threads->idle->next_idle;
        pthread_cond_signal(&threads->idle->wake);
        pthread_join(threads->idle->thread, NULL);
        free_worker(threads->idle);
    }
    pthread_mutex_destroy(&threads->lock);
    free(threads);
}

size_t yk_core_count(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
}
