/* A run on private copies of its buffers, whole and then split, and what a difference says of its
 * declarations. */
#ifndef YK_RUN_REHEARSAL_H
#define YK_RUN_REHEARSAL_H

#include "run/request.h"

/* YOKE_ERROR_CHECK tells of a wrong declaration, and any other failure of the device or the host. */
yoke_status yk_rehearse(const yk_request *request, yoke_device *device);

#endif
