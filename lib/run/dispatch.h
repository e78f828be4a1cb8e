/* From some items of a run to commands in flight: split, place, plan, submit. */
#ifndef YK_RUN_DISPATCH_H
#define YK_RUN_DISPATCH_H

#include "run/types.h"

typedef enum yk_dispatched {
    YK_IN_FLIGHT, /* the run is open, for the caller to close */
    YK_DECLINED,  /* it would have had to wait, and nothing was done */
    YK_IMPOSSIBLE /* no device can do the items, and none of them has run */
} yk_dispatched;

/* For YK_IMPOSSIBLE, `status` and the last error say why. Call it under the manager's lock. */
yk_dispatched yk_dispatch(yk_run *run, yk_span items, bool may_wait, yoke_status *status);

#endif
