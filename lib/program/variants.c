#include "program/variants.h"

#include <stdlib.h>
#include <string.h>

#include "program/rewrite.h"

/* A wide variant is built for one range, so there could be any number. */
enum {
    MAX_WIDE_VARIANTS = 8
};

static void free_variant(const yoke_device *device, yk_variant *variant)
{
    yk_function_close(&variant->function);
    yk_build_free(device, &variant->build);
    free(variant);
}

/* How an entry is made. The specification leaves a called kernel's __local variables to the driver: NVIDIA's
 * keeps them apart, but PoCL and Oclgrind share them between work-groups. */
typedef enum entry_way {
    NO_ENTRY,
    CALL,
    REWRITE,
    CALL_AS_FUNCTION
} entry_way;

/* The driver's word is not enough: PoCL 5 reports no local memory for any kernel. */
static bool can_be_called(const struct yk_variants *variants, const yk_function *function,
                          const yoke_device *device)
{
    if (!yk_can_generate_entry(function->signature))
        return false;
    bool has_no_locals =
        variants->first && !(variants->mentions & YK_MENTIONS_LOCAL) && !function->local_memory;
    bool keeps_them_apart = device->traits.nvidia && !device->traits.pocl;
    return has_no_locals || keeps_them_apart;
}

static yoke_status build_text(const yoke_kernel *kernel, const yoke_device *device, entry_way way,
                              const yk_signature *signature, yk_variant *variant)
{
    yk_text before = {0};
    yk_text rewritten = {0};
    yk_text after = {0};
    yoke_status status = YOKE_OK;
    yk_generate_macros(&variant->form, &before);
    if (way == CALL_AS_FUNCTION)
        yk_generate_demotion(&before, &after);
    if (way == CALL || way == CALL_AS_FUNCTION)
        yk_generate_entry(signature, kernel->required_group, &after);
    if (way == REWRITE && !yk_rewrite_as_entry(kernel->module->source.text, signature, &rewritten))
        status = yk_fail(YOKE_ERROR_BUILD, "%s: it cannot run on a part of a buffer", device->name);
    yk_recipe recipe = yk_unit_recipe(kernel->module, device);
    recipe.before = before.bytes;
    recipe.instead = rewritten.bytes;
    recipe.after = after.bytes;
    if (before.failed || rewritten.failed || after.failed)
        status = yk_fail_memory();
    if (status == YOKE_OK)
        status = yk_build_create(device, &recipe, &variant->build);
    free(before.bytes);
    free(rewritten.bytes);
    free(after.bytes);
    return status;
}

static yoke_status make_variant(const yoke_kernel *kernel, const yoke_device *device, const yk_form *form,
                                entry_way way, yk_variant **out)
{
    const yk_variant *first = kernel->targets[device->index].variants->first;
    const yk_signature *signature = first->function.signature;
    yk_variant *variant = calloc(1, sizeof *variant);
    if (!variant)
        return yk_fail_memory();
    variant->form = *form;
    yoke_status status = build_text(kernel, device, way, signature, variant);
    if (status == YOKE_OK)
        status = yk_function_open(device, variant->build.program, signature,
                                  form->shifted ? YK_ENTRY_SUFFIX : "", &variant->function);
    if (status == YOKE_OK)
        *out = variant;
    else
        free_variant(device, variant);
    return status;
}

static yoke_status make_entry(const yoke_kernel *kernel, const yoke_device *device, const yk_form *form,
                              yk_variant **out)
{
    const struct yk_variants *variants = kernel->targets[device->index].variants;
    const yk_function *plain = &variants->first->function;
    bool callable = can_be_called(variants, plain, device);
    yoke_status status = callable ? make_variant(kernel, device, form, CALL, out) : YOKE_ERROR_BUILD;
    if (status != YOKE_ERROR_BUILD) /* NVIDIA cannot build the call under -cl-opt-disable */
        return status;
    status = make_variant(kernel, device, form, REWRITE, out);
    if (status == YOKE_OK || status == YOKE_ERROR_MEMORY || plain->local_memory ||
        !yk_can_generate_entry(plain->signature))
        return status;
    return make_variant(kernel, device, form, CALL_AS_FUNCTION, out);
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

void yk_target_expect_shift(yk_target *target, const yk_function *function, const yoke_device *device)
{
    target->can_shift = can_be_called(target->variants, function, device);
    target->may_shift = !target->can_shift;
}

static void describe_target(yk_target *target, const yk_function *function)
{
    target->max_group_items = function->max_group_items;
    target->own_local_memory = function->local_memory;
    target->private_memory = function->private_memory;
    target->group_multiple = function->group_multiple;
    yk_target_expect_shift(target, function, function->device);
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
        free_variant(device, first);
        return status;
    }
    target->variants->first = first;
    target->variants->mentions = unit->mentions;
    describe_target(target, &first->function);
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

static bool forms_equal(const yk_form *a, const yk_form *b)
{
    return a->shifted == b->shifted && a->ids == b->ids && a->dimensions == b->dimensions &&
           a->split == b->split && a->first == b->first && a->total == b->total &&
           memcmp(a->offset, b->offset, sizeof a->offset) == 0;
}

yk_variant *yk_variant_find(const struct yk_variants *variants, const yk_form *form)
{
    yk_variant *variant = variants->first;
    while (variant && !forms_equal(&variant->form, form))
        variant = variant->next;
    return variant;
}

static yoke_status check_files_unchanged(const yoke_kernel *kernel, const yoke_device *device)
{
    const yk_unit *unit = &kernel->module->units[device->index];
    if (!unit->first.driver_includes)
        return YOKE_OK;
    yk_key now;
    yoke_status status = yk_source_watch(&kernel->module->source, unit->settings.defines, &now);
    if (status == YOKE_OK && !yk_key_equal(now, unit->watched))
        return yk_fail(
            YOKE_ERROR_BUILD,
            "%s: a file that is included through a macro or an option has changed since the kernel "
            "was created; create it again",
            device->name);
    return status;
}

static bool is_for_one_range(const yk_form *form)
{
    return form->ids == YK_IDS_WIDE || form->offset[0] || form->offset[1] || form->offset[2];
}

/* The newest follow `first`. The driver keeps a kernel alive while its launches are under way. */
static void drop_old_wide_variants(const yoke_device *device, yk_variant *first)
{
    size_t count = 0;
    for (yk_variant **link = &first->next; *link;) {
        yk_variant *variant = *link;
        if (is_for_one_range(&variant->form) && ++count > MAX_WIDE_VARIANTS && !variant->users) {
            *link = variant->next;
            free_variant(device, variant);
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
    yoke_status status = check_files_unchanged(kernel, device);
    if (status == YOKE_OK)
        status = form->shifted ? make_entry(kernel, device, form, out)
                               : make_variant(kernel, device, form, NO_ENTRY, out);
    if (status != YOKE_OK)
        return status;
    (*out)->next = variants->first->next;
    variants->first->next = *out;
    target->max_group_items = yk_min(target->max_group_items, (*out)->function.max_group_items);
    variants->chooser.limit = yk_min(variants->chooser.limit, (*out)->function.safe_group_items);
    variants->last.is_valid = false;
    drop_old_wide_variants(device, variants->first);
    return YOKE_OK;
}

void yk_variants_free(const yoke_device *device, struct yk_variants *variants)
{
    if (!variants)
        return;
    while (variants->first) {
        yk_variant *variant = variants->first;
        variants->first = variant->next;
        free_variant(device, variant);
    }
    free(variants);
}
