#include "run/rehearsal.h"

#include <stdlib.h>
#include <string.h>

#include "base/elements.h"
#include "platform/wait.h"
#include "program/launch.h"
#include "program/signature.h"
#include "run/check_copy.h"

enum {
    PARTS = 3
};

typedef struct rehearsal {
    const yk_request *request;
    yoke_device *device;
    yk_span parts[PARTS]; /* some may be empty */

    /* Where the latest split first differed from the whole run, or NULL. */
    const yk_copy *differing;
    size_t row;

    yk_copy copies[]; /* by use */
} rehearsal;

/* NOLINTBEGIN(bugprone-macro-parentheses): `copy` is declared here */
#define YK_FOR_COPIES(copy, stage)                                                                           \
    for (yk_copy *copy = (stage)->copies; (copy) < (stage)->copies + (stage)->request->use_count; (copy)++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Uneven parts, cut after odd numbers of blocks so that they also part pairs of neighbours. */
static void cut(rehearsal *stage)
{
    const yk_request *request = stage->request;
    size_t blocks = yk_span_size(request->items) / request->block;
    size_t begin = request->items.begin;
    size_t first_cut = yk_min(begin + (blocks / 3 | 1) * request->block, request->items.end);
    size_t second_cut = yk_min(begin + (blocks * 5 / 7 | 1) * request->block, request->items.end);
    stage->parts[0] = (yk_span){begin, first_cut};
    stage->parts[1] = (yk_span){first_cut, second_cut};
    stage->parts[2] = (yk_span){second_cut, request->items.end};
}

static yoke_status run_part(const rehearsal *stage, const yk_launch_part *part, const yk_binding *bindings)
{
    yoke_device *device = stage->device;
    cl_event event = NULL;
    yk_driver_lock(device);
    yoke_status status = yk_launch_issue(part, stage->request->args, bindings, (yk_events){0}, &event);
    yk_driver_unlock(device);
    return status ? status : yk_device_wait(device, device->queue, event, 0);
}

static yoke_status launch(rehearsal *stage, yk_span items)
{
    const yk_request *request = stage->request;
    yk_binding bindings[YK_MAX_ARGS];
    for (size_t i = 0; i < request->arg_count; i++) {
        if (!yk_arg_is_buffer(&request->args[i]))
            continue;
        const yk_copy *copy = &stage->copies[request->use_of[i]];
        bindings[i] = (yk_binding){copy->memory, -copy->before};
    }
    yoke_status status = YOKE_OK;
    for (yk_launch_part part; !status && !yk_span_empty(items); items.begin += part.items) {
        yk_launch rest = {&request->range, items, request->args, bindings, request->arg_count, {0}};
        status = yk_launch_prepare(request->kernel, stage->device, &rest, &part);
        if (status)
            break;
        status = run_part(stage, &part, bindings);
    }
    return status;
}

static yoke_status fail_at(const rehearsal *stage, const yk_copy *copy)
{
    yk_error_set("%s; or leave out yoke_trusted", yoke_last_error());
    return yk_fail_in_arg(YOKE_ERROR_CHECK, stage->request->kernel, copy->arg);
}

static yoke_status fail_stray_write(const rehearsal *stage, const yk_copy *copy, yk_span items, ptrdiff_t at)
{
    size_t row = (size_t)at / copy->use->buffer->row_size;
    if (at < 0 || (size_t)at >= copy->bytes)
        yk_error_set("the kernel writes %s row", at < 0 ? "before the first" : "beyond the last");
    else if (!yk_use_writes(copy->use))
        yk_error_set("row %zu is written, but the argument is yoke_in: declare it yoke_inout or yoke_merge",
                     row);
    else
        yk_error_set(
            "row %zu is written by one of the items %zu to %zu, which do not stand for it: declare "
            "yoke_merge for updates that items share, or yoke_whole(yoke_inout) for scattered writes",
            row, items.begin, items.end - 1);
    return fail_at(stage, copy);
}

/* Runs the items, with decoys in every buffer but `spared`. */
static yoke_status play(rehearsal *stage, yk_span items, yk_decoy decoy, const yk_copy *spared)
{
    yoke_status status = YOKE_OK;
    YK_FOR_COPIES (copy, stage)
        if (!status)
            status = yk_copy_give(copy, items, copy == spared ? YK_DECOY_NONE : decoy);
    if (!status)
        status = launch(stage, items);
    YK_FOR_COPIES (copy, stage) {
        ptrdiff_t at = 0;
        if (!status)
            status = yk_copy_fetch(copy);
        if (!status && yk_copy_find_stray_write(copy, items, &at))
            status = fail_stray_write(stage, copy, items, at);
    }
    return status;
}

static yoke_status play_whole(rehearsal *stage)
{
    yoke_status status = play(stage, stage->request->items, YK_DECOY_NONE, NULL);
    YK_FOR_COPIES (copy, stage) {
        if (status || !yk_use_writes(copy->use))
            continue;
        memcpy(copy->expected, copy->got, copy->bytes);
        if (copy->merges)
            yk_values_measure(&copy->values, copy->original, copy->bytes);
        yk_values_measure(&copy->values, copy->expected, copy->bytes);
        if (copy->merges && copy->use->footprint.op == YOKE_SUM)
            copy->values.terms = (double)(yk_span_size(stage->request->items) * stage->request->breadth);
    }
    return status;
}

static void compare(rehearsal *stage, const yk_copy *copy, const char *result, yk_span bytes)
{
    size_t row_size = copy->use->buffer->row_size;
    size_t at = yk_values_differ(&copy->values, copy->expected, result, bytes);
    if (at < bytes.end && !stage->differing) {
        stage->differing = copy;
        stage->row = at / row_size;
    }
}

static void compare_written(rehearsal *stage, const yk_copy *copy, yk_span items)
{
    YK_FOR_PATTERNS (pattern, &copy->use->footprint) {
        yk_stripes bytes = yk_pattern_bytes(pattern, pattern->modes & YK_MAY_WRITE ? items : (yk_span){0});
        YK_FOR_STRIPES (stripe, &bytes)
            compare(stage, copy, copy->got, stripe);
    }
}

/* A sum's rounding is relative to its partial sums, which may be far larger than it. */
static void merge_part(yk_copy *copy, bool first)
{
    const yk_use *use = copy->use;
    if (use->footprint.op == YOKE_SUM)
        yk_values_measure(&copy->values, copy->got, copy->bytes);
    if (first)
        memcpy(copy->merged, copy->original, copy->bytes);
    yk_combine(use->footprint.type, use->footprint.op, copy->merged, copy->got,
               copy->bytes / yk_type_size(use->footprint.type));
}

static yoke_status play_split(rehearsal *stage, yk_decoy decoy, const yk_copy *spared)
{
    stage->differing = NULL;
    for (size_t i = 0; i < PARTS; i++) {
        if (yk_span_empty(stage->parts[i]))
            continue;
        yoke_status status = play(stage, stage->parts[i], decoy, spared);
        if (status)
            return status;
        YK_FOR_COPIES (copy, stage) {
            if (copy->merges)
                merge_part(copy, i == 0);
            else if (copy->use->footprint.sharing != YK_SCATTERED) /* whose parts are not known */
                compare_written(stage, copy, stage->parts[i]);
        }
    }
    YK_FOR_COPIES (copy, stage)
        if (copy->merges && copy != spared)
            compare(stage, copy, copy->merged, yk_all_bytes(copy->use->buffer));
    return YOKE_OK;
}

static void describe_cause(const rehearsal *stage, const yk_copy *differing, const yk_copy *culprit)
{
    const char *name = culprit ? stage->request->kernel->signature->parameters[culprit->arg].name : "";
    if (culprit && culprit->merges)
        yk_error_set(
            "argument %zu (%s) is merged, so a device sees none of its contents, but the kernel reads "
            "it: pass what is read in another buffer",
            culprit->arg, name);
    else if (culprit && !culprit->reads)
        yk_error_set("argument %zu (%s) is yoke_out, but is only partly written or is read first: declare it "
                     "yoke_inout",
                     culprit->arg, name);
    else if (culprit && culprit->use->whole)
        yk_error_set("the kernel reads argument %zu (%s) out of bounds", culprit->arg, name);
    else if (culprit)
        yk_error_set(
            "items read other rows of argument %zu (%s) than their own: declare yoke_halo or yoke_whole",
            culprit->arg, name);
    else if (differing->merges)
        yk_error_set(
            "the kernel does not update it by the merge's operation alone, or reads undeclared rows");
    else
        yk_error_set("items depend on each other, or on undeclared rows of several arguments");
}

/* The cause is the buffer whose true contents make the difference go away. */
static yoke_status fail_difference(rehearsal *stage, yk_decoy decoy)
{
    const yk_copy *differing = stage->differing;
    size_t row = stage->row;
    const yk_copy *culprit = NULL;
    YK_FOR_COPIES (copy, stage)
        if (!culprit && !(copy == differing && copy->merges) && play_split(stage, decoy, copy) == YOKE_OK &&
            !stage->differing)
            culprit = copy;
    describe_cause(stage, differing, culprit);
    yk_error_prefix("row %zu differs between one device and a split", row);
    return fail_at(stage, differing);
}

/* A run on one device may order its items as it likes, so its results are not compared. */
static yoke_status check_coverage(rehearsal *stage)
{
    yoke_status status = play(stage, stage->request->items, YK_DECOY_UNLIKE, NULL);
    YK_FOR_COPIES (copy, stage) {
        size_t at = status ? copy->bytes : yk_copy_find_unwritten(copy);
        if (at == copy->bytes)
            continue;
        yk_error_set("row %zu is not written, but yoke_whole(yoke_out) promises all rows: declare it "
                     "yoke_whole(yoke_inout)",
                     at / copy->use->buffer->row_size);
        return fail_at(stage, copy);
    }
    return status;
}

/* The safer decoy goes first, so that a wrong kernel is mostly found before the other could mislead it. */
static yoke_status play_all(rehearsal *stage)
{
    const yk_request *request = stage->request;
    yoke_status status = YOKE_OK;
    for (size_t i = 0; !status && i < request->use_count; i++)
        status = yk_copy_open(&stage->copies[i], request, yk_first_arg_of(request, &request->uses[i]),
                              stage->device);
    if (!status)
        status = play_whole(stage);
    if (!status && request->solo)
        return check_coverage(stage);
    for (yk_decoy decoy = YK_DECOY_NEAREST; !status && decoy <= YK_DECOY_UNLIKE; decoy++) {
        status = play_split(stage, decoy, NULL);
        if (!status && stage->differing)
            status = fail_difference(stage, decoy);
    }
    return status;
}

yoke_status yk_rehearse(const yk_request *request, yoke_device *device)
{
    rehearsal *stage = calloc(1, sizeof *stage + request->use_count * sizeof(yk_copy));
    if (!stage)
        return yk_fail_memory();
    stage->request = request;
    stage->device = device;
    cut(stage);
    yoke_status status = play_all(stage);
    YK_FOR_COPIES (copy, stage)
        yk_copy_close(copy);
    free(stage);
    return status;
}
