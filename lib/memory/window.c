#include "memory/window.h"

#include <stdlib.h>

#include "base/invariant.h"
#include "memory/budget.h"

enum {
    MOST_VIEWS = 16 /* on one device; they hold no bytes, but a driver's objects are not free */
};

yoke_status yk_windows_init(yoke_buffer *buffer)
{
    buffer->windows.by_device = calloc(buffer->manager->device_count, sizeof(yk_window *));
    return buffer->windows.by_device ? YOKE_OK : yk_fail_memory();
}

void yk_windows_free(yoke_buffer *buffer)
{
    for (size_t i = 0; buffer->windows.by_device && i < buffer->manager->device_count; i++)
        while (buffer->windows.by_device[i])
            yk_window_release(buffer->windows.by_device[i]);
    free((void *)buffer->windows.by_device);
}

void yk_windows_claim(yoke_buffer *buffer)
{
    for (size_t i = 0; i < buffer->manager->device_count; i++)
        YK_FOR_WINDOWS (window, buffer, &buffer->manager->devices[i])
            window->buffer = buffer;
}

yk_holders yk_windows_on(const yoke_buffer *buffer, yk_devices devices)
{
    yk_holders found = 0;
    for (yk_holders left = buffer->windows.taken; left; left &= left - 1) {
        const yk_window *window = yk_first_window(buffer, left);
        if (devices & yk_device_bit(window->device))
            found |= window->holder;
    }
    return found;
}

size_t yk_window_bytes_on(const yoke_buffer *buffer, const yoke_device *device)
{
    size_t bytes = 0;
    YK_FOR_WINDOWS (window, buffer, device)
        bytes += yk_is_view(window) ? 0 : yk_span_size(window->bytes);
    return bytes;
}

yk_window *yk_window_covering(const yoke_buffer *buffer, const yoke_device *device, yk_span bytes,
                              size_t largest)
{
    yk_window *best = NULL;
    YK_FOR_WINDOWS (window, buffer, device)
        if (yk_span_covers(window->bytes, bytes) && yk_span_size(window->bytes) <= largest &&
            (!best || window->bytes.end > best->bytes.end))
            best = window;
    return best;
}

static yoke_status allocate(yk_window *window)
{
    yk_executor *executor = yk_graph_of(window->device->manager)->executor;
    size_t size = yk_span_size(window->bytes);
    if (!yk_is_view(window))
        return yk_budget_allocate(window->device, size, &window->memory);
    return executor->allocate(executor, window->device, size,
                              window->buffer->host.bytes + window->bytes.begin, &window->memory);
}

static yoke_status create(yoke_buffer *buffer, yoke_device *device, yk_span bytes, yk_holders holder,
                          yk_window **out)
{
    YK_INVARIANT(!yk_span_empty(bytes));
    yk_window *window = malloc(sizeof *window);
    if (!window)
        return yk_fail_memory();
    yk_window **first = &buffer->windows.by_device[device->index];
    *window = (yk_window){buffer, device, .bytes = yk_window_span(bytes), .holder = holder, .next = *first};
    window->last_use = yk_memory_of(buffer->manager)->clock;
    yoke_status status = allocate(window);
    if (status) {
        free(window);
        return status;
    }
    *out = *first = window;
    return YOKE_OK;
}

yoke_status yk_window_create(yoke_buffer *buffer, yoke_device *device, yk_span bytes, yk_window **out)
{
    yk_window_set *set = &buffer->windows;
    if (yk_windows_are_exhausted(buffer))
        return yk_fail(YOKE_ERROR_MEMORY, "%s: a buffer cannot have more than %d allocations", device->name,
                       YK_MAX_WINDOWS);
    int bit = __builtin_ctzll(~set->taken);
    yoke_status status = create(buffer, device, bytes, (yk_holders)1 << bit, out);
    if (status)
        return status;
    set->taken |= (*out)->holder;
    set->by_bit[bit] = *out;
    TAILQ_INSERT_TAIL(&yk_memory_on(device)->windows, *out, by_use);
    yk_memory_on(device)->window_bytes += yk_span_size((*out)->bytes);
    return YOKE_OK;
}

/* The newest come first. One that the present run uses may not have its command yet. */
static void release_old_views(yoke_buffer *buffer, const yoke_device *device)
{
    const yk_memory *memory = yk_memory_of(buffer->manager);
    size_t passed = 0;
    for (yk_window *view = buffer->windows.by_device[device->index], *next; view; view = next) {
        next = view->next;
        if (++passed >= MOST_VIEWS && yk_is_view(view) && view->last_use < memory->clock &&
            yk_hazards_idle(&view->hazards, &memory->graph))
            yk_window_release(view);
    }
}

yoke_status yk_view_create(yoke_buffer *buffer, yoke_device *device, yk_span bytes, yk_window **out)
{
    release_old_views(buffer, device);
    return create(buffer, device, bytes, YK_HOST, out);
}

void yk_window_release(yk_window *window)
{
    yoke_device *device = window->device;
    YK_INVARIANT(yk_hazards_idle(&window->hazards, yk_graph_of(device->manager)));
    yk_window **link = &window->buffer->windows.by_device[device->index];
    while (*link != window)
        link = &(*link)->next;
    *link = window->next;
    size_t allocated = yk_is_view(window) ? 0 : yk_span_size(window->bytes);
    if (allocated) {
        window->buffer->windows.taken &= ~window->holder;
        TAILQ_REMOVE(&yk_memory_on(device)->windows, window, by_use);
        yk_memory_on(device)->window_bytes -= allocated;
    }
    yk_budget_release(device, window->memory, allocated);
    yk_hazards_free(&window->hazards);
    free(window);
}

void yk_views_release(yoke_buffer *buffer)
{
    for (size_t i = 0; i < buffer->manager->device_count; i++) {
        for (yk_window *window = buffer->windows.by_device[i], *next; window; window = next) {
            next = window->next;
            if (yk_is_view(window))
                yk_window_release(window);
        }
    }
}

void yk_memory_tick(yk_memory *memory)
{
    memory->clock++;
}

bool yk_buffer_is_in_use(const yoke_buffer *buffer)
{
    return buffer->last_use == yk_memory_of(buffer->manager)->clock;
}

void yk_buffer_use(yoke_buffer *buffer, bool again)
{
    if (!again)
        buffer->use_before = buffer->last_use;
    buffer->last_use = yk_memory_of(buffer->manager)->clock;
}

void yk_window_use(yk_window *window)
{
    yk_device_memory *on_device = yk_memory_on(window->device);
    window->last_use = yk_memory_of(window->device->manager)->clock;
    if (yk_is_view(window) || !TAILQ_NEXT(window, by_use))
        return;
    TAILQ_REMOVE(&on_device->windows, window, by_use);
    TAILQ_INSERT_TAIL(&on_device->windows, window, by_use);
}
