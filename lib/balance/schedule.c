#include "balance/schedule.h"

#include <math.h>
#include <stdlib.h>

#include "balance/estimate.h"
#include "balance/policy.h"

/* Of one worker. */
typedef struct progress {
    bool present;                 /* it has a share, or stands by */
    yk_span left;                 /* not begun */
    size_t least;                 /* the fewest items worth a launch */
    size_t probe;                 /* the most in its next piece while its line is in doubt, else 0 */
    yk_line line;                 /* with its transfers */
    double kernel_rate;           /* without them */
    double steal_cost, move_back; /* seconds for each stolen item */
    bool has_watchdog;
    size_t busy_items;
    double busy_since;
} progress;

struct yk_schedule {
    size_t count, origin, block;
    bool stealing;
    double start, expected;
    progress workers[];
};

static progress progress_for(const yoke_balancer *balancer, size_t index, size_t first)
{
    const yk_state *state = balancer->state;
    const yk_offer *offer = &balancer->problem.offers[index];
    const yk_share *share = &balancer->split.shares[index];
    progress worker = {.present = share->items || share->standby,
                       .left = {first, first + share->items},
                       .least = yk_max(offer->least, 1),
                       .line = {offer->latency, share->line.rate},
                       .move_back = fmax(offer->give_back, offer->once.move),
                       .has_watchdog = offer->has_watchdog};
    double items = (double)share->items;
    double held = share->items ? fmin(offer->once.held / items, 1) : 1;
    if (share->items && share->line.rate > 0)
        worker.line.rate += fmax(share->line.fixed - offer->latency, 0) / items;
    worker.kernel_rate = worker.line.rate * state->slowdown;
    if (worker.line.rate > 0)
        worker.line.rate +=
            (1 - held) * offer->once.move +
            yk_recurring_cost(balancer, index, yk_contention_of(balancer, state->chosen)).move;
    worker.steal_cost = held * offer->once.move;
    if (balancer->workers[index].probing)
        worker.probe = yk_max(worker.least, (size_t)((double)balancer->problem.count * YK_FIRST_PIECE_PART));
    return worker;
}

yk_schedule *yk_schedule_create(const yoke_balancer *balancer, size_t first, double now)
{
    yk_schedule *schedule = malloc(sizeof *schedule + balancer->count * sizeof *schedule->workers);
    if (!schedule)
        return NULL;
    *schedule =
        (yk_schedule){balancer->count, first, balancer->problem.block, false, now, balancer->split.seconds};
    size_t present = 0;
    for (size_t i = 0; i < balancer->count; i++) {
        schedule->workers[i] = progress_for(balancer, i, first);
        first = schedule->workers[i].left.end;
        present += schedule->workers[i].present;
    }
    schedule->stealing = present > 1 && balancer->state->has_choice && !balancer->problem.solo;
    return schedule;
}

static double run_seconds(const yk_schedule *schedule, double now)
{
    return fmax(schedule->expected, now - schedule->start);
}

/* What the worker would get of all items not begun, if they were shared by speed. */
static double fair_items(const yk_schedule *schedule, const progress *worker)
{
    double items = 0;
    double speeds = 0;
    for (const progress *other = schedule->workers; other < schedule->workers + schedule->count; other++) {
        items += (double)yk_span_size(other->left);
        if (other->present)
            speeds += other->line.rate > 0 ? worker->line.rate / other->line.rate : 1;
    }
    return items / fmax(speeds, 1);
}

static double fewest_items(const yk_schedule *schedule, const progress *worker, double now)
{
    double shortest =
        fmax(YK_LATENCIES_PER_PIECE * worker->line.fixed, YK_SHORTEST_PART * run_seconds(schedule, now));
    return fmax(worker->line.rate > 0 ? shortest / worker->line.rate : 0, (double)worker->least);
}

/* Leaves half of its part, or more while probing, for others to take over; but no crumb. */
static double guided_items(const yk_schedule *schedule, const progress *worker, double now)
{
    double left = (double)yk_span_size(worker->left);
    double fewest = fewest_items(schedule, worker, now);
    if (left - fewest < fewest / 2)
        return left;
    double part = fmin(left, fair_items(schedule, worker));
    return fmax(part / (worker->probe ? YK_GROWTH : 2), fewest);
}

yk_span yk_schedule_take(yk_schedule *schedule, size_t worker, size_t most, double now, double *seconds)
{
    progress *it = &schedule->workers[worker];
    size_t items = yk_min(yk_span_size(it->left), most);
    double wanted = schedule->stealing ? guided_items(schedule, it, now) : INFINITY;
    if (it->probe)
        wanted = fmin(wanted, (double)it->probe);
    if (it->has_watchdog && it->kernel_rate > 0)
        wanted = fmin(wanted, fmax(YK_LONGEST_LAUNCH_SECONDS / it->kernel_rate, (double)it->least));
    if (wanted < (double)items)
        items = (size_t)wanted;
    if (items < yk_span_size(it->left))
        items = yk_min(yk_max(items / schedule->block, 1) * schedule->block, yk_span_size(it->left));
    yk_span piece = {it->left.begin, it->left.begin + items};
    it->left.begin = piece.end;
    it->busy_since = it->busy_items ? it->busy_since : now;
    it->busy_items += items;
    *seconds = it->kernel_rate > 0 ? it->line.fixed + it->kernel_rate * (double)items : 0;
    return piece;
}

static double rate_of(const progress *worker, double seconds, size_t items)
{
    return fmax(seconds - worker->line.fixed, YK_LEAST_RATE_PART * seconds) / (double)items;
}

void yk_schedule_done(yk_schedule *schedule, size_t worker, const yk_timing *timing)
{
    progress *it = &schedule->workers[worker];
    it->busy_items -= yk_min(timing->items, it->busy_items);
    it->busy_since += timing->busy_seconds;
    if (timing->cold || !timing->items)
        return;
    it->kernel_rate = rate_of(it, timing->kernel_seconds, timing->items);
    it->line.rate = rate_of(it, timing->busy_seconds, timing->items);
    bool cautious = schedule->stealing && timing->busy_seconds > YK_GROWTH * it->line.fixed;
    size_t growth = cautious ? YK_GROWTH : YK_FAST_GROWTH;
    if (it->probe)
        it->probe = yk_max(it->probe, yk_min(timing->items, SIZE_MAX / growth) * growth);
}

/* A worker that is overdue is slower than was thought; one that is unknown is taken to be like the thief. */
static double pace(const progress *worker, double like, double now)
{
    double rate = worker->line.rate > 0 ? worker->line.rate : like;
    return worker->busy_items
               ? fmax(rate, (now - worker->busy_since - worker->line.fixed) / (double)worker->busy_items)
               : rate;
}

static double seconds_left(const progress *worker, double rate, double now)
{
    double busy = worker->busy_items ? (double)worker->busy_items * rate - (now - worker->busy_since) : 0;
    return fmax(busy, 0) + (double)yk_span_size(worker->left) * rate;
}

static progress *last_to_finish(yk_schedule *schedule, double like, double now)
{
    progress *last = NULL;
    double latest = -1;
    for (progress *worker = schedule->workers; worker < schedule->workers + schedule->count; worker++) {
        double seconds =
            yk_span_empty(worker->left) ? -1 : seconds_left(worker, pace(worker, like, now), now);
        if (seconds > latest) {
            last = worker;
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

static void hand_over(progress *victim, progress *thief, yk_span items)
{
    thief->left = items;
    victim->left.end = items.begin;
}

/* A thief that has only compiled so far needs a piece to be measured on. */
static void steal_a_sample(const yk_schedule *schedule, progress *victim, progress *thief)
{
    if (yk_span_size(victim->left) / YK_FAST_GROWTH >= thief->least)
        hand_over(victim, thief, back_of(schedule, victim->left, (double)thief->least));
}

/* Takes so many items that both finish together, if that gains more than it costs. */
static void steal(const yk_schedule *schedule, progress *victim, progress *thief, double now)
{
    double own_rate = thief->line.rate + thief->steal_cost;
    double rate = pace(victim, thief->line.rate, now);
    double finish = seconds_left(victim, rate, now);
    yk_span stolen = back_of(schedule, victim->left, (finish - thief->line.fixed) / (own_rate + rate));
    double items = (double)yk_span_size(stolen);
    double gain = fmin(items * rate, finish - thief->line.fixed - items * own_rate);
    if (gain <= thief->line.fixed + items * thief->move_back)
        return;
    /* The other's items may cost far more than those that the thief has seen. */
    thief->probe = (size_t)fmax(items / YK_FAST_GROWTH, fewest_items(schedule, thief, now) / YK_GROWTH) + 1;
    hand_over(victim, thief, stolen);
}

yk_span yk_schedule_left(yk_schedule *schedule, size_t worker, bool may_steal, double now)
{
    progress *it = &schedule->workers[worker];
    if (!may_steal || !schedule->stealing || !it->present || !yk_span_empty(it->left))
        return it->left;
    progress *victim = last_to_finish(schedule, it->line.rate, now);
    if (victim && it->line.rate > 0)
        steal(schedule, victim, it, now);
    else if (victim)
        steal_a_sample(schedule, victim, it);
    return it->left;
}

double yk_schedule_next_look(const yk_schedule *schedule, double now)
{
    for (size_t i = 0; schedule->stealing && i < schedule->count; i++)
        if (!yk_span_empty(schedule->workers[i].left))
            return now + fmax(YK_SHORTEST_PART * (now - schedule->start), YK_LOOK_SECONDS);
    return INFINITY;
}
