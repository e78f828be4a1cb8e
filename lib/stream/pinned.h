/* Pinned host memory. Pinning is slow, so blocks that are given back are kept for reuse, up to a limit. */
#ifndef YK_STREAM_PINNED_H
#define YK_STREAM_PINNED_H

#include "platform/manager.h"

/* Makes the pool. Until a call under the manager's lock has done that or taken a block, no other thread may.
 */
yoke_status yk_pinned_start(yoke_manager *manager);

/* At least `bytes` > 0 of unspecified contents, which `device` copies from at the speed of its link. */
yoke_status yk_pinned_take(yoke_device *device, size_t bytes, void **out);
void yk_pinned_give_back(yoke_manager *manager, void *address);

/* Whether `bytes` from `address` on lie in a block that was pinned for the device's context. */
bool yk_pinned_holds(const yoke_device *device, const void *address, size_t bytes);

/* Pins whole pages of the caller's own, if the device can, and unpins all such within a range. No transfer
 * may cross the edge of a pinned range. Call these under the manager's lock. */
bool yk_pin_in_place(yoke_device *device, void *address, size_t bytes);
void yk_unpin_in_place(yoke_manager *manager, const void *address, size_t bytes);

#endif
