/* Calls on one manager take turns, and queued jobs run in order before the next turn begins. A thread may
 * enter again within its turn. */
#ifndef YK_PLATFORM_TURN_H
#define YK_PLATFORM_TURN_H

#include <yoke/status.h>
#include <yoke/types.h>

#include "base/fork.h"

typedef struct yk_turn yk_turn;

/* Work to do later, within a turn. It is one allocation from malloc, freed once it has run. */
typedef struct yk_job {
    struct yk_job *next;
    yoke_status (*run)(struct yk_job *job);
} yk_job;

yoke_status yk_turn_create(yk_turn **out);

/* No job may be queued. */
void yk_turn_destroy(yk_turn *turn);

/* Waits for the job under way, and for the commands that threads are in a driver for. From then on, work is
 * done only on threads that call in. */
void yk_turn_halt(yk_turn *turn);

/* Fails only in a forked child. Launches made without waiting may still be under way: see yk_turn_settle. */
yoke_status yk_turn_enter(yk_turn *turn);
void yk_turn_leave(yk_turn *turn);

/* Enters only if that needs no waiting and no job is queued. */
bool yk_turn_try_enter(yk_turn *turn);

/* Whether the caller, who is within a turn, has entered more than once. */
bool yk_turn_nested(const yk_turn *turn);

/* Takes over `job`. Call it outside a turn. */
void yk_turn_queue(yk_turn *turn, yk_job *job);

/* How the layers above deal with commands in flight. Each is called within a turn. */
typedef struct yk_settler {
    void (*settle)(void *context);
    bool (*is_idle)(void *context);
    void (*halt)(void *context);
    void *context;
} yk_settler;

/* NULL for none. */
void yk_turn_set_settler(yk_turn *turn, const yk_settler *settler);

/* Waits for the commands in flight. */
void yk_turn_settle(yk_turn *turn);

/* Keeps a failure of queued work, with yoke_last_error(), for yk_turn_wait. Call it within a turn. */
void yk_turn_report(yk_turn *turn, yoke_status status);

/* The number that the next such failure will have, counting from 1; and whether yk_turn_wait has told of one.
 */
size_t yk_turn_next_failure(const yk_turn *turn);
bool yk_turn_has_reported(yk_turn *turn, size_t failure);

/* Waits until everything queued is done and returns its first failure. `deadline` is by yk_now, or INFINITY.
 */
yoke_status yk_turn_wait(yk_turn *turn, double deadline);

#endif
