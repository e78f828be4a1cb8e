/* OpenCL's error codes as Yoke's errors. */
#ifndef YK_BASE_CL_ERROR_H
#define YK_BASE_CL_ERROR_H

#include <CL/cl.h>

#include "base/error.h"

/* Such as "CL_OUT_OF_RESOURCES". */
const char *yk_cl_error_name(cl_int code);

/* YOKE_OK for CL_SUCCESS. Otherwise sets "<who>: <call> failed with <name>" and returns YOKE_ERROR_MEMORY for
 * a failed allocation, YOKE_ERROR_ARGUMENT where the driver refused a size or an argument of a launch, and
 * else YOKE_ERROR_DEVICE. */
yoke_status yk_cl_check(cl_int code, const char *who, const char *call);

#endif
