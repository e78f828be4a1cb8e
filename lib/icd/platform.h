/* The one platform, its one device, and the manager behind them. */
#ifndef YK_ICD_PLATFORM_H
#define YK_ICD_PLATFORM_H

#include "icd/types.h"

extern struct _cl_platform_id *const yk_the_platform;
extern struct _cl_device_id *const yk_the_device;

/* The process's manager, made at first need and never destroyed; NULL if it cannot be made. Do not call it
 * from what a loader calls while it starts: clIcdGetPlatformIDsKHR, clGetPlatformInfo and clGetDeviceIDs. */
yoke_manager *yk_the_manager(void);

/* CL_SUCCESS if the device answers a request for `type`. A loader only counts devices, and `takes` none. */
cl_int yk_request_device(cl_device_type type, bool takes);

/* CL_DEVICE_TYPE_CPU or _GPU, or both or neither: as what the program has asked for the device. */
cl_device_type yk_types_asked_for(void);

/* The device's memory, and its largest buffer. */
size_t yk_offered_memory(const yoke_manager *manager);

/* For a list that may be empty. */
cl_int yk_check_devices(cl_uint count, const cl_device_id *devices);

/* The code for a status. A code cannot carry the cause of a failure, so that goes to the context's callback,
 * and under yoke-run to stderr. `context` may be NULL. */
cl_int yk_code_of(cl_context context, yoke_status status);

#endif
