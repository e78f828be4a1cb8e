#include "program/kernel.h"

#include <stdlib.h>
#include <string.h>

#include "program/variants.h"

static void free_kernel(yoke_kernel *kernel)
{
    for (size_t i = 0; kernel->targets && i < kernel->manager->device_count; i++) {
        yk_variants_free(kernel, &kernel->manager->devices[i]);
        free(kernel->targets[i].exclusion);
    }
    free(kernel->targets);
    free(kernel->name);
    free(kernel);
}

static yoke_status prepare_target(yoke_kernel *kernel, const yoke_device *device)
{
    yk_target *target = &kernel->targets[device->index];
    target->variants = calloc(1, sizeof *target->variants);
    if (!target->variants)
        return yk_fail_memory();
    const yk_unit *unit = &kernel->module->units[device->index];
    target->max_group_items = target->variants->chooser.limit = device->traits.max_group_items;
    target->preferred_group = target->variants->chooser.preferred = unit->settings.local_size;
    kernel->key = yk_key_add_text(kernel->key, unit->expansion.text);
    kernel->key = yk_key_add(kernel->key, &unit->key, sizeof unit->key);
    kernel->key = yk_key_add(kernel->key, &target->preferred_group, sizeof target->preferred_group);
    return YOKE_OK;
}

static yoke_status prepare(yoke_kernel *kernel, const char *name)
{
    const yoke_manager *manager = kernel->manager;
    const yk_source *source = &kernel->module->source;
    kernel->name = strdup(name);
    kernel->targets = calloc(manager->device_count, sizeof *kernel->targets);
    if (!kernel->name || !kernel->targets)
        return yk_fail_memory();
    yoke_type precision = yoke_manager_precision(manager);
    kernel->key = yk_key_add_text(yk_key_add((yk_key){0}, &precision, sizeof precision), kernel->name);
    kernel->key = yk_key_add_text(yk_key_add_text(kernel->key, source->given), source->options);
    kernel->key = yk_key_add_text(kernel->key, source->expansion.text);
    yoke_status status = YOKE_OK;
    for (size_t i = 0; status == YOKE_OK && i < manager->device_count; i++)
        status = prepare_target(kernel, &manager->devices[i]);
    return status;
}

/* Opens the kernel wherever the module is built. `model` is the most powerful such device. If there is none,
 * the failure is that of the device which says most about the kernel itself. */
static yoke_status open_targets(yoke_kernel *kernel, const yoke_device **model)
{
    const char *cause = "";
    yoke_status failure = YOKE_ERROR_NO_DEVICE;
    int best_rank = -1;
    for (size_t i = 0; i < kernel->manager->device_count; i++) {
        const yoke_device *device = &kernel->manager->devices[i];
        const yk_unit *unit = &kernel->module->units[i];
        if (!unit->failure && !unit->first.program)
            continue;
        yoke_status status =
            unit->failure ? yk_fail(unit->outcome, "%s", unit->failure) : yk_target_build(kernel, device);
        if (status == YOKE_ERROR_MEMORY ||
            (status != YOKE_OK && yk_target_exclude(kernel, device) != YOKE_OK))
            return YOKE_ERROR_MEMORY;
        if (status == YOKE_OK && (!*model || device->traits.power > (*model)->traits.power))
            *model = device;
        if (status != YOKE_OK && yk_failure_rank(device, status) > best_rank) {
            best_rank = yk_failure_rank(device, status);
            cause = kernel->targets[i].exclusion;
            failure = status;
        }
    }
    return *model ? YOKE_OK : yk_fail(failure, "%s", cause);
}

/* Targets that are built later are expected to be like the model. */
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
            yk_target_expect_shift(kernel, device, kernel->signature);
        else if (yk_target_check(kernel, device) != YOKE_OK)
            status = yk_target_exclude(kernel, device);
    }
    return status;
}

static yoke_status create_in(yk_module *module, const char *name, yoke_kernel **out)
{
    const yoke_device *model = NULL;
    yoke_kernel *kernel = calloc(1, sizeof *kernel);
    if (!kernel)
        return yk_fail_memory();
    kernel->manager = module->manager;
    kernel->module = module;
    kernel->holds_manager = module->is_users;
    yoke_status status = prepare(kernel, name);
    if (status == YOKE_OK)
        status = open_targets(kernel, &model);
    if (status == YOKE_OK && model)
        status = follow(kernel, model);
    if (status != YOKE_OK) {
        free_kernel(kernel);
        return status;
    }
    module->references++;
    *out = kernel;
    return YOKE_OK;
}

yoke_status yk_kernel_create_in(yk_module *module, const char *name, yoke_kernel **out)
{
    *out = NULL;
    yoke_status status = yk_check_not_forked();
    if (status == YOKE_OK)
        status = create_in(module, name, out);
    return status == YOKE_OK ? YOKE_OK : yk_fail_within(status, "kernel \"%s\"", name);
}

static yoke_status create(yoke_manager *manager, const yk_module_request *asked, yoke_kernel **out)
{
    yk_module *module = NULL;
    yoke_status status = yk_module_make(manager, asked, &module);
    if (status == YOKE_OK)
        status = create_in(module, asked->kernel, out);
    yk_module_release(module);
    return status == YOKE_OK ? YOKE_OK : yk_fail_within(status, "kernel \"%s\"", asked->kernel);
}

static yoke_status create_for_user(const char *caller, yoke_manager *manager, const yk_module_request *asked,
                                   const char *what, yoke_kernel **out)
{
    const char *missing = NULL;
    if (out)
        *out = NULL;
    if (!manager)
        missing = "manager";
    else if (!asked->text && !asked->path)
        missing = what;
    else if (!asked->kernel)
        missing = "name";
    else if (!out)
        missing = "out";
    if (missing)
        return yk_fail(YOKE_ERROR_ARGUMENT, "%s: %s is NULL", caller, missing);
    return create(manager, asked, out);
}

yoke_status yoke_kernel_create(yoke_manager *manager, const char *source, const char *name,
                               const char *build_options, yoke_kernel **out)
{
    yk_module_request asked = {.text = source, .kernel = name, .options = build_options, .is_users = true};
    return create_for_user(__func__, manager, &asked, "source", out);
}

yoke_status yoke_kernel_create_from_file(yoke_manager *manager, const char *path, const char *name,
                                         const char *build_options, yoke_kernel **out)
{
    yk_module_request asked = {.path = path, .kernel = name, .options = build_options, .is_users = true};
    return create_for_user(__func__, manager, &asked, "path", out);
}

yoke_status yk_kernel_create_internal(yoke_manager *manager, const char *source, const char *name,
                                      const char *build_options, yoke_device *first, yoke_kernel **out)
{
    yk_module_request asked = {.text = source, .kernel = name, .options = build_options, .first = first};
    *out = NULL;
    return create(manager, &asked, out);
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
    yk_module *module = kernel->module;
    yk_lock_settle(manager->lock);
    if (kernel->history.state)
        kernel->history.destroy(kernel->history.state);
    free_kernel(kernel);
    yk_lock_leave(manager->lock);
    yk_module_release(module);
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
