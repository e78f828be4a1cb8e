/* The driver's compiler. Call these within yk_driver_lock. */
#ifndef YK_PROGRAM_COMPILE_H
#define YK_PROGRAM_COMPILE_H

#include "program/signature.h"

/* `log` is for the caller to free, also on failure. A text that does not compile gives YOKE_ERROR_BUILD. */
yoke_status yk_compile(const yoke_device *device, const char *text, const char *options, cl_program *out,
                       char **log);

/* NULL if the driver refuses it. */
cl_program yk_program_from_binary(const yoke_device *device, const unsigned char *binary, size_t size,
                                  const char *options);

/* For the caller to free; NULL if the driver gives none. */
unsigned char *yk_program_binary(const yoke_device *device, cl_program program, size_t *size);

/* Finds the sizes of values whose types are structs or typedefs, which PoCL would accept in any size. That
 * takes a second compilation of `text`, if there are any. */
yoke_status yk_measure_types(const yoke_device *device, const char *text, const char *options,
                             yk_catalogue *catalogue);

#endif
