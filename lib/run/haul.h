/* What moving a round's rows to a device would cost, and what the moves teach. */
#ifndef YK_RUN_HAUL_H
#define YK_RUN_HAUL_H

#include "run/state.h"

/* Sets the offer's hauls, toll and present share. */
void yk_price_haul(const yk_run *run, const yk_lane *lane, yk_offer *offer);

/* Records the planned shares as the rows' homes. */
void yk_note_homes(const yk_run *run);

#endif
