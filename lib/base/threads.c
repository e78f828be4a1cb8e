#include "base/threads.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/queue.h>

#include "base/clock.h"
#include "base/error.h"

/* In a steady loop, tasks end and the next ones come within this. Waking a sleeping core can take as long. */
static const double SPIN_SECONDS = 150e-6;

typedef struct batch {
    TAILQ_ENTRY(batch) in_line;
    yk_task task;
    void *context;
    size_t next, count;
    atomic_size_t unfinished;
} batch;

struct yk_threads {
    pthread_mutex_t lock;
    pthread_cond_t offered, finished;
    TAILQ_HEAD(, batch) batches; /* those with tasks that nobody has begun */
    atomic_size_t waiting_tasks;
    size_t idle, count, most;
    bool stopping;
    pthread_t threads[];
};

void yk_spin_while_equal(const atomic_size_t *counter, size_t value, bool equal)
{
    for (double until = yk_now() + SPIN_SECONDS; (*counter == value) == equal && yk_now() < until;)
        sched_yield();
}

/* The pool is locked, but not during the task. A batch goes to the back of the line, so that several share
 * the threads evenly. */
static void do_next(yk_threads *pool, batch *tasks)
{
    size_t index = tasks->next++;
    pool->waiting_tasks--;
    TAILQ_REMOVE(&pool->batches, tasks, in_line);
    if (tasks->next < tasks->count)
        TAILQ_INSERT_TAIL(&pool->batches, tasks, in_line);
    pthread_mutex_unlock(&pool->lock);
    tasks->task(tasks->context, index);
    pthread_mutex_lock(&pool->lock);
    if (--tasks->unfinished == 0)
        pthread_cond_broadcast(&pool->finished);
}

static void *work(void *argument)
{
    yk_threads *pool = argument;
    pthread_mutex_lock(&pool->lock);
    while (!pool->stopping) {
        if (!TAILQ_EMPTY(&pool->batches)) {
            do_next(pool, TAILQ_FIRST(&pool->batches));
            continue;
        }
        pool->idle++;
        pthread_mutex_unlock(&pool->lock);
        yk_spin_while_equal(&pool->waiting_tasks, 0, true);
        pthread_mutex_lock(&pool->lock);
        while (TAILQ_EMPTY(&pool->batches) && !pool->stopping)
            pthread_cond_wait(&pool->offered, &pool->lock);
        pool->idle--;
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static void call_helpers(yk_threads *pool, size_t wanted)
{
    for (size_t i = 0; i < wanted && i < pool->idle; i++)
        pthread_cond_signal(&pool->offered);
    for (size_t i = pool->idle; i + 1 < pool->waiting_tasks && pool->count < pool->most; i++)
        pool->count += pthread_create(&pool->threads[pool->count], NULL, work, pool) == 0;
}

void yk_parallel(yk_threads *threads, size_t count, yk_task task, void *context)
{
    if (count <= 1) {
        if (count)
            task(context, 0);
        return;
    }
    batch tasks = {.task = task, .context = context, .count = count, .unfinished = count};
    pthread_mutex_lock(&threads->lock);
    TAILQ_INSERT_TAIL(&threads->batches, &tasks, in_line);
    threads->waiting_tasks += count;
    call_helpers(threads, count - 1);
    while (tasks.next < tasks.count)
        do_next(threads, &tasks);
    pthread_mutex_unlock(&threads->lock);
    yk_spin_while_equal(&tasks.unfinished, 0, false);
    pthread_mutex_lock(&threads->lock);
    while (tasks.unfinished)
        pthread_cond_wait(&threads->finished, &threads->lock);
    pthread_mutex_unlock(&threads->lock);
}

yoke_status yk_threads_create(yk_threads **out)
{
    size_t most = yk_core_count();
    yk_threads *pool = *out = calloc(1, sizeof *pool + most * sizeof *pool->threads);
    if (!pool)
        return yk_fail_memory();
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->offered, NULL);
    pthread_cond_init(&pool->finished, NULL);
    TAILQ_INIT(&pool->batches);
    pool->most = most;
    return YOKE_OK;
}

void yk_threads_destroy(yk_threads *threads)
{
    if (!threads)
        return;
    pthread_mutex_lock(&threads->lock);
    threads->stopping = true;
    pthread_cond_broadcast(&threads->offered);
    pthread_mutex_unlock(&threads->lock);
    for (size_t i = 0; i < threads->count; i++)
        pthread_join(threads->threads[i], NULL);
    pthread_cond_destroy(&threads->offered);
    pthread_cond_destroy(&threads->finished);
    pthread_mutex_destroy(&threads->lock);
    free(threads);
}

size_t yk_core_count(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
}
