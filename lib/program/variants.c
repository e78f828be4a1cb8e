#include "program/variants.h"

#include <stdlib.h>
#include <string.h>

#include "program/mentions.h"

/* A wide variant is built for one range, so there could be any number. */
enum {
    MAX_WIDE_VARIANTS = 8
};

static void free_variant(yoke_kernel *kernel, const yoke_device *device, yk_variant *variant)
{
    yk_function_close(&variant->function);
    yk_edition_release(kernel->module, device, variant->edition);
    free(variant);
}

static yoke_status open_variant(yoke_kernel *kernel, const yoke_device *device, yk_variant *variant)
{
    const yk_signature *signature = kernel->targets[device->index].variants->first->function.signature;
    yk_entry_way way = YK_NO_ENTRY;
    yoke_status status = YOKE_OK;
    if (variant->form.shifted)
        status = yk_entry_way_of(kernel->module, device, signature, &way);
    if (status != YOKE_OK)
        return status;
    if (variant->form.shifted && way == YK_NO_ENTRY)
        return yk_fail(YOKE_ERROR_BUILD, "%s: it cannot run on a part of a buffer", device->name);
    status = yk_edition_acquire(kernel->module, device, &variant->form, &variant->edition);
    if (!variant->edition)
        return status;
    status = yk_function_open(device, variant->edition->build.program, signature,
                              way == YK_ENTRY_CALLS ? YK_ENTRY_SUFFIX : "", &variant->function);
    if (status == YOKE_OK && variant->form.shifted)
        status = yk_function_expect_shifts(&variant->function);
    return status;
}

static yoke_status check_passable(const yk_signature *signature)
{
    if (signature->count > YK_MAX_ARGS)
        return yk_fail(YOKE_ERROR_ARGUMENT, "it has %zu parameters; the limit is %d", signature->count,
                       YK_MAX_ARGS);
    for (size_t i = 0; i < signature->count; i++) {
        const yk_parameter *parameter = &signature->parameters[i];
        if (parameter->kind == YK_PARAMETER_OPAQUE)
            return yk_fail(
                YOKE_ERROR_ARGUMENT,
                "argument %zu (%s) is of type %s; images, samplers and pipes cannot be shared between "
                "devices, so use a buffer",
                i, parameter->name, parameter->type);
    }
    return YOKE_OK;
}

void yk_target_expect_shift(yoke_kernel *kernel, const yoke_device *device, const yk_signature *signature)
{
    yk_target *target = &kernel->targets[device->index];
    target->can_shift = yk_is_plainly_callable(kernel->module, device, signature);
    target->may_shift = !target->can_shift;
}

static void describe_target(yk_target *target, const yk_function *function)
{
    target->max_group_items = function->max_group_items;
    target->own_local_memory = function->local_memory;
    target->private_memory = function->private_memory;
    target->group_multiple = function->group_multiple;
    target->variants->chooser.limit = function->safe_group_items;
}

yoke_status yk_target_build(yoke_kernel *kernel, const yoke_device *device)
{
    yk_target *target = &kernel->targets[device->index];
    const yk_unit *unit = &kernel->module->units[device->index];
    const yk_signature *signature = NULL;
    yoke_status status = yk_unit_build(kernel->module, device);
    if (status == YOKE_OK)
        status = yk_catalogue_find(&unit->first.catalogue, kernel->name, &signature);
    if (status == YOKE_OK)
        status = check_passable(signature);
    if (status != YOKE_OK)
        return status;
    yk_variant *first = calloc(1, sizeof *first);
    if (!first)
        return yk_fail_memory();
    first->form = unit->first_form;
    status = yk_function_open(device, unit->first.program, signature, "", &first->function);
    if (status != YOKE_OK) {
        free_variant(kernel, device, first);
        return status;
    }
    target->variants->first = first;
    target->variants->mentions = unit->mentions;
    describe_target(target, &first->function);
    yk_target_expect_shift(kernel, device, signature);
    return YOKE_OK;
}

/* Yoke's own kernels were first built in the form that their words ask for. */
yoke_status yk_target_narrow(yoke_kernel *kernel, const yoke_device *device)
{
    struct yk_variants *variants = kernel->targets[device->index].variants;
    yk_reading *reading = NULL;
    if (kernel->holds_manager && !variants->is_narrowed && (variants->mentions & YK_MENTIONS_IDS)) {
        yoke_status status = yk_unit_read(kernel->module, device, &reading);
        if (status != YOKE_OK)
            return status;
        variants->mentions = yk_reading_uses(reading, kernel->name, variants->mentions);
    }
    variants->is_narrowed = true;
    return YOKE_OK;
}

yoke_status yk_target_check(const yoke_kernel *kernel, const yoke_device *device)
{
    const yk_function *function = &kernel->targets[device->index].variants->first->function;
    if (!yk_signatures_agree(function->signature, kernel->signature))
        return yk_fail(YOKE_ERROR_BUILD, "%s: the kernel takes other arguments here than on other devices",
                       device->name);
    if (memcmp(function->required_group, kernel->required_group, sizeof kernel->required_group) != 0)
        return yk_fail(YOKE_ERROR_BUILD,
                       "%s: the kernel requires another work-group size here than on other devices",
                       device->name);
    return YOKE_OK;
}

yoke_status yk_target_exclude(yoke_kernel *kernel, const yoke_device *device)
{
    yk_target *target = &kernel->targets[device->index];
    if (!target->exclusion)
        target->exclusion = strdup(yoke_last_error());
    if (!target->exclusion)
        return yk_fail_memory();
    yk_log(&kernel->manager->logger, YK_LOG_GENERAL, "kernel \"%s\" is left out on %s", kernel->name,
           target->exclusion);
    return YOKE_OK;
}

yk_variant *yk_variant_find(const struct yk_variants *variants, const yk_form *form)
{
    yk_variant *variant = variants->first;
    while (variant && !yk_forms_equal(&variant->form, form))
        variant = variant->next;
    return variant;
}

/* The newest follow `first`. The driver keeps a kernel alive while its launches are under way. */
static void drop_old_wide_variants(yoke_kernel *kernel, const yoke_device *device)
{
    yk_variant *first = kernel->targets[device->index].variants->first;
    size_t count = 0;
    for (yk_variant **link = &first->next; *link;) {
        yk_variant *variant = *link;
        if (yk_form_is_for_one_range(&variant->form) && ++count > MAX_WIDE_VARIANTS && !variant->users) {
            *link = variant->next;
            free_variant(kernel, device, variant);
        } else {
            link = &variant->next;
        }
    }
}

yoke_status yk_variant_add(yoke_kernel *kernel, const yoke_device *device, const yk_form *form,
                           yk_variant **out)
{
    yk_target *target = &kernel->targets[device->index];
    struct yk_variants *variants = target->variants;
    yk_variant *variant = calloc(1, sizeof *variant);
    if (!variant)
        return yk_fail_memory();
    variant->form = *form;
    yoke_status status = open_variant(kernel, device, variant);
    if (status != YOKE_OK) {
        free_variant(kernel, device, variant);
        return status;
    }
    *out = variant;
    (*out)->next = variants->first->next;
    variants->first->next = *out;
    target->max_group_items = yk_min(target->max_group_items, (*out)->function.max_group_items);
    variants->chooser.limit = yk_min(variants->chooser.limit, (*out)->function.safe_group_items);
    variants->last.is_valid = false;
    drop_old_wide_variants(kernel, device);
    return YOKE_OK;
}

void yk_variants_free(yoke_kernel *kernel, const yoke_device *device)
{
    struct yk_variants *variants = kernel->targets[device->index].variants;
    if (!variants)
        return;
    while (variants->first) {
        yk_variant *variant = variants->first;
        variants->first = variant->next;
        free_variant(kernel, device, variant);
    }
    free(variants);
}
