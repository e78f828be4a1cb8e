/* A whole run, from a checked request to its result. */
#ifndef YK_RUN_EXECUTE_H
#define YK_RUN_EXECUTE_H

#include "run/state.h"

/* Call it within a turn. A run that fails before any of it has run changes nothing, unless its caller
 * may have left (YK_DEFER_OR_WAIT): then what it was to write is lost, so that no later call takes the old
 * rows for its results. `declined` is set, and nothing done, if YK_DEFER_OR_DECLINE would have had to wait.
 */
yoke_status yk_execute(const yk_request *request, yk_waiting waiting, bool *declined);

#endif
