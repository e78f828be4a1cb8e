#include "program/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "program/expansion.h"
#include "program/mentions.h"

/* The driver's build, and clang beside it. They may run on other threads than the caller's. */
typedef struct first_build {
    yk_module *module;
    const yoke_device *device;
    const yk_recipe *recipe;
    yoke_status status;
    char message[YK_ERROR_SIZE];
} first_build;

yk_recipe yk_unit_recipe(const yk_module *module, const yoke_device *device)
{
    const yk_unit *unit = &module->units[device->index];
    return (yk_recipe){.label = module->kernel ? module->kernel : "program",
                       .source = &module->source,
                       .expansion = unit->expansion.text ? &unit->expansion : &module->source.expansion,
                       .settings = &unit->settings,
                       .is_whole_program = module->is_users && !module->kernel};
}

bool yk_module_uses(const yk_module *module, const yk_signature *signature)
{
    return !module->kernel || strcmp(module->kernel, signature->name) == 0;
}

bool yk_unit_has_earlier_twin(const yk_module *module, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (yk_key_equal(module->units[i].key, module->units[index].key))
            return true;
    return false;
}

/* Yoke's own kernels are trusted, and test no macro of a driver where it would matter. */
static yoke_status read_here(yk_module *module, const yoke_device *device, bool may_probe)
{
    yk_reading *reading = &module->units[device->index].reading;
    yk_recipe recipe = yk_unit_recipe(module, device);
    yk_topic topic = module->is_users ? YK_ASK_SUMMARY : YK_ASK_PLAIN_FACTS;
    return reading->is_made ? YOKE_OK : yk_reading_make(device, &recipe, topic, may_probe, reading);
}

yk_reading *yk_unit_reading(yk_module *module, const yoke_device *device)
{
    yk_unit *own = &module->units[device->index];
    for (size_t i = 0; i < module->manager->device_count && !own->reading.is_made; i++) {
        yk_unit *unit = &module->units[i];
        if (unit->reading.is_made && yk_key_equal(unit->key, own->key) &&
            !yoke_device_failure(&module->manager->devices[i]))
            return &unit->reading;
    }
    return &own->reading;
}

yoke_status yk_unit_read(yk_module *module, const yoke_device *device, yk_reading **out)
{
    *out = yk_unit_reading(module, device);
    return (*out)->is_made ? YOKE_OK : read_here(module, device, true);
}

static unsigned find_mentions(const yk_module *module, const yk_recipe *recipe)
{
    unsigned mentions = yk_mentions(recipe->expansion->text) | yk_mentions(module->source.options) |
                        yk_mentions(recipe->settings->options) | yk_mentions(recipe->settings->defines);
    bool may_paste_any_name = module->is_users && (mentions & YK_MENTIONS_PASTING);
    return may_paste_any_name || recipe->expansion->why_left ? mentions | YK_MENTIONS_UNSEEN : mentions;
}

/* A kernel that falls back to float by itself would give this device's rows another precision. */
static yoke_status check_precision(yk_module *module, const yoke_device *device)
{
    const yk_unit *unit = &module->units[device->index];
    bool others_have_fp64 = false;
    for (size_t i = 0; i < module->manager->device_count; i++)
        others_have_fp64 |= module->manager->devices[i].traits.fp64;
    if (!module->is_users || device->traits.fp64 || !others_have_fp64 ||
        !(unit->mentions & YK_MENTIONS_DOUBLE) || !(unit->mentions & YK_MENTIONS_FP64))
        return YOKE_OK;
    yoke_status status = read_here(module, device, true);
    if (status == YOKE_OK && yk_reading_may_lower_precision(&unit->reading))
        return yk_fail(YOKE_ERROR_BUILD, "%s: it lacks fp64, which the kernel uses on other devices",
                       device->name);
    return status;
}

static void take_step(void *context, size_t index)
{
    first_build *work = context;
    if (index > 0) { /* what fails here is tried again where it is needed */
        (void)read_here(work->module, work->device, false);
        return;
    }
    work->status =
        yk_build_compile(work->device, work->recipe, &work->module->units[work->device->index].first);
    if (work->status != YOKE_OK)
        snprintf(work->message, sizeof work->message, "%s", yoke_last_error());
}

static yoke_status compile_and_read(yk_module *module, const yoke_device *device, const yk_recipe *recipe)
{
    first_build work = {.module = module, .device = device, .recipe = recipe};
    bool reads = module->is_users && !yk_unit_has_earlier_twin(module, device->index);
    yk_parallel(module->manager->threads, 1 + reads, take_step, &work);
    return work.status == YOKE_OK ? YOKE_OK : yk_fail(work.status, "%s", work.message);
}

yoke_status yk_unit_build(yk_module *module, const yoke_device *device)
{
    yk_unit *unit = &module->units[device->index];
    if (unit->first.program)
        return YOKE_OK;
    yk_build_free(device, &unit->first);
    yk_recipe recipe = yk_unit_recipe(module, device);
    yoke_status status = yk_recipe_expand(device, &recipe, &unit->expansion);
    if (status != YOKE_OK)
        return status;
    unit->mentions = find_mentions(module, &recipe);
    status = check_precision(module, device);
    if (status != YOKE_OK)
        return status;

    /* The user's source is first built as it is. Yoke's own are known to take the macros for pieces. */
    yk_text macros = {0};
    if (!module->is_users && module->manager->device_count > 1)
        unit->first_form = yk_form_to_cut(unit->mentions, 1, 0);
    yk_generate_macros(&unit->first_form, &macros);
    recipe.before = macros.bytes;
    recipe.describe = true;
    if (macros.failed)
        status = yk_fail_memory();
    else if (!yk_build_load(device, &recipe, &unit->first))
        status = compile_and_read(module, device, &recipe);
    free(macros.bytes);
    return status;
}

yoke_status yk_unit_measure(yk_module *module, const yoke_device *device)
{
    const yk_catalogue *catalogue = &module->units[device->index].first.catalogue;
    bool has_other_types = false;
    for (size_t k = 0; k < catalogue->count; k++)
        has_other_types |=
            yk_module_uses(module, &catalogue->kernels[k]) &&
            (yk_lacks_sizes(&catalogue->kernels[k]) || yk_lacks_alignments(&catalogue->kernels[k]));
    yk_reading *reading = NULL;
    yoke_status status = has_other_types ? yk_unit_read(module, device, &reading) : YOKE_OK;
    if (status == YOKE_OK && reading)
        yk_reading_measure(reading, catalogue);
    return status;
}

void yk_edition_free(const yoke_device *device, yk_edition *edition)
{
    yk_build_free(device, &edition->build);
    free(edition);
}

void yk_unit_free(const yoke_device *device, yk_unit *unit)
{
    while (unit->editions) {
        yk_edition *edition = unit->editions;
        unit->editions = edition->next;
        yk_edition_free(device, edition);
    }
    yk_build_free(device, &unit->first);
    yk_reading_free(&unit->reading);
    yk_expansion_free(&unit->expansion);
    yk_kernel_settings_free(&unit->settings);
    free(unit->failure);
}
