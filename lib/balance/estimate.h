/* How long a worker or a split would take for the present problem. A split is the items of each worker. */
#ifndef YK_BALANCE_ESTIMATE_H
#define YK_BALANCE_ESTIMATE_H

#include "balance/state.h"

size_t yk_team_size(const yoke_balancer *balancer, const size_t *split);
yk_contention yk_contention_of(const yoke_balancer *balancer, const size_t *split);

/* The worker's model for that contention, unless only the other was measured near `items`. */
const yk_model *yk_model_of(const yoke_balancer *balancer, size_t worker, yk_contention contention,
                            double items);

/* The line of its launches near `items`; all zero if it was never measured. */
yk_line yk_measured_line(const yoke_balancer *balancer, size_t worker, yk_contention contention,
                         double items);

/* The line that its power suggests, beside that of the reference worker. */
yk_line yk_guessed_line(const yoke_balancer *balancer, size_t worker);

/* Whether it may get a share other than by a trial. A weak worker must have been measured. */
bool yk_is_available(const yoke_balancer *balancer, size_t worker);

/* The offered cost, corrected by what such transfers have taken. */
yk_transfer_cost yk_recurring_cost(const yoke_balancer *balancer, size_t worker, yk_contention contention);

/* Its line, measured or else guessed, and the transfers that recur. */
yk_cost yk_cost_of(const yoke_balancer *balancer, size_t worker, yk_contention contention, size_t items);

/* What a team takes beyond its busiest worker. */
double yk_team_overhead(const yoke_balancer *balancer, const size_t *split);

/* What bringing the bytes into place takes: in this run, or `spread` over those that gain from it. */
double yk_seconds_of_moves(const yoke_balancer *balancer, const size_t *split, bool spread);

/* The time of this one run. */
double yk_seconds_now(const yoke_balancer *balancer, const size_t *split);

/* What the program will then take to fetch the results. */
double yk_seconds_afterwards(const yoke_balancer *balancer, const size_t *split);

/* The time by which splits are compared: with moves spread over the runs that gain from them, and a team's
 * handicap. Infinite if the split is not possible. */
double yk_seconds_in_the_long_run(const yoke_balancer *balancer, const size_t *split);

#endif
