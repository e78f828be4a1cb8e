#include "run/question.h"

#include <string.h>

#include "base/elements.h"
#include "run/args.h"
#include "run/history.h"

static const size_t ANY_SIZE = (size_t)1 << 55;

enum {
    MERGED_PART = 4 /* of a device's budget, that undeclared partial results may take */
};

static void take_argument(const yoke_arg *arg, yk_argument *out)
{
    out->value = arg->kind == YOKE_ARG_VALUE ? arg->value : NULL;
    out->buffer = NULL;
    out->offset = 0;
    out->size = arg->kind == YOKE_ARG_VALUE ? arg->size : 0;
    out->merges = arg->kind == YOKE_ARG_MERGE;
    out->type = arg->type;
    out->op = arg->op;
    if (!yk_arg_is_buffer(arg))
        return;
    out->buffer = arg->buffer ? (const void *)arg->buffer : arg;
    out->size = arg->buffer ? arg->buffer->size : ANY_SIZE;
    yk_span part = yk_arg_part(arg);
    if (!yk_span_empty(part)) {
        out->offset = part.begin;
        out->size = yk_span_size(part);
    }
}

void yk_question_init(yk_question *question, const yk_request *request, const yoke_arg *args)
{
    const yoke_range *range = &request->range;
    question->kernel = request->kernel;
    question->args = args;
    question->count = request->arg_count;
    question->grid.dimensions = range->dimensions;
    question->grid.split = request->picks_split ? YK_BEST_SPLIT : range->split;
    memcpy(question->grid.size, range->size, sizeof range->size);
    memcpy(question->grid.group, range->group, sizeof range->group);
    memcpy(question->grid.offset, request->offset, sizeof request->offset);
    for (size_t i = 0; i < question->count; i++)
        take_argument(&args[i], &question->arguments[i]);
}

yoke_status yk_analysis_of(yoke_kernel *kernel, yk_analysis **out)
{
    yk_history *history = NULL;
    yoke_status status = yk_history_of(kernel, &history);
    if (!status && !history->analysis)
        status = yk_analysis_create(kernel, &history->analysis);
    *out = status ? NULL : history->analysis;
    return status;
}

/* A partial result is as large as the buffer, of which the kernel may be given only a part. */
static size_t buffer_size(const yk_question *question, const yk_touch *touch)
{
    const yoke_buffer *buffer = question->args[touch->argument].buffer;
    return buffer ? buffer->size : ANY_SIZE;
}

static size_t partial_bytes(const yk_question *question, const yk_derived *derived)
{
    size_t bytes = 0;
    for (const yk_touch *touch = derived->touches; touch < derived->touches + derived->touch_count; touch++) {
        size_t size = buffer_size(question, touch);
        if (yk_has_partials(touch->footprint.sharing) && size != ANY_SIZE)
            bytes += size;
    }
    return bytes;
}

static bool has_room_for_partials(const yoke_manager *manager, size_t size, size_t total)
{
    for (size_t i = 0; i < manager->device_count; i++) {
        const yk_traits *traits = &manager->devices[i].traits;
        if (size > traits->max_allocation || total > traits->memory_budget / MERGED_PART)
            return false;
    }
    return true;
}

yk_sharing yk_sharing_of(const yk_question *question, const yk_derived *derived, const yk_touch *touch)
{
    const yk_argument *argument = &question->arguments[touch->argument];
    const yk_footprint *footprint = &touch->footprint;
    size_t size = buffer_size(question, touch);
    if (!yk_has_partials(footprint->sharing) || size == ANY_SIZE)
        return footprint->sharing;
    bool merges = footprint->sharing == YK_MERGED;
    if (merges && size % yk_type_size(footprint->type))
        return YK_ORDERED;
    if (merges && argument->merges)
        return YK_MERGED;
    size_t total = partial_bytes(question, derived);
    return has_room_for_partials(question->kernel->manager, size, total) ? footprint->sharing : YK_ORDERED;
}
