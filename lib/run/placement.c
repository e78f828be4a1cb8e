#include "run/placement.h"

#include <math.h>

#include "memory/budget.h"
#include "memory/evict.h"
#include "memory/price.h"
#include "memory/window.h"
#include "run/faults.h"
#include "run/fit.h"
#include "run/layout.h"
#include "stream/transfer.h"

enum {
    OVERLAPPED_PIECES =
        8 /* all but the first and last overlap, and each is long enough for the link's full rate */
};

/* The windows that one buffer is to have on a device. */
typedef struct segments {
    size_t count;
    yk_span bytes[YK_MAX_WINDOWS];
    const yk_window *kept[YK_MAX_WINDOWS]; /* the window that serves already, or NULL */
} segments;

/* Cuts lie at fixed items, so that a shifted split changes only the first and the last window. What has no
 * window streams. */
static void cut_into_segments(const yk_assignment *work, const yk_use *use, const yoke_device *device,
                              const yk_residence *residence, segments *out)
{
    size_t largest = yk_largest_window(use, device);
    out->count = 0;
    if (yk_span_size(yk_window_span(residence->bytes)) <= largest) {
        out->bytes[0] = residence->bytes;
        out->count = !yk_span_empty(residence->bytes);
        return;
    }
    size_t most = YK_MAX_WINDOWS / work->lane_count;
    for (yk_span left = work->items; left.begin < residence->items.end && out->count < most;) {
        size_t end = yk_max(yk_items_in_window(work, use, left, largest).end,
                            yk_min(left.begin + work->block, left.end));
        yk_span bytes = yk_use_hull(use, yk_span_overlap((yk_span){left.begin, end}, residence->items));
        if (!yk_span_empty(bytes) && yk_span_size(yk_window_span(bytes)) <= largest)
            out->bytes[out->count++] = bytes;
        left.begin = end;
    }
}

static void find_kept(const yoke_buffer *buffer, const yoke_device *device, segments *wanted)
{
    for (size_t i = 0; i < wanted->count; i++)
        wanted->kept[i] = yk_window_covering(buffer, device, wanted->bytes[i],
                                             yk_span_size(yk_window_span(wanted->bytes[i])));
}

static bool is_kept(const segments *wanted, const yk_window *window)
{
    for (size_t i = 0; i < wanted->count; i++)
        if (wanted->kept[i] == window)
            return true;
    return false;
}

/* Evicts the windows that no segment keeps and that lie within `bytes`, or with `outside` away from them. */
static yoke_status evict_unkept(yoke_buffer *buffer, const yoke_device *device, const segments *wanted,
                                yk_span bytes, bool outside)
{
    yoke_status status = YOKE_OK;
    for (yk_window *window = buffer->windows.by_device[device->index], *next; !status && window;
         window = next) {
        next = window->next;
        if (!is_kept(wanted, window) && yk_spans_meet(window->bytes, bytes) != outside)
            status = yk_evict(window);
    }
    return status;
}

/* Bytes that stay are copied on the device if there is room for both windows, and else go through the host.
 */
static yoke_status add_window(yoke_buffer *buffer, yoke_device *device, segments *wanted, size_t index,
                              const yk_layout *layout)
{
    yk_span bytes = wanted->bytes[index];
    size_t size = yk_span_size(yk_window_span(bytes));
    size_t room = yk_budget_unused(device) + yk_evictable_bytes(device, layout->idle_since);
    yoke_status status = YOKE_OK;
    if (size > room || yk_windows_are_exhausted(buffer))
        status = evict_unkept(buffer, device, wanted, yk_all_bytes(buffer), false);
    if (!status)
        status = yk_make_room(device, size, layout->idle_since);
    yk_window *added = NULL;
    if (!status)
        status = yk_window_create(buffer, device, bytes, &added);
    wanted->kept[index] = added;
    YK_FOR_WINDOWS (old, buffer, device)
        if (!status && !is_kept(wanted, old) && yk_spans_meet(old->bytes, bytes))
            status = yk_carry_over(added, old);
    return status;
}

static yoke_status place_use(const yk_assignment *work, const yk_use *use, yoke_device *device,
                             const yk_layout *layout)
{
    const yk_residence *residence = &layout->residences[yk_use_index(&work->run->request, use)];
    yoke_buffer *buffer = use->buffer;
    segments wanted;
    cut_into_segments(work, use, device, residence, &wanted);
    find_kept(buffer, device, &wanted);
    yoke_status status =
        residence->spares_others ? YOKE_OK : evict_unkept(buffer, device, &wanted, residence->bytes, true);
    for (size_t i = 0; !status && i < wanted.count; i++)
        if (!wanted.kept[i])
            status = add_window(buffer, device, &wanted, i, layout);
    return status ? status : evict_unkept(buffer, device, &wanted, residence->bytes, false);
}

/* A driver may have made the run's windows without memory behind them, so they go too. */
static yoke_status clear_device(const yk_assignment *work, yoke_device *device)
{
    yoke_status status = yk_make_room(device, SIZE_MAX, UINT64_MAX);
    YK_FOR_USES (use, &work->run->request)
        if (!status && !yk_works_in_place(use->buffer, device))
            status = yk_evict_buffer(use->buffer, device);
    return status;
}

/* A buffer that is merged apart does not need its own window. */
static yoke_status make_room_for_blocks(const yk_assignment *work, yoke_device *device,
                                        const yk_layout *layout)
{
    if (layout->block_bytes <= yk_budget_idle(device))
        return YOKE_OK;
    yoke_status status = yk_make_room(device, layout->block_bytes, layout->idle_since);
    YK_FOR_USES (use, &work->run->request)
        if (!status && yk_is_apart(work, use) && layout->block_bytes > yk_budget_unused(device))
            status = yk_evict_buffer(use->buffer, device);
    return status;
}

/* Cutting a share lets its uploads, launches and downloads overlap. That pays where two of them take long. */
static size_t overlap_items(const yk_assignment *work, const yk_lane *lane)
{
    const yoke_device *device = lane->device;
    size_t up = 0;
    size_t down = 0;
    YK_FOR_USES (use, &work->run->request) {
        yk_span bytes = yk_use_hull(use, lane->share);
        size_t missing = 0;
        if (use->whole || yk_span_size(bytes) < YK_PIECE_BYTES || !yk_takes_windows(work, use, device))
            continue;
        if (yk_use_needs_contents(use, lane->share))
            yk_move_seconds(use->buffer, bytes, device, &missing);
        up += missing;
        down += use->buffer->wrapped && yk_use_writes(use) ? yk_span_size(bytes) : 0;
    }
    size_t pieces = yk_min(yk_max(up, down) / YK_PIECE_BYTES, OVERLAPPED_PIECES);
    if (pieces < 2 || !yk_is_asynchronous(device) || work->run->request.solo)
        return SIZE_MAX;
    double longer = yk_transfer_seconds(device, yk_max(up, down));
    double beside = fmax(
        yk_transfer_seconds(device, yk_min(up, down)),
        yk_line_at(work->split->shares[device->index].line, (double)yk_load_of(work->load, lane->share)));
    return 3 * beside < longer ? SIZE_MAX
                               : (yk_span_size(lane->share) / pieces / work->block + 1) * work->block;
}

/* Windows that shrink go first, to make room for those that grow. */
static yoke_status place_lane(const yk_assignment *work, yk_lane *lane)
{
    const yk_run *run = work->run;
    yoke_device *device = lane->device;
    yoke_status status = run->faults.shortages[device->index] ? clear_device(work, device) : YOKE_OK;
    yk_layout layout;
    yk_lay_out(work, lane, &layout);
    for (int pass = 0; pass < 2; pass++) {
        YK_FOR_USES (use, &run->request) {
            yk_residence *residence = &layout.residences[yk_use_index(&run->request, use)];
            if (status || !residence->changes ||
                (pass == 0 && yk_span_size(residence->bytes) >= yk_window_bytes_on(use->buffer, device)))
                continue;
            status = place_use(work, use, device, &layout);
            residence->changes = false;
        }
    }
    lane->streams = layout.streams;
    lane->overlap_items = overlap_items(work, lane);
    yk_note_room(run, device, lane->fit.room);
    return status ? status : make_room_for_blocks(work, device, &layout);
}

static bool takes_part(const yk_assignment *work, size_t device)
{
    return work->split->shares[device].items || work->split->shares[device].standby;
}

yk_placement_cost yk_cost_of_placement(const yk_assignment *work)
{
    const yk_runner *runner = work->run->runner;
    yk_placement_cost cost = YK_PLACED_AT_ONCE;
    for (size_t i = 0; i < runner->manager->device_count; i++) {
        const yk_lane *lane = &runner->lanes[i];
        if (!takes_part(work, i)) {
            YK_FOR_USES (use, &work->run->request)
                if (yk_is_left_behind(work, use, lane->device))
                    return YK_MOVES_BYTES;
            continue;
        }
        yk_layout layout;
        yk_lay_out(work, lane, &layout);
        if (layout.moves_bytes)
            return YK_MOVES_BYTES;
        if (layout.streams)
            cost = YK_STREAMS;
    }
    return cost;
}

yoke_status yk_place_lanes(const yk_assignment *work, yoke_device **culprit)
{
    yk_runner *runner = work->run->runner;
    yoke_status status = YOKE_OK;
    for (size_t i = 0; !status && i < runner->manager->device_count; i++) {
        *culprit = runner->lanes[i].device;
        if (takes_part(work, i)) {
            status = place_lane(work, &runner->lanes[i]);
            continue;
        }
        YK_FOR_USES (use, &work->run->request)
            if (yk_is_left_behind(work, use, *culprit))
                (void)yk_evict_buffer(use->buffer, *culprit); /* if that fails, the windows stay */
    }
    return status;
}
