/* Asking a driver about a platform or a device. */
#ifndef YK_PLATFORM_QUERY_H
#define YK_PLATFORM_QUERY_H

#include <CL/cl.h>

#include "config/text.h"

/* Questions to a device, or without one to the platform. After a failure every answer is zero or empty, and
 * `error` keeps the first code, so that a row of questions needs one check. */
typedef struct yk_query {
    cl_platform_id platform;
    cl_device_id device;
    cl_program program; /* if set, the questions are about its build on the device */
    cl_int error;
} yk_query;

/* The answer's bytes and a NUL after them, for the caller to free; NULL on failure. `size` may be NULL. */
void *yk_query_bytes(yk_query *query, cl_uint property, size_t *size);

void yk_query_into(yk_query *query, cl_uint property, void *into, size_t size);
yk_name yk_query_name(yk_query *query, cl_uint property);
cl_uint yk_query_uint(yk_query *query, cl_uint property);
cl_ulong yk_query_ulong(yk_query *query, cl_uint property);
size_t yk_query_size(yk_query *query, cl_uint property);

/* Such as 12 for "OpenCL 1.2 ..."; 0 if it cannot be read. */
unsigned yk_query_version(yk_query *query);

/* The machine's platforms, for the caller to free. With none, the error says what to install. */
yoke_status yk_list_platforms(cl_platform_id **out, size_t *count);

/* The platform's devices, for the caller to free. Having none is no failure. */
cl_int yk_list_devices(cl_platform_id platform, cl_device_id **out, size_t *count);

/* The usual spelling of a UUID's 16 bytes. */
yk_name yk_uuid_text(const unsigned char *bytes);

extern const char yk_install_advice[];

#endif
