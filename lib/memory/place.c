#include "memory/place.h"

#include "base/invariant.h"
#include "memory/directory.h"
#include "memory/window.h"
#include "stream/pinned.h"
#include "stream/transfer.h"

yk_place yk_place_in_window(yk_window *window)
{
    yk_address start = {.device = window->device, .memory = window->memory};
    yk_hazards *hazards = yk_is_view(window) ? &window->buffer->host.hazards : &window->hazards;
    return (yk_place){start, window->bytes.begin, window->holder, hazards, window};
}

yk_place yk_place_in_block(yk_block *block, size_t origin)
{
    yk_address start = {.device = block->host ? NULL : block->device, .memory = block->memory};
    start.host = block->host;
    start.pinned = block->pinned;
    return (yk_place){start, origin, 0, &block->hazards, NULL};
}

yk_place yk_place_in_array(const void *array, size_t origin)
{
    return (yk_place){{.host = (char *)array, .pinned = true}, origin, 0, NULL, NULL};
}

yk_place yk_place_on_host(yoke_buffer *buffer)
{
    yk_host_copy *host = &buffer->host;
    bool may_be_pinned = host->kind == YK_HOST_PINNED || host->kind == YK_HOST_BORROWED || host->has_pins;
    return (yk_place){{.host = host->bytes, .pinned = may_be_pinned}, 0, YK_HOST, &host->hazards, NULL};
}

/* A block serves other bytes each time, so its hazards go by offsets. A view's are the host's, but it must
 * itself outlive the command. */
yoke_status yk_place_access(const yk_place *place, yoke_buffer *buffer, yk_command *command, yk_span bytes,
                            bool writes)
{
    size_t origin = place->holder == YK_HOST ? 0 : place->origin;
    if (place->hazards)
        yk_hazards_add(place->hazards, yk_graph_of(buffer->manager), command,
                       (yk_span){bytes.begin - origin, bytes.end - origin}, writes);
    if (place->window)
        place->window->hazards.last = command->number;
    yk_directory_touch(buffer);
    return command->abandoned ? yk_fail_memory() : YOKE_OK;
}

/* A place says only whether it may be pinned. */
static yk_address address_of(const yk_place *place, yk_span bytes, const yoke_device *copier)
{
    yk_address address = place->start;
    if (address.host)
        address.host += bytes.begin - place->origin;
    else
        address.offset = bytes.begin - place->origin;
    address.pinned = address.pinned && copier && yk_is_asynchronous(copier) &&
                     yk_pinned_holds(copier, address.host, yk_span_size(bytes));
    return address;
}

yoke_status yk_plan_copy(yk_plan *plan, yoke_buffer *buffer, const yk_place *to, const yk_place *from,
                         const yk_selection *bytes, yoke_device *device, yk_stream_kind stream,
                         yk_command **out)
{
    YK_INVARIANT(!yk_span_empty(bytes->hull) && !(to->start.host && from->start.host));
    yk_command *command = *out = yk_graph_add(yk_graph_of(buffer->manager), &plan->batch, YK_COPY, device,
                                              stream, bytes->part_count * sizeof(yk_span));
    if (!command)
        return YOKE_ERROR_MEMORY;
    yk_span hull = bytes->hull;
    yk_span *parts = bytes->part_count ? command->operands : NULL;
    for (size_t i = 0; i < bytes->part_count; i++)
        parts[i] = (yk_span){bytes->parts[i].begin - hull.begin, bytes->parts[i].end - hull.begin};
    command->copy = (yk_copy_command){address_of(to, hull, device),
                                      address_of(from, hull, device),
                                      yk_span_size(hull),
                                      parts,
                                      bytes->part_count,
                                      bytes->regular};
    if (to->start.host || from->start.host || to->start.device->id != from->start.device->id)
        command->expected_seconds = yk_transfer_seconds(device, yk_span_size(hull));
    /* On NVIDIA, uploads and downloads take turns if some of a pipeline waits on the host and the rest by
     * events. */
    if (plan->is_timed && plan->overlaps && (to->start.host || from->start.host))
        command->waits_on_host = command->signals = true;
    plan->transfer_seconds += command->expected_seconds;
    yoke_status status = yk_place_access(from, buffer, command, hull, false);
    return status ? status : yk_place_access(to, buffer, command, hull, true);
}

yoke_status yk_plan_fill(yk_plan *plan, yoke_buffer *buffer, const yk_place *to, yk_span bytes,
                         yk_number pattern, size_t pattern_size, yk_command **out)
{
    yk_command *command = *out = yk_graph_add(yk_graph_of(buffer->manager), &plan->batch, YK_FILL,
                                              to->start.device, yk_stream_for(plan, YK_UPLOADS), 0);
    if (!command)
        return YOKE_ERROR_MEMORY;
    command->fill =
        (yk_fill_command){address_of(to, bytes, NULL), yk_span_size(bytes), pattern, pattern_size};
    return yk_place_access(to, buffer, command, bytes, true);
}
