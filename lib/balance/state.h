/* What the files of the balancer share, and nobody else sees. */
#ifndef YK_BALANCE_STATE_H
#define YK_BALANCE_STATE_H

#include "balance/balancer.h"

/* Transfers and a worker on the host all draw on the host's cores and memory, so times that were measured in
 * a team where they meet are kept apart from the rest. */
typedef enum yk_contention {
    YK_UNCONTENDED,
    YK_CONTENDED,
    YK_CONTENTIONS
} yk_contention;

/* How the workers of a team use the host. */
typedef struct yk_host_use {
    size_t computing, transferring;
} yk_host_use;

static inline void yk_count_host_use(yk_host_use *use, bool on_host, const yk_transfer_cost *recurring)
{
    use->computing += on_host;
    use->transferring += !on_host && (recurring->move > 0 || recurring->overflow > 0);
}

static inline yk_contention yk_contention_under(yk_host_use use)
{
    return use.transferring && use.transferring + use.computing > 1 ? YK_CONTENDED : YK_UNCONTENDED;
}

typedef struct yk_profile {
    yk_model model;            /* of its launches, in work-items */
    yk_average transfer_scale; /* what its transfers took, over what they were priced at */
} yk_profile;

struct yk_worker {
    yk_profile profiles[YK_CONTENTIONS];
    size_t timed_runs; /* since the kernel's cost last changed */
    bool launched;     /* in this process, so its driver has compiled */
    size_t last_items; /* in the last accepted split, trials aside */
    double worked_at;  /* by the balancer's clock */
    double alone_at;   /* when it last worked uncontended */

    bool probing; /* in the proposal, its line is in doubt */
};

struct yk_state {
    double clock;                         /* the summed time of all runs */
    double timed_at;                      /* by that clock */
    yk_average overhead[YK_SIZE_CLASSES]; /* what each worker beyond the first added to a team's time */
    double slowdown;    /* the last measured time over the expected, until the models follow; at least 1 */
    size_t steady_runs; /* since the split last changed */
    size_t repeats_left;
    bool unsettled; /* the last measured run did not go as planned */
    /* Of the proposal: */
    bool has_choice;
    bool steady; /* it is the split of the run before */
    bool repeated;
    double strongest; /* power */
    size_t reference; /* the strongest worker that was measured, or SIZE_MAX */
    size_t tried;     /* the worker whose share is a trial, or SIZE_MAX */
    size_t *chosen;
    /* Scratch: */
    yk_cost *costs;
    size_t *candidate;
    double *weights;
};

static inline double yk_breadth(const yoke_balancer *balancer)
{
    return balancer->problem.breadth > 1 ? (double)balancer->problem.breadth : 1;
}

static inline bool yk_is_measured(const yk_worker *worker)
{
    return worker->profiles[YK_UNCONTENDED].model.classes || worker->profiles[YK_CONTENDED].model.classes;
}

/* Changes state->chosen to a trial if one is due. The split would else take `seconds`. */
void yk_consider_trials(yoke_balancer *balancer, double seconds);

/* Completes balancer->split, whose items, lines and seconds are set. */
void yk_choose_supervision(yoke_balancer *balancer);

#endif
