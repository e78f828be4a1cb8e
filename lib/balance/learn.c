/* What the timings of a run teach. */
#include <math.h>
#include <stdlib.h>

#include "balance/estimate.h"
#include "balance/policy.h"

/* Of one worker. */
typedef struct record {
    size_t planned;
    yk_transfer_cost priced;
    bool on_host;
    bool moves; /* bytes come to it that will then stay */
    size_t done, warm_pieces;
    double busy_seconds;
    yk_timing first, warm; /* of the pieces that were not cold */
} record;

struct yk_outcome {
    size_t count, tried;
    double breadth, expected;
    double issue_seconds; /* that the host takes to give the team its commands */
    double cold_seconds;  /* of the longest piece in which a driver may have compiled */
    bool steady;
    record records[];
};

yk_outcome *yk_outcome_create(const yoke_balancer *balancer)
{
    yk_outcome *outcome = calloc(1, sizeof *outcome + balancer->count * sizeof *outcome->records);
    if (!outcome)
        return NULL;
    outcome->count = balancer->problem.count;
    outcome->tried = balancer->state->tried;
    outcome->breadth = yk_breadth(balancer);
    outcome->expected = balancer->split.seconds;
    outcome->issue_seconds = YK_TIMED_OVERHEAD * yk_team_overhead(balancer, balancer->state->chosen);
    outcome->steady = balancer->state->steady && balancer->split.supervision != YK_ADAPTIVE;
    for (size_t i = 0; i < balancer->count; i++) {
        const yk_offer *offer = &balancer->problem.offers[i];
        size_t items = balancer->split.shares[i].items;
        record *it = &outcome->records[i];
        *it = (record){.planned = items, .priced = offer->recurring, .on_host = offer->on_host};
        it->moves = yk_transfer_cost_at(&offer->once, items) > YK_MINOR_PART * outcome->expected;
    }
    return outcome;
}

void yk_outcome_add(yk_outcome *outcome, size_t worker, const yk_timing *timing)
{
    record *it = &outcome->records[worker];
    it->done += timing->items;
    it->busy_seconds += timing->busy_seconds;
    if (timing->cold)
        outcome->cold_seconds = fmax(outcome->cold_seconds, timing->kernel_seconds);
    if (timing->cold || !timing->items)
        return;
    if (it->warm_pieces++ == 0)
        it->first = *timing;
    it->warm.items += timing->items;
    it->warm.kernel_seconds += timing->kernel_seconds;
}

/* So large a change is likely an argument's doing, and then holds for every size and worker. Those who took
 * part will show theirs. */
static void forget_others(yoke_balancer *balancer, const yk_outcome *outcome, size_t changed, yk_model *model,
                          double work_items)
{
    for (size_t i = 0; i < balancer->count; i++) {
        yk_worker *worker = &balancer->workers[i];
        if (outcome->records[i].done && i != changed)
            continue;
        worker->timed_runs = 0;
        for (size_t k = 0; k < YK_CONTENTIONS; k++)
            worker->profiles[k].model.classes = 0;
    }
    model->classes = 1U << yk_size_class(work_items);
}

/* The host sees no launch end until it has issued all. One that had ended by then is taken to be like the
 * last. */
static double launch_seconds(const yoke_balancer *balancer, const yk_outcome *outcome, size_t worker)
{
    double seconds = outcome->records[worker].warm.kernel_seconds;
    double shortest = seconds;
    for (const record *it = outcome->records + worker; it < outcome->records + balancer->count; it++)
        if (it->warm_pieces == 1 && !it->on_host)
            shortest = fmin(shortest, it->warm.kernel_seconds);
    bool is_hidden = !outcome->records[worker].on_host &&
                     seconds < outcome->issue_seconds + balancer->workers[worker].profiles->model.latency;
    return is_hidden ? shortest : seconds;
}

/* The pieces count as one launch, and a first small one tells the fixed cost. */
static void learn_launches(yoke_balancer *balancer, const yk_outcome *outcome, size_t worker,
                           yk_contention contention)
{
    const record *it = &outcome->records[worker];
    yk_model *model = &balancer->workers[worker].profiles[contention].model;
    yk_timing all = {.items = it->warm.items, .kernel_seconds = launch_seconds(balancer, outcome, worker)};
    all.kernel_seconds =
        fmax(all.kernel_seconds - (double)(it->warm_pieces - 1) * model->latency, all.kernel_seconds / 2);
    if (!model->classes && it->first.items < all.items / YK_FAST_GROWTH)
        yk_model_observe(model, (double)it->first.items * outcome->breadth, it->first.kernel_seconds);
    double work_items = (double)all.items * outcome->breadth;
    double change = yk_model_observe(model, work_items, all.kernel_seconds);
    balancer->workers[worker].timed_runs++;
    if (all.kernel_seconds < YK_LATENCY_BOUND * model->latency && change > 1 / YK_LATENCY_BOUND)
        return;
    if (yk_is_change(change) && outcome->tried == SIZE_MAX) {
        balancer->workers[worker].profiles[!contention].model.classes = 0;
        balancer->state->repeats_left = 0;
        if (change > YK_UPHEAVAL || change < 1 / YK_UPHEAVAL)
            forget_others(balancer, outcome, worker, model, work_items);
    }
    double expected = yk_model_seconds(model, work_items);
    if (expected > 0 && all.kernel_seconds > YK_CHANGE * expected)
        balancer->state->slowdown = fmax(balancer->state->slowdown, all.kernel_seconds / expected);
}

static bool is_bound_by_transfers(const record *it)
{
    return yk_transfer_cost_at(&it->priced, it->done) > YK_MINOR_PART * it->busy_seconds;
}

/* Prices know nothing of overlap or contention. */
static void learn_transfers(yk_profile *profile, const record *it)
{

    double taken = it->busy_seconds - it->warm.kernel_seconds;
    if (!it->moves && is_bound_by_transfers(it))
        yk_average_add(&profile->transfer_scale,
                       fmax(taken / yk_transfer_cost_at(&it->priced, it->done), YK_MINOR_PART));
}

static void learn_whole(yoke_balancer *balancer, const yk_outcome *outcome, double seconds)
{
    yk_average *overhead = &balancer->state->overhead[yk_size_class((double)outcome->count)];
    double busiest = 0;
    double team = 0;
    for (size_t i = 0; i < balancer->count; i++) {
        const record *it = &outcome->records[i];
        busiest = fmax(busiest,
                       it->moves || is_bound_by_transfers(it) ? it->busy_seconds : it->warm.kernel_seconds);
        team += outcome->records[i].done > 0;
    }
    if (outcome->tried != SIZE_MAX) {
        yk_average_scale(overhead, YK_OVERHEAD_DECAY); /* or a team that is never used would never be again */

    } else if (team > 1 && outcome->steady && seconds > busiest) {
        yk_average_add(overhead, (seconds - busiest) / (team - 1));
    }
}

static yk_contention contention_in(const yoke_balancer *balancer, const yk_outcome *outcome)
{
    yk_host_use use = {0};
    for (const record *it = outcome->records; it < outcome->records + balancer->count; it++)
        if (it->done)
            yk_count_host_use(&use, it->on_host, &it->priced);
    return yk_contention_under(use);
}

/* A driver that compiles for one device may stall its others. */
static bool may_have_stalled(const yk_outcome *outcome, const record *it)
{
    return it->on_host && it->done < outcome->count &&
           outcome->cold_seconds > YK_MINOR_PART * it->warm.kernel_seconds;
}

void yk_balancer_learn(yoke_balancer *balancer, const yk_outcome *outcome, double seconds)
{
    yk_state *state = balancer->state;
    yk_contention contention = contention_in(balancer, outcome);
    bool is_clean = seconds > 0 && outcome->cold_seconds <= 0;
    state->slowdown = 1;
    state->unsettled = false;
    for (size_t i = 0; i < balancer->count; i++) {
        const record *it = &outcome->records[i];
        /* Beside a small trial a worker has little contention, so its time tells something only if it is
         * long. */
        bool bystander = outcome->tried != SIZE_MAX && outcome->tried != i &&
                         it->busy_seconds < YK_CHANGE * outcome->expected;
        balancer->workers[i].launched |= it->done > 0;
        if (outcome->tried == i && it->done &&
            !it->warm_pieces) /* it has only compiled, so it is due again */
            balancer->workers[i].worked_at = balancer->workers[i].alone_at = -INFINITY;
        if (bystander || !it->warm_pieces || may_have_stalled(outcome, it))
            continue;
        learn_launches(balancer, outcome, i, contention);
        if (is_clean)
            learn_transfers(&balancer->workers[i].profiles[contention], it);
        state->unsettled |= (double)it->done * YK_UNSETTLED < (double)it->planned ||
                            it->busy_seconds > YK_UNSETTLED * outcome->expected;
    }
    if (is_clean)
        learn_whole(balancer, outcome, seconds);
}
