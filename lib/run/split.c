#include "run/split.h"

#include <string.h>

#include "memory/affinity.h"
#include "memory/window.h"
#include "run/alone.h"
#include "run/derived.h"
#include "run/fit.h"
#include "run/offer.h"

static yk_devices allowed_devices(const yk_run *run)
{
    const yoke_device *pinned = run->request.range.device;
    return (pinned ? yk_device_bit(pinned) : ~(yk_devices)0) & ~run->faults.excluded;
}

static yk_devices fitting_devices(const yk_assignment *work, yk_devices among, yoke_status *status)
{
    yk_runner *runner = work->run->runner;
    yk_devices fitting = 0;
    for (size_t i = 0; i < runner->manager->device_count; i++) {
        if (!(among >> i & 1))
            continue;
        yoke_status unfit = yk_fit_lane(work->run, work->items, &runner->lanes[i]);
        if (unfit)
            *status = unfit;
        else
            fitting |= (yk_devices)1 << i;
    }
    return fitting;
}

/* A device out of service is used only where no other can be. */
static yoke_status find_usable(const yk_assignment *work, yk_devices *usable)
{
    yk_devices allowed = allowed_devices(work->run);
    yk_devices working = yk_working_devices(work->run->runner->manager);
    yoke_status status = YOKE_OK;
    *usable = fitting_devices(work, allowed & working, &status);
    if (!*usable)
        *usable = fitting_devices(work, allowed & ~working, &status);
    if (*usable)
        return YOKE_OK;
    if (status == YOKE_ERROR_MEMORY)
        yk_blame_wide_access(&work->run->request, work->run->history);
    return status ? status : yk_fail(YOKE_ERROR_NO_DEVICE, "no device is left to run it");
}

/* Cuts fall on the devices' own work-groups too, where the items and the memory are enough for that. Of
 * indexed items that is not known. */
static size_t choose_block(const yk_assignment *work, yk_devices usable)
{
    const yk_runner *runner = work->run->runner;
    const yk_request *request = &work->run->request;
    size_t count = yk_span_size(work->items);
    size_t devices = (size_t)__builtin_popcountll(usable);
    size_t limit = devices > 1 ? count / YK_LEAST_BLOCKS / devices : count;
    size_t granule = 1;
    for (size_t i = 0; !request->bounds && i < runner->manager->device_count; i++) {
        if (!(usable >> i & 1))
            continue;
        const yk_lane *lane = &runner->lanes[i];
        limit = yk_min(limit, lane->fit.piece_items);
        granule = yk_common_multiple(
            granule, yk_launch_granule(request->kernel, lane->device, &request->range), SIZE_MAX);
    }
    while (granule > 1 && yk_common_multiple(request->block, granule, SIZE_MAX) > limit)
        granule = granule & (granule - 1) ? granule & (granule - 1) : granule / 2;
    return yk_min(yk_common_multiple(request->block, granule, SIZE_MAX), count);
}

static void open_lanes(yk_assignment *work)
{
    yk_runner *runner = work->run->runner;
    const yoke_balancer *balancer = work->run->history->balancer;
    work->split = &balancer->split;
    work->block = work->load ? work->run->request.block : balancer->problem.block;
    work->lane_count = 0;
    size_t next = work->items.begin;
    for (size_t i = 0; i < runner->manager->device_count; i++) {
        const yk_share *share = &work->split->shares[i];
        yk_lane *lane = &runner->lanes[i];
        lane->share = yk_items_at(work->load, (yk_span){next, next + share->items});
        next += share->items;
        if (share->items || share->standby)
            work->lanes[work->lane_count++] = lane;
    }
}

static yk_run_shape shape_of(const yk_assignment *work)
{
    const yk_request *request = &work->run->request;
    const yoke_manager *manager = work->run->runner->manager;
    const size_t *group = request->range.group;
    return (yk_run_shape){work->items,
                          request->breadth,
                          request->block,
                          manager->split_changes,
                          work->run->runner->memory->moves,
                          allowed_devices(work->run) & yk_working_devices(manager),
                          {group[0], group[1], group[2]},
                          request->local_bytes,
                          request->solo,
                          work->load != NULL};
}

yoke_status yk_propose_split(yk_assignment *work)
{
    const yk_run *run = work->run;
    const yoke_manager *manager = run->runner->manager;
    yk_devices usable = 0;
    yoke_status status = find_usable(work, &usable);
    if (status)
        return status;
    yk_problem *problem = &run->history->balancer->problem;
    problem->count = yk_span_size(work->items);
    problem->block = work->load ? 1 : choose_block(work, usable);
    problem->breadth = run->request.breadth;
    problem->solo = run->request.solo;
    problem->pinned = run->request.range.device != NULL;
    problem->queued = run->caller != YK_WAITING;
    problem->weights = manager->split_fixed ? manager->split : NULL;
    yk_make_offers(work, usable, problem);
    yk_balancer_propose(run->history->balancer);
    work->repeated = false;
    open_lanes(work);
    return YOKE_OK;
}

static bool has_its_windows(const yk_assignment *work, const yk_lane *lane)
{
    const yoke_device *device = lane->device;
    if (work->run->request.kernel->targets[device->index].exclusion)
        return false;
    YK_FOR_USES (use, &work->run->request) {
        yk_span bytes = yk_needed_bytes(work->run, use, device, lane->share);
        if (yk_is_apart(work, use) || yk_span_empty(bytes))
            continue;
        if (!use->buffer->affinity.placed || !yk_window_for(use, device, bytes))
            return false;
    }
    return true;
}

bool yk_repeat_split(yk_assignment *work)
{
    const yk_run *run = work->run;
    yk_run_shape shape = shape_of(work);
    if (run->faults.count || memcmp(&shape, &run->history->shape, sizeof shape) != 0 ||
        !yk_balancer_repeat(run->history->balancer, run->caller != YK_WAITING))
        return false;
    open_lanes(work);
    for (size_t i = 0; i < work->lane_count; i++)
        if (!has_its_windows(work, work->lanes[i]))
            return false;
    work->repeated = true;
    return true;
}

/* A lone device keeps all that its window covers, for the sake of sub-ranges. */
static yk_span affinity_for(const yk_assignment *work, const yk_use *use, const yk_lane *lane)
{
    if (yk_span_empty(lane->share))
        return (yk_span){0};
    if (use->whole)
        return yk_all_bytes(use->buffer);
    yk_span bytes = yk_use_hull(use, lane->share);
    const yk_window *window = yk_window_covering(use->buffer, lane->device, bytes, SIZE_MAX);
    return work->lane_count == 1 && window ? window->bytes : bytes;
}

static void set_affinity(const yk_assignment *work, const yk_use *use)
{
    const yk_runner *runner = work->run->runner;
    yk_span affinity[YK_MAX_DEVICES];
    for (size_t i = 0; i < runner->manager->device_count; i++)
        affinity[i] = affinity_for(work, use, &runner->lanes[i]);
    yk_affinity_set(use->buffer, affinity, work->run->request.kernel, use->whole);
}

void yk_accept_split(const yk_assignment *work)
{
    yk_run *run = work->run;
    yk_balancer_accept(run->history->balancer);
    if (!work->repeated) {
        run->history->shape = shape_of(work);
        yk_note_if_alone(work);
    }
    YK_FOR_USES (use, &run->request) {
        if (work->repeated)
            yk_affinity_keep(use->buffer);
        else if (!work->split->trial)
            set_affinity(work, use);
        if (use->whole && yk_use_writes(use))
            yk_affinity_note_rewrite(use->buffer, use->buffer->size);
    }
}
