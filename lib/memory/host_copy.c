#include "memory/host_copy.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "balance/policy.h"
#include "base/format.h"
#include "memory/directory.h"
#include "memory/window.h"
#include "stream/host_work.h"
#include "stream/pinned.h"

enum {
    LEAST_PAGES = 32 << 20, /* up to here malloc reuses freed memory, which spares the page faults */
    LEAST_HUGE = 2 << 20,
    LEAST_SHRUNK = 256 << 10,
    LEAST_PINNED = 64 << 10
};

static void *map_pages(size_t size)
{
    void *pages =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

/* Aligned for devices that work in place. */
static yoke_status allocate(size_t size, yk_host_copy *out)
{
    size_t capacity = (size / YK_WINDOW_ALIGNMENT + 1) * YK_WINDOW_ALIGNMENT;
    *out =
        (yk_host_copy){.capacity = capacity, .kind = capacity < LEAST_PAGES ? YK_HOST_HEAP : YK_HOST_PAGES};
    out->bytes =
        out->kind == YK_HOST_HEAP ? aligned_alloc(YK_WINDOW_ALIGNMENT, capacity) : map_pages(capacity);
    if (!out->bytes)
        return yk_fail(YOKE_ERROR_MEMORY, "out of host memory for %s of rows", yk_bytes(size).text);
    if (capacity >= LEAST_HUGE)
        madvise(out->bytes, capacity, MADV_HUGEPAGE);
    return YOKE_OK;
}

static void unpin_parts(yoke_buffer *buffer)
{
    yk_host_copy *host = &buffer->host;
    if (host->has_pins)
        yk_unpin_in_place(buffer->manager, host->bytes, host->capacity);
    host->has_pins = false;
}

void yk_host_copy_free(yoke_buffer *buffer)
{
    yk_host_copy *host = &buffer->host;
    unpin_parts(buffer);
    if (host->kind == YK_HOST_HEAP)
        free(host->bytes);
    else if (host->kind == YK_HOST_PAGES)
        munmap(host->bytes, host->capacity);
    else if (host->kind == YK_HOST_PINNED)
        yk_pinned_give_back(buffer->manager, host->bytes);
    yk_hazards_free(&host->hazards);
    *host = (yk_host_copy){0};
}

/* Fresh pages hold the buffer's zeros already. If that cannot be recorded, they are just written again. */
static void install(yoke_buffer *buffer, yk_host_copy next, yk_span kept)
{
    buffer->host = next;
    YK_FOR_HOLDERS (it, buffer, kept)
        if ((it.holders & YK_ZERO) && next.kind == YK_HOST_PAGES)
            (void)yk_directory_change(buffer, it.bytes, YK_ZERO, YK_ANYONE, YK_HOST);
}

/* Carries the first `size` bytes over to `next`, which replaces the host's copy. */
static void move_to(yoke_buffer *buffer, yk_host_copy next, size_t size)
{
    yk_span kept = {0, size};
    YK_FOR_HOLDERS (it, buffer, kept) {
        if (it.holders & YK_ZERO)
            (void)yk_directory_change(buffer, it.bytes, 0, ~YK_HOST, 0);
        else if (it.holders & YK_HOST)
            yk_copy_on_host(buffer->manager, next.bytes + it.bytes.begin, buffer->host.bytes + it.bytes.begin,
                            yk_span_size(it.bytes));
    }
    yk_views_release(buffer);
    yk_host_copy_free(buffer);
    install(buffer, next, kept);
}

yoke_status yk_host_copy_ensure(yoke_buffer *buffer)
{
    if (buffer->host.bytes || buffer->wrapped)
        return YOKE_OK;
    yk_host_copy first;
    yoke_status status = allocate(buffer->size, &first);
    if (!status)
        install(buffer, first, yk_all_bytes(buffer));
    return status;
}

/* The strongest discrete device, if pinning `size` bytes for it is worthwhile and safe. */
static yoke_device *device_to_pin_for(const yoke_manager *manager, size_t size)
{
    yoke_device *best = NULL;
    for (size_t i = 0; i < manager->device_count; i++) {
        yoke_device *device = &manager->devices[i];
        if (device->traits.discrete && device->traits.pinning_flags && !device->failure &&
            (!best || device->traits.power > best->traits.power))
            best = device;
    }
    return size >= LEAST_PINNED && size <= manager->host_memory / 4 ? best : NULL;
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
    if (buffer->borrowed || buffer->host.is_fixed || buffer->host.kind == YK_HOST_PINNED)
        return YOKE_OK;
    if (buffer->host.capacity > YK_PINNED_CHUNK) /* the user's transfers know of no chunks */
        unpin_parts(buffer);
    yoke_device *device = device_to_pin_for(buffer->manager, buffer->size);
    void *pinned = NULL;
    if (device && yk_pinned_take(device, buffer->size, &pinned) == YOKE_OK) {
        if (aligned_for_all(buffer->manager, pinned))
            move_to(buffer, (yk_host_copy){pinned, buffer->size, .kind = YK_HOST_PINNED}, buffer->size);
        else
            yk_pinned_give_back(buffer->manager, pinned);
    }
    return yk_host_copy_ensure(buffer);
}

void yk_host_copy_pin_part(yoke_buffer *buffer, yoke_device *device, yk_span bytes)
{
    yk_host_copy *host = &buffer->host;
    size_t begin = bytes.begin / YK_PINNED_CHUNK * YK_PINNED_CHUNK;
    for (; host->kind == YK_HOST_PAGES && !host->refuses_pins && begin < bytes.end;
         begin += YK_PINNED_CHUNK) {
        if (yk_pinned_holds(device, host->bytes + begin, 1))
            continue;
        host->refuses_pins =
            !yk_pin_in_place(device, host->bytes + begin, yk_min(YK_PINNED_CHUNK, host->capacity - begin));
        host->has_pins |= !host->refuses_pins;
    }
}

yk_span yk_host_copy_chunk(const yoke_buffer *buffer, yk_span bytes)
{
    if (buffer->host.kind == YK_HOST_PAGES)
        bytes.end = yk_min(bytes.end, (bytes.begin / YK_PINNED_CHUNK + 1) * YK_PINNED_CHUNK);
    return bytes;
}

/* Growth leaves headroom, so that growing row by row takes linear time. */
yoke_status yk_host_copy_resize(yoke_buffer *buffer, size_t size)
{
    size_t capacity = buffer->host.capacity;
    if (!buffer->host.bytes || (size <= capacity && (size > capacity / 4 || capacity < LEAST_SHRUNK)))
        return YOKE_OK;
    yk_host_copy next;
    yoke_status status = allocate(size + size / 2, &next);
    if (!status)
        move_to(buffer, next, yk_min(size, buffer->size));
    return status;
}
