#include "run/offer.h"

#include <math.h>

#include "balance/policy.h"
#include "memory/affinity.h"
#include "memory/budget.h"
#include "memory/price.h"
#include "memory/window.h"

/* A CPU's driver must wake a thread for each compute unit, and wait for the last. */
double yk_launch_latency(const yoke_device *device)
{
    const yk_traits *traits = &device->traits;
    if (traits->cpu && traits->compute_units > 1)
        return YK_CPU_LAUNCH_SECONDS + YK_CORE_LAUNCH_SECONDS * (double)traits->compute_units;
    return YK_LAUNCH_SECONDS;
}

/* Bytes that no run has used since the host gave them are taken to be given anew for every run. */
static bool must_move_again(const yoke_buffer *buffer)
{
    return buffer->wrapped || !yk_reuse_is_settled(&buffer->affinity.reuse);
}

static void price_whole(const yk_assignment *work, const yk_use *use, const yoke_device *device,
                        yk_offer *offer)
{
    size_t missing = 0;
    if (!yk_use_needs_contents(use, work->items))
        return;
    double seconds = yk_move_seconds(use->buffer, yk_use_hull(use, work->items), device, &missing);
    if (must_move_again(use->buffer)) {
        offer->recurring.setup += seconds;
        return;
    }
    offer->once.setup += seconds;
    offer->spread.setup += seconds * yk_reuse_share(&use->buffer->affinity.reuse);
}

/* What an item costs a device that lacks its bytes, going by the bytes that it lacks now. */
static void price_cut(const yk_assignment *work, const yk_use *use, const yoke_device *device,
                      yk_offer *offer)
{
    const yoke_buffer *buffer = use->buffer;
    yk_span bytes = yk_use_hull(use, work->items);
    size_t missing = 0;
    double seconds =
        yk_use_needs_contents(use, work->items) ? yk_move_seconds(buffer, bytes, device, &missing) : 0;
    if (!missing)
        return;
    double count = (double)yk_span_size(work->items);
    double items = count * (double)missing / (double)yk_span_size(bytes);
    yk_transfer_cost *cost = must_move_again(buffer) ? &offer->recurring : &offer->once;
    cost->held = fmin(cost->held, count - items);
    cost->move += seconds / items;
    if (must_move_again(buffer))
        return;
    double ways = yk_use_writes(use) ? 2 : 1; /* other runs may want written bytes back */
    offer->spread.held = offer->once.held;
    offer->spread.move += ways * seconds / items * yk_reuse_share(&buffer->affinity.reuse);
}

/* A device without room for a window beside its successor lets the old one go, and brings all bytes again. */
static void price_regrowth(const yk_use *use, const yoke_device *device, yk_offer *offer)
{
    size_t size = yk_min(yk_window_bytes_on(use->buffer, device), device->traits.max_allocation);
    if (size <= yk_budget_unused(device) || size >= use->buffer->size || must_move_again(use->buffer))
        return;
    double seconds = (yk_use_writes(use) ? 2 : 1) * (double)size * yk_nominal_seconds_per_byte(device);
    offer->regrow_once += seconds;
    offer->regrow_spread += seconds * yk_reuse_share(&use->buffer->affinity.reuse);
}

/* The bytes that a device with memory of its own must send back, or cannot hold. */
static void price_streaming(const yk_assignment *work, const yk_lane *lane, yk_offer *offer)
{
    double count = (double)yk_span_size(work->items);
    double streamed = 0;
    double returned = 0;
    double written = 0;
    double fetched = 0;
    YK_FOR_USES (use, &work->run->request) {
        if (use->whole || yk_works_in_place(use->buffer, lane->device))
            continue;
        double per_item = (double)yk_span_size(yk_use_hull(use, work->items)) / count;
        streamed += must_move_again(use->buffer) ? 0 : per_item;
        if (yk_use_writes(use) && use->buffer->wrapped) {
            returned += per_item;
        } else if (yk_use_writes(use)) {
            written += per_item;
            fetched += yk_reuse_is_fetched(&use->buffer->affinity.reuse) ? per_item : 0;
        }
    }
    double seconds_per_byte = yk_nominal_seconds_per_byte(lane->device);
    offer->fetch = fetched * seconds_per_byte / YK_PINNED_RATIO;
    offer->give_back = 2 * written * seconds_per_byte;
    if (lane->fit.capacity < yk_span_size(work->items)) {
        offer->recurring.capacity = (double)lane->fit.capacity;
        offer->recurring.overflow = streamed * seconds_per_byte;
    }
    if (returned > 0) { /* a wrapped array takes its bytes back after every run */
        offer->recurring.held = 0;
        offer->recurring.move += returned * seconds_per_byte;
    }
}

static void price_transfers(const yk_assignment *work, const yk_lane *lane, yk_offer *offer)
{
    offer->recurring.held = offer->once.held = offer->spread.held = (double)yk_span_size(work->items);
    YK_FOR_USES (use, &work->run->request) {
        if (use->whole) {
            price_whole(work, use, lane->device, offer);
        } else {
            price_cut(work, use, lane->device, offer);
            price_regrowth(use, lane->device, offer);
        }
    }
    price_streaming(work, lane, offer);
}

/* The largest input that earlier runs have cut. */
static const yk_use *anchor_of(const yk_request *request)
{
    const yk_use *anchor = NULL;
    YK_FOR_USES (use, request)
        if (!use->whole && (use->modes & YK_MAY_READ) && use->buffer->affinity.placed &&
            (!anchor || use->buffer->size > anchor->buffer->size))
            anchor = use;
    return anchor;
}

/* Where the items pass from one device's affinity to the next's, as the balancer counts. The two overlap by
 * their halos, so that is in the middle. Only a search tells it of indexed items. */
static size_t find_cut(const yk_assignment *work, const yk_use *anchor, size_t end, size_t next_begin)
{
    const yk_request *request = &work->run->request;
    size_t block = work->load ? request->block : work->run->history->balancer->problem.block;
    yk_span before = work->items;
    if (request->bounds) {
        before = yk_cover_prefix(&anchor->footprint, work->items, block, (yk_span){0, end});
    } else {
        yk_span bytes = yk_use_hull(anchor, work->items);
        double part = ((double)(end + next_begin) / 2 - (double)bytes.begin) / (double)yk_span_size(bytes);
        before.end =
            before.begin + (size_t)round(part * (double)yk_span_size(work->items) / (double)block) * block;
    }
    return yk_load_of(work->load, before);
}

static void find_present_split(const yk_assignment *work, yk_problem *problem)
{
    const yoke_manager *manager = work->run->runner->manager;
    const yk_use *anchor = anchor_of(&work->run->request);
    if (!anchor)
        return;
    yk_span bytes = yk_use_hull(anchor, work->items);
    size_t end = problem->count;
    size_t next_begin = bytes.end;
    size_t *later = NULL;
    for (size_t i = manager->device_count; i-- > 0;) {
        yk_span expected = yk_span_overlap(yk_affinity_on(anchor->buffer, &manager->devices[i]), bytes);
        if (yk_span_empty(expected))
            continue;
        if (later) {
            size_t cut = yk_min(find_cut(work, anchor, expected.end, next_begin), end);
            *later = end - cut;
            end = cut;
        }
        later = &problem->offers[i].present;
        *later = end;
        next_begin = expected.begin;
    }
}

/* Beside each launch, a partial result is cleared and fetched, what all items read may have to be sent again,
 * and bytes that the host keeps go up and down. */
static double commands_in_a_team(const yk_assignment *work)
{
    size_t middle = work->items.begin + yk_span_size(work->items) / 2;
    double commands = 1;
    YK_FOR_USES (use, &work->run->request) {
        yk_span front = yk_use_hull(use, (yk_span){work->items.begin, middle});
        yk_span back = yk_use_hull(use, (yk_span){middle, work->items.end});
        bool travels = !use->whole && must_move_again(use->buffer) && use->buffer->affinity.placed;
        if (yk_has_partials(use->footprint.sharing) || travels)
            commands += 2;
        else if (use->whole)
            commands += !yk_reuse_is_settled(&use->buffer->affinity.reuse);
        else if (yk_spans_meet(front, back))
            commands += YK_HALO_COMMANDS;
    }
    return commands;
}

/* A merge's partial result comes down and is combined. A scattered buffer must also go up, for this run and
 * the next. */
static double bytes_for_partials(const yk_request *request)
{
    double bytes = 0;
    YK_FOR_USES (use, request)
        if (yk_has_partials(use->footprint.sharing))
            bytes += (double)use->buffer->size * (use->footprint.sharing == YK_MERGED ? 2 : 4);
    return bytes;
}

static yk_offer offer_by_traits(const yk_problem *problem, const yoke_device *device)
{
    const yk_traits *traits = &device->traits;
    yk_offer offer = {.power = traits->power, .latency = yk_launch_latency(device)};
    offer.compiles_late = offer.on_host = traits->cpu;
    offer.has_watchdog = yk_is_asynchronous(device);
    if (yk_is_asynchronous(device))
        offer.latency = YK_TIMED_LAUNCH_SECONDS;
    size_t items_per_unit = yk_is_asynchronous(device) ? YK_GPU_ITEMS_PER_UNIT : 1;
    offer.lanes = (double)(traits->compute_units * items_per_unit) / (double)problem->breadth;
    offer.least = yk_is_asynchronous(device) ? yk_max(problem->block, (size_t)offer.lanes)
                                             : problem->block * traits->compute_units;
    return offer;
}

void yk_make_offers(const yk_assignment *work, yk_devices usable, yk_problem *problem)
{
    const yk_runner *runner = work->run->runner;
    bool has_choice = (usable & (usable - 1)) != 0 && !problem->weights;
    double commands = has_choice ? commands_in_a_team(work) : 1;
    double partial_bytes = has_choice ? bytes_for_partials(&work->run->request) : 0;
    for (size_t i = 0; i < runner->manager->device_count; i++) {
        yk_offer *offer = &problem->offers[i];
        *offer = offer_by_traits(problem, runner->lanes[i].device);
        offer->usable = usable >> i & 1;
        offer->has_watchdog &= work->run->caller != YK_PRIMITIVE; /* their items vary, and none is long */
        offer->overhead = offer->on_host ? offer->latency : commands * YK_COMMAND_SECONDS;
        offer->overhead +=
            partial_bytes * yk_nominal_seconds_per_byte(runner->lanes[i].device) / YK_PINNED_RATIO;
        if (offer->usable && has_choice)
            price_transfers(work, &runner->lanes[i], offer);
    }
    if (has_choice)
        find_present_split(work, problem);
    /* What a full device lacks will not come to stay. */
    for (yk_offer *it = problem->offers; it < problem->offers + runner->manager->device_count; it++)
        if (it->recurring.overflow > 0 && (double)it->present > it->recurring.capacity)
            it->once.held = it->spread.held = (double)problem->count;
}
