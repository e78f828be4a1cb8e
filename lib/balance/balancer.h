/* The balancer as runs use it. It proposes a split from its time models and from what each worker offers, and
 * learns from outcomes, which may arrive several runs later. It knows no device, thread or clock. */
#ifndef YK_BALANCE_BALANCER_H
#define YK_BALANCE_BALANCER_H

#include <yoke/balancer.h>

#include "balance/cut.h"

/* What a worker brings to one run. */
typedef struct yk_offer {
    bool usable;
    double power;       /* a guess at its speed when full, relative to the others */
    double lanes;       /* the items of this run that fill it */
    size_t least;       /* the fewest items worth a launch */
    double latency;     /* a guess at the fixed cost of a launch */
    double overhead;    /* what it adds to the time of a team: its commands, halos and merges */
    bool on_host;       /* it computes with the cores and memory that the others' transfers also use */
    bool compiles_late; /* its driver compiles at the first launch */
    bool has_watchdog;  /* a launch must not be long */

    size_t present;             /* its share in the split that the bytes lie in now, if there is one */
    yk_transfer_cost recurring; /* what every run pays, such as for wrapped arrays */
    yk_transfer_cost once;      /* what this run pays to move bytes that can then stay */
    yk_transfer_cost spread; /* that, and moving them back, over the runs that are expected to gain from it */
    double regrow_once, regrow_spread; /* added to those if its share grows beyond the present one */
    double fetch;     /* seconds for each item, when the program maps the results after the run */
    double give_back; /* seconds for each item that it takes over, until the results are with their owner
                             again */
} yk_offer;

/* What is to be split. */
typedef struct yk_problem {
    size_t count, block; /* not 0; cuts lie at multiples of `block` */
    size_t breadth;      /* work-items for each item */
    bool solo;           /* the items may not be split */
    bool pinned;         /* the user chose the one usable worker, so the run is not timed for a choice */
    bool queued;         /* the caller does not wait, so supervising the run would hold up those behind it */
    const double *weights; /* of a fixed split, or NULL */
    yk_offer *offers;      /* one for each worker, at least one of them usable */
} yk_problem;

typedef enum yk_supervision {
    YK_UNTIMED, /* every share is queued at once */
    YK_TIMED,   /* the same, and each launch is timed, which idles its device for some microseconds */
    YK_ADAPTIVE /* the host waits, and hands out timed pieces by a yk_schedule */
} yk_supervision;

typedef struct yk_share {
    size_t items;
    yk_line line;      /* of its launches, transfers aside; all zero if nothing is known */
    size_t most_items; /* in one launch, for a watchdog's sake; SIZE_MAX for any number */
    bool standby;      /* it has no items, but may take some over; only under YK_ADAPTIVE */
} yk_share;

typedef struct yk_split {
    yk_share *shares; /* one for each worker, in the order of the items */
    yk_supervision supervision;
    double seconds; /* expected of the run; 0 if unknown */
    bool trial;     /* it tries something out, so its bytes should not settle where it puts them */
} yk_split;

typedef struct yk_worker yk_worker;
typedef struct yk_state yk_state;

struct yoke_balancer {
    size_t count;
    yk_problem problem; /* the caller fills it, offers too, before yk_balancer_propose */
    yk_split split;     /* the latest proposal */
    /* The rest is private. */
    yk_worker *workers;
    yk_state *state;
};

/* Sets balancer->split. Nothing else changes, so a proposal may be dropped. */
void yk_balancer_propose(yoke_balancer *balancer);

/* For a run of the same shape as the last accepted one, on the same buffers: proposes the same shares without
 * new offers, in a few nanoseconds, and sets only their supervision. False if it is time to think again, or
 * if a proposal was dropped since. */
bool yk_balancer_repeat(yoke_balancer *balancer, bool queued);

/* The proposal is being carried out. */
void yk_balancer_accept(yoke_balancer *balancer);

/* The same split, accepted as YK_UNTIMED, took `seconds` in all: the caller waited, with nothing else queued.
 */
void yk_balancer_note_wait(yoke_balancer *balancer, double seconds);

/* What became of one timed piece. */
typedef struct yk_timing {
    size_t items;
    double kernel_seconds;
    double busy_seconds; /* with the transfers that did not overlap the worker's piece before */
    bool cold;           /* its driver may have compiled */
} yk_timing;

/* The timings of one run that is not YK_UNTIMED. */
typedef struct yk_outcome yk_outcome;

/* For the split that was just accepted; NULL if memory runs out. Free it with free(). */
yk_outcome *yk_outcome_create(const yoke_balancer *balancer);
void yk_outcome_add(yk_outcome *outcome, size_t worker, const yk_timing *timing);

/* `seconds` is the time of the whole run, or 0 if it overlapped other work. */
void yk_balancer_learn(yoke_balancer *balancer, const yk_outcome *outcome, double seconds);

/* Whether by its power alone a worker is unlikely to be of use beside the strongest. */
bool yk_seems_weak(double power, double strongest);

#endif
