/* What the driver's wrappers share. */
#ifndef TESTS_DRIVER_STATE_H
#define TESTS_DRIVER_STATE_H

#include <CL/cl.h>

#include "driver/driver.h"

extern driver_quirks quirks;

void *loader_function(const char *name);
#define REAL(name) ((__typeof__(name) *)loader_function(#name))

/* What is known of a handle that the program holds. */
typedef struct object {
    const void *handle;
    size_t references;
    cl_device_id device;       /* of a queue or an event */
    const void *context;       /* of a buffer */
    size_t bytes;              /* that a buffer takes on the devices */
    char *pages;               /* of a sparse buffer */
    bool failed;               /* an event's command, or a buffer's late allocation */
    cl_ulong unallocated_args; /* a kernel's arguments that are such buffers, as bits */
} object;

/* Does nothing without a handle. */
void object_add(object made);

/* Each notes a misuse by `call` if the program does not hold `handle`, and then gives zeros. */
object object_get(const char *call, const void *handle);
bool object_retain(const char *call, const void *handle);
bool object_release(const char *call, const void *handle);

/* Notes whether a kernel's argument is a buffer whose late allocation failed. `value` may be any bits. */
void object_bind(cl_kernel kernel, cl_uint index, const void *value);

/* Notes the call for driver_misused_call, and returns `code`. */
cl_int trap(const char *call, cl_int code);

/* The error that a call is to return, or CL_SUCCESS if it goes on to the real driver. `device` may be NULL.
 * A command passes `broken`, and does half of its work if that is set. */
cl_int fault_for(const char *call, cl_device_id device, bool *broken);

static inline bool poses_as_intel(void)
{
    return quirks.vendor == VENDOR_INTEL || quirks.vendor == VENDOR_OLD_INTEL;
}

bool is_lost(cl_device_id device);

/* Stores `code` if the caller asked for it, and returns `handle`. */
void *with_code(void *handle, cl_int code, cl_int *out);

#endif
