#include "memory/host_copy.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "base/format.h"
#include "memory/pinned.h"
#include "memory/transfer.h"
#include "memory/window.h"

enum {
    LEAST_PAGES = 32 << 20, /* up to here malloc reuses freed memory, which spares the page faults */
    LEAST_HUGE = 2 << 20,
    LEAST_SHRUNK = 256 << 10,
    LEAST_PINNED = 64 << 10
};

static void *map_pages(size_t bytes)
{
    void *pages =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

/* Aligned for devices that work in place. */
static yoke_status allocate(size_t bytes, yk_host_copy *out)
{
    size_t capacity = (bytes / YK_WINDOW_ALIGNMENT + 1) * YK_WINDOW_ALIGNMENT;
    if (capacity < LEAST_PAGES)
        *out = (yk_host_copy){aligned_alloc(YK_WINDOW_ALIGNMENT, capacity), capacity, YK_HOST_HEAP};
    else
        *out = (yk_host_copy){map_pages(capacity), capacity, YK_HOST_PAGES};
    if (!out->bytes)
        return yk_fail(YOKE_ERROR_MEMORY, "out of host memory for %s of rows", yk_bytes(bytes).text);
    if (capacity >= LEAST_HUGE)
        madvise(out->bytes, capacity, MADV_HUGEPAGE);
    return YOKE_OK;
}

void yk_host_copy_free(yoke_buffer *buffer)
{
    yk_host_copy *host = &buffer->host;
    if (host->kind == YK_HOST_HEAP)
        free(host->bytes);
    else if (host->kind == YK_HOST_PAGES)
        munmap(host->bytes, host->capacity);
    else if (host->kind == YK_HOST_PINNED)
        yk_pinned_give_back(buffer->manager, host->bytes);
    *host = (yk_host_copy){0};
}

/* Carries the first `rows` rows over to `next`, which replaces the host's copy. */
static void move_to(yoke_buffer *buffer, yk_host_copy next, size_t rows)
{
    yk_span kept = {0, rows};
    bool zeroed = next.kind == YK_HOST_PAGES;
    YK_FOR_STRETCHES (it, &buffer->holders, kept) {
        size_t offset = it.rows.begin * buffer->row_size;
        if (it.holders & YK_ZERO)
            yk_row_map_change(&buffer->holders, it.rows, ~YK_HOST, zeroed ? YK_HOST : 0);
        else if (it.holders & YK_HOST)
            yk_copy_on_host(buffer->manager, next.bytes + offset, buffer->host.bytes + offset,
                            yk_bytes_of(buffer, it.rows));
    }
    for (size_t i = 0; buffer->host.bytes && i < buffer->manager->device_count; i++)
        if (buffer->windows[i].view)
            yk_window_release(buffer, &buffer->manager->devices[i]);
    yk_host_copy_free(buffer);
    buffer->host = next;
}

static yoke_status reallocate(yoke_buffer *buffer, size_t bytes, size_t kept_rows)
{
    yk_host_copy next;
    yoke_status status = allocate(bytes, &next);
    if (!status)
        move_to(buffer, next, kept_rows);
    return status;
}

yoke_status yk_host_copy_ensure(yoke_buffer *buffer)
{
    if (buffer->host.bytes || buffer->wrapped)
        return YOKE_OK;
    return reallocate(buffer, yk_buffer_bytes(buffer), buffer->rows);
}

yoke_status yk_host_copy_ensure_locking(yoke_buffer *buffer)
{
    pthread_mutex_lock(&buffer->lock);
    yoke_status status = yk_host_copy_ensure(buffer);
    pthread_mutex_unlock(&buffer->lock);
    return status;
}

/* The strongest discrete device, if pinning `bytes` for it is worthwhile and safe. */
static yoke_device *device_to_pin_for(const yoke_manager *manager, size_t bytes)
{
    yoke_device *best = NULL;
    for (size_t i = 0; i < manager->device_count; i++) {
        yoke_device *device = &manager->devices[i];
        if (device->traits.discrete && device->traits.pinning_flags && !device->failure &&
            (!best || device->traits.power > best->traits.power))
            best = device;
    }
    return bytes >= LEAST_PINNED && bytes <= yk_memory_of(manager)->host_size / 4 ? best : NULL;
}

static bool aligned_for_all(const yoke_manager *manager, const void *address)
{
    for (size_t i = 0; i < manager->device_count; i++)
        if ((uintptr_t)address % yk_max(manager->devices[i].traits.in_place_alignment, 1))
            return false;
    return true;
}

yoke_status yk_host_copy_pin(yoke_buffer *buffer)
{
    if (buffer->wrapped || buffer->host.kind == YK_HOST_PINNED)
        return YOKE_OK;
    size_t bytes = yk_buffer_bytes(buffer);
    yoke_device *device = device_to_pin_for(buffer->manager, bytes);
    void *pinned = NULL;
    if (device && yk_pinned_take(device, bytes, &pinned) == YOKE_OK) {
        if (aligned_for_all(buffer->manager, pinned))
            move_to(buffer, (yk_host_copy){pinned, bytes, YK_HOST_PINNED}, buffer->rows);
        else
            yk_pinned_give_back(buffer->manager, pinned);
    }
    return yk_host_copy_ensure(buffer);
}

/* Growth leaves headroom, so that growing row by row takes linear time. */
yoke_status yk_host_copy_resize(yoke_buffer *buffer, size_t rows)
{
    size_t bytes = rows * buffer->row_size;
    size_t capacity = buffer->host.capacity;
    if (!buffer->host.bytes || (bytes <= capacity && (bytes > capacity / 4 || capacity < LEAST_SHRUNK)))
        return YOKE_OK;
    return reallocate(buffer, bytes + bytes / 2, yk_min(rows, buffer->rows));
}
