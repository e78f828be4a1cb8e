#include "run/fit.h"

#include <math.h>

#include "base/format.h"
#include "memory/allocation.h"
#include "program/launch.h"

/* Large enough to hide latency, small enough for the stages of a stream to overlap soon. */
static const double PIECE_BYTES = 32 << 20;

static yoke_status check_group(const yk_request *request, const yoke_device *device)
{
    const char *exclusion = request->kernel->sites[device->index].exclusion;
    if (exclusion)
        return yk_fail(YOKE_ERROR_NO_DEVICE, "%s", exclusion);
    return yk_launch_check_limits(request->kernel, device, &request->range, request->local_bytes);
}

/* What a window takes beside its items' own rows: the halo, alignment and rows shared at the edges. */
static double margin_bytes(const yk_use *use)
{
    double rows = 2 * (double)yk_min(use->halo, use->buffer->rows) +
                  (use->items_per_row > 1 ? 2 * (double)use->rows_per_item : 0);
    return rows * (double)use->buffer->row_size + YK_WINDOW_ALIGNMENT;
}

size_t yk_window_bytes_for(const yk_use *use, size_t items)
{
    return (size_t)fmin(ceil(margin_bytes(use) + yk_bytes_per_item(use) * (double)items),
                        (double)yk_buffer_bytes(use->buffer));
}

static size_t items_in(double bytes, double bytes_per_item)
{
    return bytes_per_item > 0 ? (size_t)fmin(fmax(bytes / bytes_per_item, 0), 0x1p60) : SIZE_MAX;
}

/* The most items for which one allocation holds the buffer's rows. */
static size_t items_in_one_window(const yk_use *use, const yoke_device *device)
{
    size_t largest = yk_largest_window(use, device);
    return yk_buffer_bytes(use->buffer) <= largest
               ? SIZE_MAX
               : items_in((double)largest - margin_bytes(use), yk_bytes_per_item(use));
}

static bool takes_device_memory(const yk_use *use, const yoke_device *device)
{
    return use->merges || !yk_works_in_place(use->buffer, device);
}

static const char *why_whole(const yk_run *run, const yoke_device *device)
{
    const yk_kernel_site *site = &run->request->kernel->sites[device->index];
    return site->can_shift || site->may_shift
               ? ""
               : "; a kernel with __local variables runs on part of a buffer only if its name and parameters "
                 "are written out, not made by macros, and no other kernel calls it";
}

static yoke_status fit_whole_buffers(const yk_run *run, yk_lane *lane, size_t *cut_bytes)
{
    const yoke_device *device = lane->device;
    YK_FOR_USES (use, run->request) {
        size_t bytes = yk_buffer_bytes(use->buffer);
        bool allocates = takes_device_memory(use, device);
        if (!yk_needs_whole(run, use, device))
            *cut_bytes += allocates ? bytes : 0;
        else if (bytes <= yk_largest_window(use, device))
            lane->fit.whole_bytes += allocates ? bytes : 0;
        else
            return yk_fail(YOKE_ERROR_MEMORY, "%s: cannot hold %s buffer of %s: its largest %s is %s%s",
                           device->name, use->buffer->stretched ? "whole" : "cloned", yk_bytes(bytes).text,
                           use->constant ? "__constant buffer" : "allocation",
                           yk_bytes(yk_largest_window(use, device)).text, why_whole(run, device));
    }
    if (lane->fit.whole_bytes <= lane->fit.room)
        return YOKE_OK;
    return yk_fail(YOKE_ERROR_MEMORY, "%s: cannot hold %s of cloned and whole buffers: it has room for %s%s",
                   device->name, yk_bytes(lane->fit.whole_bytes).text, yk_bytes(lane->fit.room).text,
                   why_whole(run, device));
}

static void fit_cut_buffers(const yk_run *run, yk_lane *lane, bool all_fit)
{
    yk_fit *fit = &lane->fit;
    double per_item = 0;
    double margins = 0;
    size_t window_items = SIZE_MAX;
    YK_FOR_USES (use, run->request) {
        if (yk_needs_whole(run, use, lane->device))
            continue;
        bool in_place = yk_works_in_place(use->buffer, lane->device);
        size_t *limit = in_place ? &fit->view_items : &window_items;
        *limit = yk_min(*limit, items_in_one_window(use, lane->device));
        per_item += in_place ? 0 : yk_bytes_per_item(use);
        margins += in_place ? 0 : margin_bytes(use) + 1;
    }
    double room = (double)(fit->room - fit->whole_bytes);
    size_t block = yk_min(run->request->block, yk_span_size(run->items));
    fit->capacity = yk_min(window_items, all_fit ? SIZE_MAX : items_in(room - margins, per_item));
    double piece_bytes = room / (4 * YK_STREAMS) - margins;
    fit->piece_items = yk_min(window_items, items_in(fmin(piece_bytes, PIECE_BYTES), per_item));
    const yk_traits *traits = &lane->device->traits;
    fit->streams =
        traits->serial || traits->cpu || traits->in_place_alignment || run->request->solo ? 1 : YK_STREAMS;
    /* Pieces that are mostly margin would be many, and send each halo many times over. */
    if (fit->piece_items < block || piece_bytes < fmin(margins, PIECE_BYTES)) {
        size_t items = items_in(fmin((room - margins) / 4, PIECE_BYTES), per_item);
        fit->piece_items = yk_min(fit->capacity, yk_max(items, block));
        fit->streams = 1;
    }
}

/* After running out of memory a device first gets all idle buffers evicted, and then ever less to hold. */
static size_t room_on(const yk_run *run, yoke_device *device)
{
    size_t room = yk_memory_available(device);
    unsigned squeeze = run->squeeze[device->index];
    if (squeeze < 2)
        return room;
    size_t wanted = 0;
    size_t whole = 0;
    YK_FOR_USES (use, run->request)
        *(yk_needs_whole(run, use, device) ? &whole : &wanted) += yk_buffer_bytes(use->buffer);
    return yk_min(room,
                  whole + yk_max(yk_min(room, wanted) >> (squeeze - 1), (size_t)16 * YK_WINDOW_ALIGNMENT));
}

/* Whether the run would give the device a part of some buffer. */
static bool wants_windows(const yk_run *run, yoke_device *device)
{
    size_t allocated = 0;
    bool cuts = false;
    YK_FOR_USES (use, run->request) {
        size_t bytes = yk_buffer_bytes(use->buffer);
        bool allocates = takes_device_memory(use, device);
        bool shared = allocates && bytes >= YK_LEAST_PARTITIONED && run->manager->device_count > 1;
        if (!use->everywhere && (shared || bytes > yk_largest_window(use, device)))
            return true;
        allocated += allocates ? bytes : 0;
        cuts |= allocates && !use->everywhere;
    }
    return cuts && (run->squeeze[device->index] || allocated > yk_memory_available(device));
}

yoke_status yk_fit_lane(const yk_run *run, yk_lane *lane)
{
    yoke_kernel *kernel = run->request->kernel;
    if (kernel->sites[lane->device->index].may_shift && wants_windows(run, lane->device))
        yk_launch_try_shift(kernel, lane->device, &run->request->range);
    lane->fit = (yk_fit){room_on(run, lane->device), 0, SIZE_MAX, SIZE_MAX, 1, SIZE_MAX};
    size_t cut_bytes = 0;
    yoke_status status = check_group(run->request, lane->device);
    if (!status)
        status = fit_whole_buffers(run, lane, &cut_bytes);
    if (status || run->request->use_count == 0)
        return status;
    fit_cut_buffers(run, lane, cut_bytes <= lane->fit.room - lane->fit.whole_bytes);
    size_t block = yk_min(run->request->block, yk_span_size(run->items));
    if (yk_min(lane->fit.piece_items, lane->fit.view_items) >= block)
        return YOKE_OK;
    return yk_fail(
        YOKE_ERROR_MEMORY,
        "%s: cannot hold the rows of even %zu item%s: it has room for %s, at most %s in one buffer",
        lane->device->name, block, block == 1 ? "" : "s", yk_bytes(lane->fit.room).text,
        yk_bytes(lane->device->traits.max_allocation).text);
}
