/* A loop over more than fits would, by least recent use, evict each buffer just before it is needed. So a
 * buffer that comes back evicts only windows that have lain idle since its own last use. If that is not
 * enough, it streams, and the loop moves about its excess. */
#include "run/layout.h"

#include "memory/budget.h"
#include "memory/evict.h"
#include "memory/window.h"
#include "run/fit.h"

enum {
    BORDER_PART = 128
};

typedef struct planning {
    const yk_assignment *work;
    const yk_run *run;
    const yk_lane *lane;
    const yoke_device *device;
    bool is_tight;
    yk_layout *layout;
} planning;

bool yk_takes_windows(const yk_assignment *work, const yk_use *use, const yoke_device *device)
{
    return use->buffer->size && !yk_is_apart(work, use) && !yk_works_in_place(use->buffer, device);
}

yk_span yk_covered_items(const yk_assignment *work, const yk_use *use, const yoke_device *device,
                         yk_span items)
{
    yk_span left = items;
    while (!yk_span_empty(left)) {
        yk_span first = {left.begin, yk_min(left.begin + work->block, left.end)};
        yk_span bytes = yk_needed_bytes(work->run, use, device, first);
        const yk_window *window = yk_window_for(use, device, bytes);
        if (!window && !yk_span_empty(bytes))
            break;
        left.begin = yk_cover_prefix(&use->footprint, left, work->block, window ? window->bytes : bytes).end;
    }
    return (yk_span){items.begin, left.begin};
}

static size_t staging_bytes_of(const yk_assignment *work, const yk_lane *lane, const yk_use *use)
{
    if (!yk_takes_windows(work, use, lane->device) || yk_needs_whole(work->run, use, lane->device))
        return 0;
    return yk_window_size_for(work->run, use, work->items, lane->fit.piece_items) * lane->fit.depth;
}

size_t yk_staging_bytes(const yk_assignment *work, const yk_lane *lane)
{
    size_t bytes = 0;
    YK_FOR_USES (use, &work->run->request)
        bytes += staging_bytes_of(work, lane, use);
    return bytes;
}

/* A run that leaves out a grid's border, or a row's last field, is no sub-range. */
static bool spans_buffer(const yk_assignment *work, const yk_use *use)
{
    size_t size = use->buffer->size;
    return yk_span_size(yk_use_hull(use, work->items)) >= size - size / BORDER_PART;
}

/* A balanced split may come back to the device, so there its current bytes are worth keeping. */
bool yk_is_left_behind(const yk_assignment *work, const yk_use *use, const yoke_device *device)
{
    const yk_run *run = work->run;
    return yk_window_bytes_on(use->buffer, device) && !device->failure && !use->whole &&
           use->buffer->size >= YK_LEAST_PARTITIONED && spans_buffer(work, use) && !work->split->trial &&
           (run->runner->manager->split_fixed || yk_use_writes(use)) && !run->request.range.device;
}

static bool is_partitioned(const planning *self, const yk_use *use)
{
    return !yk_needs_whole(self->run, use, self->device) &&
           (use->buffer->size >= YK_LEAST_PARTITIONED || self->is_tight);
}

static yk_span needed_bytes(const planning *self, const yk_use *use, yk_span items)
{
    return yk_needed_bytes(self->run, use, self->device, items);
}

/* Each window after the first repeats a margin. */
static size_t size_of_windows(const planning *self, const yk_use *use, yk_span bytes)
{
    size_t size = yk_span_empty(bytes) ? 0 : yk_span_size(yk_window_span(bytes));
    size_t largest = yk_largest_window(use, self->device);
    if (size <= largest)
        return size;
    return size + (size / largest + 2) * yk_window_size_for(self->run, use, self->work->items, 0);
}

static size_t present_size(const planning *self, const yk_use *use)
{
    return yk_window_bytes_on(use->buffer, self->device);
}

static bool is_covered(const planning *self, const yk_use *use, yk_span items)
{
    if (yk_needs_whole(self->run, use, self->device))
        return yk_window_for(use, self->device, yk_all_bytes(use->buffer));
    return yk_covered_items(self->work, use, self->device, items).end == items.end;
}

/* Windows are kept while they cover the share and are not much larger. */
static bool suits(const planning *self, const yk_use *use)
{
    if (!is_covered(self, use, self->lane->share))
        return false;
    size_t needed = size_of_windows(self, use, needed_bytes(self, use, self->lane->share));
    return present_size(self, use) <= needed + needed / YK_WINDOW_WASTE || !is_partitioned(self, use) ||
           !spans_buffer(self->work, use) || self->work->split->trial || yk_span_empty(self->lane->share);
}

/* Leaves slack for the split to shift, or for the next sub-range. */
static yk_span generous_bytes(const planning *self, const yk_use *use)
{
    const yoke_buffer *buffer = use->buffer;
    yk_span needed = needed_bytes(self, use, self->lane->share);
    yk_span bytes = needed;
    if (!spans_buffer(self->work, use))
        YK_FOR_WINDOWS (window, buffer, self->device)
            bytes = yk_span_hull(bytes, yk_span_overlap(window->bytes, yk_all_bytes(buffer)));
    if (!is_partitioned(self, use) || self->work->lane_count == 1)
        bytes = yk_all_bytes(buffer);
    else if (!self->is_tight || !spans_buffer(self->work, use))
        bytes = yk_span_widen(bytes, yk_span_size(bytes) / YK_WINDOW_SLACK, buffer->size);
    return yk_span_size(yk_window_span(bytes)) <= yk_largest_window(use, self->device) ? bytes : needed;
}

/* Both return the bytes that the run's windows then take. */
static size_t lay_out_generously(const planning *self)
{
    size_t total = 0;
    YK_FOR_USES (use, &self->run->request) {
        yk_residence *residence = &self->layout->residences[yk_use_index(&self->run->request, use)];
        *residence = (yk_residence){.items = self->lane->share};
        if (!yk_takes_windows(self->work, use, self->device))
            continue;
        residence->changes = !suits(self, use);
        residence->spares_others = !spans_buffer(self->work, use);
        if (residence->changes)
            residence->bytes = generous_bytes(self, use);
        total += size_of_windows(self, use, residence->bytes);
        if (!residence->changes ||
            (residence->spares_others && use->buffer->size > yk_largest_window(use, self->device)))
            total += present_size(self, use);
    }
    return total;
}

static size_t reside_exactly(const planning *self, const yk_use *use, yk_span items)
{
    yk_residence *residence = &self->layout->residences[yk_use_index(&self->run->request, use)];
    *residence = (yk_residence){.items = items, .bytes = needed_bytes(self, use, items)};
    size_t size = size_of_windows(self, use, residence->bytes);
    residence->changes = !is_covered(self, use, items) || present_size(self, use) > size;
    return size;
}

static size_t lay_out_exactly(const planning *self)
{
    size_t total = 0;
    YK_FOR_USES (use, &self->run->request)
        if (yk_takes_windows(self->work, use, self->device))
            total += reside_exactly(self, use, self->lane->share);
    return total;
}

/* The start of the share stays, as far as `room` goes. What is there is kept if it comes near that, as a
 * change moves all of it. */
static size_t reside_partly(const planning *self, const yk_use *use, size_t room)
{
    yk_span share = self->lane->share;
    size_t overhead = size_of_windows(self, use, (yk_span){0, room}) - room;
    size_t count = yk_span_size(yk_items_in_window(self->work, use, share, room - yk_min(overhead, room)));
    yk_span covered = yk_covered_items(self->work, use, self->device, share);
    if (present_size(self, use) <= room && yk_span_size(covered) >= count - count / YK_WINDOW_SLACK) {
        self->layout->residences[yk_use_index(&self->run->request, use)] = (yk_residence){.items = covered};
        return present_size(self, use);
    }
    return reside_exactly(self, use, (yk_span){share.begin, share.begin + count});
}

/* Buffers that are there already come first. */
static void lay_out_streaming(const planning *self, size_t room)
{
    for (int pass = 0; pass < 2; pass++) {
        YK_FOR_USES (use, &self->run->request) {
            if (!yk_takes_windows(self->work, use, self->device) ||
                yk_needs_whole(self->run, use, self->device) ||
                is_covered(self, use, self->lane->share) != (pass == 0))
                continue;
            size_t size = reside_exactly(self, use, self->lane->share);
            if (size > room) {
                size = reside_partly(self, use, room);
                self->layout->block_bytes += staging_bytes_of(self->work, self->lane, use);
            }
            room -= yk_min(size, room);
        }
    }
    self->layout->streams = true;
}

static size_t partial_bytes(const planning *self)
{
    size_t bytes = 0;
    YK_FOR_USES (use, &self->run->request)
        bytes += yk_is_apart(self->work, use) ? use->buffer->size : 0;
    return bytes;
}

static uint64_t find_idle_since(const planning *self)
{
    uint64_t since = 0;
    YK_FOR_USES (use, &self->run->request)
        if (self->layout->residences[yk_use_index(&self->run->request, use)].changes)
            since = yk_max(since, use->buffer->use_before ? use->buffer->use_before : UINT64_MAX);
    return self->run->faults.shortages[self->device->index] ? UINT64_MAX : since;
}

static size_t room_without_thrashing(const planning *self)
{
    size_t room = yk_budget_idle(self->device) + yk_evictable_bytes(self->device, self->layout->idle_since);
    YK_FOR_USES (use, &self->run->request)
        room += present_size(self, use);
    return yk_min(room, self->lane->fit.room);
}

static bool moves_bytes(const planning *self)
{
    size_t added = 0;
    YK_FOR_USES (use, &self->run->request) {
        const yk_residence *residence = &self->layout->residences[yk_use_index(&self->run->request, use)];
        if (residence->changes && (present_size(self, use) || yk_windows_are_exhausted(use->buffer)))
            return true;
        added += residence->changes ? size_of_windows(self, use, residence->bytes) : 0;
    }
    return added > yk_budget_unused(self->device) ||
           added + self->layout->block_bytes > yk_budget_idle(self->device) ||
           self->run->faults.shortages[self->device->index];
}

void yk_lay_out(const yk_assignment *work, const yk_lane *lane, yk_layout *out)
{
    planning self = {work, work->run, lane, lane->device, yk_budget_is_tight(lane->device), out};
    out->block_bytes = partial_bytes(&self);
    out->streams = false;
    size_t total = lay_out_generously(&self) + out->block_bytes;
    out->idle_since = find_idle_since(&self);
    bool is_settled = !out->idle_since && out->block_bytes <= yk_budget_idle(lane->device);
    size_t room = is_settled ? SIZE_MAX : room_without_thrashing(&self);
    if (total > room)
        total = lay_out_exactly(&self) + out->block_bytes;
    /* Streaming needs memory too, which must be evicted in any case. */
    size_t least = lane->fit.whole_bytes + yk_staging_bytes(work, lane) * (total > room);
    if (total > yk_max(room, yk_min(least, lane->fit.room)))
        lay_out_streaming(&self, room - yk_min(least, room));
    out->moves_bytes = !is_settled && moves_bytes(&self);
}
