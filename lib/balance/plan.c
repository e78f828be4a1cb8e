/* Choosing a split: one worker, a team, or the split as it stands. */
#include <math.h>
#include <string.h>

#include "balance/balancer.h"
#include "balance/trial.h"

static const double TEAM_GAIN = 0.96; /* a team must beat one worker by this, since it is less predictable */
static const double CHANGE_GAIN = 0.985; /* and any split the standing one by this */
static const double REACH = 32;          /* a line is trusted up to so many times the most items measured */
static const double WORTH_PROBING_SECONDS = 2e-3;

static bool is_known(const yoke_balancer *balancer, size_t worker)
{
    return balancer->plan.offers[worker].usable && balancer->workers[worker].model.classes;
}

/* An unmeasured worker is guessed from the strongest measured one. */
static yk_line line_of(const yoke_balancer *balancer, size_t worker, size_t reference, double items)
{
    if (is_known(balancer, worker))
        return yk_model_line(&balancer->workers[worker].model, items);
    const yk_offer *offers = balancer->plan.offers;
    yk_line line = yk_model_line(&balancer->workers[reference].model, items);
    line.rate *= offers[reference].power / offers[worker].power;
    return line;
}

/* Sets the costs as they are near `items`. */
static void price(yoke_balancer *balancer, size_t reference, const size_t *items)
{
    for (size_t i = 0; i < balancer->count; i++) {
        const yk_offer *offer = &balancer->plan.offers[i];
        yk_cost *cost = &balancer->costs[i];
        cost->available = is_known(balancer, i) || (offer->usable && !offer->weak);
        cost->haul = offer->haul;
        if (cost->available)
            cost->line = line_of(balancer, i, reference,
                                 (double)(items && items[i] ? items[i] : balancer->plan.count));
    }
}

static double toll_for(const yk_offer *offer, size_t items)
{
    return (double)items > offer->haul.held ? offer->toll * ((double)items - offer->haul.held) : 0;
}

static double team_overhead(const yoke_balancer *balancer)
{
    return fmax(balancer->least_overhead, balancer->overhead[yk_size_class((double)balancer->plan.count)]);
}

/* The expected time of a split, a team's with its handicap; infinite if it is not possible. */
static double rate_split(yoke_balancer *balancer, size_t reference, const size_t *items)
{
    const yk_plan *plan = &balancer->plan;
    price(balancer, reference, items);
    double longest = 0;
    double tolls = 0;
    size_t team = 0;
    size_t total = 0;
    for (size_t i = 0; i < balancer->count; i++) {
        if (!items[i])
            continue;
        if (!balancer->costs[i].available || total % plan->block)
            return INFINITY;
        longest = fmax(longest, yk_cost_seconds(&balancer->costs[i], items[i]));
        tolls += toll_for(&plan->offers[i], items[i]);
        total += items[i];
        team++;
    }
    if (total != plan->count || (plan->solo && team > 1))
        return INFINITY;
    return tolls + (team > 1 ? (longest + team_overhead(balancer)) / TEAM_GAIN : longest);
}

static void adopt_candidate(yoke_balancer *balancer)
{
    size_t *chosen = balancer->candidate;
    balancer->candidate = balancer->chosen;
    balancer->chosen = chosen;
}

static double choose_solo(yoke_balancer *balancer, size_t reference)
{
    const yk_plan *plan = &balancer->plan;
    price(balancer, reference, NULL);
    size_t best = reference;
    double best_seconds = INFINITY;
    for (size_t i = 0; i < balancer->count; i++) {
        balancer->chosen[i] = 0;
        double seconds =
            yk_cost_seconds(&balancer->costs[i], plan->count) + toll_for(&plan->offers[i], plan->count);
        if (balancer->costs[i].available && seconds < best_seconds) {
            best = i;
            best_seconds = seconds;
        }
    }
    balancer->chosen[best] = plan->count;
    return best_seconds;
}

/* The first cut finds the sizes at which the second prices the workers. */
static double consider_team(yoke_balancer *balancer, size_t reference, double to_beat)
{
    const yk_plan *plan = &balancer->plan;
    if (plan->solo || plan->count <= plan->block || to_beat < 2 * team_overhead(balancer))
        return to_beat;
    for (size_t i = 0; i < balancer->count; i++)
        balancer->candidate[i] = balancer->workers[i].last_items;
    for (int pass = 0; pass < 2; pass++) {
        price(balancer, reference, balancer->candidate);
        yk_cut_by_cost(balancer->costs, balancer->count, plan->count, plan->block, balancer->candidate);
    }
    double seconds = rate_split(balancer, reference, balancer->candidate);
    if (seconds >= to_beat)
        return to_beat;
    adopt_candidate(balancer);
    return seconds;
}

static void consider_staying(yoke_balancer *balancer, size_t reference, double to_beat)
{
    bool rows_are_split = false;
    for (size_t i = 0; i < balancer->count; i++)
        rows_are_split |= balancer->plan.offers[i].present > 0;
    for (size_t i = 0; i < balancer->count; i++)
        balancer->candidate[i] =
            rows_are_split ? balancer->plan.offers[i].present : balancer->workers[i].last_items;
    if (memcmp(balancer->candidate, balancer->chosen, balancer->count * sizeof(size_t)) != 0 &&
        CHANGE_GAIN * rate_split(balancer, reference, balancer->candidate) <= to_beat)
        adopt_candidate(balancer);
}

/* Cuts by balancer->weights; a run that may not be split goes to the heaviest. */
static void choose_by_weight(yoke_balancer *balancer)
{
    const yk_plan *plan = &balancer->plan;
    size_t heaviest = 0;
    for (size_t i = 0; i < balancer->count; i++) {
        balancer->chosen[i] = 0;
        if (balancer->weights[i] > balancer->weights[heaviest])
            heaviest = i;
    }
    if (plan->solo || plan->count <= plan->block)
        balancer->chosen[heaviest] = plan->count;
    else
        yk_cut_by_weight(balancer->weights, balancer->count, plan->count, plan->block, balancer->chosen);
}

static void choose_by_power(yoke_balancer *balancer)
{
    for (size_t i = 0; i < balancer->count; i++) {
        const yk_offer *offer = &balancer->plan.offers[i];
        balancer->weights[i] = offer->usable && !offer->weak ? offer->power : 0;
    }
    choose_by_weight(balancer);
}

static yk_share share_of(const yoke_balancer *balancer, size_t index, size_t items, double *seconds)
{
    const yk_worker *worker = &balancer->workers[index];
    yk_cost cost = {true, yk_model_line(&worker->model, (double)items), balancer->plan.offers[index].now};
    *seconds = worker->model.classes ? yk_cost_seconds(&cost, items) : 0;
    bool returning = !worker->last_items && *seconds > WORTH_PROBING_SECONDS;
    return (yk_share){items, cost.line, returning || (double)items > REACH * yk_model_reach(&worker->model),
                      false};
}

/* Turns the chosen counts into shares. Those who just lost theirs to an unproven worker stand by. */
static void publish(yoke_balancer *balancer, bool may_stand_by)
{
    yk_plan *plan = &balancer->plan;
    plan->seconds = 0;
    plan->trial = SIZE_MAX;
    plan->steady = true;
    bool in_doubt = false;
    for (size_t i = 0; i < balancer->count; i++) {
        double seconds = 0;
        plan->shares[i] =
            balancer->chosen[i] ? share_of(balancer, i, balancer->chosen[i], &seconds) : (yk_share){0};
        plan->seconds = fmax(plan->seconds, seconds);
        in_doubt |= plan->shares[i].probing;
    }
    for (size_t i = 0; i < balancer->count; i++) {
        yk_worker *worker = &balancer->workers[i];
        if (in_doubt && may_stand_by && worker->last_items && !balancer->chosen[i] && is_known(balancer, i))
            plan->shares[i] =
                (yk_share){.line = yk_model_line(&worker->model, (double)plan->count), .standby = true};
        plan->steady &= !in_doubt && worker->last_items == balancer->chosen[i];
        worker->items_before = worker->last_items;
        worker->last_items = balancer->chosen[i];
    }
}

void yk_balancer_plan(yoke_balancer *balancer)
{
    const yk_plan *plan = &balancer->plan;
    size_t reference = SIZE_MAX;
    for (size_t i = 0; i < balancer->count; i++)
        if (is_known(balancer, i) &&
            (reference == SIZE_MAX || plan->offers[i].power > plan->offers[reference].power))
            reference = i;
    if (reference == SIZE_MAX) {
        choose_by_power(balancer);
    } else {
        double seconds = choose_solo(balancer, reference);
        consider_staying(balancer, reference, consider_team(balancer, reference, seconds));
    }
    publish(balancer, !plan->solo);
    if (reference != SIZE_MAX)
        yk_add_trial(balancer, reference);
}

void yk_balancer_plan_fixed(yoke_balancer *balancer, const double *weights)
{
    bool any = false;
    for (size_t i = 0; i < balancer->count; i++) {
        balancer->weights[i] = balancer->plan.offers[i].usable ? weights[i] : 0;
        any |= balancer->weights[i] > 0;
    }
    (any ? choose_by_weight : choose_by_power)(balancer);
    publish(balancer, false);
}

void yk_balancer_retract(yoke_balancer *balancer)
{
    for (size_t i = 0; i < balancer->count; i++)
        balancer->workers[i].last_items = balancer->workers[i].items_before;
}
