/* A pool of threads that grows on demand and sleeps when idle. */
#ifndef YK_BASE_THREADS_H
#define YK_BASE_THREADS_H

#include <stddef.h>

#include <yoke/status.h>

typedef struct yk_threads yk_threads;
typedef void (*yk_task)(void *context, size_t index);

yoke_status yk_threads_create(yk_threads **out);
void yk_threads_destroy(yk_threads *threads);

/* Calls task(context, i) for each i below `count`, all at once, and waits. Index 0 runs on the caller's
 * thread, as does afterwards any for which no thread can be started. Tasks may nest. */
void yk_parallel(yk_threads *threads, size_t count, yk_task task, void *context);

/* The cores that this process may run on. */
size_t yk_core_count(void);

#endif
