#include "memory/spare.h"

#include <stdlib.h>

#include "memory/allocation.h"
#include "memory/state.h"

enum {
    MAX_SPARES = 64
};

/* Removes the first spare whose size is in [least, most]; NULL if there is none. */
static yk_spare *unlink_spare(yoke_device *device, size_t least, size_t most, size_t *passed)
{
    pthread_mutex_t *lock = &yk_memory_of(device->manager)->lock;
    pthread_mutex_lock(lock);
    yk_spare **link = &yk_memory_on(device)->spares;
    for (*passed = 0; *link && ((*link)->bytes < least || (*link)->bytes > most); ++*passed)
        link = &(*link)->next;
    yk_spare *spare = *link;
    if (spare) {
        *link = spare->next;
        yk_memory_on(device)->spare_bytes -= spare->bytes;
    }
    pthread_mutex_unlock(lock);
    return spare;
}

void yk_spares_free(yoke_device *device, size_t least_bytes)
{
    size_t passed = 0;
    for (yk_spare *spare; (spare = unlink_spare(device, least_bytes, SIZE_MAX, &passed)); free(spare))
        yk_memory_release(device, spare->memory, spare->bytes);
}

yoke_status yk_spare_take(yoke_device *device, size_t bytes, yk_spare **out)
{
    size_t passed = 0;
    *out = unlink_spare(device, bytes, bytes, &passed);
    if (*out)
        return YOKE_OK;
    if (passed >= MAX_SPARES || yk_memory_unused(device) < bytes)
        yk_spares_free(device, YK_ALL_SPARES);
    yk_spare *spare = malloc(sizeof *spare);
    if (!spare)
        return yk_fail_memory();
    spare->bytes = bytes;
    yoke_status status = yk_memory_try_allocate(device, bytes, &spare->memory);
    if (status)
        free(spare);
    else
        *out = spare;
    return status;
}

void yk_spare_give_back(yoke_device *device, yk_spare *spare)
{
    if (!spare)
        return;
    pthread_mutex_t *lock = &yk_memory_of(device->manager)->lock;
    pthread_mutex_lock(lock);
    spare->next = yk_memory_on(device)->spares;
    yk_memory_on(device)->spares = spare;
    yk_memory_on(device)->spare_bytes += spare->bytes;
    pthread_mutex_unlock(lock);
}
