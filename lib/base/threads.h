/* A pool of at most one thread for each core, which grows on demand and sleeps when idle. */
#ifndef YK_BASE_THREADS_H
#define YK_BASE_THREADS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#include <yoke/status.h>

typedef struct yk_threads yk_threads;
typedef void (*yk_task)(void *context, size_t index);

yoke_status yk_threads_create(yk_threads **out);
void yk_threads_destroy(yk_threads *threads);

/* Calls task(context, i) for each i below `count`, on as many threads as are free, the caller's among them,
 * and waits. Tasks may nest, but none may wait for another. */
void yk_parallel(yk_threads *threads, size_t count, yk_task task, void *context);

/* Yields the core while `*counter == value` is `equal`, for a short while at most. It goes before a sleep. */
void yk_spin_while_equal(const atomic_size_t *counter, size_t value, bool equal);

/* The cores that this process may run on. */
size_t yk_core_count(void);

#endif
