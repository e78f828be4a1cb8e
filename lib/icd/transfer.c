/* Reads, writes and copies, each of which is a copy between two boxes; and fills. */
#include <string.h>

#include "icd/command.h"
#include "icd/memory.h"
#include "icd/slots.h"
#include "memory/access.h"

/* One side of a copy as the call gives it: in `mem`, or if that is NULL at `host`. */
typedef struct side {
    cl_mem mem;
    const void *host;
    const size_t *origin;
    size_t line_pitch, slice_pitch; /* 0: as narrow as can be */
} side;

static bool add_product(size_t *sum, size_t a, size_t b)
{
    size_t product = 0;
    return !__builtin_mul_overflow(a, b, &product) && !__builtin_add_overflow(*sum, product, sum);
}

static bool place_box(const side *given, const size_t size[3], yk_box *out)
{
    *out =
        (yk_box){.array = (char *)given->host, .line_pitch = given->line_pitch ? given->line_pitch : size[0]};
    size_t least_slice = 0;
    if (!given->origin || out->line_pitch < size[0] || !add_product(&least_slice, size[1], out->line_pitch))
        return false;
    out->slice_pitch = given->slice_pitch ? given->slice_pitch : least_slice;
    out->offset = given->origin[0];
    size_t extent = size[0];
    if (out->slice_pitch < least_slice || !add_product(&out->offset, given->origin[1], out->line_pitch) ||
        !add_product(&out->offset, given->origin[2], out->slice_pitch) ||
        !add_product(&extent, size[1] - 1, out->line_pitch) ||
        !add_product(&extent, size[2] - 1, out->slice_pitch))
        return false;
    if (!given->mem)
        return given->host && out->offset <= SIZE_MAX - extent;
    bool is_within = yk_mem_has(given->mem, out->offset, extent);
    out->buffer = given->mem->buffer;
    out->offset += given->mem->bytes.begin;
    return is_within;
}

/* Walks the lines of both boxes, which ascend, as in a merge. */
static bool boxes_meet(const yk_box *a, const yk_box *b, const size_t size[3])
{
    size_t lines = size[1] * size[2];
    for (size_t i = 0, k = 0; a->buffer == b->buffer && i < lines && k < lines;) {
        yk_span in_a = yk_box_line(a, size, i);
        yk_span in_b = yk_box_line(b, size, k);
        if (yk_spans_meet(in_a, in_b))
            return true;
        if (in_a.begin < in_b.begin)
            i++;
        else
            k++;
    }
    return false;
}

static yoke_status perform_copy(const yk_order *order)
{
    return yk_copy_box(&order->copy.to, &order->copy.from, order->copy.size);
}

/* The handles are valid. */
static cl_int enqueue_copy(yk_enqueuing call, side to, side from, const size_t *size)
{
    yk_order order = {.perform = perform_copy};
    if (!size || !size[0] || !size[1] || !size[2] || !place_box(&to, size, &order.copy.to) ||
        !place_box(&from, size, &order.copy.from))
        return CL_INVALID_VALUE;
    if (to.mem == from.mem && order.copy.to.line_pitch != order.copy.from.line_pitch &&
        order.copy.to.slice_pitch != order.copy.from.slice_pitch)
        return CL_INVALID_VALUE;
    if (boxes_meet(&order.copy.to, &order.copy.from, size))
        return CL_MEM_COPY_OVERLAP;
    memcpy(order.copy.size, size, sizeof order.copy.size);
    order.bytes = size[0] * size[1] * size[2];
    call.objects = (void *[]){to.mem, from.mem};
    call.object_count = 2;
    return yk_enqueue(&call, &order);
}

static cl_int enqueue_read(yk_enqueuing call, side to, side from, const size_t *size)
{
    cl_int code = yk_check_mem_on(call.queue, from.mem, YOKE_READ);
    return code ? code : enqueue_copy(call, to, from, size);
}

static cl_int enqueue_write(yk_enqueuing call, side to, side from, const size_t *size)
{
    cl_int code = yk_check_mem_on(call.queue, to.mem, YOKE_WRITE);
    return code ? code : enqueue_copy(call, to, from, size);
}

static cl_int enqueue_between(yk_enqueuing call, side to, side from, const size_t *size)
{
    cl_int code = yk_check_mem_on(call.queue, from.mem, 0);
    if (!code)
        code = yk_check_mem_on(call.queue, to.mem, 0);
    return code ? code : enqueue_copy(call, to, from, size);
}

/* Of a call that ends with the parameters `count`, `events` and `event`. */
#define CALL(type, blocking) ((yk_enqueuing){queue, type, count, events, event, .blocks = (blocking)})
#define IN_MEM(handle, offset) ((side){.mem = (handle), .origin = (size_t[3]){offset}})
#define ON_HOST(pointer) ((side){.host = (pointer), .origin = (size_t[3]){0}})
#define ONE_LINE(size) ((size_t[3]){size, 1, 1})

static cl_int read_span(cl_command_queue queue, cl_mem mem, cl_bool blocks, size_t offset, size_t size,
                        void *to, cl_uint count, const cl_event *events, cl_event *event)
{
    return enqueue_read(CALL(CL_COMMAND_READ_BUFFER, blocks), ON_HOST(to), IN_MEM(mem, offset),
                        ONE_LINE(size));
}

static cl_int write_span(cl_command_queue queue, cl_mem mem, cl_bool blocks, size_t offset, size_t size,
                         const void *from, cl_uint count, const cl_event *events, cl_event *event)
{
    return enqueue_write(CALL(CL_COMMAND_WRITE_BUFFER, blocks), IN_MEM(mem, offset), ON_HOST(from),
                         ONE_LINE(size));
}

static cl_int copy_span(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                        size_t size, cl_uint count, const cl_event *events, cl_event *event)
{
    return enqueue_between(CALL(CL_COMMAND_COPY_BUFFER, false), IN_MEM(to, to_offset),
                           IN_MEM(from, from_offset), ONE_LINE(size));
}

static cl_int read_box(cl_command_queue queue, cl_mem mem, cl_bool blocks, const size_t *origin,
                       const size_t *host_origin, const size_t *size, size_t line, size_t slice,
                       size_t host_line, size_t host_slice, void *to, cl_uint count, const cl_event *events,
                       cl_event *event)
{
    return enqueue_read(CALL(CL_COMMAND_READ_BUFFER_RECT, blocks),
                        (side){NULL, to, host_origin, host_line, host_slice},
                        (side){mem, NULL, origin, line, slice}, size);
}

static cl_int write_box(cl_command_queue queue, cl_mem mem, cl_bool blocks, const size_t *origin,
                        const size_t *host_origin, const size_t *size, size_t line, size_t slice,
                        size_t host_line, size_t host_slice, const void *from, cl_uint count,
                        const cl_event *events, cl_event *event)
{
    return enqueue_write(CALL(CL_COMMAND_WRITE_BUFFER_RECT, blocks), (side){mem, NULL, origin, line, slice},
                         (side){NULL, from, host_origin, host_line, host_slice}, size);
}

static cl_int copy_box(cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_origin,
                       const size_t *to_origin, const size_t *size, size_t from_line, size_t from_slice,
                       size_t to_line, size_t to_slice, cl_uint count, const cl_event *events,
                       cl_event *event)
{
    return enqueue_between(CALL(CL_COMMAND_COPY_BUFFER_RECT, false),
                           (side){to, NULL, to_origin, to_line, to_slice},
                           (side){from, NULL, from_origin, from_line, from_slice}, size);
}

static yoke_status perform_fill(const yk_order *order)
{
    return yk_buffer_fill(order->part.buffer, order->part.bytes, order->part.pattern, order->part.period);
}

static cl_int fill(cl_command_queue queue, cl_mem mem, const void *pattern, size_t period, size_t offset,
                   size_t size, cl_uint count, const cl_event *events, cl_event *event)
{
    cl_int code = yk_check_mem_on(queue, mem, 0);
    if (code)
        return code;
    if (!pattern || __builtin_popcountll(period) != 1 || period > YK_LONGEST_PATTERN ||
        (offset | size) % period)
        return CL_INVALID_VALUE;
    if (size ? !yk_mem_has(mem, offset, size) : offset > yk_span_size(mem->bytes))
        return CL_INVALID_VALUE;
    yk_order order = {.perform = size ? perform_fill : NULL, .bytes = size};
    order.part.buffer = mem->buffer;
    order.part.bytes = yk_mem_span(mem, offset, size);
    order.part.period = period;
    memcpy(order.part.pattern, pattern, period);
    yk_enqueuing call = {queue, CL_COMMAND_FILL_BUFFER, count, events, event, false, (void *[]){mem}, 1};
    return yk_enqueue(&call, &order);
}

/* Which device will want the bytes is not known before a kernel is, and the host fetches what it maps. */
static cl_int migrate(cl_command_queue queue, cl_uint mem_count, const cl_mem *mems,
                      cl_mem_migration_flags flags, cl_uint count, const cl_event *events, cl_event *event)
{
    const cl_mem_migration_flags known = CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    if (!yk_is(YK_QUEUE, queue))
        return CL_INVALID_COMMAND_QUEUE;
    cl_int code = mem_count == 0 || !mems || (flags & ~known) ? CL_INVALID_VALUE : CL_SUCCESS;
    for (cl_uint i = 0; !code && i < mem_count; i++)
        code = yk_check_mem_on(queue, mems[i], 0);
    return code ? code : yk_enqueue(&CALL(CL_COMMAND_MIGRATE_MEM_OBJECTS, false), &(yk_order){0});
}

void yk_add_transfer_calls(cl_icd_dispatch *table)
{
    table->clEnqueueReadBuffer = read_span;
    table->clEnqueueWriteBuffer = write_span;
    table->clEnqueueCopyBuffer = copy_span;
    table->clEnqueueReadBufferRect = read_box;
    table->clEnqueueWriteBufferRect = write_box;
    table->clEnqueueCopyBufferRect = copy_box;
    table->clEnqueueFillBuffer = fill;
    table->clEnqueueMigrateMemObjects = migrate;
}
