#include "memory/slices.h"

#include <stdlib.h>

#include "balance/policy.h"
#include "memory/acquire.h"
#include "memory/contents.h"
#include "memory/directory.h"
#include "memory/evict.h"
#include "memory/host_copy.h"
#include "memory/settle.h"
#include "memory/window.h"

/* A slice on its way. */
typedef struct delivery {
    yk_window *window; /* NULL for the host's copy */
    yk_span left;      /* of the source's bytes */
} delivery;

typedef struct copying {
    const yk_slice *slices;
    delivery *deliveries;
    size_t count;
} copying;

static bool takes_windows(const yoke_buffer *buffer, const yoke_device *device)
{
    return !device->failure && !yk_works_in_place(buffer, device);
}

void yk_reserve_rows(yoke_buffer *buffer, yk_span rows, yoke_device *device)
{
    yk_memory *memory = yk_memory_of(buffer->manager);
    yk_settle_all(memory);
    if (yk_span_empty(rows) || !takes_windows(buffer, device))
        return;
    yk_memory_tick(memory);
    yk_buffer_use(buffer, false);
    yk_span bytes = yk_bytes_of_rows(buffer, rows.begin, yk_span_size(rows));
    yk_window *window = yk_window_covering(buffer, device, bytes, SIZE_MAX);
    if (window)
        yk_window_use(window);
    else if (yk_evict_buffer(buffer, device) == YOKE_OK &&
             yk_make_room(device, yk_span_size(yk_window_span(bytes)), UINT64_MAX) == YOKE_OK)
        (void)yk_window_create(buffer, device, bytes, &window);
}

static yk_span source_of(const yk_slice *slice)
{
    return yk_bytes_of_rows(slice->from, slice->rows.begin, yk_span_size(slice->rows));
}

static yk_span target_of(const yk_slice *slice)
{
    return yk_bytes_of_rows(slice->to, slice->to_row, yk_span_size(slice->rows));
}

static yoke_status address(const yk_plan *plan, const yk_slice *slice, delivery *out)
{
    *out = (delivery){.left = source_of(slice)};
    if (!plan->broken && takes_windows(slice->to, slice->device))
        out->window = yk_window_covering(slice->to, slice->device, target_of(slice), SIZE_MAX);
    return out->window ? YOKE_OK : yk_host_copy_ensure(slice->to);
}

/* The target, counted in the source's bytes. It is no holder of those. */
static yk_place place_of(const yk_slice *slice, yk_window *window)
{
    size_t source = source_of(slice).begin;
    size_t target = target_of(slice).begin;
    if (!window)
        return yk_place_in_array(slice->to->host.bytes + target, source);
    yk_place place = yk_place_in_window(window);
    place.origin += source - target;
    place.holder = 0;
    return place;
}

/* A stream does its commands in order, so the exchanges take turns by chunks. That keeps every link busy. */
static yk_span next_bytes(const yk_slice *slice, const delivery *it)
{
    yk_holders near = YK_HOST | YK_ZERO | yk_windows_on(slice->from, yk_device_bit(slice->device));
    yk_span far = yk_holder_map_first_without(&slice->from->directory.map, it->left, near).bytes;
    if (!it->window || yk_span_empty(far))
        return it->left;
    return (yk_span){it->left.begin, yk_min(it->left.end, far.begin + YK_EXCHANGE_CHUNK)};
}

static yoke_status plan_turn(yk_plan *plan, const copying *work, bool *is_done)
{
    yoke_status status = YOKE_OK;
    *is_done = true;
    for (size_t i = 0; !status && i < work->count; i++) {
        const yk_slice *slice = &work->slices[i];
        delivery *it = &work->deliveries[i];
        if (yk_span_empty(it->left))
            continue;
        yk_stripes bytes = yk_stripes_of(next_bytes(slice, it));
        yk_place to = place_of(slice, it->window);
        status = yk_acquire(plan, slice->from, &bytes, &to, 0);
        it->left.begin = bytes.hull.end;
        *is_done = false;
    }
    return status;
}

/* Transfers pass over lost bytes, so each attempt looks for them first. */
static yoke_status plan_slices(yk_plan *plan, void *context)
{
    const copying *work = context;
    yoke_status status = YOKE_OK;
    for (size_t i = 0; !status && i < work->count; i++) {
        const yk_slice *slice = &work->slices[i];
        status = yk_contents_check_readable(slice->from, source_of(slice));
        if (!status)
            status = address(plan, slice, &work->deliveries[i]);
    }
    yk_plan_overlap(plan, true);
    for (bool is_done = false; !status && !is_done;)
        status = plan_turn(plan, work, &is_done);
    return status;
}

yoke_status yk_copy_slices(const yk_slice *slices, size_t count)
{
    if (count == 0)
        return YOKE_OK;
    copying work = {slices, calloc(count, sizeof(delivery)), count};
    if (!work.deliveries)
        return yk_fail_memory();
    yk_memory *memory = yk_memory_of(slices->to->manager);
    yk_settle_all(memory);
    yoke_status status = yk_carry_out(memory, plan_slices, &work);
    for (size_t i = 0; !status && i < count; i++) {
        const yk_window *window = work.deliveries[i].window;
        status =
            yk_directory_change(slices[i].to, target_of(&slices[i]), 0, 0, window ? window->holder : YK_HOST);
    }
    free(work.deliveries);
    return status;
}
