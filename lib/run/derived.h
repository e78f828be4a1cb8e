/* Footprints from the kernel's source, for the buffers whose declarations are not trusted. */
#ifndef YK_RUN_DERIVED_H
#define YK_RUN_DERIVED_H

#include "run/history.h"
#include "run/request.h"

/* Completes a request that `awaits_source`. Call it under the manager's lock. Unless the history has its
 * analysis, that may run clang. */
yoke_status yk_request_derive(yk_request *request, yk_history *history);

/* Adds to the last error, which tells of a lack of memory, the access that has made a buffer wide, if any. */
void yk_blame_wide_access(const yk_request *request, const yk_history *history);

#endif
