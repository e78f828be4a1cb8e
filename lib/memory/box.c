#include "memory/box.h"

#include <string.h>

#include "memory/acquire.h"
#include "memory/buffer.h"
#include "memory/contents.h"
#include "memory/host_copy.h"
#include "memory/settle.h"
#include "memory/withheld.h"

typedef struct fetching {
    const yk_box *box;
    const size_t *size;
} fetching;

static bool has_gaps(const yk_box *box, const size_t size[3])
{
    return (size[1] > 1 && box->line_pitch > size[0]) ||
           (size[2] > 1 && box->slice_pitch > size[0] * size[1]);
}

static yk_stripes slice_bytes(const yk_box *box, const size_t size[3], size_t slice)
{
    yk_span hull = {yk_box_line(box, size, slice * size[1]).begin,
                    yk_box_line(box, size, (slice + 1) * size[1] - 1).end};
    if (box->line_pitch == size[0])
        return yk_stripes_of(hull);
    return (yk_stripes){hull, box->line_pitch, size[0], hull.begin % box->line_pitch};
}

static yoke_status plan_fetching(yk_plan *plan, void *context)
{
    const fetching *work = context;
    yoke_status status = YOKE_OK;
    for (size_t slice = 0; !status && slice < work->size[2]; slice++) {
        yk_stripes bytes = slice_bytes(work->box, work->size, slice);
        status = yk_contents_check(work->box->buffer, &bytes);
        if (!status)
            status = yk_acquire_on_host(plan, work->box->buffer, &bytes, 0);
    }
    return status;
}

static yoke_status fetch(const yk_box *box, const size_t size[3])
{
    yk_settle_buffer(box->buffer);
    yoke_status status = yk_check_not_withheld(box->buffer);
    if (!status)
        status = yk_host_copy_ensure(box->buffer);
    if (status)
        return status;
    return yk_carry_out(yk_memory_of(box->buffer->manager), plan_fetching, &(fetching){box, size});
}

static char *on_host(const yk_box *box)
{
    return box->buffer ? box->buffer->host.bytes : box->array;
}

static yoke_status copy_lines(const yk_box *to, const yk_box *from, const size_t size[3])
{
    yoke_status status = from->buffer ? fetch(from, size) : YOKE_OK;
    for (size_t i = 0; !status && i < size[1] * size[2]; i++) {
        yk_span target = yk_box_line(to, size, i);
        if (to->buffer)
            status = yk_contents_take_over(to->buffer, target);
        if (!status)
            memmove(on_host(to) + target.begin, on_host(from) + yk_box_line(from, size, i).begin, size[0]);
    }
    return status;
}

static yoke_status copy_span(const yk_box *to, const yk_box *from, size_t size)
{
    if (!to->buffer)
        return yoke_buffer_read(from->buffer, from->offset, size, to->array + to->offset);
    if (!from->buffer)
        return yoke_buffer_write(to->buffer, to->offset, size, from->array + from->offset);
    return yoke_buffer_copy(to->buffer, to->offset, from->buffer, from->offset, size);
}

yoke_status yk_copy_box(const yk_box *to, const yk_box *from, const size_t size[3])
{
    if (!has_gaps(to, size) && !has_gaps(from, size))
        return copy_span(to, from, size[0] * size[1] * size[2]);
    yoke_buffer *buffer = to->buffer ? to->buffer : from->buffer;
    yoke_status status = yk_buffer_enter(buffer, 0, 0);
    return status ? status : yk_buffer_leave(buffer, copy_lines(to, from, size));
}
