/* Choosing which devices take part in a run, and with which items. */
#ifndef YK_RUN_SPLIT_H
#define YK_RUN_SPLIT_H

#include "run/types.h"

/* Completes an assignment whose run and items are set. It changes no buffer, and may be dropped. Fails if no
 * device can do the work. */
yoke_status yk_propose_split(yk_assignment *work);

/* The same, but only by the kernel's last split, and only if every lane has one window for each buffer. It
 * takes a fraction of a microsecond, where thinking anew would show in the shortest runs. */
bool yk_repeat_split(yk_assignment *work);

/* The assignment is being carried out. */
void yk_accept_split(const yk_assignment *work);

#endif
