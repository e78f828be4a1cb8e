/* How closely a run is watched. Timing costs microseconds and pieces cost more, so both need a reason. */
#include <math.h>

#include "balance/estimate.h"
#include "balance/policy.h"
#include "base/span.h"

/* Whether the worker was measured only on far fewer items, or by a process that may have had other arguments.
 */
static bool is_in_doubt(const yoke_balancer *balancer, size_t worker, yk_contention contention)
{
    double items = (double)balancer->split.shares[worker].items;
    double reach = yk_model_reach(yk_model_of(balancer, worker, contention, items));
    return items * yk_breadth(balancer) > YK_REACH * reach ||
           (!balancer->workers[worker].launched && balancer->split.seconds > YK_WORTH_PIECES_SECONDS);
}

static size_t most_items(const yoke_balancer *balancer, size_t worker)
{
    const yk_problem *problem = &balancer->problem;
    const yk_share *share = &balancer->split.shares[worker];
    double seconds = yk_line_at(share->line, (double)share->items) * balancer->state->slowdown;
    if (!problem->offers[worker].has_watchdog || problem->solo || seconds <= YK_LONGEST_LAUNCH_SECONDS)
        return SIZE_MAX;
    size_t items = (size_t)((double)share->items * YK_LONGEST_LAUNCH_SECONDS / seconds);
    return yk_max(yk_max(items, problem->offers[worker].least) / problem->block, 1) * problem->block;
}

/* Those who just lost their shares to a worker in doubt are ready to take them back. */
static void add_standbys(yoke_balancer *balancer)
{
    for (size_t i = 0; i < balancer->count; i++) {
        yk_share *share = &balancer->split.shares[i];
        if (share->items || !balancer->workers[i].last_items || !balancer->problem.offers[i].usable)
            continue;
        share->standby = true;
        share->line = yk_measured_line(balancer, i, YK_UNCONTENDED, (double)balancer->problem.count);
    }
}

static bool needs_pieces(const yoke_balancer *balancer)
{
    const yk_problem *problem = &balancer->problem;
    const yk_state *state = balancer->state;
    if (problem->pinned || problem->solo || problem->count <= problem->block)
        return false;
    for (size_t i = 0; i < balancer->count; i++) {
        bool guarded = problem->offers[i].has_watchdog && state->chosen[i] > problem->offers[i].least;
        if (balancer->workers[i].probing && (state->has_choice || guarded))
            return true;
    }
    if (!state->has_choice || yk_team_size(balancer, state->chosen) < 2)
        return false;
    if (state->unsettled || balancer->split.trial)
        return balancer->split.seconds * state->slowdown > YK_WORTH_PIECES_SECONDS;
    return !problem->queued && balancer->split.seconds > YK_TIMING_INTERVAL_SECONDS;
}

/* Behind other work, a run's transfers cannot be timed. */
static bool must_run_alone(const yoke_balancer *balancer)
{
    for (size_t i = 0; balancer->problem.queued && balancer->state->has_choice && i < balancer->count; i++) {
        const yk_transfer_cost *transfers = &balancer->problem.offers[i].recurring;
        if (yk_transfer_cost_at(transfers, balancer->split.shares[i].items) >
            YK_MINOR_PART * balancer->split.seconds)
            return true;
    }
    return false;
}

static bool is_timing_due(const yoke_balancer *balancer)
{
    const yk_state *state = balancer->state;
    double seconds = balancer->split.seconds;
    bool drains = balancer->problem.queued && seconds < YK_WORTH_PIECES_SECONDS;
    double interval = drains ? YK_QUEUED_INTERVAL_SECONDS : YK_TIMING_INTERVAL_SECONDS;
    return state->slowdown > 1 || state->clock + seconds - state->timed_at > interval;
}

void yk_choose_supervision(yoke_balancer *balancer)
{
    yk_state *state = balancer->state;
    yk_split *split = &balancer->split;
    yk_contention contention = yk_contention_of(balancer, state->chosen);
    bool any_doubt = false;
    bool proven = !split->trial;
    state->repeats_left = 0;
    state->repeated = false;
    state->steady = !split->trial;
    for (size_t i = 0; i < balancer->count; i++) {
        yk_worker *worker = &balancer->workers[i];
        size_t items = split->shares[i].items;
        worker->probing = items && i != state->tried && is_in_doubt(balancer, i, contention);
        any_doubt |= worker->probing;
        state->steady &= !worker->probing && worker->last_items == items;
        if (!items)
            continue;
        proven &=
            yk_model_is_proven(&worker->profiles[contention].model, (double)items * yk_breadth(balancer));
        split->shares[i].most_items = most_items(balancer, i);
    }
    if (needs_pieces(balancer))
        split->supervision = YK_ADAPTIVE;
    else if (any_doubt || !proven || is_timing_due(balancer))
        split->supervision = must_run_alone(balancer) ? YK_ADAPTIVE : YK_TIMED;
    else
        split->supervision = YK_UNTIMED;
    if (split->supervision == YK_ADAPTIVE && any_doubt && state->has_choice)
        add_standbys(balancer);
}

bool yk_balancer_repeat(yoke_balancer *balancer, bool queued)
{
    yk_state *state = balancer->state;
    balancer->problem.queued = queued;
    state->repeated = state->repeats_left && !is_timing_due(balancer);
    return state->repeated;
}

void yk_balancer_accept(yoke_balancer *balancer)
{
    yk_state *state = balancer->state;
    const yk_split *split = &balancer->split;
    state->clock += split->seconds;
    state->steady_runs = state->steady ? state->steady_runs + 1 : 0;
    if (state->repeated) {
        state->repeats_left -= state->repeats_left > 0;
        return;
    }
    if (split->supervision != YK_UNTIMED)
        state->timed_at = state->clock;
    else /* a move that does not pay yet may once the bytes have lain still for twice as long */
        state->repeats_left = state->steady_runs;
    bool contended = yk_contention_of(balancer, state->chosen) == YK_CONTENDED;
    for (size_t i = 0; i < balancer->count; i++) {
        yk_worker *worker = &balancer->workers[i];
        if (split->shares[i].items || worker->last_items)
            worker->worked_at = state->clock;
        if (split->shares[i].items && !contended)
            worker->alone_at = state->clock;
        if (!split->trial)
            worker->last_items = split->shares[i].items;
    }
}

void yk_balancer_note_wait(yoke_balancer *balancer, double seconds)
{
    yk_state *state = balancer->state;
    double expected = balancer->split.seconds;
    state->clock += fmax(seconds - expected, 0);
    if (expected <= 0 || seconds < YK_CHANGE * expected || seconds < YK_WORTH_PIECES_SECONDS)
        return;
    state->slowdown = seconds / expected;
    state->unsettled = true;
}
