#include "balance/balancer.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"

enum {
    MAX_WORKERS = 4096
};

static const double LONG_SECONDS = 0.1;

yoke_status yoke_balancer_create(size_t workers, yoke_balancer **out)
{
    if (!out)
        return yk_fail_null("out");
    *out = NULL;
    if (workers == 0 || workers > MAX_WORKERS)
        return yk_fail(YOKE_ERROR_ARGUMENT, "a balancer has 1 to %d workers, not %zu", MAX_WORKERS, workers);
    yoke_balancer *balancer = calloc(1, sizeof *balancer);
    if (!balancer)
        return yk_fail_memory();
    balancer->count = workers;
    balancer->workers = calloc(workers, sizeof *balancer->workers);
    balancer->plan.offers = calloc(workers, sizeof *balancer->plan.offers);
    balancer->plan.shares = calloc(workers, sizeof *balancer->plan.shares);
    balancer->costs = calloc(workers, sizeof *balancer->costs);
    balancer->candidate = calloc(workers, sizeof *balancer->candidate);
    balancer->chosen = calloc(workers, sizeof *balancer->chosen);
    balancer->weights = calloc(workers, sizeof *balancer->weights);
    if (!balancer->workers || !balancer->plan.offers || !balancer->plan.shares || !balancer->costs ||
        !balancer->candidate || !balancer->chosen || !balancer->weights) {
        yoke_balancer_destroy(balancer);
        return yk_fail_memory();
    }
    balancer->plan.trial = SIZE_MAX;
    *out = balancer;
    return YOKE_OK;
}

void yoke_balancer_destroy(yoke_balancer *balancer)
{
    if (!balancer)
        return;
    free(balancer->workers);
    free(balancer->plan.offers);
    free(balancer->plan.shares);
    free(balancer->costs);
    free(balancer->candidate);
    free(balancer->chosen);
    free(balancer->weights);
    free(balancer);
}

void yk_balancer_observe(yoke_balancer *balancer, size_t worker, size_t items, double seconds)
{
    balancer->workers[worker].launched = true;
    yk_model *model = &balancer->workers[worker].model;
    bool changed = yk_model_observe(model, (double)items, seconds);
    balancer->workers[worker].overran =
        seconds > LONG_SECONDS && seconds > 2 * yk_model_seconds(model, (double)items);
    if (!changed || worker == balancer->plan.trial)
        return;
    /* The cause may be an argument, which changes the cost for those left out as well. */
    for (size_t i = 0; i < balancer->count; i++)
        balancer->workers[i].in_doubt |= seconds > 20 * balancer->least_overhead;
}

static void learn_overhead(yoke_balancer *balancer, double seconds, double busiest)
{
    const yk_plan *plan = &balancer->plan;
    double *overhead = &balancer->overhead[yk_size_class((double)plan->count)];
    size_t team = 0;
    for (size_t i = 0; i < balancer->count; i++)
        team += plan->shares[i].items > 0;
    if (plan->trial != SIZE_MAX)
        *overhead *= 0.8; /* a team that is never used again is never measured again */
    else if (team > 1 && plan->steady)
        *overhead = 0.7 * *overhead + 0.3 * fmin(seconds - busiest, 2 * *overhead + 0.1 * seconds);
}

void yk_balancer_conclude(yoke_balancer *balancer, double seconds, double busiest)
{
    const yk_plan *plan = &balancer->plan;
    if (balancer->count == 1)
        return;
    learn_overhead(balancer, seconds, busiest);
    for (size_t i = 0; i < balancer->count; i++) {
        yk_worker *worker = &balancer->workers[i];
        if (plan->shares[i].items == 0) {
            worker->idle_runs++;
            worker->idle_seconds += seconds;
            continue;
        }
        worker->runs++;
        worker->idle_runs = 0;
        worker->idle_seconds = 0;
        worker->in_doubt = false;
        worker->trials = i == plan->trial ? worker->trials + 1 : 0;
        if (i == plan->trial)
            worker->trial_seconds = fmin(seconds - plan->seconds, 2 * worker->trial_seconds + plan->seconds);
    }
}

yoke_status yoke_balancer_segments(yoke_balancer *balancer, size_t first, size_t count, size_t block,
                                   yoke_segment *segments)
{
    if (!balancer || !segments)
        return yk_fail_null(balancer ? "segments" : "balancer");
    if (block == 0)
        return yk_fail(YOKE_ERROR_ARGUMENT, "yoke_balancer_segments: the block size cannot be 0");
    if (count > SIZE_MAX - first || count > PTRDIFF_MAX)
        return yk_fail(YOKE_ERROR_ARGUMENT, "a range of %zu items from %zu on overflows", count, first);
    yk_plan *plan = &balancer->plan;
    plan->count = count;
    plan->block = block < count ? block : count;
    for (size_t i = 0; i < balancer->count; i++)
        plan->offers[i] = (yk_offer){.usable = true, .power = 1, .least = plan->block};
    if (count)
        yk_balancer_plan(balancer);
    for (size_t i = 0; i < balancer->count; i++) {
        segments[i] = (yoke_segment){first, count ? plan->shares[i].items : 0};
        first += segments[i].count;
    }
    return YOKE_OK;
}

yoke_status yoke_balancer_update(yoke_balancer *balancer, const yoke_segment *segments, const double *seconds)
{
    if (!balancer || !segments || !seconds)
        return yk_fail_null(!balancer ? "balancer" : segments ? "seconds" : "segments");
    double longest = 0;
    for (size_t i = 0; i < balancer->count; i++) {
        balancer->plan.shares[i].items = segments[i].count;
        if (segments[i].count && seconds[i] > 0 && isfinite(seconds[i])) {
            yk_balancer_observe(balancer, i, segments[i].count, seconds[i]);
            longest = fmax(longest, seconds[i]);
        }
    }
    yk_balancer_conclude(balancer, longest, longest);
    return YOKE_OK;
}
