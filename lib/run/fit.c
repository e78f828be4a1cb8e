#include "run/fit.h"

#include <math.h>

#include "base/format.h"
#include "memory/budget.h"
#include "run/args.h"
#include "run/faults.h"

/* With the room that a window's alignment may take. */
static yk_extent extent_of(const yk_run *run, const yk_use *use, yk_span items)
{
    yk_extent extent = yk_extent_of(&use->footprint, items, run->request.block);
    extent.margin += YK_WINDOW_ALIGNMENT;
    return extent;
}

static size_t items_in(double size, yk_extent extent)
{
    if (extent.per_item <= 0)
        return size >= extent.margin ? SIZE_MAX : 0;
    return (size_t)fmin(fmax((size - extent.margin) / extent.per_item, 0), 0x1p60);
}

size_t yk_window_size_for(const yk_run *run, const yk_use *use, yk_span items, size_t count)
{
    yk_extent extent = extent_of(run, use, items);
    return (size_t)fmin(ceil(extent.margin + extent.per_item * (double)count), (double)use->buffer->size);
}

yk_span yk_items_in_window(const yk_assignment *work, const yk_use *use, yk_span items, size_t size)
{
    if (use->buffer->size <= size)
        return items;
    return yk_cover_size(&use->footprint, items, work->block, size - yk_min(size, YK_WINDOW_ALIGNMENT));
}

static size_t most_in_window(const yk_run *run, const yk_use *use, yk_span items, size_t size)
{
    return use->buffer->size <= size ? SIZE_MAX : items_in((double)size, extent_of(run, use, items));
}

static bool takes_device_memory(const yk_use *use, const yoke_device *device)
{
    return yk_has_partials(use->footprint.sharing) || !yk_works_in_place(use->buffer, device);
}

static const char *why_whole(const yk_run *run, const yoke_device *device)
{
    const yk_target *target = &run->request.kernel->targets[device->index];
    return target->can_shift || target->may_shift
               ? ""
               : "; a kernel that has __local variables or is not optimised runs on part of a buffer only if "
                 "clang can read it, no macro makes its brackets or braces, and no other kernel calls it";
}

static yoke_status fit_whole_buffers(const yk_run *run, yk_lane *lane)
{
    const yoke_device *device = lane->device;
    YK_FOR_USES (use, &run->request) {
        size_t size = use->buffer->size;
        if (!yk_needs_whole(run, use, device))
            continue;
        if (size > yk_largest_window(use, device))
            return yk_fail(YOKE_ERROR_MEMORY, "%s: cannot hold %s buffer of %s: its largest %s is %s%s",
                           device->name, use->buffer->stretched ? "whole" : "cloned", yk_bytes(size).text,
                           use->constant ? "__constant buffer" : "allocation",
                           yk_bytes(yk_largest_window(use, device)).text, why_whole(run, device));
        lane->fit.whole_bytes += takes_device_memory(use, device) ? size : 0;
    }
    if (lane->fit.whole_bytes <= lane->fit.room)
        return YOKE_OK;
    return yk_fail(YOKE_ERROR_MEMORY, "%s: cannot hold %s of cloned and whole buffers: it has room for %s%s",
                   device->name, yk_bytes(lane->fit.whole_bytes).text, yk_bytes(lane->fit.room).text,
                   why_whole(run, device));
}

/* Pieces that are mostly margin would be many, and send each halo many times over. Then one at a time gets
 * more of the room. */
static void size_pieces(const yk_run *run, yk_lane *lane, yk_extent total, size_t block, size_t part)
{
    yk_fit *fit = &lane->fit;
    double room = (double)(fit->room - fit->whole_bytes);
    fit->depth = yk_is_asynchronous(lane->device) && !run->request.solo ? YK_PIECES_IN_FLIGHT : 1;
    double payload = room / (double)(part * fit->depth) - total.margin;
    fit->piece_items = items_in(total.margin + fmin(payload, YK_PIECE_BYTES), total);
    if (fit->piece_items >= block && payload >= fmin(total.margin, YK_PIECE_BYTES))
        return;
    size_t items = items_in(total.margin + fmin((room - total.margin) / 4, YK_PIECE_BYTES), total);
    fit->piece_items = yk_min(fit->capacity, yk_max(items, block));
    fit->depth = 1;
}

static void fit_cut_buffers(const yk_run *run, yk_span items, yk_lane *lane, size_t block)
{
    yk_fit *fit = &lane->fit;
    yk_extent total = {0, 0};
    size_t cut_bytes = 0;
    size_t window_items = SIZE_MAX;
    YK_FOR_USES (use, &run->request) {
        if (yk_needs_whole(run, use, lane->device))
            continue;
        window_items =
            yk_min(window_items, most_in_window(run, use, items, yk_largest_window(use, lane->device)));
        if (yk_works_in_place(use->buffer, lane->device))
            continue;
        yk_extent extent = extent_of(run, use, items);
        total = (yk_extent){total.margin + extent.margin + 1, total.per_item + extent.per_item};
        cut_bytes += use->buffer->size;
    }
    size_t room = fit->room - fit->whole_bytes;
    fit->capacity = cut_bytes <= room ? SIZE_MAX : items_in((double)room, total);
    bool mostly_streams =
        cut_bytes / run->runner->manager->device_count / 3 > room; /* then little is saved by what stays */
    if (cut_bytes > 0)
        size_pieces(run, lane, total, block, mostly_streams ? 2 : YK_STAGING_PART);
    fit->piece_items = yk_min(fit->piece_items, window_items);
}

/* Whether some argument begins within its buffer. */
static bool has_offset_part(const yk_request *request)
{
    for (size_t i = 0; i < request->arg_count; i++)
        if (yk_arg_is_buffer(&request->args[i]) && yk_arg_part(&request->args[i]).begin)
            return true;
    return false;
}

/* Whether the run would give the device a part of some buffer. */
static bool wants_windows(const yk_run *run, const yoke_device *device)
{
    bool is_shared = run->runner->manager->device_count > 1;
    bool is_short = run->faults.shortages[device->index] || yk_budget_is_tight(device);
    YK_FOR_USES (use, &run->request) {
        size_t size = use->buffer->size;
        bool saves_room =
            takes_device_memory(use, device) && (is_short || (is_shared && size >= YK_LEAST_PARTITIONED));
        if (!use->whole && (saves_room || size > yk_largest_window(use, device)))
            return true;
    }
    return has_offset_part(&run->request);
}

static yoke_status check_limits(const yk_request *request, const yoke_device *device)
{
    const char *exclusion = request->kernel->targets[device->index].exclusion;
    if (exclusion)
        return yk_fail(YOKE_ERROR_NO_DEVICE, "%s", exclusion);
    if (!request->kernel->targets[device->index].can_shift && has_offset_part(request))
        return yk_fail(YOKE_ERROR_ARGUMENT, "%s: Yoke cannot rewrite this kernel to take a sub-buffer",
                       device->name);
    return yk_launch_check_limits(request->kernel, device, &request->range, request->local_bytes);
}

yoke_status yk_fit_lane(const yk_run *run, yk_span items, yk_lane *lane)
{
    const yk_request *request = &run->request;
    yoke_device *device = lane->device;
    if (request->kernel->targets[device->index].may_shift && wants_windows(run, device))
        yk_launch_try_shift(request->kernel, device, &request->range);
    lane->fit = (yk_fit){yk_room_for(run, device), 0, SIZE_MAX, SIZE_MAX, 1};
    yoke_status status = check_limits(request, device);
    if (!status)
        status = fit_whole_buffers(run, lane);
    if (status)
        return status;
    size_t block = yk_min(request->block, yk_span_size(items));
    fit_cut_buffers(run, items, lane, block);
    if (lane->fit.piece_items >= block)
        return YOKE_OK;
    return yk_fail(
        YOKE_ERROR_MEMORY,
        "%s: cannot hold the rows of even %zu item%s: it has room for %s, at most %s in one buffer",
        device->name, block, block == 1 ? "" : "s", yk_bytes(lane->fit.room).text,
        yk_bytes(device->traits.max_allocation).text);
}
