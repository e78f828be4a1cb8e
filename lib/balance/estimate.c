#include "balance/estimate.h"

#include <math.h>

#include "balance/policy.h"
#include "base/span.h"

size_t yk_team_size(const yoke_balancer *balancer, const size_t *split)
{
    size_t size = 0;
    for (size_t i = 0; i < balancer->count; i++)
        size += split[i] > 0;
    return size;
}

yk_contention yk_contention_of(const yoke_balancer *balancer, const size_t *split)
{
    const yk_offer *offers = balancer->problem.offers;
    yk_host_use use = {0};
    for (size_t i = 0; i < balancer->count; i++)
        if (split[i])
            yk_count_host_use(&use, offers[i].on_host, &offers[i].recurring);
    return yk_contention_under(use);
}

const yk_model *yk_model_of(const yoke_balancer *balancer, size_t worker, yk_contention contention,
                            double items)
{
    const yk_model *own = &balancer->workers[worker].profiles[contention].model;
    const yk_model *other = &balancer->workers[worker].profiles[!contention].model;
    if (!other->classes)
        return own;
    double work_items = fmax(items, 1) * yk_breadth(balancer);
    return yk_model_distance(own, work_items) <= YK_NEAR * yk_model_distance(other, work_items) ? own : other;
}

yk_line yk_measured_line(const yoke_balancer *balancer, size_t worker, yk_contention contention, double items)
{
    yk_line line =
        yk_model_line(yk_model_of(balancer, worker, contention, items), items * yk_breadth(balancer));
    return (yk_line){line.fixed, line.rate * yk_breadth(balancer)};
}

/* A run that does not fill a worker leaves part of its power unused. */
static double used_power(const yk_offer *offer, double items)
{
    return items < offer->lanes ? offer->power * items / offer->lanes : offer->power;
}

yk_line yk_guessed_line(const yoke_balancer *balancer, size_t worker)
{
    const yk_offer *offer = &balancer->problem.offers[worker];
    const yk_offer *known = &balancer->problem.offers[balancer->state->reference];
    double items = (double)balancer->problem.count;
    yk_line line = yk_measured_line(balancer, balancer->state->reference, YK_UNCONTENDED, items);
    double rate = line.rate + fmax(line.fixed - known->latency, 0) / items;
    return (yk_line){offer->latency, rate * used_power(known, items) / used_power(offer, items)};
}

bool yk_seems_weak(double power, double strongest)
{
    return power * YK_WEAK_RATIO < strongest;
}

bool yk_is_available(const yoke_balancer *balancer, size_t worker)
{
    const yk_offer *offer = &balancer->problem.offers[worker];
    return offer->usable && (yk_is_measured(&balancer->workers[worker]) ||
                             !yk_seems_weak(offer->power, balancer->state->strongest));
}

/* 0 if unknown. */
static double measured_scale(const yk_worker *worker, yk_contention contention)
{
    double scale = worker->profiles[contention].transfer_scale.value;
    return scale > 0 ? scale : worker->profiles[!contention].transfer_scale.value;
}

yk_transfer_cost yk_recurring_cost(const yoke_balancer *balancer, size_t worker, yk_contention contention)
{
    yk_transfer_cost cost = balancer->problem.offers[worker].recurring;
    double scale = measured_scale(&balancer->workers[worker], contention);
    if (scale <= 0 && balancer->state->reference != SIZE_MAX)
        scale = measured_scale(&balancer->workers[balancer->state->reference], contention);
    if (scale > 0) {
        cost.setup *= scale;
        cost.move *= scale;
        cost.overflow *= scale;
    }
    return cost;
}

yk_cost yk_cost_of(const yoke_balancer *balancer, size_t worker, yk_contention contention, size_t items)
{
    yk_cost cost = {.available = true, .transfer = yk_recurring_cost(balancer, worker, contention)};
    if (yk_is_measured(&balancer->workers[worker]))
        cost.line = yk_measured_line(balancer, worker, contention, (double)items);
    else
        cost.line = yk_guessed_line(balancer, worker);
    return cost;
}

double yk_team_overhead(const yoke_balancer *balancer, const size_t *split)
{
    double size = 0;
    double offered = 0;
    for (size_t i = 0; i < balancer->count; i++) {
        size += split[i] > 0;
        offered += split[i] ? balancer->problem.offers[i].overhead : 0;
    }
    if (size < 2)
        return 0;
    double measured = balancer->state->overhead[yk_size_class((double)balancer->problem.count)].value;
    return (size - 1) * fmax(offered / size, measured);
}

/* The busiest worker's time, with the team's overhead. */
static double seconds_in_place(const yoke_balancer *balancer, const size_t *split)
{
    yk_contention contention = yk_contention_of(balancer, split);
    double longest = 0;
    for (size_t i = 0; i < balancer->count; i++) {
        if (!split[i])
            continue;
        yk_cost cost = yk_cost_of(balancer, i, contention, split[i]);
        longest = fmax(longest, yk_cost_seconds(&cost, split[i]));
    }
    return longest + yk_team_overhead(balancer, split);
}

/* The moves all pass through the host, so their times add up. What does not fit is not moved but streamed. */
double yk_seconds_of_moves(const yoke_balancer *balancer, const size_t *split, bool spread)
{
    double seconds = 0;
    for (size_t i = 0; i < balancer->count; i++) {
        const yk_offer *offer = &balancer->problem.offers[i];
        size_t items = split[i];
        if (offer->recurring.overflow > 0)
            items = yk_min(items, (size_t)offer->recurring.capacity);
        seconds += yk_transfer_cost_at(spread ? &offer->spread : &offer->once, items);
        if (offer->present && split[i] > offer->present)
            seconds += spread ? offer->regrow_spread : offer->regrow_once;
    }
    return seconds;
}

double yk_seconds_now(const yoke_balancer *balancer, const size_t *split)
{
    return seconds_in_place(balancer, split) + yk_seconds_of_moves(balancer, split, false);
}

double yk_seconds_afterwards(const yoke_balancer *balancer, const size_t *split)
{
    double longest = 0;
    for (size_t i = 0; i < balancer->count; i++)
        longest = fmax(longest, balancer->problem.offers[i].fetch * (double)split[i]);
    return longest;
}

static bool is_possible(const yoke_balancer *balancer, const size_t *split)
{
    const yk_problem *problem = &balancer->problem;
    size_t total = 0;
    for (size_t i = 0; i < balancer->count; i++) {
        if (split[i] && (!yk_is_available(balancer, i) || total % problem->block || (total && problem->solo)))
            return false;
        total += split[i];
    }
    return total == problem->count;
}

double yk_seconds_in_the_long_run(const yoke_balancer *balancer, const size_t *split)
{
    if (!is_possible(balancer, split))
        return INFINITY;
    double gain = yk_team_size(balancer, split) > 1 ? YK_TEAM_GAIN : 1;
    return seconds_in_place(balancer, split) / gain + yk_seconds_afterwards(balancer, split) +
           yk_seconds_of_moves(balancer, split, true);
}
