/* Waiting for commands, and putting things right when one has failed. A recovery may run whole runs again, so
 * nothing that the caller knew of windows or holders outlives these calls, unless nothing was in flight. */
#ifndef YK_MEMORY_SETTLE_H
#define YK_MEMORY_SETTLE_H

#include "memory/place.h"

/* Waits until command `number` has retired. False if that took a recovery. */
bool yk_settle_through(yk_memory *memory, uint64_t number);
bool yk_settle_all(yk_memory *memory);

/* Waits for the commands that touch the buffer. Those that touch a wrapped array are waited for too, since a
 * program may look at its array after any call that sees the results of queued runs. */
void yk_settle_buffer(yoke_buffer *buffer);

/* Plans commands of one call. It is called again if any of them fails, or if a recovery came between. */
typedef yoke_status (*yk_planner)(yk_plan *plan, void *context);

/* Plans and waits until that goes well, or `planner` gives up. */
yoke_status yk_carry_out(yk_memory *memory, yk_planner planner, void *context);

#endif
