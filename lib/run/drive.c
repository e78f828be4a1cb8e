#include "run/drive.h"

#include <math.h>
#include <stdlib.h>

#include "balance/schedule.h"
#include "memory/budget.h"
#include "run/account.h"
#include "run/faults.h"
#include "run/layout.h"
#include "run/piece.h"

/* A primitive's items vary in size, so its model would only mislead. */
static double expected_seconds(const yk_assignment *work, const yk_share *share, size_t items)
{
    return work->run->caller == YK_PRIMITIVE ? 0 : yk_line_at(share->line, (double)items);
}

static void take_piece(const yk_assignment *work, yk_lane *lane, yk_span *left, yk_piece *out)
{
    const yk_share *share = &work->split->shares[lane->device->index];
    yk_span items = *left;
    if (share->most_items < yk_load_of(work->load, items)) {
        size_t most =
            yk_item_at(work->load, yk_position_of(work->load, items.begin) + share->most_items) - items.begin;
        items.end = yk_min(items.begin + yk_max(most / work->block, 1) * work->block, items.end);
    }
    items.end = items.begin + yk_piece_limit(work, lane, items);
    left->begin = items.end;
    double seconds = expected_seconds(work, share, yk_load_of(work->load, items));
    *out = (yk_piece){lane, items, .expected_seconds = seconds};
}

static bool keep_flight_bounded(yk_graph *graph)
{
    size_t most = yk_most_in_flight(graph->manager);
    yk_graph_submit(graph, YK_LEAVES);
    return yk_graph_in_flight(graph) < most || yk_graph_wait(graph, graph->added - most / 2);
}

void yk_drive_shares(const yk_assignment *work)
{
    yk_span left[YK_MAX_DEVICES];
    for (size_t i = 0; i < work->lane_count; i++)
        left[i] = work->lanes[i]->share;
    for (bool has_more = true; has_more;) {
        yk_piece pieces[YK_MAX_DEVICES];
        size_t count = 0;
        has_more = false;
        for (size_t i = 0; i < work->lane_count; i++) {
            if (!yk_span_empty(left[i]))
                take_piece(work, work->lanes[i], &left[i], &pieces[count++]);
            has_more |= !yk_span_empty(left[i]);
        }
        if (yk_plan_pieces(work, pieces, count) ||
            (has_more && !keep_flight_bounded(yk_run_graph(work->run))))
            break;
    }
    for (size_t i = 0; i < work->lane_count; i++)
        if (!yk_span_empty(left[i]))
            yk_postpone(work->run, left[i]);
}

/* A lane's pieces in flight, oldest first. */
typedef struct flight {
    yk_piece pieces[YK_PIECES_IN_FLIGHT];
    size_t count;
    bool may_steal;
    double free_at;
} flight;

typedef struct supervisor {
    const yk_assignment *work;
    yk_graph *graph;
    yk_schedule *schedule;
    flight flights[];
} supervisor;

/* Stolen items may have to stream, which takes memory that nobody has made room for. */
static bool may_steal(const yk_assignment *work, const yk_lane *lane)
{
    bool is_covered = true;
    YK_FOR_USES (use, &work->run->request)
        is_covered &= !yk_takes_windows(work, use, lane->device) ||
                      yk_covered_items(work, use, lane->device, work->items).end == work->items.end;
    return is_covered || lane->streams || yk_staging_bytes(work, lane) <= yk_budget_idle(lane->device);
}

/* Only pieces with transfers gain from following each other closely. Any other waits for what the last
 * teaches. */
static bool has_room(const yk_lane *lane, const flight *in_flight)
{
    if (in_flight->count == 0)
        return true;
    const yk_piece *latest = &in_flight->pieces[in_flight->count - 1];
    return in_flight->count < lane->fit.depth && (latest->streams || lane->overlap_items != SIZE_MAX);
}

/* The schedule deals in positions. Those in the middle of a heavy unit have no items, and are done at once.
 */
static bool take_next(const supervisor *self, yk_lane *lane, bool may_steal, double now, yk_piece *out)
{
    const yk_assignment *work = self->work;
    size_t worker = lane->device->index;
    for (yk_span left; !yk_span_empty(left = yk_schedule_left(self->schedule, worker, may_steal, now));) {
        yk_span items = yk_items_at(work->load, left);
        size_t end = left.end;
        if (!yk_span_empty(items))
            end = yk_position_of(work->load, items.begin + yk_piece_limit(work, lane, items));
        *out = (yk_piece){.lane = lane};
        yk_span taken = yk_schedule_take(self->schedule, worker, end > left.begin ? end - left.begin : 1, now,
                                         &out->expected_seconds);
        out->items = yk_items_at(work->load, taken);
        out->positions = yk_span_size(taken);
        if (!yk_span_empty(out->items))
            return true;
        yk_schedule_done(self->schedule, worker, &(yk_timing){.items = out->positions, .cold = true});
    }
    return false;
}

/* Plans at most one piece for each lane. Returns how many, or SIZE_MAX on failure. */
static size_t hand_out(supervisor *self)
{
    const yk_assignment *work = self->work;
    yk_piece pieces[YK_MAX_DEVICES];
    flight *owners[YK_MAX_DEVICES];
    size_t count = 0;
    double now = yk_graph_now(self->graph);
    for (size_t i = 0; i < work->lane_count; i++) {
        yk_lane *lane = work->lanes[i];
        flight *in_flight = &self->flights[i];
        if (!has_room(lane, in_flight) || !take_next(self, lane, in_flight->may_steal, now, &pieces[count]))
            continue;
        in_flight->free_at = in_flight->count ? in_flight->free_at : now;
        owners[count++] = in_flight;
    }
    if (yk_plan_pieces(work, pieces, count) != YOKE_OK)
        return SIZE_MAX;
    for (size_t i = 0; i < count; i++)
        owners[i]->pieces[owners[i]->count++] = pieces[i];
    return count;
}

/* False if the piece has failed. */
static bool report_oldest(supervisor *self, flight *in_flight)
{
    const yk_piece *piece = &in_flight->pieces[0];
    if (piece->last->result != YK_GOOD)
        return false;
    yk_timing timing = {.items = piece->positions, .cold = piece->cold};
    yk_time_piece(&timing, piece->first_launch->started, piece->last_launch, &in_flight->free_at);
    yk_schedule_done(self->schedule, piece->lane->device->index, &timing);
    in_flight->count--;
    for (size_t i = 0; i < in_flight->count; i++)
        in_flight->pieces[i] = in_flight->pieces[i + 1];
    return true;
}

/* A lone device's pieces can be left to this thread. With others, it must stay free to hand out theirs. False
 * once none is in flight, or one has failed. */
static bool await_pieces(supervisor *self)
{
    const yk_assignment *work = self->work;
    yk_command *awaited[YK_MAX_DEVICES];
    size_t count = 0;
    uint64_t held_from = UINT64_MAX;
    for (const flight *it = self->flights; it < self->flights + work->lane_count; it++) {
        if (it->count == 0)
            continue;
        awaited[count++] = it->pieces[0].last;
        held_from = yk_min(held_from, it->pieces[0].first_launch->number);
    }
    if (count == 0)
        return false;
    yk_role role = work->lane_count == 1 && work->lanes[0]->fit.depth == 1 ? YK_WORKS : YK_LEAVES;
    double deadline = count < work->lane_count
                          ? yk_schedule_next_look(self->schedule, yk_graph_now(self->graph))
                          : INFINITY;
    yk_graph_submit(self->graph, YK_WORKS);
    bool is_sound = yk_graph_retire(self->graph, held_from - 1);
    self->graph->executor->wait(self->graph->executor, awaited, count, deadline, role);
    for (flight *it = self->flights; it < self->flights + work->lane_count; it++)
        while (is_sound && it->count && yk_is_done(it->pieces[0].last))
            is_sound = report_oldest(self, it);
    return is_sound;
}

static void supervise(supervisor *self)
{
    const yk_assignment *work = self->work;
    for (size_t i = 0; i < work->lane_count; i++)
        self->flights[i] = (flight){.may_steal = may_steal(work, work->lanes[i])};
    size_t planned = 0;
    do
        planned = hand_out(self);
    while (planned != SIZE_MAX && (planned > 0 || await_pieces(self)));
    for (size_t i = 0; i < work->lane_count; i++) {
        yk_span left = yk_schedule_left(self->schedule, work->lanes[i]->device->index, false, 0);
        yk_postpone(work->run, yk_items_at(work->load, left));
    }
}

void yk_drive_adaptively(const yk_assignment *work)
{
    yk_graph *graph = yk_run_graph(work->run);
    yk_schedule *schedule =
        yk_schedule_create(work->run->history->balancer, work->items.begin, yk_graph_now(graph));
    supervisor *self = malloc(sizeof *self + work->lane_count * sizeof *self->flights);
    if (schedule && self) {
        *self = (supervisor){work, graph, schedule};
        supervise(self);
    } else {
        yk_drive_shares(work);
    }
    free(schedule);
    free(self);
}
