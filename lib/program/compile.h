/* The driver's compiler. Call these within yk_driver_lock. */
#ifndef YK_PROGRAM_COMPILE_H
#define YK_PROGRAM_COMPILE_H

#include <yoke/status.h>

#include "platform/device.h"

#define YK_BAD_OPTIONS "the driver refuses the build options"

/* `log` is for the caller to free, also on failure. A text that does not compile gives YOKE_ERROR_BUILD. */
yoke_status yk_compile(const yoke_device *device, const char *text, const char *options, cl_program *out,
                       char **log);

/* NULL if the driver refuses it. */
cl_program yk_program_from_binary(const yoke_device *device, const unsigned char *binary, size_t size,
                                  const char *options);

/* For the caller to free; NULL if the driver gives none. */
unsigned char *yk_program_binary(const yoke_device *device, cl_program program, size_t *size);

#endif
