#include "direct/program.h"

#include <stdlib.h>
#include <string.h>

#include <yoke/interop.h>

#include "config/text.h"

struct yoke_variants {
    yoke_device *device;
    yk_source source;
    pthread_mutex_t lock;
    yoke_program *programs;
};

static void free_program(yoke_program *program)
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

static yoke_status build(yoke_device *device, const yk_source *source, const char *label, const char *macros,
                         yoke_program **out)
{
    yoke_status status = yk_direct_check(device);
    if (status != YOKE_OK)
        return status;
    yoke_program *program = calloc(1, sizeof *program);
    if (!program)
        return yk_fail_memory();
    program->device = device;
    yk_recipe recipe = {.label = label, .source = source, .before = macros, .describe = true};
    status = yk_build_create(device, &recipe, &program->build);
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
        free_program(program);
    return status;
}

static yoke_status create(yoke_device *device, const char *text, const char *path, const char *options,
                          yoke_program **out)
{
    yk_source source;
    yoke_status status = yk_source_read(text, path, options, &source);
    if (status == YOKE_OK)
        status = build(device, &source, path ? path : "program", NULL, out);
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
    free_program(program);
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

yoke_status yoke_variants_create(yoke_device *device, const char *source, const char *build_options,
                                 yoke_variants **out)
{
    if (!out)
        return yk_fail_null("out");
    *out = NULL;
    if (!device || !source)
        return yk_fail_null(device ? "source" : "device");
    yoke_variants *variants = calloc(1, sizeof *variants);
    if (!variants)
        return yk_fail_memory();
    yoke_status status = yk_source_read(source, NULL, build_options, &variants->source);
    if (status != YOKE_OK) {
        yk_source_free(&variants->source);
        free(variants);
        return status;
    }
    variants->device = device;
    pthread_mutex_init(&variants->lock, NULL);
    yk_manager_retain(device->manager);
    *out = variants;
    return YOKE_OK;
}

void yoke_variants_destroy(yoke_variants *variants)
{
    if (!variants || yk_check_not_forked() != YOKE_OK)
        return;
    yk_direct_drain(variants->device);
    while (variants->programs) {
        yoke_program *program = variants->programs;
        variants->programs = program->next;
        free_program(program);
    }
    yk_source_free(&variants->source);
    pthread_mutex_destroy(&variants->lock);
    yk_manager_release(variants->device->manager);
    free(variants);
}

static int by_name(const void *left, const void *right)
{
    return strcmp(((const yoke_define *)left)->name, ((const yoke_define *)right)->name);
}

static yoke_status check_names(const yoke_define *defines, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *name = defines[i].name;
        if (!name || !yk_is_identifier(name))
            return yk_fail(YOKE_ERROR_ARGUMENT, "define %zu: \"%s\" is not a macro's name", i,
                           name ? name : "");
    }
    return YOKE_OK;
}

/* The same macros in any order give the same text. The caller frees it, also on failure. */
static yoke_status spell_macros(const yoke_define *defines, size_t count, char **out)
{
    yoke_status status = check_names(defines, count);
    if (status != YOKE_OK)
        return status;
    yoke_define *sorted = calloc(count + 1, sizeof *sorted);
    if (!sorted)
        return yk_fail_memory();
    for (size_t i = 0; i < count; i++)
        sorted[i] = defines[i];
    qsort(sorted, count, sizeof *sorted, by_name);
    yk_text text = {0};
    for (size_t i = 0; status == YOKE_OK && i < count; i++) {
        if (i && by_name(&sorted[i - 1], &sorted[i]) == 0)
            status = yk_fail(YOKE_ERROR_ARGUMENT, "the macro %s is given twice", sorted[i].name);
        /* A number that is not negative stays one token, which can be pasted. */
        if (sorted[i].value < 0)
            yk_text_format(&text, "#define %s (%lld - 1)\n", sorted[i].name, sorted[i].value + 1);
        else
            yk_text_format(&text, "#define %s %lld\n", sorted[i].name, sorted[i].value);
    }
    free(sorted);
    *out = yk_text_take(&text);
    return *out ? status : yk_fail_memory();
}

/* Takes over `macros`. */
static yoke_status find_or_build(yoke_variants *variants, char *macros, yoke_program **out)
{
    *out = variants->programs;
    while (*out && strcmp((*out)->macros, macros) != 0)
        *out = (*out)->next;
    yoke_status status = *out ? YOKE_OK : build(variants->device, &variants->source, "variant", macros, out);
    if (!*out || (*out)->macros) {
        free(macros);
        return status;
    }
    (*out)->macros = macros;
    (*out)->next = variants->programs;
    variants->programs = *out;
    return YOKE_OK;
}

yoke_status yoke_variants_get(yoke_variants *variants, const yoke_define *defines, size_t count,
                              yoke_program **out)
{
    if (!out)
        return yk_fail_null("out");
    *out = NULL;
    if (!variants || (count && !defines))
        return yk_fail_null(variants ? "defines" : "variants");
    char *macros = NULL;
    yoke_status status = yk_check_not_forked();
    if (status == YOKE_OK)
        status = spell_macros(defines, count, &macros);
    if (status != YOKE_OK) {
        free(macros);
        return status;
    }
    pthread_mutex_lock(&variants->lock);
    status = find_or_build(variants, macros, out);
    pthread_mutex_unlock(&variants->lock);
    return status;
}
