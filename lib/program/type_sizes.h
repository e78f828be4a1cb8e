/* The sizes of parameter types that only the compiler knows. */
#ifndef YK_PROGRAM_TYPE_SIZES_H
#define YK_PROGRAM_TYPE_SIZES_H

#include "program/signature.h"

/* Finds the sizes of values whose types are structs or typedefs, which PoCL would accept in any size. That
 * takes a second compilation of `text`, if there are any. Call it within yk_driver_lock. */
yoke_status yk_measure_types(const yoke_device *device, const char *text, const char *options,
                             yk_catalogue *catalogue);

#endif
