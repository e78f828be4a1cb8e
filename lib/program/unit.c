#include "program/unit.h"

#include <stdlib.h>

yk_recipe yk_unit_recipe(const yk_module *module, const yoke_device *device)
{
    const yk_unit *unit = &module->units[device->index];
    return (yk_recipe){.label = module->kernel ? module->kernel : "program",
                       .source = &module->source,
                       .settings = &unit->settings,
                       .describe = !unit->first.program,
                       .driver_includes = unit->first.driver_includes};
}

/* A kernel that falls back to float by itself would give this device's rows another precision. */
static bool would_lower_precision(const yoke_device *device, unsigned mentions)
{
    if (device->traits.fp64 || !(mentions & YK_MENTIONS_DOUBLE) || !(mentions & YK_MENTIONS_FP64_TEST))
        return false;
    for (size_t i = 0; i < device->manager->device_count; i++)
        if (device->manager->devices[i].traits.fp64)
            return true;
    return false;
}

yoke_status yk_unit_build(yk_module *module, const yoke_device *device)
{
    yk_unit *unit = &module->units[device->index];
    if (unit->first.program)
        return YOKE_OK;
    yk_build_free(device, &unit->first);
    yk_recipe recipe = yk_unit_recipe(module, device);
    unit->mentions = yk_recipe_mentions(&recipe);
    if (would_lower_precision(device, unit->mentions))
        return yk_fail(YOKE_ERROR_BUILD, "%s: it lacks fp64, which the kernel uses on other devices",
                       device->name);

    /* A lone device mostly runs whole ranges, and those need no macros. */
    yk_text macros = {0};
    if (device->manager->device_count > 1)
        unit->first_form = yk_form_to_cut(unit->mentions, 1, 0);
    yk_generate_macros(&unit->first_form, &macros);
    recipe.before = macros.bytes;
    yoke_status status = macros.failed ? yk_fail_memory() : yk_build_create(device, &recipe, &unit->first);
    free(macros.bytes);
    if (status != YOKE_OK || !unit->first.driver_includes)
        return status;
    unit->mentions |= YK_MENTIONS_UNSEEN;
    return yk_source_watch(&module->source, unit->settings.defines, &unit->watched);
}
