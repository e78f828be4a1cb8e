#include "run/explain.h"

#include <stdlib.h>
#include <string.h>

#include "access/describe.h"
#include "run/declared.h"

static const char *name_of(const yk_question *question, size_t argument)
{
    return question->kernel->signature->parameters[argument].name;
}

static bool is_trusted(const yk_question *question, const yk_touch *touch)
{
    return question->args[touch->argument].buffer &&
           yk_is_trusted(&question->args[touch->argument], question->count - touch->argument);
}

/* Returns why the declaration keeps the run on one device, if it does. */
static yk_reason explain_trusted(const yk_question *question, const yk_touch *touch, yk_derived *run,
                                 FILE *stream)
{
    yk_pattern patterns[YK_MAX_ARGS * YK_PATTERNS_PER_ARG];
    yk_footprint footprint;
    size_t size = question->grid.size[run->split];
    yk_declared_footprint(&question->args[touch->argument], question->count - touch->argument,
                          (yk_span){0, size}, patterns, &footprint);
    run->block = yk_common_multiple(run->block, footprint.block, size);
    fprintf(stream, "argument %zu (%s)\n  is trusted to keep to its declaration\n", touch->argument,
            name_of(question, touch->argument));
    return (yk_reason){.cause = footprint.sharing == YK_ORDERED ? YK_CAUSE_DECLARED : YK_CAUSE_NONE};
}

static yk_reason add_touch(const yk_question *question, const yk_derived *derived, const yk_touch *touch,
                           yk_derived *run)
{
    yk_touch *added = &run->touches[run->touch_count++];
    *added = *touch;
    added->footprint.sharing = yk_sharing_of(question, derived, touch);
    if (added->footprint.sharing != touch->footprint.sharing && touch->footprint.sharing == YK_MERGED)
        added->why_shared = (yk_reason){.cause = YK_CAUSE_NO_PARTIALS};
    run->block = yk_common_multiple(run->block, touch->footprint.block, question->grid.size[run->split]);
    return added->footprint.sharing == YK_ORDERED ? added->why_shared : (yk_reason){0};
}

/* The result as the run takes it, without the trusted buffers. */
static void apply_policy(const yk_question *question, const yk_derived *derived, yk_derived *run,
                         FILE *stream)
{
    run->split = derived->split;
    run->block = yk_max(question->grid.group[run->split], 1);
    run->outside = derived->outside;
    for (const yk_touch *touch = derived->touches; touch < derived->touches + derived->touch_count; touch++) {
        yk_reason alone = is_trusted(question, touch) ? explain_trusted(question, touch, run, stream)
                                                      : add_touch(question, derived, touch, run);
        if (!run->one_device.cause)
            run->one_device = alone;
    }
    if (!run->one_device.cause && run->block >= question->grid.size[run->split])
        run->one_device.cause = YK_CAUSE_ONE_BLOCK;
}

static bool trusts_all(const yk_question *question, const yk_derived *derived)
{
    for (size_t i = 0; i < derived->touch_count; i++)
        if (!is_trusted(question, &derived->touches[i]))
            return false;
    return true;
}

yoke_status yk_explain_run(const yk_question *question, const yk_analysis *analysis,
                           const yk_derived *derived, FILE *stream)
{
    if (analysis->why_unknown && !trusts_all(question, derived)) {
        fprintf(stream, "the run needs one device, and whole buffers: %s\n", analysis->why_unknown);
        return YOKE_OK;
    }
    yk_derived *run = calloc(1, sizeof *run + derived->touch_count * sizeof(yk_touch));
    if (!run)
        return yk_fail_memory();
    const char *names[YK_MAX_ARGS];
    for (size_t i = 0; i < question->count; i++)
        names[i] = name_of(question, i);
    apply_policy(question, derived, run, stream);
    yk_describe_run(run, &question->grid, names, stream);
    free(run);
    return YOKE_OK;
}

void yk_log_explanation(const yk_question *question, const yk_analysis *analysis, const yk_derived *derived)
{
    const yoke_kernel *kernel = question->kernel;
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return;
    yoke_status status = yk_explain_run(question, analysis, derived, stream);
    if (fclose(stream) == 0 && !status && text) {
        char *rest = NULL;
        for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
            yk_log(&kernel->manager->logger, YK_LOG_GENERAL, "kernel \"%s\": %s", kernel->name, line);
    }
    free(text);
}
