#include "direct/program.h"

#include <stdlib.h>

#include <yoke/interop.h>

#include "program/expansion.h"
#include "program/reading.h"

void yk_program_free(yoke_program *program)
{
    for (size_t i = 0; program->functions && i < program->function_count; i++) {
        yk_function_close(&program->functions[i].kernel);
        pthread_mutex_destroy(&program->functions[i].lock);
    }
    yk_build_free(program->device, &program->build);
    free(program->functions);
    free(program->macros);
    free(program);
}

static yoke_status open_function(yoke_program *program, const yk_signature *signature, yoke_function *out)
{
    out->device = program->device;
    pthread_mutex_init(&out->lock, NULL);
    yk_kernel_settings settings;
    yoke_status status = yk_kernel_settings_get(program->device, signature->name, &settings);
    if (status != YOKE_OK)
        return status;
    status = yk_function_open(program->device, program->build.program, signature, "", &out->kernel);
    out->chooser.limit = out->kernel.safe_group_items;
    out->chooser.preferred = settings.local_size;
    yk_kernel_settings_free(&settings);
    return status;
}

/* PoCL would accept a struct or a typedef in any size. */
static yoke_status measure_values(const yoke_device *device, const yk_recipe *recipe,
                                  const yk_catalogue *catalogue)
{
    bool lacks_sizes = false;
    for (size_t k = 0; k < catalogue->count; k++)
        lacks_sizes |= yk_lacks_sizes(&catalogue->kernels[k]);
    yk_reading reading = {0};
    yoke_status status =
        lacks_sizes ? yk_reading_make(device, recipe, YK_ASK_FACTS, true, &reading) : YOKE_OK;
    if (reading.is_made)
        yk_reading_measure(&reading, catalogue);
    yk_reading_free(&reading);
    return status;
}

static yoke_status build(const yoke_device *device, yk_recipe *recipe, yk_build *out)
{
    yk_expansion expansion = {0};
    yoke_status status = yk_recipe_expand(device, recipe, &expansion);
    if (status == YOKE_OK && !yk_build_load(device, recipe, out))
        status = yk_build_compile(device, recipe, out);
    if (status == YOKE_OK)
        status = measure_values(device, recipe, &out->catalogue);
    yk_expansion_free(&expansion);
    return status;
}

yoke_status yk_program_build(yoke_device *device, const yk_source *source, const char *label,
                             const char *macros, yoke_program **out)
{
    yoke_status status = yk_direct_check(device);
    if (status != YOKE_OK)
        return status;
    yoke_program *program = calloc(1, sizeof *program);
    if (!program)
        return yk_fail_memory();
    program->device = device;
    yk_recipe recipe = {.label = label, .source = source, .before = macros, .describe = true};
    status = build(device, &recipe, &program->build);
    const yk_catalogue *catalogue = &program->build.catalogue;
    if (status == YOKE_OK) {
        program->functions = calloc(catalogue->count + 1, sizeof *program->functions);
        status = program->functions ? YOKE_OK : yk_fail_memory();
    }
    for (size_t i = 0; program->functions && status == YOKE_OK && i < catalogue->count; i++) {
        status = open_function(program, &catalogue->kernels[i], &program->functions[i]);
        program->function_count = i + 1;
    }
    if (status == YOKE_OK)
        *out = program;
    else
        yk_program_free(program);
    return status;
}

static yoke_status create(yoke_device *device, const char *text, const char *path, const char *options,
                          yoke_program **out)
{
    yk_source source;
    yoke_status status = yk_source_read(text, path, options, &source);
    if (status == YOKE_OK)
        status = yk_program_build(device, &source, path ? path : "program", NULL, out);
    if (status == YOKE_OK)
        yk_manager_retain(device->manager);
    yk_source_free(&source);
    return status;
}

yoke_status yoke_program_create(yoke_device *device, const char *source, const char *build_options,
                                yoke_program **out)
{
    if (!out)
        return yk_fail_null("out");
    *out = NULL;
    if (!device || !source)
        return yk_fail_null(device ? "source" : "device");
    return create(device, source, NULL, build_options, out);
}

yoke_status yoke_program_create_from_file(yoke_device *device, const char *path, const char *build_options,
                                          yoke_program **out)
{
    if (!out)
        return yk_fail_null("out");
    *out = NULL;
    if (!device || !path)
        return yk_fail_null(device ? "path" : "device");
    return create(device, NULL, path, build_options, out);
}

void yoke_program_destroy(yoke_program *program)
{
    if (!program || program->macros || yk_check_not_forked() != YOKE_OK)
        return;
    yoke_manager *manager = program->device->manager;
    yk_direct_drain(program->device);
    yk_program_free(program);
    yk_manager_release(manager);
}

const char *yoke_program_log(const yoke_program *program)
{
    return program ? program->build.log : "";
}

cl_program yoke_program_handle(const yoke_program *program)
{
    return program ? program->build.program : NULL;
}

size_t yoke_program_kernel_count(const yoke_program *program)
{
    return program ? program->function_count : 0;
}

const char *yoke_program_kernel_name(const yoke_program *program, size_t index)
{
    return index < yoke_program_kernel_count(program) ? program->build.catalogue.kernels[index].name : NULL;
}

yoke_status yoke_program_function(yoke_program *program, const char *name, yoke_function **out)
{
    if (!out)
        return yk_fail_null("out");
    *out = NULL;
    if (!program || !name)
        return yk_fail_null(program ? "name" : "program");
    const yk_signature *signature = NULL;
    yoke_status status = yk_catalogue_find(&program->build.catalogue, name, &signature);
    if (status == YOKE_OK)
        *out = &program->functions[signature - program->build.catalogue.kernels];
    return status;
}
