#include "run/piece.h"

#include "memory/acquire.h"
#include "memory/host_copy.h"
#include "memory/window.h"
#include "run/faults.h"
#include "run/fit.h"
#include "run/launches.h"
#include "run/merge.h"
#include "run/offer.h"

void yk_lane_open(const yk_assignment *work, yk_lane *lane)
{
    lane->pieces = lane->streamed_pieces = 0;
    if (work->repeated) {
        lane->streams = false;
        lane->overlap_items = SIZE_MAX;
    }
}

void yk_lane_close(const yk_assignment *work, yk_lane *lane)
{
    for (size_t i = 0; lane->streamed_pieces && i < work->run->request.use_count; i++) {
        for (size_t slot = 0; slot < YK_PIECES_IN_FLIGHT; slot++) {
            yk_block_give_back(lane->staging[i][slot]);
            lane->staging[i][slot] = NULL;
        }
    }
}

static size_t staging_size(const yk_assignment *work, const yk_lane *lane, const yk_use *use)
{
    return yk_window_size_for(work->run, use, work->items, lane->fit.piece_items);
}

/* Whether later items lie lower. */
static bool descends(const yk_use *use)
{
    YK_FOR_PATTERNS (pattern, &use->footprint)
        if (pattern->step < 0)
            return true;
    return false;
}

/* The bytes that a new view covers from `bytes` on. */
static yk_span reach_of_view(const yk_use *use, const yoke_device *device, yk_span bytes)
{
    const yoke_buffer *buffer = use->buffer;
    size_t size = yk_largest_window(use, device);
    if (size >= buffer->size)
        return yk_all_bytes(buffer);
    size_t begin = yk_window_span(bytes).begin;
    if (descends(use))
        begin = yk_min(begin, yk_window_span((yk_span){bytes.end - yk_min(bytes.end, size), 0}).begin +
                                  YK_WINDOW_ALIGNMENT);
    return (yk_span){begin, yk_min(begin + size, buffer->size)};
}

/* Of a new view or a staging buffer. */
static size_t size_without_window(const yk_assignment *work, const yk_lane *lane, const yk_use *use)
{
    return yk_works_in_place(use->buffer, lane->device) ? yk_largest_window(use, lane->device)
                                                        : staging_size(work, lane, use);
}

size_t yk_piece_limit(const yk_assignment *work, const yk_lane *lane, yk_span items)
{
    if (work->repeated)
        return yk_span_size(items);
    items.end = items.begin + yk_min(yk_span_size(items), lane->overlap_items);
    yk_span first = {items.begin, yk_min(items.begin + work->block, items.end)};
    YK_FOR_USES (use, &work->run->request) {
        if (yk_is_apart(work, use) || yk_needs_whole(work->run, use, lane->device))
            continue;
        yk_span bytes = yk_use_hull(use, first);
        const yk_window *window = yk_window_for(use, lane->device, bytes);
        if (window)
            items = yk_cover_prefix(&use->footprint, items, work->block, window->bytes);
        else
            items = yk_items_in_window(work, use, items, size_without_window(work, lane, use));
    }
    return yk_max(yk_span_size(items), yk_span_size(first));
}

static yoke_status take_staging(const yk_assignment *work, yk_piece *piece, const yk_use *use, yk_span bytes,
                                yk_place *out)
{
    yk_lane *lane = piece->lane;
    lane->streamed_pieces += !piece->streams;
    piece->streams = true;
    yk_block **slot =
        &lane->staging[yk_use_index(&work->run->request, use)][lane->streamed_pieces % lane->fit.depth];
    yk_span covered = yk_window_span(bytes);
    if (*slot && (*slot)->size < yk_span_size(covered)) {
        yk_block_give_back(*slot);
        *slot = NULL;
    }
    yoke_status status = yk_use_writes(use) ? yk_host_copy_ensure(use->buffer) : YOKE_OK;
    if (use->buffer->use_before)
        yk_host_copy_pin_part(use->buffer, lane->device, bytes);
    if (!status && !*slot)
        status = yk_block_take(lane->device, YK_ON_DEVICE,
                               yk_max(staging_size(work, lane, use), yk_span_size(covered)), 0, slot);
    if (!status)
        *out = yk_place_in_block(*slot, covered.begin);
    return status;
}

static yoke_status make_view(const yk_lane *lane, const yk_use *use, yk_span bytes, yk_window **out)
{
    yoke_status status = yk_host_copy_ensure(use->buffer);
    yk_span reach = yk_span_hull(bytes, reach_of_view(use, lane->device, bytes));
    return status ? status : yk_view_create(use->buffer, lane->device, reach, out);
}

/* A kernel may test a pointer that it does not follow, so that must not be NULL. */
static yoke_status take_placeholder(yk_lane *lane, yk_place *out)
{
    yk_executor *executor = yk_graph_of(lane->device->manager)->executor;
    yoke_status status = YOKE_OK;
    if (!lane->placeholder)
        status = executor->allocate(executor, lane->device, 1, NULL, &lane->placeholder);
    out->start.memory = lane->placeholder;
    return status;
}

static yoke_status find_place(const yk_assignment *work, yk_piece *piece, const yk_use *use, yk_place *out)
{
    const yk_lane *lane = piece->lane;
    if (yk_is_apart(work, use)) {
        *out = yk_place_in_block(yk_partial_of(work->run, lane->device, use), 0);
        return YOKE_OK;
    }
    yk_span bytes = yk_needed_bytes(work->run, use, lane->device, piece->items);
    *out = (yk_place){0};
    if (yk_span_empty(bytes))
        return use->buffer->size ? take_placeholder(piece->lane, out) : YOKE_OK;
    yk_window *window = yk_window_for(use, lane->device, bytes);
    if (!window && !yk_works_in_place(use->buffer, lane->device))
        return take_staging(work, piece, use, bytes, out);
    yoke_status status = window ? YOKE_OK : make_view(lane, use, bytes, &window);
    if (status)
        return status;
    yk_window_use(window);
    *out = yk_place_in_window(window);
    return YOKE_OK;
}

/* The items whose bytes are all there, if only those at the ends lack some, as when a halo is stale. */
static yk_span find_interior(const yk_assignment *work, const yk_piece *piece)
{
    const yk_request *request = &work->run->request;
    yk_span items = piece->items;
    if (!yk_is_asynchronous(piece->lane->device) || request->solo || piece->streams ||
        piece->expected_seconds <
            YK_OVERLAP_LATENCIES * (double)work->lane_count * yk_launch_latency(piece->lane->device))
        return (yk_span){0};
    size_t middle = items.begin + yk_span_size(items) / 2 / work->block * work->block;
    yk_span interior = items;
    YK_FOR_USES (use, request) {
        const yk_window *window = piece->lane->places[yk_use_index(request, use)].window;
        if (!window || !yk_use_needs_contents(use, items))
            continue;
        yk_span held = yk_held_interior(window, yk_use_hull(use, items));
        interior.begin =
            yk_cover_suffix(&use->footprint, (yk_span){interior.begin, middle}, work->block, held).begin;
        interior.end =
            yk_cover_prefix(&use->footprint, (yk_span){middle, interior.end}, work->block, held).end;
    }
    bool pays =
        yk_span_size(interior) < yk_span_size(items) && yk_span_size(interior) > yk_span_size(items) / 2;
    return pays ? interior : (yk_span){0};
}

/* Bytes that all items read come once, before any of the run's own writes could make them travel again. */
static yoke_status acquire_use(const yk_assignment *work, const yk_piece *piece, const yk_use *use)
{
    const yk_place *place = &piece->lane->places[yk_use_index(&work->run->request, use)];
    yoke_status status = YOKE_OK;
    YK_FOR_PATTERNS (pattern, &use->footprint) {
        bool has_come = piece->lane->pieces > 0 && use->whole && pattern->step == 0 &&
                        pattern->modes == YK_MAY_READ && yk_span_covers(pattern->items, work->items);
        if (status || has_come || !place->hazards || !yk_pattern_needs_contents(pattern, piece->items))
            continue;
        yk_stripes bytes = yk_pattern_bytes(pattern, piece->items);
        if (place->holder == YK_HOST)
            status = yk_acquire_beside(&work->run->plan, use->buffer, &bytes);
        else
            status = yk_acquire(&work->run->plan, use->buffer, &bytes, place, 0);
    }
    return status;
}

static yoke_status acquire(const yk_assignment *work, yk_piece *piece)
{
    yk_run *run = work->run;
    yk_lane *lane = piece->lane;
    yoke_status status = YOKE_OK;
    YK_FOR_USES (use, &run->request)
        if (!status)
            status = find_place(work, piece, use, &lane->places[yk_use_index(&run->request, use)]);
    if (status)
        return status;
    piece->interior = find_interior(work, piece);
    yk_plan_overlap(&run->plan, yk_piece_overlaps(piece));
    YK_FOR_USES (use, &run->request)
        if (!status && !yk_is_apart(work, use))
            status = acquire_use(work, piece, use);
    if (!status && run->merge && lane->pieces == 0)
        status = yk_merge_plan_reset(run, lane->device);
    lane->pieces++;
    return status;
}

/* Bytes that cannot be read are another device's fault, and no other lane would fare better. */
static void note_failure(yk_run *run, const yk_piece *piece, yoke_status status)
{
    if (status == YOKE_ERROR_LOST) {
        yk_keep_error(run, status);
        yk_doom(run, piece->items);
    } else {
        yk_fault(run, piece->lane->device, status);
    }
}

yoke_status yk_plan_pieces(const yk_assignment *work, yk_piece *pieces, size_t count)
{
    yk_run *run = work->run;
    for (size_t i = 0; i < count; i++) {
        yoke_status status = acquire(work, &pieces[i]);
        if (!status)
            continue;
        note_failure(run, &pieces[i], status);
        for (size_t other = 0; other < count; other++)
            if (other != i || status != YOKE_ERROR_LOST)
                yk_postpone(run, pieces[other].items);
        return status;
    }
    yoke_status status = YOKE_OK;
    for (size_t i = 0; i < count; i++) {
        if (status)
            yk_postpone(run, pieces[i].items);
        else if ((status = yk_plan_launches(work, &pieces[i])))
            yk_fault(run, pieces[i].lane->device, status);
        if (pieces[i].cold && i + 1 < count) /* the next lane may have to build too */
            yk_graph_submit(yk_run_graph(run), YK_LEAVES);
    }
    return status;
}
