#include "run/plan.h"

#include <math.h>

#include "memory/homes.h"
#include "memory/rows.h"
#include "program/launch.h"
#include "run/fit.h"
#include "run/haul.h"

enum {
    LEAST_BLOCKS = 32,       /* for each device, so that shares can be cut finely */
    FIRST_PIECE_PART = 4096, /* a probe is small enough for a device 1,000 times slower than hoped */
    GPU_ITEMS_PER_UNIT = 1024,
    SCOUTED_PART = 16,
    HOPELESS_RATIO = 500
};

static const double LONGEST_LAUNCH_SECONDS = 0.25; /* display watchdogs fire after about 2 s */

static yk_holders fitting_devices(yk_run *run, yk_holders among, yoke_status *status)
{
    yk_holders fitting = 0;
    for (size_t i = 0; i < run->manager->device_count; i++) {
        yoke_status unfit = among >> i & 1 ? yk_fit_lane(run, &run->lanes[i]) : YOKE_OK;
        *status = unfit ? unfit : *status;
        fitting |= (among >> i & 1) && !unfit ? (yk_holders)1 << i : 0;
    }
    return fitting;
}

/* A device out of service is used only where no other can be. */
static yoke_status find_usable(yk_run *run, yk_holders *usable)
{
    const yoke_device *pinned = run->request->range.device;
    yk_holders allowed = (pinned ? yk_device_bit(pinned) : YK_DEVICES) & ~run->excluded;
    yk_holders working = yk_working_devices(run->manager);
    yoke_status status = YOKE_OK;
    *usable = fitting_devices(run, allowed & working, &status);
    if (!*usable)
        *usable = fitting_devices(run, allowed & ~working, &status);
    if (*usable)
        return YOKE_OK;
    return status ? status : yk_fail(YOKE_ERROR_NO_DEVICE, "no device is left to run it");
}

/* Cuts fall on the devices' own work-groups too, where the items and the memory are enough for that. */
static size_t choose_block(const yk_run *run, yk_holders usable)
{
    const yk_request *request = run->request;
    size_t count = yk_span_size(run->items);
    size_t devices = (size_t)__builtin_popcountll(usable);
    size_t limit = devices > 1 ? count / LEAST_BLOCKS / devices : count;
    size_t granule = 1;
    for (size_t i = 0; i < run->manager->device_count; i++) {
        if (!(usable >> i & 1))
            continue;
        const yk_lane *lane = &run->lanes[i];
        limit = yk_min(limit, yk_min(lane->fit.piece_items, lane->fit.view_items));
        granule = yk_common_multiple(
            granule, yk_launch_granule(request->kernel, lane->device, &request->range), SIZE_MAX);
    }
    while (granule > 1 && yk_common_multiple(request->block, granule, SIZE_MAX) > limit)
        granule = granule & (granule - 1) ? granule & (granule - 1) : granule / 2;
    return yk_min(yk_common_multiple(request->block, granule, SIZE_MAX), count);
}

/* Enough to keep every compute unit busy. */
static size_t least_items(const yk_run *run, const yoke_device *device, size_t block)
{
    const yk_traits *traits = &device->traits;
    if (traits->cpu || traits->serial)
        return block * traits->compute_units;
    return yk_max(block, traits->compute_units * GPU_ITEMS_PER_UNIT / run->request->breadth);
}

static void make_offers(yk_run *run, yk_holders usable, yk_plan *plan)
{
    bool has_choice = (usable & (usable - 1)) != 0 && !run->manager->split_fixed;
    for (size_t i = 0; i < run->manager->device_count; i++) {
        const yk_lane *lane = &run->lanes[i];
        yk_offer *offer = &plan->offers[i];
        run->history->balancer->workers[i].model.breadth = (double)run->request->breadth;
        *offer = (yk_offer){.usable = usable >> i & 1, .power = lane->device->traits.power};
        if (!offer->usable)
            continue;
        offer->weak = has_choice && yk_seems_weak(lane->device, usable);
        offer->least = least_items(run, lane->device, plan->block);
        if (has_choice || run->waiting == YK_DEFER_OR_DECLINE)
            yk_price_haul(run, lane, offer);
    }
}

static yk_course course_for(const yk_run *run, const yk_lane *lane)
{
    const yk_plan *plan = yk_plan_of(run);
    size_t index = lane->device->index;
    const yk_offer *offer = &plan->offers[index];
    const yk_share *share = &plan->shares[index];
    yk_course course = {.left = lane->share, .least = offer->least, .line = share->line};
    course.line.fixed = run->history->balancer->workers[index].model.latency;
    double held = share->items ? fmin(offer->now.held / (double)share->items, 1) : 1;
    if (course.line.rate > 0) {
        double fixed_per_item =
            share->items ? fmax(share->line.fixed - course.line.fixed, 0) / (double)share->items : 0;
        course.line.rate += fixed_per_item + (1 - held) * offer->now.move;
    }
    course.steal_cost = held * offer->now.move;
    course.steal_toll = offer->toll;
    course.proven = plan->steady && run->history->went_as_planned;
    bool has_watchdog = !lane->device->traits.cpu && !lane->device->traits.serial;
    course.longest_piece = has_watchdog ? LONGEST_LAUNCH_SECONDS : 0;
    bool scouting = run->items.end < run->request->items.end && !run->begun;
    bool probing = share->probing && !run->request->range.device;
    bool overran = has_watchdog && run->history->balancer->workers[index].overran;
    if (overran || (probing && (run->schedule.stealing || has_watchdog || scouting)))
        course.probe =
            index == plan->trial ? share->items : yk_max(offer->least, plan->count / FIRST_PIECE_PART);
    return course;
}

static void open_lanes(yk_run *run)
{
    const yk_plan *plan = yk_plan_of(run);
    size_t next = run->items.begin;
    run->lane_count = 0;
    for (size_t i = 0; i < run->manager->device_count; i++) {
        yk_lane *lane = &run->lanes[i];
        lane->share = (yk_span){next, next + plan->shares[i].items};
        next = lane->share.end;
        if (plan->shares[i].items || plan->shares[i].standby)
            run->active[run->lane_count++] = lane;
    }
    run->merges_apart = run->lane_count > 1;
    run->schedule = (yk_schedule){run->courses,
                                  run->lane_count,
                                  run->items.begin,
                                  plan->block,
                                  run->lane_count > 1 && !run->manager->split_fixed,
                                  0,
                                  plan->seconds};
    for (size_t i = 0; i < run->lane_count; i++)
        run->courses[i] = course_for(run, run->active[i]);
}

yoke_status yk_plan_round(yk_run *run)
{
    yk_holders usable = 0;
    yoke_status status = find_usable(run, &usable);
    if (status)
        return status;
    yoke_balancer *balancer = run->history->balancer;
    yk_plan *plan = &balancer->plan;
    plan->count = yk_span_size(run->items);
    plan->block = choose_block(run, usable);
    plan->solo = run->request->solo;
    make_offers(run, usable, plan);
    if (run->manager->split_fixed || !(usable & (usable - 1)))
        yk_balancer_plan_fixed(balancer, run->manager->split);
    else
        yk_balancer_plan(balancer);
    open_lanes(run);
    return YOKE_OK;
}

yk_span yk_scouting_items(const yk_run *run)
{
    const yk_plan *plan = yk_plan_of(run);
    if (plan->seconds > 0 || plan->solo)
        return run->items;
    size_t items = plan->count / SCOUTED_PART / plan->block * plan->block;
    const yk_offer *lead = &plan->offers[run->active[0]->device->index];
    for (size_t i = 0; items >= 4 * lead->least && i < run->manager->device_count; i++)
        if (plan->offers[i].weak && plan->offers[i].power * HOPELESS_RATIO > lead->power)
            return (yk_span){run->items.begin, run->items.begin + items};
    return run->items;
}
