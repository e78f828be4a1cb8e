#include "run/round.h"

#include <math.h>

#include "base/clock.h"
#include "memory/rows.h"
#include "run/haul.h"
#include "run/lane.h"
#include "run/merge.h"
#include "run/pending.h"
#include "run/place.h"
#include "run/plan.h"
#include "run/prepare.h"
#include "run/recovery.h"
#include "run/repeat.h"

/* A longer launch is worth waiting for and measuring. A driver for a CPU may block in enqueue. */
static const double LONGEST_DEFERRED_SECONDS = 4e-3;
static const double LONGEST_BLOCKING_SECONDS = 200e-6;

/* Measuring empties the queue. That costs a tiny launch dearly, so tiny ones count for less towards the next
 * measurement or trial. */
static const double TINY_SECONDS = 100e-6;
static const double TINY_WEIGHT = 1.0 / 16;
static const double REMEASURE_SECONDS = 5e-3;
enum {
    REMEASURE_RUNS = 4
};

static yoke_status check_inputs(const yk_run *run)
{
    YK_FOR_USES (use, run->request) {
        yk_span rows =
            use->everywhere && !use->writes ? yk_all_rows(use->buffer) : yk_own_rows(use, run->items);
        yoke_status status = yk_row_map_reserve(&use->buffer->holders);
        if (!status && use->reads)
            status = yk_rows_check_present(use->buffer, yk_span_widen(rows, use->halo, use->buffer->rows));
        if (status)
            return status;
    }
    return YOKE_OK;
}

static bool fits_in_one_launch(const yk_run *run)
{
    const yk_lane *lane = run->active[0];
    if (run->lane_count > 1 || yk_span_size(run->items) > yk_min(lane->fit.capacity, lane->fit.view_items))
        return false;
    YK_FOR_USES (use, run->request)
        if (use->buffer->wrapped)
            return false;
    return !run->begun && !run->todo_count && !run->cause.status;
}

/* Whether to launch and return. A trace wants the time of every launch. */
static bool suits_deferring(const yk_run *run)
{
    const yk_plan *plan = yk_plan_of(run);
    const yk_history *history = run->history;
    if (run->waiting == YK_WAIT || run->manager->trace || !fits_in_one_launch(run))
        return false;
    const yoke_device *device = run->active[0]->device;
    if (history->balancer->workers[device->index].overran)
        return false;
    bool may_block = run->waiting == YK_DEFER_OR_WAIT;
    if (run->request->range.device && may_block)
        return true;
    bool due = history->unmeasured_runs >= REMEASURE_RUNS && history->unmeasured_seconds >= REMEASURE_SECONDS;
    double longest =
        may_block || device->traits.discrete ? LONGEST_DEFERRED_SECONDS : LONGEST_BLOCKING_SECONDS;
    return !due && plan->trial == SIZE_MAX && !plan->shares[device->index].probing && plan->seconds < longest;
}

static void reset_lane(yk_lane *lane)
{
    lane->failure = YOKE_OK;
    lane->spoiled = false;
    lane->finished_count = lane->items = lane->launches = lane->timed_pieces = 0;
    lane->kernel_seconds = lane->busy_seconds = lane->last_end = 0;
    lane->timed = (yk_timing){0};
}

static void prepare_lanes(yk_run *run)
{
    for (size_t i = 0; i < run->lane_count; i++) {
        yoke_status status = yk_lane_prepare(run, run->active[i]);
        if (status)
            yk_lane_fail(run, i, status);
    }
    yk_note_homes(run);
}

/* The caller's thread, which needs no waking, takes the largest share. */
static void drive_lane(void *context, size_t index)
{
    yk_run *run = context;
    size_t largest = 0;
    for (size_t i = 1; i < run->lane_count; i++)
        if (yk_span_size(run->active[i]->share) > yk_span_size(run->active[largest]->share))
            largest = i;
    yk_lane_drive(run, index == 0 ? largest : index == largest ? 0 : index);
}

/* The pieces count as one launch, and a first small one tells the fixed cost. But a driver that compiles for
 * one device may stall its others, so then only the fastest piece is believed. */
static void teach_balancer(const yk_run *run, const yk_lane *lane)
{
    yoke_balancer *balancer = run->history->balancer;
    size_t worker = lane->device->index;
    const yk_model *model = &balancer->workers[worker].model;
    balancer->workers[worker].launched |= lane->launches > 0;
    if (!lane->timed_pieces || (run->repeated && lane->timed.seconds < 4 * yk_plan_of(run)->seconds))
        return;
    yk_timing all = lane->timed;
    all.seconds = fmax(all.seconds - (double)(lane->timed_pieces - 1) * model->latency, all.seconds / 2);
    if (run->compiled && run->lane_count > 1)
        all = lane->fastest;
    else if (!model->classes && lane->first.items < all.items / 16)
        yk_balancer_observe(balancer, worker, lane->first.items, lane->first.seconds);
    yk_balancer_observe(balancer, worker, all.items, all.seconds);
}

static void count_lane(const yk_run *run, const yk_lane *lane, double seconds)
{
    yoke_kernel_stats *stats = &run->history->stats[lane->device->index];
    stats->launches += lane->launches;
    stats->items += lane->items;
    stats->kernel_seconds += lane->kernel_seconds;
    stats->idle_seconds += run->deferred ? 0 : fmax(seconds - lane->busy_seconds, 0);
    if (yk_log_wanted(&run->manager->logger, YK_LOG_BALANCE))
        yk_log(&run->manager->logger, YK_LOG_BALANCE,
               "kernel \"%s\" on %zu (%s): %zu items planned, %zu done in %ld us", run->request->kernel->name,
               lane->device->index, lane->device->name, yk_span_size(lane->share), lane->items,
               lround(lane->kernel_seconds * 1e6));
}

static void conclude(yk_run *run, double seconds)
{
    yk_history *history = run->history;
    double busiest = 0;
    history->went_as_planned = true;
    for (size_t i = 0; i < run->lane_count; i++) {
        yk_lane *lane = run->active[i];
        teach_balancer(run, lane);
        count_lane(run, lane, seconds);
        busiest = fmax(busiest, lane->busy_seconds);
        history->went_as_planned &= lane->items >= yk_span_size(lane->share) / 10 * 9;
        run->took_part |= lane->items ? yk_device_bit(lane->device) : 0;
        if (lane->failure)
            yk_draw_consequences(run, lane);
    }
    double counted = run->deferred && seconds < TINY_SECONDS ? TINY_WEIGHT * seconds : seconds;
    yk_balancer_conclude(history->balancer, counted, busiest);
    history->unmeasured_runs = run->deferred ? history->unmeasured_runs + 1 : 0;
    history->unmeasured_seconds = run->deferred ? history->unmeasured_seconds + counted : 0;
    yk_history_add_time(history, seconds);
}

static void execute(yk_run *run)
{
    double start = run->deferred ? 0 : yk_now();
    for (size_t i = 0; i < run->lane_count; i++)
        reset_lane(run->active[i]);
    run->compiled = false;
    if (!run->repeated)
        prepare_lanes(run);
    run->schedule.start = start;
    yk_parallel(run->manager->threads, run->lane_count, drive_lane, run);
    for (size_t i = 0; run->merges_apart && i < run->lane_count; i++)
        yk_partials_close(run, run->active[i]);
    if (run->lane_count < run->manager->device_count && !run->deferred && !run->repeated && !run->todo_count)
        yk_release_idle_windows(run);
    double seconds = run->deferred ? yk_plan_of(run)->seconds : yk_now() - start;
    conclude(run, seconds);
    yk_review_repeat(run, seconds);
}

static yoke_status plan_with_scouting(yk_run *run)
{
    yoke_status status = yk_plan_round(run);
    if (status || run->begun || run->cause.status || run->waiting == YK_DEFER_OR_DECLINE)
        return status;
    yk_span scouted = yk_scouting_items(run);
    if (scouted.end == run->items.end)
        return YOKE_OK;
    yk_postpone(run, (yk_span){scouted.end, run->items.end});
    run->items = scouted;
    return yk_plan_round(run);
}

yoke_status yk_run_round(yk_run *run)
{
    if (run->waiting == YK_WAIT)
        yk_turn_settle(run->manager->turn);
    run->repeated = yk_repeat_plan(run);
    yoke_status status = run->repeated ? YOKE_OK : check_inputs(run);
    if (!status && !run->repeated)
        status = plan_with_scouting(run);
    if (status)
        return status;
    run->deferred = suits_deferring(run);
    run->declined = !run->deferred && run->waiting == YK_DEFER_OR_DECLINE && !run->begun;
    if (run->declined && !run->repeated)
        yk_balancer_retract(run->history->balancer);
    if (run->declined)
        return YOKE_OK;
    if (!run->deferred || run->pending->device != run->active[0]->device)
        yk_turn_settle(run->manager->turn);
    execute(run);
    return YOKE_OK;
}
