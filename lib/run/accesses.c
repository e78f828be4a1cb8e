/* yoke_kernel_print_accesses. */
#include <yoke/analysis.h>

#include "run/declared.h"
#include "run/explain.h"

/* A buffer or a value may be NULL. */
static yoke_status check_arg(const yk_request *request, size_t index, const yoke_arg *arg)
{
    yoke_arg checked = *arg;
    checked.value = arg;
    yoke_status status = yk_check_arg(request->kernel->signature, index, &checked);
    if (status || !yk_arg_is_buffer(arg) || !arg->buffer || !arg->trusted)
        return status;
    status = yk_declaration_check(arg, request->items);
    return status ? yk_fail_in_arg(status, request->kernel, index) : YOKE_OK;
}

static yoke_status check_call(yk_request *request, const yoke_arg *args)
{
    yoke_status status = yk_check_arg_count(request->kernel->signature, args, request->arg_count);
    if (!status)
        status = yk_request_settle_range(request, args);
    if (!status && yk_span_empty(request->items))
        status = yk_fail(YOKE_ERROR_ARGUMENT, "each dimension must have 1 to 2^48 items");
    for (size_t i = 0; !status && i < request->arg_count; i++)
        status = check_arg(request, i, &args[i]);
    return status;
}

static yoke_status print_answer(const yk_analysis *analysis, const yk_question *question, FILE *stream)
{
    yk_derived *run = NULL;
    yk_derived *best = NULL;
    yk_grid any_split = question->grid;
    if (!any_split.offset[0] && !any_split.offset[1] && !any_split.offset[2])
        any_split.split = YK_BEST_SPLIT;
    yoke_status status =
        yk_derive(analysis->forms, &question->grid, question->arguments, question->count, &run);
    if (!status)
        status = yk_derive(analysis->forms, &any_split, question->arguments, question->count, &best);
    if (!status)
        status = yk_explain_run(question, analysis, run, stream);
    if (!status && best->split != run->split && !best->one_device.cause)
        fprintf(stream, "dimension %u is best to cut\n", best->split);
    yk_derived_release(run);
    yk_derived_release(best);
    return !status && ferror(stream) ? yk_fail(YOKE_ERROR_FILE, "cannot write to the stream") : status;
}

yoke_status yoke_kernel_print_accesses(yoke_kernel *kernel, const yoke_range *range, const yoke_arg *args,
                                       size_t arg_count, FILE *stream)
{
    if (!kernel || !range)
        return yk_fail_null(kernel ? "range" : "kernel");
    if (!stream)
        return yk_fail_null("stream");
    yk_request request = {.kernel = kernel, .range = *range, .arg_count = arg_count};
    yoke_status status = check_call(&request, args);
    if (!status)
        status = yk_lock_enter(kernel->manager->lock);
    if (status)
        return status;
    yk_analysis *analysis = NULL;
    yk_question question;
    yk_question_init(&question, &request, args);
    status = yk_analysis_of(kernel, &analysis);
    yk_lock_leave(kernel->manager->lock);
    return status ? status : print_answer(analysis, &question, stream);
}
