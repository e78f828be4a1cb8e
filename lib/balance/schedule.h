/* Who takes which items while a YK_ADAPTIVE run is under way. Each worker goes through its share in pieces,
 * and one that runs out takes over the back of the share that would finish last. The caller supplies the
 * time. */
#ifndef YK_BALANCE_SCHEDULE_H
#define YK_BALANCE_SCHEDULE_H

#include "balance/balancer.h"
#include "base/span.h"

typedef struct yk_schedule yk_schedule;

/* For the split that was just accepted, whose first item is `first`; NULL if memory runs out. Free it with
 * free(). */
yk_schedule *yk_schedule_create(const yoke_balancer *balancer, size_t first, double now);

/* The items of the worker's own that nobody has begun. If there are none and it `may_steal`, it first takes
 * over some of another's, where that ends the run sooner. */
yk_span yk_schedule_left(yk_schedule *schedule, size_t worker, bool may_steal, double now);

/* Begins the next piece of those, which are not empty: at most `most` items, unless one block is more. A
 * worker may have several pieces under way. `seconds` is what its launch is expected to take, or 0. */
yk_span yk_schedule_take(yk_schedule *schedule, size_t worker, size_t most, double now, double *seconds);

/* Reports the worker's oldest piece. */
void yk_schedule_done(yk_schedule *schedule, size_t worker, const yk_timing *timing);

/* When an idle worker should ask again, should no piece end before; INFINITY for never. */
double yk_schedule_next_look(const yk_schedule *schedule, double now);

#endif
