#include "run/launches.h"

#include <string.h>

#include "memory/acquire.h"
#include "platform/wait.h"
#include "run/args.h"
#include "run/faults.h"

static const yk_place *place_of(const yk_assignment *work, const yk_piece *piece, const yk_use *use)
{
    return &piece->lane->places[yk_use_index(&work->run->request, use)];
}

static void bind(const yk_request *request, const yk_lane *lane, yk_binding *bindings)
{
    for (size_t i = 0; i < request->arg_count; i++) {
        if (!yk_arg_is_buffer(&request->args[i]))
            continue;
        const yk_place *place = &lane->places[request->use_of[i]];
        bindings[i] = (yk_binding){place->start.memory, place->origin - yk_arg_part(&request->args[i]).begin};
    }
}

/* What is written in a staging buffer counts only once it is on the host. */
static yoke_status record_use(const yk_use *use, const yk_place *place, yk_command *command)
{
    yoke_status status = YOKE_OK;
    bool is_accessed = false;
    YK_FOR_PATTERNS (pattern, &use->footprint) {
        yk_stripes bytes = yk_pattern_bytes(pattern, command->launch.items);
        bool writes = pattern->modes & YK_MAY_WRITE;
        if (status || yk_span_empty(bytes.hull))
            continue;
        is_accessed = true;
        status = yk_place_access(place, use->buffer, command, bytes.hull, writes);
        if (!status && writes && place->holder)
            status = yk_commit_write(use->buffer, &bytes, place, command);
    }
    if (!is_accessed && place->hazards) /* it is bound all the same */
        status = yk_place_access(place, use->buffer, command, (yk_span){place->origin, place->origin}, false);
    return status;
}

/* A primitive's caller is about to wait anyway. */
static bool is_brief(const yk_assignment *work, const yk_piece *piece)
{
    if (work->lane_count > 1 || piece->lane->device->traits.serial || work->split->supervision != YK_UNTIMED)
        return false;
    if (work->run->caller == YK_PRIMITIVE)
        return true;
    return work->run->caller == YK_QUEUING && piece->expected_seconds > 0 &&
           work->split->seconds < YK_BRIEF_SECONDS;
}

static yoke_status add_launch(const yk_assignment *work, yk_piece *piece, const yk_launch *launch,
                              const yk_launch_part *part)
{
    yk_run *run = work->run;
    const yk_request *request = &run->request;
    yk_command *command = yk_graph_add(yk_run_graph(run), &run->plan.batch, YK_LAUNCH, piece->lane->device,
                                       YK_KERNELS, request->arg_count * sizeof(yk_binding));
    if (!command)
        return YOKE_ERROR_MEMORY;
    bind(request, piece->lane, command->operands);
    yk_span items = {launch->items.begin, launch->items.begin + part->items};
    command->launch.kernel = request->kernel;
    command->launch.part = *part;
    command->launch.items = items;
    command->launch.args = request->args;
    command->launch.bindings = command->operands;
    command->launch.opens = !piece->first_launch;
    command->launch.closes = false;
    yk_launch_part_retain(part);
    command->expected_seconds =
        piece->expected_seconds * (double)part->items / (double)yk_span_size(piece->items);
    command->brief = is_brief(work, piece);
    piece->first_launch = piece->first_launch ? piece->first_launch : command;
    piece->last_launch = command;
    piece->cold |= part->cold;
    yoke_status status = YOKE_OK;
    YK_FOR_USES (use, request)
        if (!status)
            status = record_use(use, place_of(work, piece, use), command);
    return status;
}

/* A command for each call into the driver, so that a refusal tells exactly which items have not run. It
 * leaves in `items` those that have none. */
static yoke_status add_launches(const yk_assignment *work, yk_piece *piece, yk_span *items)
{
    const yk_request *request = &work->run->request;
    yk_binding bindings[YK_MAX_ARGS];
    bind(request, piece->lane, bindings);
    yoke_status status = YOKE_OK;
    while (!status && !yk_span_empty(*items)) {
        yk_launch launch = {&request->range, *items, request->args, bindings, request->arg_count, {0}};
        memcpy(launch.offset, request->offset, sizeof launch.offset);
        yk_launch_part part;
        const yk_command *before = piece->last_launch;
        status = yk_launch_prepare(request->kernel, piece->lane->device, &launch, &part);
        if (!status)
            status = add_launch(work, piece, &launch, &part);
        if (piece->last_launch != before)
            items->begin += part.items;
    }
    return status;
}

/* A small result that the host read last time comes with the run, which saves a wait. */
static bool is_read_back(const yk_assignment *work, const yk_piece *piece, const yk_use *use)
{
    return use->buffer->affinity.is_read_back && use->buffer->host.bytes &&
           use->buffer->size <= YK_MOST_READ_BACK && work->run->caller == YK_WAITING &&
           yk_is_asynchronous(piece->lane->device) && yk_span_covers(piece->items, work->items);
}

static bool comes_back(const yk_assignment *work, const yk_piece *piece, const yk_use *use)
{
    const yk_place *place = place_of(work, piece, use);
    if (!yk_use_writes(use) || yk_is_apart(work, use) || !place->hazards || place->holder == YK_HOST)
        return false;
    return !place->holder || use->buffer->wrapped || is_read_back(work, piece, use);
}

static yoke_status bring_back(const yk_assignment *work, const yk_piece *piece, const yk_use *use)
{
    const yk_place *place = place_of(work, piece, use);
    yk_plan *plan = &work->run->plan;
    yoke_status status = YOKE_OK;
    YK_FOR_PATTERNS (pattern, &use->footprint) {
        yk_stripes bytes = yk_pattern_bytes(pattern, piece->items);
        if (!status && (pattern->modes & YK_MAY_WRITE))
            status = yk_write_back(plan, use->buffer, &bytes, place);
    }
    return status;
}

/* A piece with downloads counts as a whole or not at all. They share a stream, so the last tells of all. */
static yoke_status plan_downloads(const yk_assignment *work, yk_piece *piece)
{
    yk_graph *graph = yk_run_graph(work->run);
    yoke_status status = YOKE_OK;
    YK_FOR_USES (use, &work->run->request)
        if (!status && comes_back(work, piece, use))
            status = bring_back(work, piece, use);
    piece->last = graph->latest;
    for (yk_command *command = piece->first_launch; command != piece->last; command = command->next)
        command->gate = piece->last == piece->last_launch ? NULL : piece->last;
    return status;
}

/* A lone short launch that is waited for at once needs no event to be timed. */
static void mark_ends(const yk_assignment *work, const yk_piece *piece)
{
    piece->last_launch->launch.closes = true;
    if (work->split->supervision == YK_UNTIMED)
        return;
    bool is_short = piece->expected_seconds > 0 && piece->expected_seconds < YK_SPIN_SECONDS;
    bool is_awaited = work->run->caller == YK_WAITING && work->lane_count == 1 &&
                      piece->last == piece->last_launch &&
                      yk_span_size(piece->items) == yk_span_size(work->items);
    piece->first_launch->times_start = true;
    piece->last_launch->times_end = true;
    piece->last_launch->signals |= !(is_short && is_awaited);
    piece->last->signals |= piece->last != piece->last_launch;
}

yoke_status yk_plan_launches(const yk_assignment *work, yk_piece *piece)
{
    yk_span items = piece->items;
    yk_span interior = yk_span_empty(piece->interior) ? items : piece->interior;
    yk_span parts[] = {interior, {items.begin, interior.begin}, {interior.end, items.end}};
    yoke_status status = YOKE_OK;
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (!status && !yk_span_empty(parts[i]))
            status = add_launches(work, piece, &parts[i]);
    yk_plan_overlap(&work->run->plan, yk_piece_overlaps(piece));
    if (!status)
        status = plan_downloads(work, piece);
    if (!status) {
        mark_ends(work, piece);
        return YOKE_OK;
    }
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        yk_postpone(work->run, parts[i]);
    if (piece->first_launch) /* its results would stay where nothing knows of them */
        piece->first_launch->abandoned = true;
    return status;
}
