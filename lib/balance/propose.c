/* Choosing a split: the best worker alone, the best team, or the split as it stands. */
#include <math.h>
#include <string.h>

#include "balance/estimate.h"
#include "balance/policy.h"

static void survey(yoke_balancer *balancer)
{
    yk_state *state = balancer->state;
    const yk_offer *offers = balancer->problem.offers;
    size_t usable = 0;
    state->strongest = 0;
    state->reference = state->tried = SIZE_MAX;
    for (size_t i = 0; i < balancer->count; i++) {
        if (!offers[i].usable)
            continue;
        usable++;
        for (size_t k = 0; k < YK_CONTENTIONS; k++) {
            yk_model *model = &balancer->workers[i].profiles[k].model;
            model->latency = offers[i].latency;
            model->lanes = offers[i].lanes * yk_breadth(balancer);
        }
        state->strongest = fmax(state->strongest, offers[i].power);
        bool stronger = state->reference == SIZE_MAX || offers[i].power > offers[state->reference].power;
        if (stronger && yk_is_measured(&balancer->workers[i]))
            state->reference = i;
    }
    state->has_choice = usable > 1 && !balancer->problem.weights;
}

static void give_all(const yoke_balancer *balancer, size_t *split, size_t worker)
{
    memset(split, 0, balancer->count * sizeof *split);
    split[worker] = balancer->problem.count;
}

/* Cuts by state->weights; a run that is not to be split goes to the heaviest. False if all are zero. */
static bool choose_by_weight(yoke_balancer *balancer, bool may_split)
{
    const yk_problem *problem = &balancer->problem;
    const double *weights = balancer->state->weights;
    size_t heaviest = 0;
    for (size_t i = 0; i < balancer->count; i++)
        if (weights[i] > weights[heaviest])
            heaviest = i;
    if (weights[heaviest] <= 0)
        return false;
    if (!may_split || problem->solo || problem->count <= problem->block)
        give_all(balancer, balancer->state->chosen, heaviest);
    else
        yk_cut_by_weight(weights, balancer->count, problem->count, problem->block, balancer->state->chosen);
    return true;
}

static bool choose_fixed(yoke_balancer *balancer)
{
    const yk_problem *problem = &balancer->problem;
    for (size_t i = 0; problem->weights && i < balancer->count; i++)
        balancer->state->weights[i] = problem->offers[i].usable ? problem->weights[i] : 0;
    return problem->weights && choose_by_weight(balancer, true);
}

/* Each worker has to build the kernel, so no more start than the items fill. */
static void choose_by_power(yoke_balancer *balancer)
{
    double lanes = 0;
    double overhead = 0;
    for (size_t i = 0; i < balancer->count; i++) {
        const yk_offer *offer = &balancer->problem.offers[i];
        bool wanted = offer->usable && !yk_seems_weak(offer->power, balancer->state->strongest) &&
                      lanes < (double)balancer->problem.count;
        balancer->state->weights[i] = wanted ? offer->power : 0;
        lanes += wanted ? offer->lanes : 0;
        overhead += wanted ? offer->overhead : 0;
    }
    choose_by_weight(balancer, overhead < YK_BLIND_OVERHEAD_SECONDS);
}

/* Makes the candidate the choice if it takes less than `*best`, the time of the choice so far. */
static void consider(yoke_balancer *balancer, double seconds, double *best)
{
    if (seconds >= *best)
        return;
    *best = seconds;
    memcpy(balancer->state->chosen, balancer->state->candidate, balancer->count * sizeof(size_t));
}

static void consider_each_alone(yoke_balancer *balancer, double *best)
{
    size_t *split = balancer->state->candidate;
    for (size_t i = 0; i < balancer->count; i++) {
        give_all(balancer, split, i);
        consider(balancer, yk_seconds_in_the_long_run(balancer, split), best);
    }
}

/* Cuts anew among the workers that have items in the candidate, priced near those items. */
static void cut_candidate(yoke_balancer *balancer)
{
    const yk_problem *problem = &balancer->problem;
    yk_state *state = balancer->state;
    yk_contention contention = yk_contention_of(balancer, state->candidate);
    for (size_t i = 0; i < balancer->count; i++) {
        state->costs[i].available = false;
        if (state->candidate[i])
            state->costs[i] = yk_cost_of(balancer, i, contention, state->candidate[i]);
    }
    yk_cut_by_cost(state->costs, balancer->count, problem->count, problem->block, state->candidate);
}

static void drop_smallest_share(const yoke_balancer *balancer, size_t *split)
{
    size_t smallest = SIZE_MAX;
    for (size_t i = 0; i < balancer->count; i++)
        if (split[i] && (smallest == SIZE_MAX || split[i] <= split[smallest]))
            smallest = i;
    split[smallest] = 0;
}

/* Each worker adds overhead, so the team sheds its least useful ones for as long as that helps. */
static void consider_teams(yoke_balancer *balancer, double *best)
{
    const yk_problem *problem = &balancer->problem;
    size_t *split = balancer->state->candidate;
    for (size_t i = 0; i < balancer->count; i++) {
        size_t items = balancer->workers[i].last_items ? balancer->workers[i].last_items : problem->count;
        const yk_offer *offer = &problem->offers[i];

        split[i] = yk_is_available(balancer, i) && offer->latency + offer->overhead < *best ? items : 0;
    }
    if (problem->solo || problem->count <= problem->block || yk_team_size(balancer, split) < 2)
        return;
    cut_candidate(balancer); /* to find the sizes at which the next cut prices the workers */
    for (double before = INFINITY; yk_team_size(balancer, split) > 1; drop_smallest_share(balancer, split)) {
        cut_candidate(balancer);
        double seconds = yk_seconds_in_the_long_run(balancer, split);
        if (seconds >= before)
            return;
        consider(balancer, seconds, best);
        before = seconds;
    }
}

static void consider_staying(yoke_balancer *balancer, double *best)
{
    const yk_offer *offers = balancer->problem.offers;
    size_t *split = balancer->state->candidate;
    bool bytes_are_placed = false;
    for (size_t i = 0; i < balancer->count; i++)
        bytes_are_placed |= offers[i].present > 0;
    for (size_t i = 0; i < balancer->count; i++)
        split[i] = bytes_are_placed ? offers[i].present : balancer->workers[i].last_items;
    consider(balancer, YK_CHANGE_GAIN * yk_seconds_in_the_long_run(balancer, split), best);
}

static void choose_by_cost(yoke_balancer *balancer)
{
    double best = INFINITY;
    give_all(balancer, balancer->state->chosen, balancer->state->reference);
    consider_each_alone(balancer, &best);
    consider_teams(balancer, &best);
    consider_staying(balancer, &best);
}

void yk_balancer_propose(yoke_balancer *balancer)
{
    yk_state *state = balancer->state;
    yk_split *split = &balancer->split;
    survey(balancer);
    bool informed = state->reference != SIZE_MAX;
    if (state->has_choice && informed)
        choose_by_cost(balancer);
    else if (!choose_fixed(balancer))
        choose_by_power(balancer);
    split->seconds = informed ? yk_seconds_now(balancer, state->chosen) : 0;
    if (state->has_choice && informed)
        yk_consider_trials(balancer, split->seconds);
    split->trial = state->tried != SIZE_MAX;
    yk_contention contention = yk_contention_of(balancer, state->chosen);
    for (size_t i = 0; i < balancer->count; i++) {
        split->shares[i] = (yk_share){.items = state->chosen[i], .most_items = SIZE_MAX};
        if (state->chosen[i])
            split->shares[i].line = yk_measured_line(balancer, i, contention, (double)state->chosen[i]);
    }
    yk_choose_supervision(balancer);
}
