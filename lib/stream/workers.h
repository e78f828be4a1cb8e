/* The threads of the executor for real devices. The one that submits issues what it can without blocking. The
 * rest is left to whichever thread has time: one that waits, or a worker. At most one of them polls the
 * devices. */
#ifndef YK_STREAM_WORKERS_H
#define YK_STREAM_WORKERS_H

#include "stream/executor.h"
#include "stream/streams.h"

typedef struct yk_workers {
    yk_executor base;
    yk_streams all;
    pthread_cond_t changed, called;
    atomic_size_t changes; /* counts what might end a wait */
    size_t sleepers;       /* on `changed` */
    bool has_poller, stopping;
    double linger_from;  /* a thread has lingered in vain, so none does before this time */
    atomic_size_t calls; /* that no idle worker has answered yet */
    size_t idle, worker_count, most_workers;
    pthread_t threads[];
} yk_workers;

// NOLINTBEGIN(bugprone-macro-parentheses): `it` is declared
#define YK_FOR_STREAMS(it, self)                                                                             \
    for (yk_stream *it = (self)->all.streams; (it) < (self)->all.streams + (self)->all.count; (it)++)
// NOLINTEND(bugprone-macro-parentheses)

/* The executor's calls of these names. `base` is that of a yk_workers. */
void yk_workers_submit(yk_executor *base, yk_command *first, yk_role role);
void yk_workers_wait(yk_executor *base, yk_command *const *commands, size_t count, double deadline,
                     yk_role role);
void yk_workers_halt(yk_executor *base);

#endif
