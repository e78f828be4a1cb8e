/* Who takes which items while a run is under way. Each worker goes through its range in pieces that shrink
 * towards the end, and one that runs out takes over the back of the range that would finish last. The caller
 * locks, and supplies the time. */
#ifndef YK_BALANCE_SCHEDULE_H
#define YK_BALANCE_SCHEDULE_H

#include "balance/model.h"
#include "base/span.h"

typedef struct yk_course {
    yk_span left;         /* not begun */
    size_t least;         /* the fewest items worth a launch */
    size_t probe;         /* while its speed is in doubt, the most items of its next piece; else 0 */
    bool proven;          /* the last run went as planned, so its first piece may be most of its range */
    yk_line line;         /* the latency of a piece, and the latest time for each item; rate 0 if unknown */
    double longest_piece; /* seconds, or 0 for no bound */
    double steal_cost;    /* what an item of another's range takes longer */
    double steal_toll;    /* and what it costs later runs */
    double busy_since;
    size_t busy_items; /* in pieces under way */
} yk_course;

typedef struct yk_schedule {
    yk_course *courses;
    size_t count;
    size_t origin, block; /* cuts lie at origin + k * block */
    bool stealing;
    double start;
    double expected; /* seconds for the whole run, or 0 */
} yk_schedule;

/* The next piece of the worker's own range, of at most `most` items unless one block is more. Empty when the
 * range is. */
yk_span yk_schedule_take(yk_schedule *schedule, size_t worker, size_t most, double now);

/* Reports a piece. Its time is `telling` unless the driver compiled or failed. */
void yk_schedule_done(yk_schedule *schedule, size_t worker, size_t items, double seconds, bool telling);

/* Gives a worker whose range is empty a new one, if that ends the run sooner. */
bool yk_schedule_steal(yk_schedule *schedule, size_t worker, double now);

/* Whether any items are not begun, and worth waiting for. Those of a worker that is long in starting are not:
 * it may have got no thread, and be waiting for the caller's. */
bool yk_schedule_has_work(const yk_schedule *schedule, double now);

#endif
