#include "config/kernels.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "config/section.h"

/* Whether the preprocessor ends a directive where `text` ends. */
static bool stays_on_its_line(const char *text)
{
    size_t length = strlen(text);
    while (length > 0 && strchr(" \t", text[length - 1]))
        length--;
    bool continued = length > 0 && text[length - 1] == '\\';
    return !continued && !strpbrk(text, "\n\r\f\v") && !strstr(text, "/*") && !strstr(text, "?\?/");
}

static yoke_status check_define(yk_member define)
{
    if (!yk_is_identifier(define.key))
        return yk_fail(YOKE_ERROR_CONFIG, "a macro's name is letters, digits and _, and no digit first");
    const char *text = NULL;
    double number = 0;
    if (json_object_is_type(define.value, json_type_boolean))
        return YOKE_OK;
    if (!json_object_is_type(define.value, json_type_string))
        return yk_read_double(define.value, &number);
    if (yk_read_string(define.value, &text) != YOKE_OK || !stays_on_its_line(text))
        return yk_fail_expected("one line of text, without /* or a final backslash", define.value);
    return YOKE_OK;
}

static yoke_status read_defines(json_object *value, void *field)
{
    yoke_status status = yk_expect_object(value);
    YK_EACH_MEMBER (define, value)
        if (status == YOKE_OK)
            status = yk_under_key(check_define(define), define.key);
    *(json_object **)field = value;
    return status;
}

static yoke_status read_flags(json_object *value, void *field)
{
    const char **flags = field;
    yoke_status status = yk_read_string(value, flags);
    if (status == YOKE_OK && strpbrk(*flags, "\n\r"))
        return yk_fail_expected("one line of build options", value);
    return status;
}

static const yk_key_spec specs[] = {
    {"LOCAL_SIZE", yk_read_count_field, offsetof(yk_kernel_keys, local_size), 0},
    {"ENABLE_OPTIMIZATIONS", yk_read_bool_field, offsetof(yk_kernel_keys, optimize), 0},
    {"OPTIMIZATION_FLAGS", read_flags, offsetof(yk_kernel_keys, flags), 0},
    {"DEFINES", read_defines, offsetof(yk_kernel_keys, defines), 0},
    {0}};

yoke_status yk_kernel_section_check(json_object *section)
{
    yk_kernel_keys keys = {.flags = ""};
    return yk_read_section(section, specs, true, &keys);
}

yk_kernel_keys yk_kernel_keys_find(const yoke_config *config, const yoke_section *section)
{
    yk_kernel_keys keys = {.optimize = true, .flags = ""};
    for (const yk_key_spec *spec = specs; spec->name; spec++) {
        yk_member member = yk_config_find(config, section, spec->name);
        if (member.key)
            spec->read(member.value, (char *)&keys + spec->offset);
    }
    return keys;
}

/* Numbers keep the digits that they were written with. */
static bool print_define(FILE *stream, yk_member define)
{
    char *number = NULL;
    const char *text = NULL;
    if (json_object_is_type(define.value, json_type_string))
        text = json_object_get_string(define.value);
    else if (json_object_is_type(define.value, json_type_boolean))
        text = json_object_get_boolean(define.value) ? "1" : "0";
    else
        text = number = yk_value_to_json(define.value, JSON_C_TO_STRING_PLAIN);
    bool printed = text && fprintf(stream, "#define %s %s\n", define.key, text) >= 0;
    free(number);
    return printed;
}

yoke_status yk_defines_text(json_object *defines, char **out)
{
    size_t size = 0;
    FILE *stream = open_memstream(out, &size);
    if (!stream)
        return yk_fail_memory();
    bool printed = true;
    YK_EACH_MEMBER (define, defines)
        printed = printed && print_define(stream, define);
    if (yk_close_text(stream, out) == YOKE_OK && printed)
        return YOKE_OK;
    free(*out);
    *out = NULL;
    return yk_fail_memory();
}
