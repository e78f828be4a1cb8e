#include "balance/schedule.h"

#include <math.h>

enum {
    GROWTH = 4,
    LONE_GROWTH = 16
};

static const double LATENCIES_PER_PIECE = 25; /* no piece is cut shorter than so many launches take */
static const double SHORTEST_PART = 0.03;     /* nor than this part of the run */
static const double PROVEN_PART = 0.85;
static const double LEAST_GAIN = 0.01; /* of the run, for a steal that moves rows */
static const double STARTING_SECONDS = 0.1;

static double run_seconds(const yk_schedule *schedule, double now)
{
    return fmax(schedule->expected, now - schedule->start);
}

/* What the worker would get of all items not begun, if they were shared by speed. */
static double fair_items(const yk_schedule *schedule, const yk_course *course)
{
    double items = 0;
    double speeds = 0;
    for (const yk_course *other = schedule->courses; other < schedule->courses + schedule->count; other++) {
        items += (double)yk_span_size(other->left);
        speeds += other->line.rate > 0 ? course->line.rate / other->line.rate : 1;
    }
    return items / fmax(speeds, 1);
}

static double fewest_items(const yk_schedule *schedule, const yk_course *course, double now)
{
    double shortest =
        fmax(LATENCIES_PER_PIECE * course->line.fixed, SHORTEST_PART * run_seconds(schedule, now));
    return fmax(course->line.rate > 0 ? shortest / course->line.rate : 0, (double)course->least);
}

/* Leaves half of its part, or more while probing, for others to take over. */
static double guided_items(const yk_schedule *schedule, const yk_course *course, double now)
{
    double left = (double)yk_span_size(course->left);
    double fewest = fewest_items(schedule, course, now);
    if (course->proven)
        return left < 1.5 * fewest ? left : fmax(PROVEN_PART * left, fewest);
    return left < 1.5 * fewest
               ? left
               : fmax(fmin(left, fair_items(schedule, course)) / (course->probe ? 4 : 2), fewest);
}

yk_span yk_schedule_take(yk_schedule *schedule, size_t worker, size_t most, double now)
{
    yk_course *course = &schedule->courses[worker];
    size_t items = yk_min(yk_span_size(course->left), most);
    double wanted = schedule->stealing ? guided_items(schedule, course, now) : INFINITY;
    if (course->probe)
        wanted = fmin(wanted, (double)course->probe);
    if (course->longest_piece > 0 && course->line.rate * (double)items > course->longest_piece)
        wanted = fmin(wanted, fmax(course->longest_piece / course->line.rate, (double)course->least));
    if (wanted < (double)items)
        items = (size_t)wanted;
    if (items < yk_span_size(course->left))
        items = yk_min(yk_max(items / schedule->block, 1) * schedule->block, yk_span_size(course->left));
    yk_span piece = {course->left.begin, course->left.begin + items};
    course->left.begin = piece.end;
    course->proven = false;
    course->busy_since = course->busy_items ? course->busy_since : now;
    course->busy_items += items;
    return piece;
}

void yk_schedule_done(yk_schedule *schedule, size_t worker, size_t items, double seconds, bool telling)
{
    yk_course *course = &schedule->courses[worker];
    course->busy_items -= items;
    course->busy_since += seconds;
    if (!telling)
        return;
    course->line.rate = fmax(seconds - course->line.fixed, seconds / 8) / (double)items;
    size_t growth = schedule->stealing && seconds > 4 * course->line.fixed ? GROWTH : LONE_GROWTH;
    if (course->probe)
        course->probe = yk_max(course->probe, yk_min(items, SIZE_MAX / growth) * growth);
}

/* A worker that is overdue is slower than was thought; one that is unknown is taken to be like the thief. */
static double pace(const yk_course *course, double like, double now)
{
    double rate = course->line.rate > 0 ? course->line.rate : like;
    return course->busy_items
               ? fmax(rate, (now - course->busy_since - course->line.fixed) / (double)course->busy_items)
               : rate;
}

static double seconds_left(const yk_course *course, double rate, double now)
{
    double busy = course->busy_items ? (double)course->busy_items * rate - (now - course->busy_since) : 0;
    return fmax(busy, 0) + (double)yk_span_size(course->left) * rate;
}

static yk_course *last_to_finish(const yk_schedule *schedule, double like, double now)
{
    yk_course *last = NULL;
    double latest = -1;
    for (yk_course *course = schedule->courses; course < schedule->courses + schedule->count; course++) {
        double seconds =
            yk_span_empty(course->left) ? -1 : seconds_left(course, pace(course, like, now), now);
        if (seconds > latest) {
            last = course;
            latest = seconds;
        }
    }
    return last;
}

/* The back of the range, of about `items`, from a block's boundary on. */
static yk_span back_of(const yk_schedule *schedule, yk_span range, double items)
{
    size_t begin = range.end - (size_t)fmin(fmax(items, 0), (double)yk_span_size(range));
    size_t blocks = (begin - schedule->origin + schedule->block / 2) / schedule->block;
    return (yk_span){yk_min(schedule->origin + blocks * schedule->block, range.end), range.end};
}

bool yk_schedule_steal(yk_schedule *schedule, size_t worker, double now)
{
    yk_course *thief = &schedule->courses[worker];
    yk_course *victim = schedule->stealing ? last_to_finish(schedule, thief->line.rate, now) : NULL;
    if (!victim)
        return false;
    if (thief->line.rate <= 0) { /* it has only compiled so far, and needs a piece to be measured on */
        yk_span piece = back_of(schedule, victim->left, (double)thief->least);
        if (yk_span_empty(piece) || yk_span_size(victim->left) < 16 * thief->least)
            return false;
        thief->left = piece;
        victim->left.end = piece.begin;
        return true;
    }
    double own_rate = thief->line.rate + thief->steal_cost;
    double rate = pace(victim, thief->line.rate, now);
    double finish = seconds_left(victim, rate, now);
    yk_span stolen = back_of(schedule, victim->left, (finish - thief->line.fixed) / (own_rate + rate));
    double items = (double)yk_span_size(stolen);
    double gain =
        fmin(items * rate, finish - thief->line.fixed - items * own_rate) - items * thief->steal_toll;
    if (gain <= thief->line.fixed + (thief->steal_cost > 0 ? LEAST_GAIN * run_seconds(schedule, now) : 0))
        return false;
    /* The other's items may cost far more than those that the thief has seen. */
    thief->probe = (size_t)fmax(items / 16, fewest_items(schedule, thief, now) / GROWTH) + 1;
    thief->left = stolen;
    victim->left.end = stolen.begin;
    return true;
}

bool yk_schedule_has_work(const yk_schedule *schedule, double now)
{
    bool early = now - schedule->start < STARTING_SECONDS;
    for (const yk_course *course = schedule->courses; course < schedule->courses + schedule->count; course++)
        if (!yk_span_empty(course->left) && (early || course->busy_items || course->busy_since > 0))
            return true;
    return false;
}
