/* NVIDIA numbers a fill's patterns in 32 signed bits from the buffer's start. Past that it faults, or fills
 * another place and reports success. So a fill that reaches so far is made with the widest pattern that
 * OpenCL has, and the few bytes on either side of those patterns are copied. */
#include "platform/fill.h"

#include <stdint.h>
#include <string.h>

#include "base/span.h"

enum {
    WIDE = 128,
    MAX_PATTERNS = INT32_MAX
};

/* Commands on one buffer, each of which waits for the one before, so that the last event speaks for all. */
typedef struct chain {
    cl_command_queue queue;
    cl_mem memory;
    cl_uint wait_count;
    const cl_event *wait_list;
    cl_event last;
    cl_int code;
} chain;

static void append(chain *commands, cl_event event)
{
    if (commands->code != CL_SUCCESS)
        return;
    if (commands->last)
        clReleaseEvent(commands->last);
    commands->last = event;
    commands->wait_count = 1;
    commands->wait_list = &commands->last;
}

static void fill_body(chain *commands, const unsigned char wide[WIDE], yk_span body)
{
    cl_event event = NULL;
    commands->code =
        clEnqueueFillBuffer(commands->queue, commands->memory, wide, WIDE, body.begin, yk_span_size(body),
                            commands->wait_count, commands->wait_list, &event);
    append(commands, event);
}

/* The edge lies within one wide pattern, and `from` has a whole one at `from_offset`. */
static void copy_edge(chain *commands, cl_mem from, size_t from_offset, yk_span edge)
{
    if (commands->code != CL_SUCCESS || yk_span_empty(edge))
        return;
    cl_event event = NULL;
    commands->code = clEnqueueCopyBuffer(commands->queue, from, commands->memory,
                                         from_offset + edge.begin % WIDE, edge.begin, yk_span_size(edge),
                                         commands->wait_count, commands->wait_list, &event);
    append(commands, event);
}

/* Without a body to copy from, the pattern gets a buffer, which the driver keeps until the copies end. */
static void copy_edges_alone(chain *commands, unsigned char wide[WIDE], yk_span head, yk_span tail)
{
    cl_context context = NULL;
    commands->code = clGetMemObjectInfo(commands->memory, CL_MEM_CONTEXT, sizeof context, &context, NULL);
    if (commands->code != CL_SUCCESS)
        return;
    cl_mem from =
        clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, WIDE, wide, &commands->code);
    if (commands->code != CL_SUCCESS)
        return;
    copy_edge(commands, from, 0, head);
    copy_edge(commands, from, 0, tail);
    clReleaseMemObject(from);
}

static void fill_widely(chain *commands, const void *pattern, size_t pattern_size, yk_span bytes)
{
    unsigned char wide[WIDE];
    for (size_t at = 0; at < WIDE; at += pattern_size)
        memcpy(wide + at, pattern, pattern_size);
    yk_span head = {bytes.begin, yk_min((bytes.begin + WIDE - 1) / WIDE * WIDE, bytes.end)};
    yk_span tail = {yk_max(bytes.end / WIDE * WIDE, head.end), bytes.end};
    yk_span body = {head.end, tail.begin};
    if (yk_span_empty(body)) {
        copy_edges_alone(commands, wide, head, tail);
        return;
    }
    fill_body(commands, wide, body);
    copy_edge(commands, commands->memory, body.begin, head);
    copy_edge(commands, commands->memory, body.begin, tail);
}

cl_int yk_enqueue_fill(cl_command_queue queue, cl_mem memory, const void *pattern, size_t pattern_size,
                       size_t offset, size_t bytes, cl_uint wait_count, const cl_event *wait_list,
                       cl_event *event)
{
    if (!pattern_size || WIDE % pattern_size || (offset | bytes) % pattern_size || bytes > SIZE_MAX - offset)
        return CL_INVALID_VALUE;
    if (bytes == 0)
        return clEnqueueMarkerWithWaitList(queue, wait_count, wait_list, event);
    size_t end = offset + bytes;
    if (end / pattern_size <= MAX_PATTERNS)
        return clEnqueueFillBuffer(queue, memory, pattern, pattern_size, offset, bytes, wait_count, wait_list,
                                   event);
    if (end / WIDE > MAX_PATTERNS)
        return CL_INVALID_BUFFER_SIZE;
    chain commands = {.queue = queue, .memory = memory, .wait_count = wait_count, .wait_list = wait_list};
    fill_widely(&commands, pattern, pattern_size, (yk_span){offset, end});
    if (event && commands.code == CL_SUCCESS)
        *event = commands.last;
    else if (commands.last)
        clReleaseEvent(commands.last);
    return commands.code;
}
