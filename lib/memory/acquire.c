#include "memory/acquire.h"

#include <stdlib.h>

#include "balance/policy.h"
#include "memory/coalesce.h"
#include "memory/directory.h"
#include "memory/exchange.h"
#include "memory/host_copy.h"
#include "memory/window.h"
#include "stream/host_work.h"

/* Stretches on their way from one place. */
typedef struct shipment {
    yk_place from;
    yk_coalescer parts;
} shipment;

/* Scattered writes leave the host's stretches between a device's, so each side gathers its own. */
typedef struct acquisition {
    yk_plan *plan;
    yoke_buffer *buffer;
    const yk_place *to;
    yk_holders keep; /* of the bytes' other holders */
    shipment from_host, from_device;
} acquisition;

static yoke_status record_arrival(const acquisition *work, yk_span bytes, yk_holders source,
                                  yk_command *writer)
{
    if (!work->to->holder)
        return YOKE_OK;
    return yk_directory_expect(
        work->buffer, &(yk_change){yk_stripes_of(bytes), source, work->keep, work->to->holder}, writer);
}

static yoke_status transfer(const acquisition *work, const yk_place *from, const yk_selection *bytes,
                            yk_command **out)
{
    const yk_place *to = work->to;
    if (to->start.host)
        return yk_plan_copy(work->plan, work->buffer, to, from, bytes, from->start.device,
                            yk_stream_for(work->plan, YK_DOWNLOADS), out);
    return yk_plan_copy(work->plan, work->buffer, to, from, bytes, to->start.device,
                        yk_stream_for(work->plan, YK_UPLOADS), out);
}

static yoke_status send_span(const acquisition *work, const yk_place *from, yk_span bytes)
{
    yoke_status status = YOKE_OK;
    for (yk_span sent = bytes; !status && !yk_span_empty(sent); sent = (yk_span){sent.end, bytes.end}) {
        yk_command *command = NULL;
        if ((from->holder | work->to->holder) & YK_HOST)
            sent = yk_host_copy_chunk(work->buffer, sent);
        if (from->start.host || work->to->start.host)
            status = transfer(work, from, &(yk_selection){.hull = sent}, &command);
        else
            status = yk_plan_exchange(work->plan, work->buffer, work->to, from, &sent, &command);
        if (!status)
            status = record_arrival(work, sent, from->holder, command);
    }
    return status;
}

static yoke_status send_together(const acquisition *work, const yk_place *from, const yk_selection *bytes)
{
    if (from->holder == YK_HOST && !bytes->regular &&
        yk_holder_map_all_have(&work->buffer->directory.map, bytes->hull, YK_HOST))
        return send_span(work, from, bytes->hull);
    yk_command *command = NULL;
    yoke_status status = transfer(work, from, bytes, &command);
    for (size_t i = 0; !status && i < bytes->part_count; i++)
        status = record_arrival(work, bytes->parts[i], from->holder, command);
    return status;
}

/* Only transfers to and from the host are coalesced. */
static yoke_status send_through_host(const acquisition *work, const yk_place *from, const yk_selection *bytes)
{
    yoke_status status = yk_host_copy_ensure(work->buffer);
    if (status)
        return status;
    yk_place host = yk_place_on_host(work->buffer);
    acquisition down = {.plan = work->plan, .buffer = work->buffer, .to = &host, .keep = YK_ANYONE};
    status = send_together(&down, from, bytes);
    return status ? status : send_together(work, &host, bytes);
}

static yoke_status send(const acquisition *work, shipment *gathered)
{
    const yk_place *from = &gathered->from;
    yk_selection together;
    yoke_status status = YOKE_OK;
    if (!yk_coalescer_select(&gathered->parts, &together) ||
        yk_host_copy_chunk(work->buffer, together.hull).end < together.hull.end) {
        for (size_t i = 0; !status && i < gathered->parts.count; i++)
            status = send_span(work, from, yk_coalescer_part(&gathered->parts, i));
    } else if (from->start.host || work->to->start.host) {
        status = send_together(work, from, &together);
    } else {
        status = send_through_host(work, from, &together);
    }
    gathered->parts.count = 0;
    return status;
}

static yoke_status ship(acquisition *work, const yk_place *from, yk_span bytes)
{
    shipment *gathered = from->start.host ? &work->from_host : &work->from_device;
    bool same_way = gathered->parts.count && gathered->from.holder == from->holder;
    if (same_way && yk_coalescer_add(&gathered->parts, bytes))
        return YOKE_OK;
    yoke_status status = send(work, gathered);
    gathered->from = *from;
    yk_coalescer_add(&gathered->parts, bytes);
    return status;
}

static yoke_status finish(acquisition *work, yoke_status status)
{
    if (!status)
        status = send(work, &work->from_device);
    if (!status)
        status = send(work, &work->from_host);
    free(work->from_host.parts.parts);
    free(work->from_device.parts.parts);
    return status;
}

/* Where no command is in the way, the host writes its zeros at once. */
static yoke_status fill_zeros(const acquisition *work, const yk_place *to, yk_span bytes)
{
    yoke_buffer *buffer = work->buffer;
    if (to->start.host &&
        !(to->hazards && yk_hazards_touch(to->hazards, yk_graph_of(buffer->manager), bytes))) {
        yk_zero_on_host(buffer->manager, to->start.host + (bytes.begin - to->origin), yk_span_size(bytes));
        return to->holder ? yk_directory_change(buffer, bytes, YK_ZERO, YK_ANYONE, YK_HOST) : YOKE_OK;
    }
    yk_command *command = NULL;
    size_t pattern_size =
        ((bytes.begin - to->origin) | yk_span_size(bytes)) % sizeof(uint32_t) ? 1 : sizeof(uint32_t);
    yoke_status status = yk_plan_fill(work->plan, buffer, to, bytes, (yk_number){0}, pattern_size, &command);
    if (status || !to->holder)
        return status;
    return yk_directory_expect(buffer, &(yk_change){yk_stripes_of(bytes), YK_ZERO, YK_ANYONE, to->holder},
                               command);
}

static yoke_status bring_from_host(acquisition *work, yk_span bytes)
{
    yk_place host = yk_place_on_host(work->buffer);
    if (!work->to->start.host)
        return ship(work, &host, bytes);
    yk_copy_on_host(work->buffer->manager, work->to->start.host + (bytes.begin - work->to->origin),
                    host.start.host + bytes.begin, yk_span_size(bytes));
    return YOKE_OK;
}

/* Short zeros among the host's stretches travel with those. */
static yoke_status bring_zeros(acquisition *work, yk_stretch stretch, bool is_alone)
{
    bool travels = !is_alone && !work->to->start.host && work->buffer->host.bytes &&
                   yk_span_size(stretch.bytes) <= YK_COALESCED_STEP;
    if (!travels)
        return fill_zeros(work, work->to, stretch.bytes);
    yk_place host = yk_place_on_host(work->buffer);
    yoke_status status = stretch.holders & YK_HOST ? YOKE_OK : fill_zeros(work, &host, stretch.bytes);
    return status ? status : bring_from_host(work, stretch.bytes);
}

/* Higher is better; 0 rules the window out. A device out of service is the last resort. Another queue of the
 * target's own GPU is near, but waiting for it costs more than a small upload. */
static int merit(const acquisition *work, const yk_window *window, size_t size)
{
    const yoke_device *target = work->to->start.device;
    if (work->plan->unreadable & yk_device_bit(window->device))
        return 0;
    if (window->device->failure)
        return 1;
    bool is_near = target && target->id == window->device->id && target->context == window->device->context;
    return target == window->device || (is_near && size > YK_SMALL_EXCHANGE) ? 4 : 2;
}

/* The host's merit lies between another device's and the target's own. */
static yoke_status bring(acquisition *work, yk_stretch stretch)
{
    yk_window *best = NULL;
    int best_merit = stretch.holders & YK_HOST ? 3 : 0;
    for (yk_holders left = stretch.holders & YK_WINDOWS; left; left &= left - 1) {
        yk_window *window = yk_first_window(work->buffer, left);
        int its_merit = merit(work, window, yk_span_size(stretch.bytes));
        if (its_merit > best_merit) {
            best = window;
            best_merit = its_merit;
        }
    }
    if (best_merit == 0) {
        const char *failure = yk_first_window(work->buffer, stretch.holders)->device->failure;
        return yk_fail_lost(work->buffer, stretch.bytes, failure ? failure : "their device cannot be read");
    }
    if (!best)
        return bring_from_host(work, stretch.bytes);
    yk_place from = yk_place_in_window(best);
    return ship(work, &from, stretch.bytes);
}

static yoke_status bring_span(acquisition *work, yk_span bytes, yk_holders enough)
{
    yoke_status status = YOKE_OK;
    for (yk_span left = bytes; !status && !yk_span_empty(left);) {
        yk_stretch it = yk_holder_map_first_without(&work->buffer->directory.map, left, enough);
        if (yk_span_empty(it.bytes))
            break;
        if (it.holders & YK_ZERO)
            status = bring_zeros(work, it, yk_span_covers(it.bytes, bytes));
        else if (it.holders)
            status = bring(work, it);
        left.begin = it.bytes.end;
    }
    return status;
}

yoke_status yk_acquire(yk_plan *plan, yoke_buffer *buffer, const yk_stripes *bytes, const yk_place *to,
                       yk_holders enough)
{
    enough |= to->holder;
    yk_stretch first = yk_holder_map_first_without(&buffer->directory.map, bytes->hull, enough);
    if (yk_span_empty(first.bytes))
        return YOKE_OK;
    acquisition work = {.plan = plan, .buffer = buffer, .to = to, .keep = YK_ANYONE};
    if ((first.holders & YK_ZERO) && yk_span_covers(first.bytes, bytes->hull))
        return fill_zeros(&work, to, bytes->hull);
    yoke_status status = YOKE_OK;
    YK_FOR_STRIPES (stripe, bytes)
        if (!status)
            status = bring_span(&work, stripe, enough);
    return finish(&work, status);
}

yoke_status yk_acquire_on_host(yk_plan *plan, yoke_buffer *buffer, const yk_stripes *bytes, yk_holders enough)
{
    if (yk_holder_map_all_have(&buffer->directory.map, bytes->hull, enough | YK_HOST))
        return YOKE_OK;
    yoke_status status = yk_host_copy_ensure(buffer);
    yk_place host = yk_place_on_host(buffer);
    return status ? status : yk_acquire(plan, buffer, bytes, &host, enough);
}

yoke_status yk_acquire_beside(yk_plan *plan, yoke_buffer *buffer, const yk_stripes *bytes)
{
    bool overlaps = plan->overlaps;
    yk_plan_overlap(plan, true);
    yoke_status status = yk_acquire_on_host(plan, buffer, bytes, 0);
    yk_plan_overlap(plan, overlaps);
    return status;
}

yoke_status yk_commit_write(yoke_buffer *buffer, const yk_stripes *bytes, const yk_place *place,
                            yk_command *writer)
{
    return yk_directory_expect(buffer, &(yk_change){.bytes = *bytes, .add = place->holder}, writer);
}

yoke_status yk_write_back(yk_plan *plan, yoke_buffer *buffer, const yk_stripes *bytes, const yk_place *from)
{
    yk_place host = yk_place_on_host(buffer);
    acquisition work = {.plan = plan, .buffer = buffer, .to = &host, .keep = from->holder ? YK_ANYONE : 0};
    yoke_status status = YOKE_OK;
    YK_FOR_STRIPES (stripe, bytes)
        if (!status)
            status = ship(&work, from, stripe);
    return finish(&work, status);
}

yk_span yk_held_interior(const yk_window *window, yk_span bytes)
{
    const yk_holder_map *map = &window->buffer->directory.map;
    yk_span held = bytes;
    yk_stretch lacking = yk_holder_map_first_without(map, held, window->holder);
    for (size_t passed = 0; !yk_span_empty(lacking.bytes) && lacking.bytes.begin == held.begin; passed++) {
        if (passed == YK_LEAST_COALESCED)
            return (yk_span){0};
        held.begin = lacking.bytes.end;
        lacking = yk_holder_map_first_without(map, held, window->holder);
    }
    if (!yk_span_empty(lacking.bytes))
        held.end = lacking.bytes.begin;
    return held;
}
