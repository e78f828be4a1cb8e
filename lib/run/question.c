#include "run/question.h"

#include <string.h>

#include "base/elements.h"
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
}

void yk_question_init(yk_question *question, yoke_kernel *kernel, const yoke_range *range, bool picks_split,
                      const yoke_arg *args, size_t count)
{
    question->kernel = kernel;
    question->args = args;
    question->count = count;
    question->grid.dimensions = range->dimensions;
    question->grid.split = picks_split ? YK_BEST_SPLIT : range->split;
    memcpy(question->grid.size, range->size, sizeof range->size);
    memcpy(question->grid.group, range->group, sizeof range->group);
    memset(question->grid.offset, 0, sizeof question->grid.offset);
    question->grid.offset[range->split] = range->first;
    for (size_t i = 0; i < count; i++)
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

static size_t partial_bytes(const yk_question *question, const yk_derived *derived)
{
    size_t bytes = 0;
    for (const yk_touch *touch = derived->touches; touch < derived->touches + derived->touch_count; touch++) {
        const yk_argument *argument = &question->arguments[touch->argument];
        if (yk_has_partials(touch->footprint.sharing) && argument->size != ANY_SIZE)
            bytes += argument->size;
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
    if (!yk_has_partials(footprint->sharing) || argument->size == ANY_SIZE)
        return footprint->sharing;
    bool merges = footprint->sharing == YK_MERGED;
    if (merges && argument->size % yk_type_size(footprint->type))
        return YK_ORDERED;
    if (merges && argument->merges)
        return YK_MERGED;
    size_t total = partial_bytes(question, derived);
    return has_room_for_partials(question->kernel->manager, argument->size, total) ? footprint->sharing
                                                                                   : YK_ORDERED;
}
