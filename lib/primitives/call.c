#include "primitives/call.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <yoke/sizes.h>

#include "primitives/placement.h"
#include "program/kernel.h"
#include "run/runner.h"

enum {
    MAX_SHORTAGES = 4,
    TEXT_SIZE = 256
};

typedef struct yk_built {
    struct yk_built *next;
    const char *file, *name;
    size_t group;
    size_t least_limit; /* below `group` once a failure has been put down to that */
    char options[TEXT_SIZE];
    yoke_kernel *kernel;
} yk_built;

static void destroy_toolbox(void *state)
{
    yk_toolbox *toolbox = state;
    for (yk_built *built = toolbox->kernels, *next; built; built = next) {
        next = built->next;
        yoke_kernel_destroy(built->kernel);
        free(built);
    }
    yk_scratch_destroy(&toolbox->scratch);
    free(toolbox);
}

yoke_status yk_toolbox_of(yoke_manager *manager, yk_toolbox **out)
{
    yk_attachment *attachment = &manager->attachments[YK_LAYER_PRIMITIVES];
    if ((*out = attachment->state))
        return YOKE_OK;
    yk_toolbox *toolbox = *out = calloc(1, sizeof *toolbox);
    if (!toolbox)
        return yk_fail_memory();
    for (size_t i = 0; i < manager->device_count; i++)
        toolbox->chained |= (yk_devices)manager->devices[i].traits.nvidia << i;
    *attachment = (yk_attachment){toolbox, destroy_toolbox};
    return YOKE_OK;
}

static yoke_status build(yk_call *call, const yk_built *wanted, yoke_kernel **out)
{
    yk_built *built = malloc(sizeof *built);
    if (!built)
        return yk_fail_memory();
    *built = *wanted;
    built->least_limit = built->group;
    char source[TEXT_SIZE];
    snprintf(source, sizeof source, "#define BUILD_%s\n#include <yoke/primitives/%s>\n", built->name,
             built->file);
    char options[2 * TEXT_SIZE];
    /* Without -w, PoCL prints a count of its warnings about the calling convention of wide vectors. */
    snprintf(options, sizeof options, "-w -DGROUP=%zu %s", built->group, built->options);
    yoke_status status =
        yk_kernel_create_internal(call->manager, source, built->name, options, call->device, &built->kernel);
    if (status) {
        free(built);
        return status;
    }
    built->next = call->toolbox->kernels;
    call->toolbox->kernels = built;
    *out = built->kernel;
    return YOKE_OK;
}

static yoke_status find_or_build(yk_call *call, const yk_built *wanted, yoke_kernel **out)
{
    for (const yk_built *built = call->toolbox->kernels; built; built = built->next)
        if (built->group == wanted->group && !strcmp(built->name, wanted->name) &&
            !strcmp(built->options, wanted->options) && !strcmp(built->file, wanted->file)) {
            *out = built->kernel;
            return call->device ? yk_kernel_build_on(*out, call->device) : YOKE_OK;
        }
    return build(call, wanted, out);
}

/* The largest work-group that suits all devices to which the next run may go. `kernel` may be NULL. */
static size_t group_limit(const yk_call *call, const yoke_kernel *kernel)
{
    size_t limit = SIZE_MAX;
    for (size_t i = 0; i < call->manager->device_count; i++) {
        const yoke_device *device = &call->manager->devices[i];
        if (call->device && device != call->device)
            continue;
        limit = yk_min(limit, yk_min(device->traits.max_group[0], device->traits.max_group_items));
        if (kernel)
            limit = yk_min(limit, kernel->targets[i].max_group_items);
    }
    return yk_max(limit, 1);
}

/* Lowers wanted->group until the kernel takes it. Below `least` it gives up, and `out` is NULL. */
static yoke_status fit_group(yk_call *call, yk_built *wanted, size_t least, yoke_kernel **out)
{
    *out = NULL;
    for (size_t limit = group_limit(call, NULL); limit >= least;) {
        wanted->group = yk_min(wanted->group, yoke_previous_power_of_two(limit));
        yoke_status status = find_or_build(call, wanted, out);
        if (status)
            return status;
        limit = group_limit(call, *out);
        if (wanted->group <= limit)
            return YOKE_OK;
        *out = NULL;
    }
    return YOKE_OK;
}

yoke_status yk_builtin(yk_call *call, yoke_kernel **out, size_t *group, const char *file, const char *name,
                       const char *options, ...)
{
    yk_built wanted = {.file = file, .name = name, .group = *group};
    va_list arguments;
    va_start(arguments, options);
    vsnprintf(wanted.options, sizeof wanted.options, options, arguments);
    va_end(arguments);
    yoke_status status = fit_group(call, &wanted, 1, out);
    *group = wanted.group;
    return status;
}

yoke_status yk_builtin_exactly(yk_call *call, yoke_kernel **out, size_t group, const char *file,
                               const char *name, const char *options, ...)
{
    yk_built wanted = {.file = file, .name = name, .group = group};
    va_list arguments;
    va_start(arguments, options);
    vsnprintf(wanted.options, sizeof wanted.options, options, arguments);
    va_end(arguments);
    return fit_group(call, &wanted, group, out);
}

yoke_status yk_run_groups(yk_call *call, yoke_kernel *kernel, yk_span groups, size_t group,
                          const yoke_arg *args, size_t arg_count)
{
    yoke_range range = {.size = {yk_span_size(groups) * group},
                        .group = {group},
                        .first = groups.begin * group,
                        .device = call->device};
    return (call->device ? yoke_run_range_async : yoke_run_range)(kernel, &range, args, arg_count);
}

yoke_status yk_finish(yk_call *call)
{
    return yk_runs_finish(call->manager);
}

/* Whether a kernel's group has newly turned out to be over its limit. A run may build it again, for another
 * device or for a part of a buffer, and that build may take less than the first. */
static bool found_lower_limit(const yk_call *call)
{
    bool found = false;
    for (yk_built *built = call->toolbox->kernels; built; built = built->next) {
        size_t limit = group_limit(call, built->kernel);
        if (limit < built->least_limit) {
            built->least_limit = limit;
            found = true;
        }
    }
    return found;
}

/* Learns from a failure, and says whether another attempt may fare better. */
static bool worth_repeating(yk_call *call, yoke_status status, yk_devices working_before)
{
    if (status == YOKE_ERROR_ARGUMENT)
        return found_lower_limit(call);
    if (status == YOKE_ERROR_CHECK)
        return false;
    /* Also without a device to blame, since a portion may fail after its call has moved on. */
    if (status == YOKE_ERROR_MEMORY && call->shortages < MAX_SHORTAGES) {
        call->shortages++;
        return true;
    }
    if (!call->device) /* a run recovers by itself, but a device may have taken scratch with it since */
        return (working_before & ~yk_working_devices(call->manager)) != 0;
    call->refused |= yk_device_bit(call->device);
    call->shortages = 0;
    return yk_candidates(call) != 0;
}

yoke_status yk_conclude(yk_call *call, yoke_status status)
{
    yk_error error;
    error.status = YOKE_OK;
    yk_error_keep_first(&error, status);
    yoke_status of_runs = yk_finish(call);
    return of_runs ? of_runs : yk_error_raise(&error);
}

static yoke_status attempt_until_done(yoke_manager *manager, yk_work work, const void *request)
{
    yk_call call = {.manager = manager};
    yoke_status status = yk_toolbox_of(manager, &call.toolbox);
    if (status)
        return status;
    yk_devices working;
    do {
        working = yk_working_devices(manager);
        call.device = NULL;
        status = yk_conclude(&call, work(&call, request));
        yk_scratch_give_back(&call.toolbox->scratch, 0);
    } while (status && worth_repeating(&call, status, working));
    return status;
}

static yoke_status check_and_work(const yk_operand *operands, size_t count, yk_work work, const void *request)
{
    for (size_t i = 0; i < count; i++) {
        yoke_status status = yk_buffer_check_usable(operands[i].buffer);
        if (status)
            return yk_fail_within(status, "%s", operands[i].name);
    }
    return attempt_until_done(operands[0].buffer->manager, work, request);
}

yoke_status yk_perform(const char *name, const yk_operand *operands, size_t count, yk_work work,
                       const void *request)
{
    for (size_t i = 0; i < count; i++) {
        if (!operands[i].buffer)
            return yk_fail(YOKE_ERROR_ARGUMENT, "%s: %s is NULL", name, operands[i].name);
        if (operands[i].buffer->manager != operands[0].buffer->manager)
            return yk_fail(YOKE_ERROR_ARGUMENT, "%s: %s and %s belong to different managers", name,
                           operands[0].name, operands[i].name);
    }
    yk_lock *lock = operands[0].buffer->manager->lock;
    yoke_status status = yk_lock_enter(lock);
    if (!status) {
        status = check_and_work(operands, count, work, request);
        yk_lock_leave(lock);
    }
    return status ? yk_fail_within(status, "%s", name) : YOKE_OK;
}
