/* Pinned host memory. Pinning is slow, so blocks that are given back are kept for reuse, up to a limit. Call
 * these within a turn. */
#ifndef YK_MEMORY_PINNED_H
#define YK_MEMORY_PINNED_H

#include "platform/manager.h"

/* At least `bytes` > 0 of unspecified contents, which `device` copies from at the speed of its link. */
yoke_status yk_pinned_take(yoke_device *device, size_t bytes, void **out);
void yk_pinned_give_back(yoke_manager *manager, void *address);

/* Whether `bytes` from `address` on lie in a block that was pinned for the device's context. */
bool yk_pinned_holds(const yoke_device *device, const void *address, size_t bytes);

#endif
