/* The launches of a piece whose bytes are on their way, and the downloads that must follow them. */
#ifndef YK_RUN_LAUNCHES_H
#define YK_RUN_LAUNCHES_H

#include "run/types.h"

/* On failure the items that have no launch are postponed. */
yoke_status yk_plan_launches(const yk_assignment *work, yk_piece *piece);

#endif
