/* For OpenCL calls of your own beside <yoke/device.h>. <yoke/yoke.h> does not include this header. */
#ifndef YOKE_INTEROP_H
#define YOKE_INTEROP_H

#include <yoke/device.h>
#include <yoke/opencl.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Such as "CL_OUT_OF_RESOURCES"; never NULL. */
const char *yoke_cl_error_name(cl_int code);

/* Evaluates an OpenCL call, or an error code, once. A failure becomes a status, and yoke_last_error() reads
 * "main.c:42: clFinish(queue) failed with CL_INVALID_COMMAND_QUEUE (-36)". */
#define YOKE_CL_CHECK(call) yoke_cl_check((call), #call, __FILE__, __LINE__)
yoke_status yoke_cl_check(cl_int code, const char *call, const char *file, int line);

/* Lend the handles, for use on yoke_device_queue. Memory of 0 bytes has none. */
cl_mem yoke_memory_handle(const yoke_memory *memory);
cl_program yoke_program_handle(const yoke_program *program);

#ifdef __cplusplus
}
#endif

#endif
