/* YOKE_CHECK: which runs are rehearsed, and on which device. */
#ifndef YK_RUN_CHECK_H
#define YK_RUN_CHECK_H

#include "run/request.h"

/* Fails with YOKE_ERROR_CHECK if the kernel touches other rows than its arguments declare. It changes no
 * buffer. Call it under the manager's lock. */
yoke_status yk_check_run(const yk_request *request);

#endif
