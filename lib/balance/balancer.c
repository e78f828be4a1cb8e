/* The balancer's life, and its public face. */
#include <math.h>
#include <stdlib.h>

#include "balance/state.h"
#include "base/error.h"

enum {
    MAX_WORKERS = 4096
};

static bool allocate(yoke_balancer *balancer)
{
    size_t count = balancer->count;
    yk_state *state = calloc(1, sizeof *state);
    if (!state)
        return false;
    balancer->state = state;
    balancer->workers = calloc(count, sizeof *balancer->workers);
    balancer->problem.offers = calloc(count, sizeof *balancer->problem.offers);
    balancer->split.shares = calloc(count, sizeof *balancer->split.shares);
    state->costs = calloc(count, sizeof *state->costs);
    state->candidate = calloc(count, sizeof *state->candidate);
    state->chosen = calloc(count, sizeof *state->chosen);
    state->weights = calloc(count, sizeof *state->weights);
    state->tried = SIZE_MAX;
    state->slowdown = 1;
    return balancer->workers && balancer->problem.offers && balancer->split.shares && state->costs &&
           state->candidate && state->chosen && state->weights;
}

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
    if (!allocate(balancer)) {
        yoke_balancer_destroy(balancer);
        return yk_fail_memory();
    }
    *out = balancer;
    return YOKE_OK;
}

void yoke_balancer_destroy(yoke_balancer *balancer)
{
    if (!balancer)
        return;
    if (balancer->state) {
        free(balancer->state->costs);
        free(balancer->state->candidate);
        free(balancer->state->chosen);
        free(balancer->state->weights);
    }
    free(balancer->state);
    free(balancer->workers);
    free(balancer->problem.offers);
    free(balancer->split.shares);
    free(balancer);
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
    yk_problem *problem = &balancer->problem;
    problem->count = count;
    problem->block = block < count ? block : count;
    for (size_t i = 0; i < balancer->count; i++)
        problem->offers[i] = (yk_offer){.usable = true, .power = 1, .least = problem->block};
    if (count)
        yk_balancer_propose(balancer);
    for (size_t i = 0; i < balancer->count; i++) {
        segments[i] = (yoke_segment){first, count ? balancer->split.shares[i].items : 0};
        first += segments[i].count;
    }
    return YOKE_OK;
}

yoke_status yoke_balancer_update(yoke_balancer *balancer, const yoke_segment *segments, const double *seconds)
{
    if (!balancer || !segments || !seconds)
        return yk_fail_null(!balancer ? "balancer" : segments ? "seconds" : "segments");
    for (size_t i = 0; i < balancer->count; i++)
        balancer->split.shares[i].items = segments[i].count;
    yk_outcome *outcome = yk_outcome_create(balancer);
    if (!outcome)
        return yk_fail_memory();
    double longest = 0;
    for (size_t i = 0; i < balancer->count; i++) {
        if (!yk_sample_is_sound((double)segments[i].count, seconds[i]))
            continue;
        yk_outcome_add(outcome, i, &(yk_timing){segments[i].count, seconds[i], seconds[i], false});
        longest = fmax(longest, seconds[i]);
    }
    yk_balancer_accept(balancer);
    yk_balancer_learn(balancer, outcome, longest);
    free(outcome);
    return YOKE_OK;
}
