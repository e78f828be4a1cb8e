/* The balancer as runs use it: beside measured times it weighs the rows that would have to move. */
#ifndef YK_BALANCE_BALANCER_H
#define YK_BALANCE_BALANCER_H

#include <yoke/balancer.h>

#include "balance/cut.h"

/* What a worker brings to one plan. */
typedef struct yk_offer {
    bool usable;
    bool weak;      /* by its traits it is unlikely to help, so it starts only when that risks little */
    double power;   /* a guess at its speed, relative to the others */
    size_t least;   /* the fewest items worth a launch */
    size_t present; /* its share in the split that the rows lie in now, if there is one */
    yk_haul haul;   /* spread over the runs that are expected to gain from the move */
    yk_haul now;    /* the same if this run alone pays */
    double toll;    /* seconds for each moved item that other runs will pay to move it back */
} yk_offer;

typedef struct yk_share {
    size_t items;
    yk_line line; /* all zero if nothing is known */
    bool probing; /* the line is in doubt: start with small pieces */
    bool standby; /* it has no items, but is ready to take some over */
} yk_share;

typedef struct yk_worker {
    yk_model model;
    size_t runs;         /* that it took part in */
    size_t last_items;   /* in the last plan, trials aside */
    size_t items_before; /* in the plan before that */
    bool overran;        /* its last time was long, and its model still takes that for an outlier */
    /* Since it last worked: */
    size_t idle_runs;
    double idle_seconds;
    bool in_doubt;        /* its model may be stale, so it is tried soon */
    bool launched;        /* in this process, so its driver has compiled */
    size_t trials;        /* since it last had a share */
    double trial_seconds; /* what its last trial cost */
} yk_worker;

typedef struct yk_plan {
    size_t count, block;
    bool solo; /* the items may not be split */
    yk_offer *offers;

    yk_share *shares;
    double seconds; /* expected of this run; 0 if unknown */
    size_t trial;   /* the worker that is only being tried, or SIZE_MAX */
    bool steady;    /* the split is that of the run before */
} yk_plan;

struct yoke_balancer {
    size_t count;
    yk_worker *workers;
    double least_overhead;
    double overhead[YK_SIZE_CLASSES]; /* of several workers over one: waking threads, halos and merges */
    yk_plan plan;                     /* the latest */
    yk_cost *costs;                   /* the rest is scratch */
    size_t *candidate, *chosen;
    double *weights;
};

/* Completes balancer->plan, whose count (not 0), block, solo and offers are set, one of them usable. */
void yk_balancer_plan(yoke_balancer *balancer);

/* Completes it with a fixed split; workers that are not usable give their weight up. */
void yk_balancer_plan_fixed(yoke_balancer *balancer, const double *weights);

/* Forgets the latest plan, which will not be carried out. */
void yk_balancer_retract(yoke_balancer *balancer);

void yk_balancer_observe(yoke_balancer *balancer, size_t worker, size_t items, double seconds);

/* Closes the plan: the run took `seconds`, of which its busiest worker worked for `busiest`. */
void yk_balancer_conclude(yoke_balancer *balancer, double seconds, double busiest);

#endif
