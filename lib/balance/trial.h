/* Trying a worker that is left out, no more often than keeps the cost near nothing. */
#ifndef YK_BALANCE_TRIAL_H
#define YK_BALANCE_TRIAL_H

#include "balance/balancer.h"

/* Moves a few items of the finished plan to one such worker, if its time has come. `reference` is measured.
 */
void yk_add_trial(yoke_balancer *balancer, size_t reference);

#endif
