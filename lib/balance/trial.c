#include "balance/trial.h"

#include <math.h>

#include "base/span.h"

/* The part of all time that trials may cost: of a worker that is known, and of one that is not. */
static const double ROUTINE_PART = 0.004;
static const double URGENT_PART = 0.1;

/* What a driver may take to compile at its first launch. */
static const double FIRST_LAUNCH_SECONDS = 0.1;

enum {
    ROUTINE_INTERVAL = 16, /* runs */
    BARELY_RATIO = 4,
    UNPROVEN_RATIO = 64,
    PROMPT_TRIALS = 5
};

/* Timed only on so much less than one launch's worth that its rate is likely all latency. A weak worker is
 * not given the benefit of that doubt. */
static bool is_barely_measured(const yoke_balancer *balancer, size_t index)
{
    const yk_offer *offer = &balancer->plan.offers[index];
    const yk_model *model = &balancer->workers[index].model;
    return model->classes && !offer->weak && BARELY_RATIO * yk_model_reach(model) < (double)offer->least;
}

/* Moved rows usually move back, so they count twice. */
static yk_line trial_line(const yoke_balancer *balancer, size_t index, size_t reference)
{
    const yk_plan *plan = &balancer->plan;
    const yk_offer *offer = &plan->offers[index];
    yk_line line = yk_model_line(&balancer->workers[index].model, (double)offer->least);
    if (!balancer->workers[index].model.classes || is_barely_measured(balancer, index))
        line.rate = yk_model_line(&balancer->workers[reference].model, (double)plan->count).rate *
                    plan->offers[reference].power / offer->power;
    line.fixed += offer->now.setup + balancer->least_overhead;
    line.rate += offer->now.held < (double)plan->count ? 2 * offer->now.move : 0;
    return line;
}

/* Measured only on so little that its fixed cost may have been taken for a poor rate. */
static bool is_unproven(const yk_plan *plan, const yk_model *model)
{
    double reach = yk_model_reach(model);
    return reach * UNPROVEN_RATIO < (double)plan->count && yk_model_seconds(model, reach) < plan->seconds / 8;
}

/* One that should be of use is not written off on a time or two, which may have been disturbed. */
static bool is_newcomer(const yoke_balancer *balancer, size_t index)
{
    return balancer->workers[index].runs < YK_RECENT && !balancer->plan.offers[index].weak &&
           balancer->workers[index].idle_runs > 0 && balancer->plan.seconds > 10 * balancer->least_overhead &&
           !balancer->plan.solo;
}

static bool is_due(const yoke_balancer *balancer, size_t index, bool unproven, yk_line line, size_t least)
{
    const yk_worker *worker = &balancer->workers[index];
    const yk_plan *plan = &balancer->plan;
    double cost = yk_line_at(line, (double)least) +
                  (plan->offers[index].weak && !worker->launched ? FIRST_LAUNCH_SECONDS : 0);
    if (is_newcomer(balancer, index))
        return true;
    if (unproven && cost < plan->seconds / 2 &&
        worker->idle_runs + PROMPT_TRIALS > worker->trials * worker->trials)
        return true; /* this run alone hides it */
    /* The more it promises to save, as when the others are bound by their links, the sooner it is worth the
     * cost. */
    double promise =
        worker->model.classes ? 0 : plan->seconds / (plan->seconds + yk_line_at(line, (double)plan->count));
    if (!worker->model.classes || worker->in_doubt)
        return worker->idle_runs > 0 && fmax(URGENT_PART, promise) * worker->idle_seconds >= cost;
    double delay = fmax(worker->trial_seconds, cost > plan->seconds / 2 ? cost : cost / 4);
    return worker->idle_runs >= ROUTINE_INTERVAL && ROUTINE_PART * worker->idle_seconds >= delay;
}

static size_t largest_share(const yoke_balancer *balancer)
{
    size_t largest = 0;
    for (size_t i = 1; i < balancer->count; i++)
        if (balancer->plan.shares[i].items > balancer->plan.shares[largest].items)
            largest = i;
    return largest;
}

/* Only the last share may end within a block, so the odd items go to whichever of the two is later. */
static void hand_over(yk_plan *plan, size_t workers, size_t from, size_t to, size_t wanted)
{
    size_t given = yk_min((wanted + plan->block - 1) / plan->block * plan->block, plan->shares[from].items);
    plan->shares[from].items -= given;
    plan->shares[to].items = given;
    size_t odd = plan->count % plan->block;
    size_t last = 0;
    for (size_t i = 0; i < workers; i++) {
        plan->shares[i].items -= plan->shares[i].items % plan->block;
        last = plan->shares[i].items ? i : last;
    }
    plan->shares[yk_max(last, to)].items += odd;
}

void yk_add_trial(yoke_balancer *balancer, size_t reference)
{
    yk_plan *plan = &balancer->plan;
    for (size_t i = 0; i < balancer->count; i++) {
        const yk_worker *worker = &balancer->workers[i];
        if (!plan->offers[i].usable || plan->shares[i].items || plan->shares[i].standby)
            continue;
        bool unproven = is_unproven(plan, &worker->model);
        size_t least = plan->solo ? plan->count : yk_min(plan->offers[i].least, plan->count);
        yk_line line = trial_line(balancer, i, reference);
        if (!is_due(balancer, i, unproven, line, least))
            continue;
        size_t from = largest_share(balancer);
        double affordable =
            is_barely_measured(balancer, i)
                ? 0
                : fmin((plan->seconds / 4 - line.fixed) / line.rate, (double)plan->shares[from].items / 8);
        hand_over(plan, balancer->count, from, i, yk_max(least, (size_t)fmax(affordable, 0)));
        plan->shares[i].line = yk_model_line(&worker->model, (double)plan->shares[i].items);
        plan->shares[i].probing = true;
        plan->trial = i;
        plan->steady = false;
        return;
    }
}
