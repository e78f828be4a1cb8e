/* Pinned host memory that the user holds. */
#include "stream/pinned.h"

#include <stdlib.h>

#include "base/span.h"
#include "direct/device.h"

struct yoke_pinned {
    yoke_manager *manager;
    void *data;
};

yoke_status yoke_pinned_create(yoke_device *device, size_t bytes, yoke_pinned **out)
{
    if (!out)
        return yk_fail_null("out");
    *out = NULL;
    yoke_status status = device ? yk_direct_enter(device) : yk_fail_null("device");
    if (status != YOKE_OK)
        return status;
    yoke_pinned *pinned = malloc(sizeof *pinned);
    status = pinned ? yk_pinned_take(device, yk_max(bytes, 1), &pinned->data) : yk_fail_memory();
    if (status == YOKE_OK) {
        pinned->manager = device->manager;
        yk_manager_retain(device->manager);
        *out = pinned;
    } else {
        free(pinned);
    }
    return yk_direct_leave(device, status);
}

void yoke_pinned_destroy(yoke_pinned *pinned)
{
    if (!pinned || yk_lock_enter(pinned->manager->lock) != YOKE_OK)
        return;
    yk_pinned_give_back(pinned->manager, pinned->data);
    yk_lock_leave(pinned->manager->lock);
    yk_manager_release(pinned->manager);
    free(pinned);
}

void *yoke_pinned_data(const yoke_pinned *pinned)
{
    return pinned ? pinned->data : NULL;
}
