/* Programs of one source that differ in macros. */
#include <stdlib.h>
#include <string.h>

#include "config/text.h"
#include "direct/program.h"
#include "program/expansion.h"

struct yoke_variants {
    yoke_device *device;
    yk_source source;
    pthread_mutex_t lock;
    yoke_program *programs;
};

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
        yk_program_free(program);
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
    yoke_status status =
        *out ? YOKE_OK : yk_program_build(variants->device, &variants->source, "variant", macros, out);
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
