/* One piece on one device: the commands that bring its bytes, launch it, and bring its results back. */
#ifndef YK_RUN_PIECE_H
#define YK_RUN_PIECE_H

#include "run/types.h"

void yk_lane_open(const yk_assignment *work, yk_lane *lane);

/* Gives back its staging buffers. */
void yk_lane_close(const yk_assignment *work, yk_lane *lane);

/* How many of `items`, from the first on, the lane can do in one piece: all, or whole blocks, and at least
 * one. */
size_t yk_piece_limit(const yk_assignment *work, const yk_lane *lane, yk_span items);

/* Plans pieces of different lanes. All get their bytes before any is launched, so that none waits for
 * another's launch. On failure the items without a launch are left to the recovery, and the fault is noted.
 */
yoke_status yk_plan_pieces(const yk_assignment *work, yk_piece *pieces, size_t count);

#endif
