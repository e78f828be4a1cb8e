/* What each device brings to a run: its speed by its traits, and what moving the bytes there would cost. */
#ifndef YK_RUN_OFFER_H
#define YK_RUN_OFFER_H

#include "run/types.h"

/* Fills problem->offers for the assignment's items, with the lanes of `usable` fitted. The rest of `problem`
 * is set. */
void yk_make_offers(const yk_assignment *work, yk_devices usable, yk_problem *problem);

/* A guess at the fixed cost of a launch. */
double yk_launch_latency(const yoke_device *device);

#endif
