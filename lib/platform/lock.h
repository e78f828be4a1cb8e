/* The manager's lock. It is recursive, and whoever takes it first runs the jobs that are queued, in order. */
#ifndef YK_PLATFORM_LOCK_H
#define YK_PLATFORM_LOCK_H

#include <yoke/status.h>
#include <yoke/types.h>

#include "base/fork.h"

typedef struct yk_lock yk_lock;

/* Work to do later, under the manager's lock. It is one allocation from malloc, freed once it has run. */
typedef struct yk_job {
    struct yk_job *next;
    yoke_status (*run)(struct yk_job *job);
} yk_job;

yoke_status yk_lock_create(yk_lock **out);

/* No job may be queued. */
void yk_lock_destroy(yk_lock *lock);

/* Waits for the job under way, and for the commands that threads are in a driver for. From then on, work is
 * done only on threads that call in. */
void yk_lock_halt(yk_lock *lock);

/* Fails only in a forked child. Launches made without waiting may still be under way: see yk_lock_settle. */
yoke_status yk_lock_enter(yk_lock *lock);
void yk_lock_leave(yk_lock *lock);

/* Enters only if that needs no waiting and no job is queued. */
bool yk_lock_try_enter(yk_lock *lock);

/* Whether the caller, who holds the lock, has entered more than once. */
bool yk_lock_nested(const yk_lock *lock);

/* Takes over `job`. Call it outside the manager's lock. */
void yk_lock_queue(yk_lock *lock, yk_job *job);

/* How the layers above deal with commands in flight. Each is called under the manager's lock. */
typedef struct yk_settler {
    void (*settle)(void *context, uint64_t command); /* waits for those up to this number */
    bool (*is_idle)(void *context);
    void (*halt)(void *context);
    void *context;
    const uint64_t *latest_command;
} yk_settler;

/* NULL for none. */
void yk_lock_set_settler(yk_lock *lock, const yk_settler *settler);

/* Waits for the commands in flight. */
void yk_lock_settle(yk_lock *lock);

/* Keeps a failure of queued work, with yoke_last_error(), for yk_lock_wait. Call it under the manager's lock.
 */
void yk_lock_report(yk_lock *lock, yoke_status status);

/* The number that the next such failure will have, counting from 1; and whether yk_lock_wait has told of one.
 */
size_t yk_lock_next_failure(const yk_lock *lock);
bool yk_lock_has_reported(yk_lock *lock, size_t failure);

/* All the work that had been queued at some time. */
typedef struct yk_backlog {
    size_t jobs;      /* it is done if nothing is in flight after this many, or after any later one */
    uint64_t command; /* or once this one is; UINT64_MAX if jobs were still to add theirs */
} yk_backlog;

/* Of now. It never waits. */
yk_backlog yk_lock_backlog(const yk_lock *lock);

/* Waits for that work, and if it can for no later work. False if yk_lock_wait has a failure to tell. */
bool yk_lock_await(yk_lock *lock, yk_backlog backlog);

/* Waits until everything queued is done and returns its first failure. `deadline` is by yk_now, or INFINITY.
 */
yoke_status yk_lock_wait(yk_lock *lock, double deadline);

#endif
