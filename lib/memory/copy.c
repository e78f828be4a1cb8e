/* Copying rows between buffers. */
#include <string.h>

#include "memory/acquire.h"
#include "memory/buffer.h"
#include "memory/contents.h"
#include "memory/directory.h"
#include "memory/host_copy.h"
#include "memory/settle.h"
#include "memory/window.h"
#include "memory/withheld.h"

typedef struct copying {
    yoke_buffer *to, *from;
    yk_span target, source;
} copying;

static yk_span target_of(const copying *copy, yk_span source)
{
    size_t begin = copy->target.begin + (source.begin - copy->source.begin);
    return (yk_span){begin, begin + yk_span_size(source)};
}

/* A window of `to` over `target` beside the source's. A buffer without any there gets the like of that. */
static yk_window *receiver(yoke_buffer *to, yk_span target, const yk_window *source)
{
    yoke_device *device = source->device;
    if (to->wrapped || yk_works_in_place(to, device))
        return NULL;
    if (to->windows.by_device[device->index])
        return yk_window_covering(to, device, target, SIZE_MAX);
    yk_span like_source = yk_span_overlap(source->bytes, yk_all_bytes(to));
    bool is_alike = to->size == source->buffer->size && yk_span_covers(like_source, target);
    yk_window *window = NULL;
    (void)yk_window_create(to, device, is_alike ? like_source : yk_all_bytes(to), &window);
    return window;
}

static yoke_status plan_on_device(yk_plan *plan, const copying *copy, yk_span source, yk_window *from_window,
                                  yk_window *to_window)
{
    yk_stripes target = yk_stripes_of(target_of(copy, source));
    yk_place to = yk_place_in_window(to_window);
    yk_place from = yk_place_in_window(from_window);
    from.origin += target.hull.begin - source.begin; /* so that both count the target's bytes */
    yk_command *command = NULL;
    yoke_status status = yk_plan_copy(plan, copy->to, &to, &from, &(yk_selection){.hull = target.hull},
                                      to_window->device, YK_KERNELS, &command);
    return status ? status : yk_commit_write(copy->to, &target, &to, command);
}

static yoke_status copy_through_host(const copying *copy, yk_span source)
{
    yk_span target = target_of(copy, source);
    yoke_status status = yk_host_copy_ensure(copy->to);
    if (!status)
        status = yk_contents_read(copy->from, source, copy->to->host.bytes + target.begin);
    (void)yk_directory_change(copy->to, target, 0, status ? ~YK_HOST : 0, status ? 0 : YK_HOST);
    return status;
}

/* Stretches of the source that are copied at the same time, each on a device that has it. */
typedef struct batch {
    const copying *copy;
    size_t count;
    yk_stretch stretches[YK_MAX_DEVICES];
    bool is_planned[YK_MAX_DEVICES];
} batch;

/* After a failure it plans nothing, and the bytes go through the host. */
static yoke_status plan_batch(yk_plan *plan, void *context)
{
    batch *work = context;
    const copying *copy = work->copy;
    yoke_status status = YOKE_OK;
    for (size_t i = 0; !status && i < work->count; i++) {
        yk_stretch it = work->stretches[i];
        yk_window *from = it.holders && !plan->broken ? yk_first_window(copy->from, it.holders) : NULL;
        yk_window *to = from ? receiver(copy->to, target_of(copy, it.bytes), from) : NULL;
        work->is_planned[i] = to != NULL;
        if (to)
            status = plan_on_device(plan, copy, it.bytes, from, to);
    }
    return status;
}

/* The first of `bytes`, with the one window that is to copy it, or with none. It takes all that the window
 * holds from there on, since a strided write leaves many stretches that differ only in their other holders.
 */
static yk_stretch next_stretch(const yoke_buffer *from, yk_span bytes)
{
    yk_stretch first = yk_holder_map_first(&from->directory.map, bytes);
    first.holders &= yk_windows_on(from, yk_working_devices(from->manager));
    if (!first.holders)
        return first;
    yk_holders window = yk_first_window(from, first.holders)->holder;
    yk_span lacking = yk_holder_map_first_without(&from->directory.map, bytes, window).bytes;
    return (yk_stretch){{bytes.begin, yk_span_empty(lacking) ? bytes.end : lacking.begin}, window};
}

/* Takes stretches off the front of `left`. Zeros need no copy. */
static yoke_status fill_batch(batch *work, yk_span *left)
{
    const copying *copy = work->copy;
    yoke_status status = YOKE_OK;
    while (!status && !yk_span_empty(*left) && work->count < YK_MAX_DEVICES) {
        yk_stretch it = yk_holder_map_first(&copy->from->directory.map, *left);
        if ((it.holders & YK_ZERO) && !copy->to->wrapped)
            status = yk_directory_change(copy->to, target_of(copy, it.bytes), 0, 0, YK_ZERO);
        else
            it = work->stretches[work->count++] = next_stretch(copy->from, *left);
        left->begin = it.bytes.end;
    }
    return status;
}

static yoke_status copy_batch(const copying *copy, yk_span *left)
{
    batch work = {.copy = copy};
    yoke_status status = fill_batch(&work, left);
    bool has_failed = !status && yk_carry_out(yk_memory_of(copy->to->manager), plan_batch, &work) != YOKE_OK;
    for (size_t i = 0; !status && i < work.count; i++)
        if (has_failed || !work.is_planned[i])
            status = copy_through_host(copy, work.stretches[i].bytes);
    return status;
}

static yoke_status move_within(yoke_buffer *buffer, yk_span target, yk_span source)
{
    yoke_status status = yk_contents_fetch(buffer, source);
    if (!status)
        status = yk_contents_take_over(buffer, target);
    if (!status)
        memmove(buffer->host.bytes + target.begin, buffer->host.bytes + source.begin, yk_span_size(source));
    return status;
}

static yoke_status copy_bytes(const copying *copy)
{
    yoke_status status = yk_contents_check_readable(copy->from, copy->source);
    if (!status && copy->to == copy->from && yk_spans_meet(copy->target, copy->source))
        return move_within(copy->to, copy->target, copy->source);
    for (yk_span left = copy->source; !status && !yk_span_empty(left);)
        status = copy_batch(copy, &left);
    return status;
}

static yoke_status check_source(const yoke_buffer *to, const yoke_buffer *from, size_t from_row, size_t rows)
{
    if (from && from->manager != to->manager)
        return yk_fail(YOKE_ERROR_ARGUMENT, "the source belongs to another manager");
    if (from && from->row_size != to->row_size)
        return yk_fail(YOKE_ERROR_ARGUMENT, "cannot copy rows of %zu bytes to rows of %zu bytes",
                       from->row_size, to->row_size);
    return yk_buffer_check_rows(from, from_row, rows);
}

yoke_status yoke_buffer_copy(yoke_buffer *to, size_t to_row, yoke_buffer *from, size_t from_row, size_t rows)
{
    yoke_status status = yk_buffer_enter(to, to_row, rows);
    if (status)
        return status;
    status = check_source(to, from, from_row, rows);
    if (status)
        return yk_buffer_leave(to, status);
    yk_settle_all(yk_memory_of(to->manager));
    copying copy = {to, from, yk_bytes_of_rows(to, to_row, rows), yk_bytes_of_rows(from, from_row, rows)};
    status = copy_bytes(&copy);
    if (!status)
        yk_note_replaced(to, yk_span_size(copy.target));
    return yk_buffer_leave(to, status);
}
