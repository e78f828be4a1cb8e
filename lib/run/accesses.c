/* yoke_kernel_print_accesses. */
#include <yoke/analysis.h>
#include <yoke/buffer.h>

#include "access/describe.h"
#include "program/analysis.h"
#include "program/function.h"

#define MOST_ITEMS ((size_t)1 << 48)
#define ANY_SIZE ((size_t)1 << 55)

typedef struct question {
    yk_grid grid;
    size_t count;
    yk_argument arguments[YK_MAX_ARGS];
    const char *names[YK_MAX_ARGS];
} question;

static yoke_status take_range(const yoke_range *range, yk_grid *out)
{
    *out = (yk_grid){.dimensions = range->dimensions ? range->dimensions : 1, .split = range->split};
    if (out->dimensions > 3 || range->split >= out->dimensions)
        return yk_fail(YOKE_ERROR_ARGUMENT, "a range has 1 to 3 dimensions, and the split one is among them");
    for (unsigned d = 0; d < out->dimensions; d++) {
        out->size[d] = range->size[d];
        out->group[d] = range->group[0] ? yk_max(range->group[d], 1) : 0;
        if (out->size[d] == 0 || out->size[d] > MOST_ITEMS || range->first > MOST_ITEMS)
            return yk_fail(YOKE_ERROR_ARGUMENT, "dimension %u must have 1 to 2^48 items", d);
        if (out->group[d] && out->size[d] % out->group[d])
            return yk_fail(YOKE_ERROR_ARGUMENT,
                           "the work-group size %zu does not divide the %zu items of dimension %u",
                           out->group[d], out->size[d], d);
    }
    out->offset[range->split] = range->first;
    return YOKE_OK;
}

static yoke_status take_argument(const yk_signature *signature, size_t index, const yoke_arg *arg,
                                 yk_argument *out)
{
    yoke_arg checked = *arg;
    *out = (yk_argument){0};
    if (yk_arg_is_buffer(arg)) {
        out->buffer = arg->buffer ? (const void *)arg->buffer : arg;
        out->size =
            arg->buffer ? yoke_buffer_rows(arg->buffer) * yoke_buffer_row_size(arg->buffer) : ANY_SIZE;
        out->merges = arg->kind == YOKE_ARG_MERGE;
        out->type = arg->type;
        out->op = arg->op;
    } else if (arg->kind == YOKE_ARG_VALUE) {
        out->value = arg->value;
        out->size = arg->size;
        checked.value = arg;
    }
    return yk_check_arg(signature, index, &checked);
}

static yoke_status print_answer(const yk_analysis *analysis, question *asked, FILE *stream)
{
    yk_derived *run = NULL;
    yk_derived *best = NULL;
    yk_grid any_split = asked->grid;
    if (!any_split.offset[any_split.split])
        any_split.split = YK_BEST_SPLIT;
    yoke_status status = yk_derive(analysis->forms, &asked->grid, asked->arguments, asked->count, &run);
    if (status == YOKE_OK)
        status = yk_derive(analysis->forms, &any_split, asked->arguments, asked->count, &best);
    if (status == YOKE_OK && analysis->why_unknown) {
        fprintf(stream, "the run needs one device, and whole buffers: %s\n", analysis->why_unknown);
    } else if (status == YOKE_OK) {
        yk_describe_run(run, &asked->grid, asked->names, stream);
        if (best->split != run->split && !best->one_device.cause)
            fprintf(stream, "dimension %u is best to cut\n", best->split);
    }
    yk_derived_release(run);
    yk_derived_release(best);
    return status == YOKE_OK && ferror(stream) ? yk_fail(YOKE_ERROR_FILE, "cannot write to the stream")
                                               : status;
}

yoke_status yoke_kernel_print_accesses(yoke_kernel *kernel, const yoke_range *range, const yoke_arg *args,
                                       size_t arg_count, FILE *stream)
{
    if (!kernel || !range)
        return yk_fail_null(kernel ? "range" : "kernel");
    if (!stream)
        return yk_fail_null("stream");
    question asked = {.count = arg_count};
    yoke_status status = yk_check_arg_count(kernel->signature, args, arg_count);
    for (size_t i = 0; i < arg_count && status == YOKE_OK; i++) {
        asked.names[i] = kernel->signature->parameters[i].name;
        status = take_argument(kernel->signature, i, &args[i], &asked.arguments[i]);
    }
    if (status == YOKE_OK)
        status = take_range(range, &asked.grid);
    if (status == YOKE_OK)
        status = yk_turn_enter(kernel->manager->turn);
    if (status != YOKE_OK)
        return status;
    yk_analysis *analysis = NULL;
    status = yk_analysis_create(kernel, &analysis);
    yk_turn_leave(kernel->manager->turn);
    if (status == YOKE_OK)
        status = print_answer(analysis, &asked, stream);
    yk_analysis_destroy(analysis);
    return status;
}
