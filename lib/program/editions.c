#include "program/editions.h"

#include <stdlib.h>
#include <string.h>

#include "program/edits.h"
#include "program/expansion.h"
#include "program/mentions.h"

/* What a form adds to the source. */
typedef struct additions {
    yk_text before, after;
    yk_edits edits;
} additions;

static bool is_unoptimised(const yk_module *module, const yk_unit *unit)
{
    return strstr(module->source.options, "-cl-opt-disable") ||
           strstr(unit->settings.options, "-cl-opt-disable");
}

/* Without its optimiser, NVIDIA cannot build the call, and PoCL hands wide vectors to built-ins in the wrong
 * registers. The specification leaves a called kernel's __local variables to the driver: NVIDIA's keeps them
 * apart, but PoCL and Oclgrind share them between work-groups. */
static bool driver_can_call(const yk_module *module, const yoke_device *device, unsigned uses)
{
    if (is_unoptimised(module, &module->units[device->index]))
        return false;
    return (device->traits.nvidia && !device->traits.pocl) || !(uses & YK_MENTIONS_LOCAL);
}

/* A tag may have been declared among the parameters, where no other function sees it. */
static bool has_tagged_value(const yk_signature *signature)
{
    for (size_t i = 0; i < signature->count; i++) {
        const yk_parameter *parameter = &signature->parameters[i];
        if (parameter->kind == YK_PARAMETER_VALUE && strchr(parameter->type, ' '))
            return true;
    }
    return false;
}

bool yk_is_plainly_callable(const yk_module *module, const yoke_device *device, const yk_signature *signature)
{
    return yk_can_generate_entry(signature) && !has_tagged_value(signature) &&
           driver_can_call(module, device, module->units[device->index].mentions);
}

yoke_status yk_entry_way_of(yk_module *module, const yoke_device *device, const yk_signature *signature,
                            yk_entry_way *out)
{
    *out = YK_ENTRY_CALLS;
    if (yk_is_plainly_callable(module, device, signature))
        return YOKE_OK;
    yk_reading *reading = NULL;
    yoke_status status = yk_unit_read(module, device, &reading);
    if (status != YOKE_OK)
        return status;
    unsigned uses = yk_reading_uses(reading, signature->name, module->units[device->index].mentions);
    bool can_call = yk_can_generate_entry(signature) && driver_can_call(module, device, uses);
    if (yk_reading_entry_edits(reading, signature->name) && (!can_call || has_tagged_value(signature)))
        *out = YK_ENTRY_EDITED;
    else if (!can_call)
        *out = YK_NO_ENTRY;
    return YOKE_OK;
}

/* The entry repeats the work-group size that the driver has for the kernel. */
static yoke_status add_call(const yk_unit *unit, const yoke_device *device, const yk_signature *signature,
                            yk_text *out)
{
    yk_function function;
    yoke_status status = yk_function_open(device, unit->first.program, signature, "", &function);
    if (status == YOKE_OK)
        yk_generate_entry(signature, function.required_group, out);
    yk_function_close(&function);
    return status;
}

static yoke_status add_entry(yk_module *module, const yoke_device *device, const yk_signature *signature,
                             additions *out)
{
    yk_entry_way way = YK_NO_ENTRY;
    yk_reading *reading = NULL;
    yoke_status status = yk_entry_way_of(module, device, signature, &way);
    if (status != YOKE_OK || way == YK_NO_ENTRY)
        return status;
    if (way == YK_ENTRY_CALLS)
        return add_call(&module->units[device->index], device, signature, &out->after);
    status = yk_unit_read(module, device, &reading);
    if (status == YOKE_OK)
        yk_edits_add(&out->edits, yk_reading_entry_edits(reading, signature->name));
    return status;
}

static yoke_status find_additions(yk_module *module, const yoke_device *device, const yk_form *form,
                                  additions *out)
{
    const yk_catalogue *catalogue = &module->units[device->index].first.catalogue;
    yk_reading *reading = NULL;
    yoke_status status = YOKE_OK;
    yk_generate_macros(form, &out->before);
    if (form->ids != YK_IDS_NATIVE && module->is_users)
        status = yk_unit_read(module, device, &reading);
    if (status == YOKE_OK && reading)
        yk_edits_add(&out->edits, yk_reading_renames(reading));
    for (size_t k = 0; status == YOKE_OK && form->shifted && k < catalogue->count; k++)
        if (yk_module_uses(module, &catalogue->kernels[k]))
            status = add_entry(module, device, &catalogue->kernels[k], out);
    return out->before.failed || out->after.failed ? yk_fail_memory() : status;
}

static yoke_status build(yk_module *module, const yoke_device *device, yk_edition *edition)
{
    yk_recipe recipe = yk_unit_recipe(module, device);
    if (recipe.expansion->why_left && !yk_expansion_is_current(recipe.expansion))
        return yk_fail(
            YOKE_ERROR_BUILD,
            "%s: a file that the driver includes has changed since the kernel was created; create it "
            "again",
            device->name);
    additions added = {0};
    yk_text edited = {0};
    yoke_status status = find_additions(module, device, &edition->form, &added);
    if (status == YOKE_OK)
        status = yk_edits_apply(&added.edits, recipe.expansion->text, &edited);
    recipe.before = added.before.bytes;
    recipe.instead = edited.bytes;
    recipe.after = added.after.bytes;
    if (status == YOKE_OK && !yk_build_load(device, &recipe, &edition->build))
        status = yk_build_compile(device, &recipe, &edition->build);
    free(added.before.bytes);
    free(added.after.bytes);
    free(added.edits.list.bytes);
    free(edited.bytes);
    return status;
}

yoke_status yk_edition_acquire(yk_module *module, const yoke_device *device, const yk_form *form,
                               yk_edition **out)
{
    yk_unit *unit = &module->units[device->index];
    yk_edition *edition = unit->editions;
    while (edition && !yk_forms_equal(&edition->form, form))
        edition = edition->next;
    if (!edition) {
        edition = calloc(1, sizeof *edition);
        if (!edition)
            return yk_fail_memory();
        edition->form = *form;
        yoke_status status = build(module, device, edition);
        if (status != YOKE_OK) {
            yk_edition_free(device, edition);
            return status;
        }
        edition->next = unit->editions;
        unit->editions = edition;
    }
    edition->users++;
    *out = edition;
    return YOKE_OK;
}

void yk_edition_release(yk_module *module, const yoke_device *device, yk_edition *edition)
{
    if (!edition || --edition->users > 0 || !yk_form_is_for_one_range(&edition->form))
        return;
    yk_edition **link = &module->units[device->index].editions;
    while (*link != edition)
        link = &(*link)->next;
    *link = edition->next;
    yk_edition_free(device, edition);
}
