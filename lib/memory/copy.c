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

typedef struct attempt {
    const copying *copy;
    yk_stretch stretch;
    bool is_planned;
} attempt;

/* After a failure it plans nothing, and the bytes go through the host. */
static yoke_status plan_attempt(yk_plan *plan, void *context)
{
    attempt *work = context;
    const copying *copy = work->copy;
    yk_holders usable =
        work->stretch.holders & yk_windows_on(copy->from, yk_working_devices(copy->from->manager));
    yk_window *from = usable && !plan->broken ? yk_first_window(copy->from, usable) : NULL;
    yk_window *to = from ? receiver(copy->to, target_of(copy, work->stretch.bytes), from) : NULL;
    work->is_planned = to != NULL;
    return to ? plan_on_device(plan, copy, work->stretch.bytes, from, to) : YOKE_OK;
}

static yoke_status copy_stretch(const copying *copy, yk_stretch stretch)
{
    yoke_buffer *to = copy->to;
    if ((stretch.holders & YK_ZERO) && !to->wrapped)
        return yk_directory_change(to, target_of(copy, stretch.bytes), 0, 0, YK_ZERO);
    attempt work = {copy, stretch, false};
    yoke_status status = yk_carry_out(yk_memory_of(to->manager), plan_attempt, &work);
    return !status && work.is_planned ? YOKE_OK : copy_through_host(copy, stretch.bytes);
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
    YK_FOR_HOLDERS (it, copy->from, copy->source)
        if (!status)
            status = copy_stretch(copy, it);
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
