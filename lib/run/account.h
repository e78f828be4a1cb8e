/* What a run's commands teach: the kernel's counters, and the outcome that its balancer learns from. */
#ifndef YK_RUN_ACCOUNT_H
#define YK_RUN_ACCOUNT_H

#include "run/types.h"

/* For a split that has just been accepted. Without memory, nothing is learnt from it. */
void yk_account_open(const yk_assignment *work);

/* Told of each launch that counts, in order. */
void yk_account_launch(yk_run *run, const yk_command *launch);

/* Completes the timing of a piece that was `started`. `free_at` is when its device was through the piece
 * before, and moves on to the end of this one. */
void yk_time_piece(yk_timing *timing, double started, const yk_command *last_launch, double *free_at);

/* Once none of the split's commands is in flight. Only one that went well `teaches`. */
void yk_account_close(yk_run *run, bool teaches);

/* Once the run is over. */
void yk_account_count_run(const yk_run *run);

#endif
