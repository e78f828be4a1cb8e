#include "run/place.h"

#include "memory/allocation.h"
#include "memory/host_copy.h"
#include "memory/window.h"
#include "run/fit.h"

typedef enum layout {
    GENEROUS,
    EXACT
} layout;

static const yk_window *window_of(const yk_use *use, const yk_lane *lane)
{
    return &use->buffer->windows[lane->device->index];
}

static bool is_partitioned(const yk_run *run, const yk_use *use, const yoke_device *device)
{
    return !yk_needs_whole(run, use, device) && yk_buffer_bytes(use->buffer) >= YK_LEAST_PARTITIONED;
}

static bool spans_buffer(const yk_run *run, const yk_use *use)
{
    return yk_span_size(yk_own_rows(use, run->items)) == use->buffer->rows;
}

static yk_span needed_rows(const yk_run *run, const yk_use *use, const yk_lane *lane, yk_span items)
{
    return yk_needs_whole(run, use, lane->device) ? yk_all_rows(use->buffer) : yk_reached_rows(use, items);
}

/* A window is kept while it covers the share and is at most 1.5 times as large, halo aside. */
static bool suits(const yk_run *run, const yk_use *use, const yk_lane *lane)
{
    const yk_window *window = window_of(use, lane);
    yk_span needed = needed_rows(run, use, lane, lane->share);
    if (yk_span_empty(needed))
        return true;
    if (!window->memory || !yk_span_covers(window->rows, needed))
        return false;
    size_t allowed =
        yk_bytes_of(use->buffer, needed) + yk_bytes_of(use->buffer, yk_own_rows(use, lane->share)) / 2;
    return window->bytes <= allowed + YK_WINDOW_ALIGNMENT || !is_partitioned(run, use, lane->device) ||
           !spans_buffer(run, use) || run->history->balancer->plan.trial != SIZE_MAX;
}

/* Generous windows leave slack for the split to shift, or for the next sub-range. */
static yk_span wanted_rows(const yk_run *run, const yk_use *use, const yk_lane *lane, yk_span items,
                           layout style)
{
    yk_span needed = needed_rows(run, use, lane, items);
    if (style == EXACT)
        return needed;
    if (!is_partitioned(run, use, lane->device) || run->lane_count == 1)
        return yk_all_rows(use->buffer);
    if (spans_buffer(run, use))
        return yk_span_widen(needed, yk_span_size(yk_own_rows(use, items)) / 8, use->buffer->rows);
    yk_span rows = yk_span_hull(needed, window_of(use, lane)->rows);
    return yk_span_widen(rows, yk_span_size(rows) / 8, use->buffer->rows);
}

static size_t partial_bytes(const yk_run *run)
{
    size_t bytes = 0;
    YK_FOR_USES (use, run->request)
        bytes += yk_is_apart(run, use) ? yk_buffer_bytes(use->buffer) : 0;
    return bytes;
}

static bool generous_fits(const yk_run *run, const yk_lane *lane)
{
    size_t total = partial_bytes(run);
    YK_FOR_USES (use, run->request) {
        if (!yk_needs_window(run, use, lane->device))
            continue;
        yk_span rows = wanted_rows(run, use, lane, lane->share, GENEROUS);
        size_t bytes =
            suits(run, use, lane) ? window_of(use, lane)->bytes : yk_window_over(use->buffer, rows).bytes;
        if (bytes > yk_largest_window(use, lane->device))
            return false;
        total += bytes;
    }
    return total <= lane->fit.room;
}

static yoke_status resize_window(const yk_use *use, const yk_lane *lane, yk_span rows, bool may_grow)
{
    const yk_window *window = window_of(use, lane);
    if (yk_span_empty(rows))
        return yk_window_evict(use->buffer, lane->device);
    size_t bytes = yk_window_over(use->buffer, rows).bytes; /* a resize may have left it more */
    if (window->rows.begin == rows.begin && window->rows.end == rows.end && window->bytes == bytes)
        return YOKE_OK;
    return may_grow || bytes <= window->bytes ? yk_window_place(use->buffer, lane->device, rows) : YOKE_OK;
}

/* Windows that shrink go first, to make room for those that grow. */
static yoke_status lay_out(const yk_run *run, const yk_lane *lane, yk_span items, layout style)
{
    yoke_status status = YOKE_OK;
    for (int pass = 0; pass < 2; pass++)
        YK_FOR_USES (use, run->request)
            if (!status && yk_needs_window(run, use, lane->device) &&
                (style == EXACT || !suits(run, use, lane)))
                status = resize_window(use, lane, wanted_rows(run, use, lane, items, style), pass == 1);
    return status;
}

static yk_span resident_items(const yk_run *run, const yk_lane *lane)
{
    yk_span items = run->items;
    YK_FOR_USES (use, run->request) {
        yk_span rows = window_of(use, lane)->rows;
        if (!yk_needs_window(run, use, lane->device) || yk_span_size(rows) == use->buffer->rows)
            continue;
        if (yk_needs_whole(run, use, lane->device))
            return (yk_span){0};
        rows.begin += rows.begin > 0 ? yk_min(use->halo, yk_span_size(rows)) : 0;
        rows.end -= rows.end < use->buffer->rows ? yk_min(use->halo, yk_span_size(rows)) : 0;
        if (yk_span_empty(rows))
            return (yk_span){0};
        items = yk_span_overlap(items, yk_items_of(use, rows));
    }
    return yk_whole_blocks(run, items);
}

size_t yk_stream_bytes(const yk_run *run, const yk_lane *lane)
{
    size_t bytes = 0;
    YK_FOR_USES (use, run->request)
        if (yk_needs_window(run, use, lane->device) && !yk_needs_whole(run, use, lane->device))
            bytes += yk_window_bytes_for(use, lane->fit.piece_items) * lane->fit.streams;
    return bytes;
}

static size_t window_bytes(const yk_run *run, const yk_lane *lane)
{
    size_t bytes = 0;
    YK_FOR_USES (use, run->request)
        bytes += window_of(use, lane)->view ? 0 : window_of(use, lane)->bytes;
    return bytes;
}

/* The start of the share stays on the device from run to run, and only the rest streams. */
static yoke_status lay_out_streaming(const yk_run *run, const yk_lane *lane)
{
    const yk_fit *fit = &lane->fit;
    size_t streamed = yk_stream_bytes(run, lane);
    size_t room = fit->room - fit->whole_bytes;
    size_t items = fit->streams > 1 || 4 * streamed <= room ? fit->capacity / 8 * 5 : 0;
    yk_span kept = yk_whole_blocks(run, (yk_span){lane->share.begin, lane->share.begin + items});
    size_t kept_now = yk_span_size(yk_span_overlap(resident_items(run, lane), lane->share));
    bool suitable = kept_now > yk_span_size(kept) / 2 &&
                    window_bytes(run, lane) + partial_bytes(run) + streamed <= fit->room;
    return suitable ? YOKE_OK : lay_out(run, lane, kept, EXACT);
}

static yoke_status change_windows(const yk_run *run, const yk_lane *lane)
{
    yk_turn_settle(run->manager->turn);
    yoke_status status =
        run->squeeze[lane->device->index] ? yk_memory_make_room(lane->device, SIZE_MAX) : YOKE_OK;
    if (status)
        return status;
    if (generous_fits(run, lane))
        return lay_out(run, lane, lane->share, GENEROUS);
    if (yk_span_size(lane->share) <= lane->fit.capacity)
        return lay_out(run, lane, lane->share, EXACT);
    return lay_out_streaming(run, lane);
}

/* Spares are allocated while the lanes run, when nothing can be evicted. Those kept from the last run count.
 */
static yoke_status make_room_for_spares(const yk_run *run, yk_lane *lane)
{
    bool streams = !yk_span_empty(lane->share) && !yk_span_covers(lane->resident, lane->share);
    size_t bytes = partial_bytes(run) + (streams ? yk_stream_bytes(run, lane) : 0);
    yoke_status status = YOKE_OK;
    YK_FOR_USES (use, run->request)
        if (!status && yk_is_apart(run, use) && !window_of(use, lane)->view &&
            window_bytes(run, lane) + bytes > lane->fit.room)
            status = yk_window_evict(use->buffer, lane->device);
    if (!status && bytes > yk_memory_unused(lane->device) + yk_memory_on(lane->device)->spare_bytes)
        status = yk_memory_make_room(lane->device, bytes);
    return status;
}

yoke_status yk_place_lane(const yk_run *run, yk_lane *lane)
{
    bool settled = !run->squeeze[lane->device->index];
    YK_FOR_USES (use, run->request) {
        if (!yk_can_bind(run, use, lane->device)) {
            yk_turn_settle(run->manager->turn);
            yoke_status status = yk_window_evict(use->buffer, lane->device);
            if (status)
                return status;
        }
        yk_window_touch(use->buffer, lane->device);
        settled &= !yk_needs_window(run, use, lane->device) || suits(run, use, lane);
    }
    if (settled && run->merges_apart)
        settled = window_bytes(run, lane) + partial_bytes(run) <= lane->fit.room;
    yoke_status status = settled ? YOKE_OK : change_windows(run, lane);
    lane->resident = resident_items(run, lane);
    return status ? status : make_room_for_spares(run, lane);
}

/* A balanced split may come back to the device, so there its current rows are worth keeping. */
void yk_release_idle_windows(const yk_run *run)
{
    for (const yk_lane *lane = run->lanes; lane < run->lanes + run->manager->device_count; lane++) {
        if (!yk_span_empty(lane->share) || lane->device->failure)
            continue;
        YK_FOR_USES (use, run->request) {
            const yk_window *window = window_of(use, lane);
            if (window->memory && !window->view && is_partitioned(run, use, lane->device) &&
                spans_buffer(run, use) && (run->manager->split_fixed || use->writes) &&
                !run->request->range.device)
                yk_window_evict(use->buffer, lane->device);
        }
    }
}
