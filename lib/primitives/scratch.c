#include "primitives/scratch.h"

#include <string.h>

#include "memory/contents.h"
#include "memory/withheld.h"
#include "primitives/types.h"
#include "run/runner.h"
#include "stream/host_work.h"

enum {
    IDLE_BYTES = 256 << 20, /* may always stay */
    IDLE_PER_NEW = 6, /* beyond that, a new buffer puts out idle ones of more than this times its size */
    HOST_SHARE = 32   /* idle buffers keep at most this fraction of the host's memory */
};

static yoke_buffer *remove_idle(yk_scratch *scratch, size_t index)
{
    yoke_buffer *buffer = scratch->idle[index];
    for (scratch->idle_count--; index < scratch->idle_count; index++)
        scratch->idle[index] = scratch->idle[index + 1];
    return buffer;
}

static size_t host_bytes(const yoke_buffer *buffer)
{
    return buffer->host.capacity;
}

/* Keeps the most recent buffers that together measure up to `limit`. */
static void trim(yk_scratch *scratch, size_t (*measure)(const yoke_buffer *), size_t limit)
{
    for (size_t i = scratch->idle_count; i-- > 0;) {
        size_t bytes = measure(scratch->idle[i]);
        if (bytes > limit)
            yoke_buffer_destroy(remove_idle(scratch, i));
        else
            limit -= bytes;
    }
}

static yoke_status find_or_create(yk_call *call, size_t rows, size_t row_size, yoke_buffer **out)
{
    yk_scratch *scratch = &call->toolbox->scratch;
    for (size_t i = scratch->idle_count; i-- > 0;)
        if (scratch->idle[i]->rows == rows && scratch->idle[i]->row_size == row_size) {
            *out = remove_idle(scratch, i);
            yk_contents_discard(*out); /* a launch that failed late may have left them lost */
            return YOKE_OK;
        }
    trim(scratch, yk_buffer_bytes, yk_max(IDLE_BYTES, IDLE_PER_NEW * rows * row_size));
    return yk_buffer_create_internal(call->manager, true, rows, row_size, out);
}

yoke_status yk_scratch_take(yk_call *call, size_t rows, size_t row_size, yoke_buffer **out)
{
    yk_scratch *scratch = &call->toolbox->scratch;
    *out = NULL;
    if (scratch->taken_count == YK_MAX_SCRATCH)
        return yk_fail(YOKE_ERROR_MEMORY, "too many scratch buffers are in use");
    yoke_status status = find_or_create(call, rows, row_size, out);
    if (!status)
        scratch->taken[scratch->taken_count++] = *out;
    return status;
}

yoke_status yk_scratch_take_like(yk_call *call, const yoke_buffer *model, yoke_buffer **out)
{
    return yk_scratch_take(call, model->rows, model->row_size, out);
}

void yk_scratch_give_back(yk_scratch *scratch, size_t mark)
{
    if (scratch->taken_count == mark)
        return;
    const yoke_manager *manager = scratch->taken[mark]->manager;
    size_t most_idle = YK_SCRATCH_PER_CALL + YK_SCRATCH_PER_DEVICE * manager->device_count;
    while (scratch->taken_count > mark) {
        yoke_buffer *buffer = scratch->taken[--scratch->taken_count];
        yk_contents_discard(buffer); /* zeros cost nothing to evict */
        if (scratch->idle_count == most_idle)
            yoke_buffer_destroy(remove_idle(scratch, 0));
        scratch->idle[scratch->idle_count++] = buffer;
    }
    trim(scratch, host_bytes, manager->host_memory / HOST_SHARE);
}

void yk_scratch_destroy(yk_scratch *scratch)
{
    while (scratch->idle_count > 0)
        yoke_buffer_destroy(scratch->idle[--scratch->idle_count]);
}

yoke_status yk_commit(yk_call *call, const yk_replacement *replacements, size_t count)
{
    yoke_status status = yk_runs_finish(call->manager);
    for (size_t i = 0; !status && i < count; i++) {
        yoke_buffer *result = replacements[i].result;
        yk_stripes all = yk_stripes_of(yk_all_bytes(result));
        status = replacements[i].target->wrapped ? yk_contents_fetch(result, all.hull)
                                                 : yk_contents_check(result, &all);
    }
    for (size_t i = 0; !status && i < count; i++) {
        yoke_buffer *target = replacements[i].target, *result = replacements[i].result;
        if (!target->wrapped) {
            yk_buffer_swap(target, result);
            continue;
        }
        yk_copy_on_host(call->manager, target->host.bytes, result->host.bytes, yk_buffer_bytes(target));
        status = yk_contents_take_over(target, yk_all_bytes(target));
    }
    return status;
}

yoke_status yk_host_rows(yoke_buffer *buffer, yoke_access access, void **out)
{
    yoke_status status = yk_runs_finish(buffer->manager);
    if (!status && access == YOKE_READ)
        status = yk_check_not_withheld(buffer);
    if (!status)
        status =
            (access == YOKE_READ ? yk_contents_fetch : yk_contents_take_over)(buffer, yk_all_bytes(buffer));
    *out = buffer->host.bytes;
    return status;
}
