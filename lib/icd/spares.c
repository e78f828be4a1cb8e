#include "icd/spares.h"

#include <stdlib.h>
#include <string.h>

#include "memory/types.h"

enum {
    MOST_SPARES = 32,
    SPARE_PART = 16, /* of the smallest memory, at most */
    AMPLE_PART = 2   /* spares stay only while all buffers fit this part of it, so none is ever evicted */
};

static size_t smallest_memory(const yoke_manager *manager)
{
    size_t bytes = manager->host_memory;
    for (size_t i = 0; i < manager->device_count; i++)
        bytes = yk_min(bytes, manager->devices[i].traits.memory_budget);
    return bytes;
}

static yoke_buffer *take_out(yk_spares *spares, size_t index)
{
    yoke_buffer *buffer = spares->by_age[index];
    spares->count--;
    spares->bytes -= buffer->size;
    memmove(&spares->by_age[index], &spares->by_age[index + 1],
            (spares->count - index) * sizeof(yoke_buffer *));
    return buffer;
}

static void destroy_oldest(yk_spares *spares)
{
    yoke_buffer_destroy(take_out(spares, 0));
}

static void trim(cl_context context)
{
    yk_spares *spares = &context->spares;
    size_t memory = smallest_memory(context->manager);
    while (spares->count > 0 && (spares->count > MOST_SPARES || spares->bytes > memory / SPARE_PART ||
                                 yk_memory_of(context->manager)->buffer_bytes > memory / AMPLE_PART))
        destroy_oldest(spares);
}

/* The oldest is the likeliest to be idle. */
static yoke_buffer *take_sized(yk_spares *spares, size_t size)
{
    for (size_t i = 0; i < spares->count; i++)
        if (spares->by_age[i]->size == size)
            return take_out(spares, i);
    return NULL;
}

/* Clearing waits for the buffer's work, which keeps a loop that makes buffers from running ahead. */
yoke_status yk_spares_take(cl_context context, size_t size, yoke_buffer **out)
{
    yoke_status status = yk_lock_enter(context->manager->lock);
    if (status)
        return status;
    *out = take_sized(&context->spares, size);
    status = *out ? yoke_buffer_clear(*out, 0, size) : yoke_stretched_create(context->manager, size, 1, out);
    trim(context);
    yk_lock_leave(context->manager->lock);
    return status;
}

void yk_spares_give(cl_context context, yoke_buffer *buffer)
{
    yk_spares *spares = &context->spares;
    if (yk_lock_enter(context->manager->lock) != YOKE_OK)
        return;
    if (!spares->by_age)
        spares->by_age = calloc(MOST_SPARES + 1, sizeof(yoke_buffer *));
    if (spares->by_age && buffer->size <= smallest_memory(context->manager) / SPARE_PART) {
        spares->by_age[spares->count++] = buffer;
        spares->bytes += buffer->size;
        trim(context);
    } else {
        yoke_buffer_destroy(buffer);
    }
    yk_lock_leave(context->manager->lock);
}

void yk_spares_free(cl_context context)
{
    while (context->spares.count > 0)
        destroy_oldest(&context->spares);
    free(context->spares.by_age);
}
