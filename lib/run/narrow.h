/* Narrowing a run's footprints by the values of its indices, where that is needed or pays. */
#ifndef YK_RUN_NARROW_H
#define YK_RUN_NARROW_H

#include "run/history.h"
#include "run/request.h"

/* For a request that `has_indices`. Reading them means waiting, so without `may_wait` it may set `declined`
 * instead. Call it under the manager's lock, and again if that was left since. */
yoke_status yk_request_narrow(yk_request *request, yk_history *history, bool may_wait, bool *declined);

#endif
