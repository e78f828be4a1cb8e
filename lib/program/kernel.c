#include "program/kernel.h"

#include <stdlib.h>
#include <string.h>

#include "program/variants.h"

/* What to make a kernel of: `text`, or if that is NULL the file at `path`. */
typedef struct request {
    const char *text, *path, *name, *options;
} request;

/* Builds on several devices at once. */
typedef struct building {
    yoke_kernel *kernel;
    size_t count;
    const yoke_device *devices[YK_MAX_DEVICES];
    yoke_status outcomes[YK_MAX_DEVICES]; /* by the device's index */
} building;

static void free_kernel(yoke_kernel *kernel)
{
    for (size_t i = 0; kernel->targets && i < kernel->manager->device_count; i++) {
        yk_variants_free(&kernel->manager->devices[i], kernel->targets[i].variants);
        free(kernel->targets[i].exclusion);
    }
    if (kernel->source)
        yk_source_free(kernel->source);
    free(kernel->source);
    free(kernel->targets);
    free(kernel->name);
    free(kernel);
}

static yk_key target_key(const yoke_kernel *kernel, const yoke_device *device)
{
    const yk_kernel_settings *settings = &kernel->targets[device->index].variants->settings;
    return yk_key_add_text(yk_key_add_text(device->identity, settings->options), settings->defines);
}

static yoke_status prepare_target(yoke_kernel *kernel, const yoke_device *device)
{
    yk_target *target = &kernel->targets[device->index];
    target->variants = calloc(1, sizeof *target->variants);
    if (!target->variants)
        return yk_fail_memory();
    yoke_status status = yk_kernel_settings_get(device, kernel->name, &target->variants->settings);
    if (status != YOKE_OK)
        return status;
    if (!kernel->holds_manager) /* the user's flags and macros would change what Yoke's own kernels compute */
        target->variants->settings.options[0] = target->variants->settings.defines[0] = '\0';
    target->max_group_items = target->variants->chooser.limit = device->traits.max_group_items;
    target->preferred_group = target->variants->chooser.preferred = target->variants->settings.local_size;
    yk_key key = target_key(kernel, device);
    kernel->key = yk_key_add(kernel->key, &key, sizeof key);
    kernel->key = yk_key_add(kernel->key, &target->preferred_group, sizeof target->preferred_group);
    return YOKE_OK;
}

static yoke_status prepare(yoke_kernel *kernel, const request *asked)
{
    const yoke_manager *manager = kernel->manager;
    kernel->name = strdup(asked->name);
    kernel->targets = calloc(manager->device_count, sizeof *kernel->targets);
    kernel->source = calloc(1, sizeof *kernel->source);
    if (!kernel->name || !kernel->targets || !kernel->source)
        return yk_fail_memory();
    yoke_status status = yk_source_read(asked->text, asked->path, asked->options, kernel->source);
    if (status != YOKE_OK)
        return status;
    yoke_type precision = yoke_manager_precision(manager);
    kernel->key = yk_key_add_text(yk_key_add((yk_key){0}, &precision, sizeof precision), kernel->name);
    kernel->key =
        yk_key_add_text(yk_key_add_text(kernel->key, kernel->source->text), kernel->source->options);
    for (size_t i = 0; status == YOKE_OK && i < manager->device_count; i++)
        status = prepare_target(kernel, &manager->devices[i]);
    return status;
}

static void build_task(void *context, size_t index)
{
    building *work = context;
    const yoke_device *device = work->devices[index];
    const char *failure = yoke_device_failure(device);
    yoke_status status =
        failure ? yk_fail(YOKE_ERROR_NO_DEVICE, "%s is out of service: %s", device->name, failure)
                : yk_target_build(work->kernel, device);
    if (status != YOKE_OK && yk_target_exclude(work->kernel, device) != YOKE_OK)
        status = YOKE_ERROR_MEMORY;
    work->outcomes[device->index] = status;
}

static bool has_earlier_twin(const yoke_kernel *kernel, size_t index)
{
    const yoke_device *devices = kernel->manager->devices;
    for (size_t i = 0; i < index && !devices[index].traits.pocl; i++)
        if (yk_key_equal(target_key(kernel, &devices[i]), target_key(kernel, &devices[index])))
            return true;
    return false;
}

/* Of identical devices one builds first, and the others find its binary in a cache. PoCL's need one each. */
static void build_everywhere(building *work)
{
    const yoke_manager *manager = work->kernel->manager;
    for (int twins = 0; twins <= 1; twins++) {
        work->count = 0;
        for (size_t i = 0; i < manager->device_count; i++)
            if (has_earlier_twin(work->kernel, i) == twins)
                work->devices[work->count++] = &manager->devices[i];
        if (work->count)
            yk_parallel(manager->threads, work->count, build_task, work);
    }
}

/* The most powerful device that is not left out, or NULL. */
static const yoke_device *best_device(const yoke_kernel *kernel)
{
    const yoke_device *best = NULL;
    for (size_t i = 0; i < kernel->manager->device_count; i++) {
        const yoke_device *device = &kernel->manager->devices[i];
        if (!kernel->targets[i].exclusion && (!best || device->traits.power > best->traits.power))
            best = device;
    }
    return best;
}

static const yoke_device *build_on_one(building *work, const yoke_device *first)
{
    for (const yoke_device *device = first ? first : best_device(work->kernel); device;
         device = best_device(work->kernel)) {
        work->devices[0] = device;
        build_task(work, 0);
        if (work->outcomes[device->index] == YOKE_OK || work->outcomes[device->index] == YOKE_ERROR_MEMORY)
            return device;
    }
    return NULL;
}

/* A device without fp64 may fail for that alone, and Oclgrind's log does not follow #line. */
static int log_rank(const yk_traits *traits)
{
    return 1 + 2 * traits->fp64 + !traits->serial;
}

/* Raises the failure of a device that says most about the kernel itself, or else returns YOKE_OK. */
static yoke_status raise_failure(const building *work, bool any_built)
{
    const yoke_kernel *kernel = work->kernel;
    const char *chosen = NULL;
    yoke_status status = YOKE_OK;
    int best_rank = -1;
    for (size_t i = 0; i < kernel->manager->device_count; i++) {
        const char *cause = kernel->targets[i].exclusion;
        if (work->outcomes[i] == YOKE_ERROR_MEMORY)
            return cause ? yk_fail(YOKE_ERROR_MEMORY, "%s", cause) : yk_fail_memory();
        int rank =
            work->outcomes[i] == YOKE_ERROR_NO_DEVICE ? 0 : log_rank(&kernel->manager->devices[i].traits);
        if (!any_built && rank > best_rank) {
            best_rank = rank;
            chosen = cause;
            status = work->outcomes[i];
        }
    }
    return any_built ? YOKE_OK : yk_fail(status, "%s", chosen);
}

/* One driver may not tell a value's size, while another would take it in any size. */
static void learn_sizes(const yk_signature *signature, const yk_signature *from)
{
    for (size_t i = 0; i < signature->count; i++)
        if (!signature->parameters[i].size)
            signature->parameters[i].size = from->parameters[i].size;
}

/* Sites that are built later are expected to be like the model. */
static yoke_status follow(yoke_kernel *kernel, const yoke_device *model)
{
    const yk_function *function = &kernel->targets[model->index].variants->first->function;
    kernel->signature = function->signature;
    memcpy(kernel->required_group, function->required_group, sizeof kernel->required_group);
    yoke_status status = YOKE_OK;
    for (size_t i = 0; status == YOKE_OK && i < kernel->manager->device_count; i++) {
        const yoke_device *device = &kernel->manager->devices[i];
        yk_target *target = &kernel->targets[i];
        if (!target->variants->first)
            yk_target_expect_shift(target, function, device);
        else if (yk_target_check(kernel, device) != YOKE_OK)
            status = yk_target_exclude(kernel, device);
        else
            learn_sizes(kernel->signature, target->variants->first->function.signature);
    }
    return status;
}

static yoke_status build(yoke_kernel *kernel, const yoke_device *first)
{
    building work = {.kernel = kernel};
    if (kernel->holds_manager)
        build_everywhere(&work);
    const yoke_device *model = kernel->holds_manager ? best_device(kernel) : build_on_one(&work, first);
    yoke_status status = raise_failure(&work, model != NULL);
    return status == YOKE_OK && model ? follow(kernel, model) : status;
}

static yoke_status create(yoke_manager *manager, const request *asked, bool for_user,
                          const yoke_device *first, yoke_kernel **out)
{
    yoke_status status = yk_check_not_forked();
    if (status != YOKE_OK)
        return status;
    yoke_kernel *kernel = calloc(1, sizeof *kernel);
    if (!kernel)
        return yk_fail_memory();
    kernel->manager = manager;
    kernel->holds_manager = for_user;
    status = prepare(kernel, asked);
    if (status == YOKE_OK)
        status = build(kernel, first);
    if (status != YOKE_OK) {
        free_kernel(kernel);
        return yk_fail_within(status, "kernel \"%s\"", asked->name);
    }
    if (for_user)
        yk_manager_retain(manager);
    *out = kernel;
    return YOKE_OK;
}

static yoke_status create_for_user(const char *caller, yoke_manager *manager, const request *asked,
                                   const char *what, yoke_kernel **out)
{
    const char *missing = NULL;
    if (out)
        *out = NULL;
    if (!manager)
        missing = "manager";
    else if (!asked->text && !asked->path)
        missing = what;
    else if (!asked->name)
        missing = "name";
    else if (!out)
        missing = "out";
    if (missing)
        return yk_fail(YOKE_ERROR_ARGUMENT, "%s: %s is NULL", caller, missing);
    return create(manager, asked, true, NULL, out);
}

yoke_status yoke_kernel_create(yoke_manager *manager, const char *source, const char *name,
                               const char *build_options, yoke_kernel **out)
{
    request asked = {.text = source, .name = name, .options = build_options};
    return create_for_user(__func__, manager, &asked, "source", out);
}

yoke_status yoke_kernel_create_from_file(yoke_manager *manager, const char *path, const char *name,
                                         const char *build_options, yoke_kernel **out)
{
    request asked = {.path = path, .name = name, .options = build_options};
    return create_for_user(__func__, manager, &asked, "path", out);
}

yoke_status yk_kernel_create_internal(yoke_manager *manager, const char *source, const char *name,
                                      const char *build_options, yoke_device *first, yoke_kernel **out)
{
    request asked = {.text = source, .name = name, .options = build_options};
    *out = NULL;
    return create(manager, &asked, false, first, out);
}

yoke_status yk_kernel_build_on(yoke_kernel *kernel, const yoke_device *device)
{
    const yk_target *target = &kernel->targets[device->index];
    if (target->exclusion || target->variants->first)
        return YOKE_OK;
    yoke_status status = yk_target_build(kernel, device);
    if (status == YOKE_OK)
        status = yk_target_check(kernel, device);
    bool lasting = status == YOKE_ERROR_BUILD || status == YOKE_ERROR_ARGUMENT;
    return lasting ? yk_target_exclude(kernel, device) : status;
}

void yoke_kernel_destroy(yoke_kernel *kernel)
{
    /* In a forked child the driver cannot be called, so nothing is released. */
    if (!kernel || yk_lock_enter(kernel->manager->lock) != YOKE_OK)
        return;
    yoke_manager *manager = kernel->manager;
    bool held = kernel->holds_manager;
    yk_lock_settle(manager->lock);
    if (kernel->history.state)
        kernel->history.destroy(kernel->history.state);
    free_kernel(kernel);
    yk_lock_leave(manager->lock);
    if (held)
        yk_manager_release(manager);
}

const char *yoke_kernel_exclusion(const yoke_kernel *kernel, size_t device)
{
    if (!kernel || device >= kernel->manager->device_count)
        return "there is no such kernel or device";
    if (yk_lock_enter(kernel->manager->lock) != YOKE_OK)
        return "OpenCL cannot be used in a forked child";
    const char *cause = kernel->targets[device].exclusion;
    yk_lock_leave(kernel->manager->lock);
    return cause ? cause : yoke_device_failure(&kernel->manager->devices[device]);
}

yoke_status yk_kernel_check_args(const yoke_kernel *kernel, const yoke_arg *args, size_t arg_count)
{
    yoke_status status = yk_check_arg_count(kernel->signature, args, arg_count);
    for (size_t i = 0; status == YOKE_OK && i < arg_count; i++) {
        status = yk_check_arg(kernel->signature, i, &args[i]);
        if (status == YOKE_OK && yk_arg_is_buffer(&args[i]) && !args[i].buffer)
            status = yk_fail_in_arg(yk_fail(YOKE_ERROR_ARGUMENT, "the buffer is NULL"), kernel, i);
    }
    return status;
}

yoke_status yk_fail_in_arg(yoke_status status, const yoke_kernel *kernel, size_t index)
{
    return yk_fail_in_parameter(status, kernel->signature, index);
}

bool yk_kernel_arg_is_constant(const yoke_kernel *kernel, size_t index)
{
    return kernel->signature->parameters[index].kind == YK_PARAMETER_CONSTANT;
}
