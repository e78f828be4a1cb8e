/* OpenCL leaves it undefined what two devices see in one allocation that either writes, and a driver may move
 * all of it to the device that uses it. So the bytes go through a block, which is all that the two share. It
 * lies on the source device, for the driver to copy directly, or in pinned memory. Both routes are timed on
 * the first exchanges. */
#include "memory/exchange.h"

#include <math.h>
#include <stdlib.h>

#include <yoke/sizes.h>

#include "balance/policy.h"

enum {
    SIDES = 2,
    LEGS = 2,
    SIZE_CLASSES = 2
};

/* For one pair of devices and one class of sizes, by yk_block_side. */
typedef struct yk_route {
    unsigned samples[SIDES];
    double least_cost[SIDES][LEGS];
} yk_route;

yoke_status yk_routes_init(yk_memory *memory, size_t device_count)
{
    size_t count = device_count * device_count * SIZE_CLASSES;
    memory->routes = malloc(count * sizeof *memory->routes);
    for (size_t i = 0; memory->routes && i < count; i++)
        memory->routes[i] = (yk_route){.least_cost = {{INFINITY, INFINITY}, {INFINITY, INFINITY}}};
    return memory->routes ? YOKE_OK : yk_fail_memory();
}

void yk_routes_free(yk_memory *memory)
{
    free(memory->routes);
}

/* NULL if there is no choice. */
static yk_route *route_between(const yoke_device *to, const yoke_device *from, size_t size)
{
    if (to->context != from->context || !yk_is_asynchronous(to) || !yk_is_asynchronous(from))
        return NULL;
    size_t pair = from->index * from->manager->device_count + to->index;
    return &yk_memory_of(from->manager)->routes[pair * SIZE_CLASSES + (size > YK_SMALL_EXCHANGE)];
}

static double cost_of(const yk_route *route, yk_block_side side)
{
    return route->least_cost[side][0] + route->least_cost[side][1];
}

static yk_block_side choose_side(const yk_route *route)
{
    if (!route)
        return YK_ON_HOST;
    if (route->samples[YK_ON_DEVICE] < YK_ROUTE_SAMPLES)
        return route->samples[YK_ON_DEVICE] < route->samples[YK_ON_HOST] ? YK_ON_DEVICE : YK_ON_HOST;
    return cost_of(route, YK_ON_DEVICE) < cost_of(route, YK_ON_HOST) ? YK_ON_DEVICE : YK_ON_HOST;
}

static void sample(yk_route *route, yk_block_side side, yk_command *const legs[LEGS])
{
    if (!route || route->samples[side] >= YK_ROUTE_SAMPLES)
        return;
    route->samples[side]++;
    for (size_t leg = 0; leg < LEGS; leg++) {
        legs[leg]->times_start = legs[leg]->times_end = legs[leg]->signals = true;
        legs[leg]->least_cost = &route->least_cost[side][leg];
    }
}

static yoke_status take_block(yoke_device *source, yk_block_side side, size_t size, yk_block **out)
{
    if (side == YK_ON_DEVICE &&
        yk_block_take(source, side, yoke_next_power_of_two(size), YK_EXCHANGE_BLOCKS, out) == YOKE_OK)
        return YOKE_OK;
    return yk_block_take(source, YK_ON_HOST, size, YK_EXCHANGE_BLOCKS, out);
}

/* The first leg goes beside the source's kernels, where it waits for none of that device's own inputs. */
yoke_status yk_plan_exchange(yk_plan *plan, yoke_buffer *buffer, const yk_place *to, const yk_place *from,
                             yk_span *bytes, yk_command **out)
{
    yoke_device *target = to->start.device;
    yoke_device *source = from->start.device;
    yk_stream_kind stream = yk_stream_for(plan, YK_UPLOADS);
    if (target->id == source->id && target->context == source->context)
        return yk_plan_copy(plan, buffer, to, from, &(yk_selection){.hull = *bytes}, target, stream, out);
    bytes->end = yk_min(bytes->end, bytes->begin + YK_EXCHANGE_CHUNK);
    yk_route *route = route_between(target, source, yk_span_size(*bytes));
    yk_block *block = NULL;
    yoke_status status = take_block(source, choose_side(route), yk_span_size(*bytes), &block);
    if (status)
        return status;
    yk_place between = yk_place_in_block(block, bytes->begin);
    yk_selection chunk = {.hull = *bytes};
    yk_command *first = NULL;
    status = yk_plan_copy(plan, buffer, &between, from, &chunk, source, YK_DOWNLOADS, &first);
    if (!status)
        status = yk_plan_copy(plan, buffer, to, &between, &chunk, target, stream, out);
    if (!status)
        sample(route, block->host ? YK_ON_HOST : YK_ON_DEVICE, (yk_command *[]){first, *out});
    yk_block_give_back(block);
    return status;
}
