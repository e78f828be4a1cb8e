#include "run/derived.h"

#include "run/explain.h"

/* `start` may be the last error. */
static void set_error(const char *start, const yk_reason *reason)
{
    const char *cause = yk_cause_text(reason->cause);
    if (reason->place.file)
        yk_error_set("%s%s:%u: %s", start, reason->place.file, reason->place.line, cause);
    else
        yk_error_set("%s%s", start, cause);
}

static yoke_status fail_outside(const yk_request *request, const yk_reason *outside)
{
    const yoke_buffer *buffer = request->args[outside->argument].buffer;
    set_error("", outside);
    yk_error_set("%s, which has %zu rows of %zu bytes", yoke_last_error(), buffer->rows, buffer->row_size);
    return yk_fail_in_arg(YOKE_ERROR_ARGUMENT, request->kernel, outside->argument);
}

/* Uses and touches are both in the order of their first arguments. */
static void take_footprints(yk_request *request, const yk_question *question)
{
    for (size_t i = 0; i < request->use_count; i++) {
        yk_use *use = &request->uses[i];
        const yk_touch *touch = &request->derived->touches[i];
        if (use->trusted)
            continue;
        use->footprint = touch->footprint;
        use->footprint.sharing = yk_sharing_of(question, request->derived, touch);
        use->footprint.write_size = touch->write_size;
        use->alignment = yk_max(use->alignment, touch->alignment);
        for (size_t k = 0; k < touch->footprint.count; k++)
            request->has_indices |= touch->notes[k].index.count > 0;
    }
    yk_request_note_footprints(request);
}

static void log_if_new(const yk_question *question, yk_history *history, yk_derived *derived)
{
    if (derived == history->explained || !yk_log_wanted(&question->kernel->manager->logger, YK_LOG_GENERAL))
        return;
    yk_derived_release(history->explained);
    yk_derived_retain(derived);
    history->explained = derived;
    yk_log_explanation(question, history->analysis, derived);
}

yoke_status yk_request_derive(yk_request *request, yk_history *history)
{
    yk_question question;
    yk_question_init(&question, request, request->args);
    yk_analysis *analysis = history->analysis;
    yk_derived *derived = NULL;
    yoke_status status = analysis ? YOKE_OK : yk_analysis_of(request->kernel, &analysis);
    if (!status)
        status = yk_memo_derive(analysis->memo, &question.grid, question.arguments, &derived);
    if (status)
        return yk_fail_within(status, "kernel \"%s\"", request->kernel->name);
    yk_derived_retain(derived);
    request->derived = derived;
    request->awaits_source = false;
    if (derived->split != request->range.split)
        yk_request_set_split(request, derived->split);
    take_footprints(request, &question);
    log_if_new(&question, history, derived);
    if (derived->outside.cause == YK_CAUSE_READS_OUTSIDE && request->may_read_outside)
        return YOKE_OK;
    return derived->outside.cause ? fail_outside(request, &derived->outside) : YOKE_OK;
}

/* The reason for the widest pattern of a stretched buffer that Yoke could not bound; or NULL. */
static const yk_reason *find_widest(const yk_request *request, size_t *argument)
{
    const yk_reason *found = NULL;
    size_t widest = 0;
    YK_FOR_USES (use, request) {
        const yk_touch *touch = &request->derived->touches[yk_use_index(request, use)];
        for (size_t i = 0; !use->trusted && use->buffer->stretched && i < touch->footprint.count; i++) {
            size_t size = yk_span_size(yk_pattern_bytes(&touch->patterns[i], request->items).hull);
            if (touch->notes[i].why_wide.cause <= YK_CAUSE_SAME_FOR_ALL || size <= widest)
                continue;
            found = &touch->notes[i].why_wide;
            widest = size;
            *argument = touch->argument;
        }
    }
    return found;
}

void yk_blame_wide_access(const yk_request *request, const yk_history *history)
{
    size_t argument = 0;
    const yk_reason *reason = request->derived ? find_widest(request, &argument) : NULL;
    if (!reason)
        return;
    yk_error_set("%s; Yoke cannot bound what an item touches of argument %zu (%s): ", yoke_last_error(),
                 argument, request->kernel->signature->parameters[argument].name);
    if (history->analysis->why_unknown)
        yk_error_set("%s%s", yoke_last_error(), history->analysis->why_unknown);
    else
        set_error(yoke_last_error(), reason);
    yk_error_set("%s. If it keeps to its own rows, declare them and pass the argument through yoke_trusted",
                 yoke_last_error());
}
