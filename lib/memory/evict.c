#include "memory/evict.h"

#include "base/invariant.h"
#include "memory/acquire.h"
#include "memory/budget.h"
#include "memory/directory.h"
#include "memory/settle.h"
#include "memory/window.h"

static yk_span bytes_within_buffer(const yk_window *window)
{
    return yk_span_overlap(window->bytes, yk_all_bytes(window->buffer));
}

/* A copy on a device out of service does not count as one. */
static yoke_status plan_saving(yk_plan *plan, void *context)
{
    yk_window *window = context;
    yoke_buffer *buffer = window->buffer;
    yk_holders others = yk_windows_on(buffer, yk_working_devices(buffer->manager)) & ~window->holder;
    yk_span held = {0};
    yk_span bytes = bytes_within_buffer(window);
    YK_FOR_HOLDERS (it, buffer, bytes)
        if (it.holders & window->holder)
            held = yk_span_hull(held, it.bytes);
    yk_stripes saved = yk_stripes_of(held);
    return yk_acquire_on_host(plan, buffer, &saved, others | YK_ZERO);
}

yoke_status yk_evict(yk_window *window)
{
    yoke_buffer *buffer = window->buffer;
    yk_memory *memory = yk_memory_of(buffer->manager);
    YK_INVARIANT(yk_graph_in_flight(&memory->graph) == 0);
    yoke_status status = yk_is_view(window) ? YOKE_OK : yk_carry_out(memory, plan_saving, window);
    if (!status && !yk_is_view(window))
        status = yk_directory_change(buffer, window->bytes, 0, ~window->holder, 0);
    if (!status)
        yk_window_release(window);
    return status;
}

yoke_status yk_evict_buffer(yoke_buffer *buffer, const yoke_device *device)
{
    yoke_status status = YOKE_OK;
    while (!status && buffer->windows.by_device[device->index])
        status = yk_evict(buffer->windows.by_device[device->index]);
    return status;
}

typedef struct window_pair {
    yk_window *to, *from;
} window_pair;

/* Each copy takes the bytes between the stretches along, up to one that the new window holds already. */
static yoke_status plan_carrying(yk_plan *plan, void *context)
{
    const window_pair *pair = context;
    yoke_buffer *buffer = pair->to->buffer;
    yk_span common = yk_span_overlap(bytes_within_buffer(pair->to), pair->from->bytes);
    if (plan->faulty)
        return YOKE_OK; /* the old window's eviction saves the bytes, if anything can */
    yk_place to = yk_place_in_window(pair->to);
    yk_place from = yk_place_in_window(pair->from);
    yoke_status status = YOKE_OK;
    for (yk_span left = common; !status && !yk_span_empty(left);) {
        yk_span held = {0};
        yk_stretch it = yk_holder_map_first(&buffer->directory.map, left);
        for (; !yk_span_empty(it.bytes); it = yk_holder_map_first(&buffer->directory.map, left)) {
            left.begin = it.bytes.end;
            if (it.holders & to.holder)
                break;
            if (it.holders & from.holder)
                held = yk_span_hull(held, it.bytes);
        }
        yk_command *command = NULL;
        if (!yk_span_empty(held))
            status = yk_plan_copy(plan, buffer, &to, &from, &(yk_selection){.hull = held}, pair->to->device,
                                  YK_KERNELS, &command);
        if (command && !status)
            status = yk_directory_expect(
                buffer, &(yk_change){yk_stripes_of(held), from.holder, YK_ANYONE, to.holder}, command);
    }
    return status;
}

yoke_status yk_carry_over(yk_window *to, yk_window *from)
{
    return yk_carry_out(yk_memory_of(to->buffer->manager), plan_carrying, &(window_pair){to, from});
}

static bool is_evictable(const yk_window *window, uint64_t time)
{
    return window->last_use < time && !yk_buffer_is_in_use(window->buffer);
}

size_t yk_evictable_bytes(const yoke_device *device, uint64_t time)
{
    size_t bytes = 0;
    const yk_window *window = NULL;
    TAILQ_FOREACH (window, &yk_memory_on(device)->windows, by_use)
        bytes += is_evictable(window, time) ? yk_span_size(window->bytes) : 0;
    return bytes;
}

static yk_window *find_victim(const yoke_device *device, uint64_t time)
{
    yk_window *window = NULL;
    TAILQ_FOREACH (window, &yk_memory_on(device)->windows, by_use)
        if (is_evictable(window, time))
            return window;
    TAILQ_FOREACH_REVERSE (window, &yk_memory_on(device)->windows, yk_window_list, by_use)
        if (is_evictable(window, UINT64_MAX))
            return window;
    return NULL;
}

yoke_status yk_make_room(yoke_device *device, size_t size, uint64_t time)
{
    if (yk_budget_unused(device) < size)
        yk_blocks_free(device, YK_ON_DEVICE, YK_ALL_BLOCKS);
    yoke_status status = YOKE_OK;
    for (yk_window *window;
         !status && yk_budget_unused(device) < size && (window = find_victim(device, time));)
        status = yk_evict(window);
    return status;
}

yoke_status yk_allocate_evicting(yoke_device *device, size_t size, cl_mem *out)
{
    yk_memory *memory = yk_memory_of(device->manager);
    *out = NULL;
    yk_settle_all(memory);
    yk_memory_tick(memory);
    if (size > device->traits.max_allocation || size > yk_budget_available(device))
        return yk_budget_allocate(device, size, out);
    yoke_status status = yk_make_room(device, size, UINT64_MAX);
    if (!status)
        status = yk_budget_allocate(device, size, out);
    if (status != YOKE_ERROR_MEMORY)
        return status;
    /* Other programs may hold memory that the budget counts on. */
    status = yk_make_room(device, SIZE_MAX, UINT64_MAX);
    return status ? status : yk_budget_allocate(device, size, out);
}
