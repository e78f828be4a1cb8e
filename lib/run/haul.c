/* A move is paid once and may serve many runs. Nobody knows how many, so rows that have lain still for n runs
 * are expected to lie still for n more: they move once the time lost by staying has come to equal the move.
 */
#include "run/haul.h"

#include <math.h>

#include "memory/transfer.h"

enum {
    LONG_QUIET = 64,
    MAX_PATIENCE = 1 << 20
};

static double share_of_move(const yoke_buffer *buffer)
{
    return buffer->wrapped ? 1 : (double)buffer->habit.patience / (double)yk_max(buffer->habit.quiet_runs, 1);
}

static void price_whole(const yk_use *use, const yoke_device *device, yk_offer *offer)
{
    const yoke_buffer *buffer = use->buffer;
    double seconds =
        use->reads || !use->scatters ? yk_buffer_move_seconds(buffer, yk_all_rows(buffer), device) : 0;
    offer->now.setup += seconds;
    offer->haul.setup += seconds * (use->writes ? 1 : share_of_move(buffer));
}

/* What an item costs a device that lacks its rows, going by the rows that it lacks now. */
static void price_cut(const yk_run *run, const yk_use *use, const yoke_device *device, yk_offer *offer)
{
    const yoke_buffer *buffer = use->buffer;
    yk_span rows = yk_own_rows(use, run->items);
    size_t missing = 0;
    double seconds = use->reads ? yk_buffer_move_cost(buffer, rows, device, &missing) : 0;
    if (!missing)
        return;
    double count = (double)yk_span_size(run->items);
    double items = count * (double)missing / (double)yk_span_size(rows);
    offer->now.held = fmin(offer->now.held, count - items);
    offer->now.move += seconds / items;
    offer->haul.move += seconds / items * share_of_move(buffer);
    if (use->writes && !buffer->wrapped && buffer->habit.quiet_runs > 0)
        offer->toll += seconds / items * share_of_move(buffer);
}

static void price_streaming(const yk_run *run, const yk_lane *lane, yk_offer *offer)
{
    double streamed = 0;
    double returned = 0;
    YK_FOR_USES (use, run->request) {
        if (use->everywhere || yk_works_in_place(use->buffer, lane->device))
            continue;
        streamed += yk_bytes_per_item(use);
        returned += use->writes && use->buffer->wrapped ? yk_bytes_per_item(use) : 0;
    }
    double seconds_per_byte = yk_memory_on(lane->device)->seconds_per_byte;
    if (lane->fit.capacity < yk_span_size(run->items)) {
        offer->now.capacity = (double)lane->fit.capacity;
        offer->now.overflow = fmax(streamed * seconds_per_byte - offer->haul.move, 0);
    }
    if (returned > 0) { /* a wrapped array takes its rows back after every run */
        offer->now.held = 0;
        offer->now.move += returned * seconds_per_byte;
        offer->haul.move += returned * seconds_per_byte;
    }
}

/* The largest stretched input that earlier runs have placed. */
static const yk_use *anchor_of(const yk_request *request)
{
    const yk_use *anchor = NULL;
    YK_FOR_USES (use, request)
        if (!use->everywhere && use->reads && use->buffer->habit.placed &&
            (!anchor || yk_buffer_bytes(use->buffer) > yk_buffer_bytes(anchor->buffer)))
            anchor = use;
    return anchor;
}

void yk_price_haul(const yk_run *run, const yk_lane *lane, yk_offer *offer)
{
    const yoke_device *device = lane->device;
    offer->haul = offer->now = (yk_haul){.held = (double)yk_span_size(run->items)};
    offer->toll = 0;
    YK_FOR_USES (use, run->request) {
        if (use->everywhere)
            price_whole(use, device, offer);
        else
            price_cut(run, use, device, offer);
    }
    price_streaming(run, lane, offer);
    offer->haul.held = offer->now.held;
    offer->haul.capacity = offer->now.capacity;
    offer->haul.overflow = offer->now.overflow;
    const yk_use *anchor = anchor_of(run->request);
    yk_span home = anchor ? anchor->buffer->windows[device->index].home : (yk_span){0};
    offer->present =
        yk_span_empty(home) ? 0 : yk_span_size(yk_span_overlap(yk_items_of(anchor, home), run->items));
}

/* Kernels that pull the same rows to and fro make each other ever more reluctant. */
static void note_move(yk_habit *habit, const void *kernel)
{
    if (habit->quiet_runs >= LONG_QUIET * habit->patience)
        habit->patience = 1;
    else if (habit->mover && habit->mover != kernel)
        habit->patience = yk_min(4 * habit->patience, MAX_PATIENCE);
    habit->mover = kernel;
    habit->quiet_runs = 0;
}

static yk_span home_for(const yk_run *run, const yk_use *use, const yk_lane *lane)
{
    if (yk_span_empty(lane->share))
        return lane->share;
    if (use->everywhere)
        return yk_all_rows(use->buffer);
    bool alone = run->lane_count == 1 && yk_span_covers(lane->resident, lane->share);
    return alone && use->buffer->windows[lane->device->index].memory
               ? use->buffer->windows[lane->device->index].rows
               : yk_own_rows(use, lane->share);
}

static void note_homes_of(const yk_run *run, const yk_use *use)
{
    yoke_buffer *buffer = use->buffer;
    size_t moved = 0;
    for (size_t i = 0; i < run->manager->device_count; i++) {
        yk_span *home = &buffer->windows[i].home;
        yk_span next = home_for(run, use, &run->lanes[i]);
        if (!yk_works_in_place(buffer, run->lanes[i].device))
            moved +=
                yk_span_size(next) + yk_span_size(*home) - 2 * yk_span_size(yk_span_overlap(next, *home));
        *home = next;
    }
    if (buffer->habit.placed && !use->everywhere && moved > buffer->rows / 64)
        note_move(&buffer->habit, run->request->kernel);
    buffer->habit.quiet_runs = use->everywhere && use->writes ? 0 : buffer->habit.quiet_runs + 1;
    buffer->habit.placed = true;
}

void yk_note_homes(const yk_run *run)
{
    if (run->history->balancer->plan.trial != SIZE_MAX)
        return;
    YK_FOR_USES (use, run->request)
        note_homes_of(run, use);
}
