/* Kernels: OpenCL C written for one device, built for all of them. */
#ifndef YOKE_KERNEL_H
#define YOKE_KERNEL_H

#include <yoke/status.h>
#include <yoke/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Builds kernel `name` of `source` on all devices at once. `build_options` may be NULL. A device that cannot
 * build it is left out while another can; otherwise it gives YOKE_ERROR_BUILD with the build log. If the
 * source has no such kernel, the error lists those that it has. */
yoke_status yoke_kernel_create(yoke_manager *manager, const char *source, const char *name,
                               const char *build_options, yoke_kernel **out);

/* The same from a file. Its #include "..." lines are looked up beside it. YOKE_ERROR_FILE if it cannot be
 * read. */
yoke_status yoke_kernel_create_from_file(yoke_manager *manager, const char *path, const char *name,
                                         const char *build_options, yoke_kernel **out);

/* Waits for queued work, stores what the balancer has learnt of the kernel, and frees it. */
void yoke_kernel_destroy(yoke_kernel *kernel);

/* Why the kernel does not run on the manager's device number `device`, or NULL if it does. */
const char *yoke_kernel_exclusion(const yoke_kernel *kernel, size_t device);

#ifdef __cplusplus
}
#endif

#endif
