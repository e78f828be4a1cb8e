/* Trials: splits that are chosen for what they teach. A worker that was left out gets a small share, and one
 * that has worked only under contention gets the whole run. Either is due once its expected loss is a small
 * part of the time that has passed since, and sooner by as much as it promises to save. */
#include <math.h>
#include <string.h>

#include <yoke/sizes.h>

#include "balance/estimate.h"
#include "balance/policy.h"
#include "base/span.h"

/* `promise` is the part of each run's time that may be saved. */
static bool is_due(const yoke_balancer *balancer, double since, double promise, double loss)
{
    double budget = fmax(YK_TRIAL_BUDGET, pow(fmax(promise, 0) / YK_SURE_PROMISE, YK_PROMISE_POWER));
    return budget * (balancer->state->clock - since) >= loss;
}

/* Taking items from a neighbour leaves the other shares where they are. Some worker has items. */
static size_t neighbour_of(const yoke_balancer *balancer, size_t worker)
{
    const size_t *split = balancer->state->chosen;
    for (size_t distance = 1;; distance++) {
        if (distance <= worker && split[worker - distance])
            return worker - distance;
        if (worker + distance < balancer->count && split[worker + distance])
            return worker + distance;
    }
}

static void hand_over(yoke_balancer *balancer, size_t from, size_t to, size_t items)
{
    const yk_problem *problem = &balancer->problem;
    yk_state *state = balancer->state;
    for (size_t i = 0; i < balancer->count; i++)
        state->weights[i] = (double)yoke_divide_up(state->chosen[i], problem->block);
    state->weights[to] = fmin((double)yoke_divide_up(items, problem->block), state->weights[from]);
    state->weights[from] -= state->weights[to];
    yk_cut_by_weight(state->weights, balancer->count, problem->count, problem->block, state->chosen);
    state->tried = to;
}

/* A time or two may have been disturbed, so until there are more, a worker may be as good as it seems. */
static double promise_of(const yoke_balancer *balancer, size_t worker, double seconds)
{
    const yk_offer *offer = &balancer->problem.offers[worker];
    if (balancer->workers[worker].timed_runs >= YK_RECENT)
        return 0;
    yk_cost hoped = yk_cost_of(balancer, worker, YK_CONTENDED, balancer->problem.count);
    hoped.line = yk_guessed_line(balancer, worker);
    double alone = yk_cost_seconds(&hoped, balancer->problem.count);
    if (balancer->problem.solo)
        return 1 - alone / seconds;
    return (seconds - offer->latency) / (seconds + alone);
}

static bool try_joining(yoke_balancer *balancer, size_t worker, double seconds)
{
    const yk_problem *problem = &balancer->problem;
    const yk_offer *offer = &problem->offers[worker];
    const yk_worker *it = &balancer->workers[worker];
    if (!offer->usable || offer->latency + offer->overhead >= seconds)
        return false;
    size_t from = neighbour_of(balancer, worker);
    double spare = (double)balancer->state->chosen[from];
    double least = problem->solo ? spare : fmin((double)yk_max(offer->least, problem->block), spare);
    yk_cost cost = yk_cost_of(balancer, worker, YK_CONTENDED, (size_t)least);
    yk_line line = {cost.line.fixed + cost.transfer.setup, cost.line.rate + cost.transfer.move};
    /* Moved bytes usually move back, so they count twice. */
    double move = 2 * offer->once.move;
    double affordable = (YK_TRIAL_TIME * seconds - line.fixed) / (line.rate + move);
    double items = fmax(least, fmin(affordable, YK_TRIAL_ITEMS * spare));
    double loss =
        offer->overhead + offer->once.setup + move * items + fmax(yk_line_at(line, items) - seconds, 0);
    bool contends = offer->recurring.move > 0 && problem->offers[from].on_host;
    loss = fmax(loss, (contends ? YK_CONTENDED_TRIAL_COST : YK_LEAST_TRIAL_COST) * seconds);
    if (offer->compiles_late && !it->launched)
        loss += fmax(YK_COMPILE_SECONDS - seconds, 0);
    if (!is_due(balancer, it->worked_at, promise_of(balancer, worker, seconds), loss))
        return false;
    hand_over(balancer, from, worker, (size_t)items);
    return true;
}

/* The more of the work it does already, the less contention it takes for it to be better off alone. One on
 * the host would be rid of all transfers, so it need only keep up with the busiest. */
static double promise_alone(const yoke_balancer *balancer, size_t worker)
{
    const size_t *split = balancer->state->chosen;
    size_t largest = 0;
    for (size_t i = 0; i < balancer->count; i++)
        largest = yk_max(largest, split[i]);
    bool on_host = balancer->problem.offers[worker].on_host;
    double part = (double)split[worker] / (double)(on_host ? largest : balancer->problem.count);
    return part * part / 2;
}

static bool try_alone(yoke_balancer *balancer, size_t worker, double seconds)
{
    yk_state *state = balancer->state;
    const yk_worker *it = &balancer->workers[worker];
    if (!yk_is_measured(it) || yk_contention_of(balancer, state->chosen) != YK_CONTENDED)
        return false;
    memset(state->candidate, 0, balancer->count * sizeof *state->candidate);
    state->candidate[worker] = balancer->problem.count;
    double loss = fmax(yk_seconds_now(balancer, state->candidate) - seconds, YK_LEAST_TRIAL_COST * seconds);
    double work_items = (double)balancer->problem.count * yk_breadth(balancer);
    const yk_model *alone = &it->profiles[YK_UNCONTENDED].model;
    bool known = yk_model_distance(alone, work_items) <= YK_NEAR;
    if (balancer->problem.offers[worker].on_host) /* its times vary by a third, so one is not enough */
        known = yk_model_is_proven(alone, work_items);
    /* The team's workers share one budget. */
    loss *= (double)yk_team_size(balancer, state->chosen) - 1;
    if (!is_due(balancer, it->alone_at, known ? 0 : promise_alone(balancer, worker), loss))
        return false;
    memcpy(state->chosen, state->candidate, balancer->count * sizeof *state->chosen);
    state->tried = worker;
    return true;
}

void yk_consider_trials(yoke_balancer *balancer, double seconds)
{
    double moving = yk_seconds_of_moves(balancer, balancer->state->chosen, false);
    if (balancer->state->slowdown > 1 || moving > YK_MINOR_PART * seconds)
        return; /* the models and the bytes must settle first */
    seconds += yk_seconds_afterwards(balancer, balancer->state->chosen);
    for (size_t i = 0; i < balancer->count; i++)
        if (balancer->state->chosen[i] ? try_alone(balancer, i, seconds) : try_joining(balancer, i, seconds))
            return;
}
