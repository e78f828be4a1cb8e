/* Under yoke-run the loader shows only Yoke's own platform, so Yoke loads the drivers that YOKE_DRIVERS
 * lists. All other calls still pass through the loader, which finds a driver by the handle. */
#ifndef YK_PLATFORM_DRIVERS_H
#define YK_PLATFORM_DRIVERS_H

#include <stdbool.h>

#include <CL/cl.h>

#define YK_OWN_PLATFORM "Yoke"

bool yk_bypasses_loader(void);

/* As clGetPlatformIDs. A library that is no driver is passed over, as by the loader. */
cl_int yk_get_own_platforms(cl_uint room, cl_platform_id *out, cl_uint *count);

#endif
