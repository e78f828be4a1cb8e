/* A buffer's windows. A device may have several, since one allocation is smaller than its memory. Nothing
 * here moves bytes. */
#ifndef YK_MEMORY_WINDOW_H
#define YK_MEMORY_WINDOW_H

#include "memory/types.h"

// NOLINTBEGIN(bugprone-macro-parentheses): `it` is declared
#define YK_FOR_WINDOWS(it, buffer, device)                                                                   \
    for (yk_window *it = (buffer)->windows.by_device[(device)->index]; (it); (it) = (it)->next)
// NOLINTEND(bugprone-macro-parentheses)

/* What a window over `bytes` covers. */
static inline yk_span yk_window_span(yk_span bytes)
{
    return (yk_span){bytes.begin / YK_WINDOW_ALIGNMENT * YK_WINDOW_ALIGNMENT, bytes.end};
}

static inline bool yk_is_view(const yk_window *window)
{
    return window->holder == YK_HOST;
}

/* The first window among `holders`, which has one. */
static inline yk_window *yk_first_window(const yoke_buffer *buffer, yk_holders holders)
{
    return buffer->windows.by_bit[__builtin_ctzll(holders)];
}

yoke_status yk_windows_init(yoke_buffer *buffer);

/* Releases them all. */
void yk_windows_free(yoke_buffer *buffer);

/* After two buffers have exchanged their sets. */
void yk_windows_claim(yoke_buffer *buffer);

static inline bool yk_windows_are_exhausted(const yoke_buffer *buffer)
{
    return buffer->windows.taken == YK_WINDOWS;
}

/* The windows on those devices, views aside. */
yk_holders yk_windows_on(const yoke_buffer *buffer, yk_devices devices);

/* The bytes that the device has allocated for the buffer. */
size_t yk_window_bytes_on(const yoke_buffer *buffer, const yoke_device *device);

/* Of the device's windows that cover `bytes` and are no larger than `largest`, the one that ends last; or
 * NULL. */
yk_window *yk_window_covering(const yoke_buffer *buffer, const yoke_device *device, yk_span bytes,
                              size_t largest);

/* A window over `bytes`, which holds none of them yet. It evicts nothing. */
yoke_status yk_window_create(yoke_buffer *buffer, yoke_device *device, yk_span bytes, yk_window **out);

/* The same for a device that works in place, in the host's copy, which is there. */
yoke_status yk_view_create(yoke_buffer *buffer, yoke_device *device, yk_span bytes, yk_window **out);

/* No command in flight may use the window, and it may be no byte's holder, unless the buffer goes too. */
void yk_window_release(yk_window *window);
void yk_views_release(yoke_buffer *buffer);

/* Starts a run or a call, whose buffers are then marked with yk_buffer_use and not evicted until the next. A
 * run that is planned `again` is not a new use. */
void yk_memory_tick(yk_memory *memory);
void yk_buffer_use(yoke_buffer *buffer, bool again);
bool yk_buffer_is_in_use(const yoke_buffer *buffer);

/* Marks the window as the last to be evicted. */
void yk_window_use(yk_window *window);

#endif
