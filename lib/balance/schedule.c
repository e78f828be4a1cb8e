#include "balance/schedule.h"

#include <math.h>
#include <stdlib.h>

#include "balance/estimate.h"
#include "balance/policy.h"

typedef struct progress {
    bool present; /* it has a share, or stands by */
    yk_span left; /* not begun */
    size_t least; /* the fewest items worth a launch */
    size_t probe; /* the most in its next piece while its line is in doubt, else 0 */
    yk_line line; /* with its transfers */
    double kernel_rate;
    double steal_cost, move_back; /* seconds for each stolen item */
    bool proven, has_watchdog;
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
                       .proven = state->steady && !state->unsettled,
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

/* Leaves half of its part, or more while probing, for others to take over. */
static double guided_items(const yk_schedule *schedule, const progress *worker, double now)
{
    double left = (double)yk_span_size(worker->left);
    double fewest = fewest_items(schedule, worker, now);
    if (worker->proven)
        return left < 1.5 * fewest ? left : fmax(YK_PROVEN_PART * left, fewest);
    return left < 1.5 * fewest
               ? left
               : fmax(fmin(left, fair_items(schedule, worker)) / (worker->probe ? 4 : 2), fewest);
}

yk_span yk_schedule_take(yk_schedule *schedule, size_t index, size_t most, double now, double *seconds)
{
    progress *worker = &schedule->workers[index];
    size_t items = yk_min(yk_span_size(worker->left), most);
    double wanted = schedule->stealing ? guided_items(schedule, worker, now) : INFINITY;
    if (worker->probe)
        wanted = fmin(wanted, (double)worker->probe);
    if (worker->has_watchdog && worker->kernel_rate > 0)
        wanted = fmin(wanted, fmax(YK_LONGEST_LAUNCH_SECONDS / worker->kernel_rate, (double)worker->least));
    if (wanted < (double)items)
        items = (size_t)wanted;
    if (items < yk_span_size(worker->left))
        items = yk_min(yk_max(items / schedule->block, 1) * schedule->block, yk_span_size(worker->left));
    yk_span piece = {worker->left.begin, worker->left.begin + items};
    worker->left.begin = piece.end;
    worker->proven = false;
    worker->busy_since = worker->busy_items ? worker->busy_since : now;
    worker->busy_items += items;
    *seconds = worker->kernel_rate > 0 ? worker->line.fixed + worker->kernel_rate * (double)items : 0;
    return piece;
}

void yk_schedule_done(yk_schedule *schedule, size_t index, const yk_timing *timing)
{
    size_t items = timing->items;
    double seconds = timing->busy_seconds;
    progress *worker = &schedule->workers[index];
    worker->busy_items -= yk_min(items, worker->busy_items);
    worker->busy_since += seconds;
    if (timing->cold || !items)
        return;
    worker->kernel_rate =
        fmax(timing->kernel_seconds - worker->line.fixed, timing->kernel_seconds / 8) / (double)items;
    worker->line.rate = fmax(seconds - worker->line.fixed, seconds / 8) / (double)items;
    size_t growth = schedule->stealing && seconds > 4 * worker->line.fixed ? YK_GROWTH : YK_LONE_GROWTH;
    if (worker->probe)
        worker->probe = yk_max(worker->probe, yk_min(items, SIZE_MAX / growth) * growth);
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

static bool steal(yk_schedule *schedule, size_t index, double now)
{
    progress *thief = &schedule->workers[index];
    progress *victim =
        schedule->stealing && thief->present ? last_to_finish(schedule, thief->line.rate, now) : NULL;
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
        fmin(items * rate, finish - thief->line.fixed - items * own_rate) - items * thief->move_back;
    if (gain <=
        thief->line.fixed + (thief->steal_cost > 0 ? YK_LEAST_STEAL_GAIN * run_seconds(schedule, now) : 0))
        return false;
    /* The other's items may cost far more than those that the thief has seen. */
    thief->probe = (size_t)fmax(items / 16, fewest_items(schedule, thief, now) / YK_GROWTH) + 1;
    thief->left = stolen;
    victim->left.end = stolen.begin;
    return true;
}

yk_span yk_schedule_left(yk_schedule *schedule, size_t worker, bool may_steal, double now)
{
    if (may_steal && yk_span_empty(schedule->workers[worker].left))
        steal(schedule, worker, now);
    return schedule->workers[worker].left;
}

double yk_schedule_next_look(const yk_schedule *schedule, double now)
{
    for (size_t i = 0; schedule->stealing && i < schedule->count; i++)
        if (!yk_span_empty(schedule->workers[i].left))
            return now + fmax((now - schedule->start) / 32, 200e-6);
    return INFINITY;
}
