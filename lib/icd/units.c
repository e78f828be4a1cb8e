#include "icd/units.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "base/cache.h"
#include "config/text.h"
#include "program/expansion.h"
#include "program/joining.h"

enum {
    MOST_DEPTH = 200,
    MOST_BYTES = 64 << 20
};

#define SINGLE_CONSTANTS "-cl-single-precision-constant"
#define DIRECTIVE "^[ \t]*#[ \t]*"

/* The matches of a pattern with one group, in turn. */
typedef struct search {
    regex_t pattern;
    bool is_open;
    const char *rest;
    const char *begin, *word; /* of the last match, and of its group */
    int length;               /* of that group */
} search;

/* Running out of memory fails `out`. */
static search search_for(const char *pattern, const char *text, yk_text *out)
{
    search made = {.rest = text};
    made.is_open = regcomp(&made.pattern, pattern, REG_EXTENDED | REG_NEWLINE) == 0;
    out->failed |= !made.is_open;
    return made;
}

/* Call it until it gives false, which ends the search. */
static bool find_next(search *it)
{
    regmatch_t found[2];
    if (!it->is_open)
        return false;
    if (regexec(&it->pattern, it->rest, 2, found, 0) != 0) {
        regfree(&it->pattern);
        return it->is_open = false;
    }
    it->begin = it->rest + found[0].rm_so;
    it->word = it->rest + found[1].rm_so;
    it->length = found[1].rm_eo - found[1].rm_so;
    it->rest += found[0].rm_eo;
    return true;
}

/* A compiler takes a byte order mark only at the very start. */
static const char *without_mark(const char *text)
{
    return strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? text + 3 : text;
}

typedef struct inclusion {
    const yk_header *headers;
    size_t count;
    const yk_header *open[MOST_DEPTH];
    size_t depth;
} inclusion;

/* A header that includes itself would be empty there by its guard. */
static bool is_open(const inclusion *work, const yk_header *header)
{
    for (size_t i = 0; i < work->depth; i++)
        if (work->open[i] == header)
            return true;
    return false;
}

static const yk_header *find_header(const inclusion *work, const search *name)
{
    for (const yk_header *it = work->headers; it < work->headers + work->count; it++)
        if (strncmp(it->name, name->word, (size_t)name->length) == 0 && !it->name[name->length])
            return it;
    return NULL;
}

static void add_with_headers(inclusion *work, const char *text, yk_text *out);

/* A guard takes the place of #pragma once, which needs a file. */
static void add_header(inclusion *work, const yk_header *header, yk_text *out)
{
    yk_text text = {0}; /* without that line, of which a compiler would warn */
    const char *rest = without_mark(header->text);
    for (search it = search_for(DIRECTIVE "pragma[ \t]+(once)", rest, out); find_next(&it); rest = it.rest)
        yk_text_add_bytes(&text, rest, (size_t)(it.begin - rest));
    yk_text_add(&text, rest);
    bool is_once = rest != without_mark(header->text);
    unsigned long long guard = yk_key_add_text((yk_key){0}, header->text).low;
    if (is_once)
        yk_text_format(out, "#ifndef YK_ONCE_%llx\n#define YK_ONCE_%llx\n", guard, guard);
    work->open[work->depth++] = header;
    add_with_headers(work, yk_text_string(&text), out);
    work->depth--;
    out->failed |= text.failed;
    free(text.bytes);
    yk_text_add(out, is_once ? "\n#endif\n" : "\n");
}

static void add_with_headers(inclusion *work, const char *text, yk_text *out)
{
    for (search it = search_for(DIRECTIVE "include[ \t]*[<\"]([^>\"]+)[>\"]", text, out); find_next(&it);) {
        const yk_header *header = find_header(work, &it);
        out->failed |= out->size > MOST_BYTES || work->depth == MOST_DEPTH;
        if (!header || out->failed)
            continue;
        yk_text_add_bytes(out, text, (size_t)(it.begin - text));
        text = it.rest;
        if (!is_open(work, header))
            add_header(work, header, out);
    }
    yk_text_add(out, text);
}

/* A kernel must see the device that the program sees. */
static void add_device_macros(const char *options, yk_text *out)
{
    yk_text_add(out, "#undef __IMAGE_SUPPORT__\n#undef __OPENCL_VERSION__\n#define __OPENCL_VERSION__ 120\n");
    if (!strstr(options, "-cl-std="))
        yk_text_add(out, "#undef __OPENCL_C_VERSION__\n#define __OPENCL_C_VERSION__ 120\n");
    yk_text_add(out, "#line 1\n");
}

void yk_units_add(const yoke_manager *manager, const yk_unit_source *source, yk_text *units)
{
    yk_text text = {0};
    char *expanded = NULL;
    add_device_macros(source->options, &text);
    if (source->header_count)
        add_with_headers(&(inclusion){.headers = source->headers, .count = source->header_count},
                         without_mark(source->text), &text);
    else
        yk_text_add(&text, without_mark(source->text));
    units->failed |=
        text.failed || yk_expand_for_all(manager, text.bytes, source->options, &expanded) != YOKE_OK;
    yk_text_add_bytes(units, source->options, strlen(source->options) + 1);
    yk_text_add(units, expanded ? expanded : yk_text_string(&text));
    yk_text_add_bytes(units, "", 1);
    free(expanded);
    free(text.bytes);
}

static const char *after(const char *string)
{
    return string + strlen(string) + 1;
}

const char *yk_units_first_text(const yk_text *units)
{
    return after(units->bytes);
}

/* Turns "NAME" or "NAME=VALUE", where quotes only keep blanks, into a #define. */
static void define(const char *macro, yk_text *source)
{
    const char *equals = strchr(macro, '=');
    yk_text_add(source, "#define ");
    for (const char *at = macro; *at; at++)
        if (*at != '"')
            yk_text_add_bytes(source, at == equals ? " " : at, 1);
    yk_text_add(source, equals ? "\n" : " 1\n");
}

static bool all_have(const yk_text *units, const char *option)
{
    for (const char *unit = units->bytes; unit < units->bytes + units->size; unit = after(after(unit)))
        if (!strstr(unit, option))
            return false;
    return true;
}

/* The joined source has one set of options, so one unit's may not relax the arithmetic of another. */
static void add_option(const yk_text *units, const char *option, yk_text *options)
{
    static const char relaxing[] = "-cl-fast-relaxed-math -cl-unsafe-math-optimizations -cl-finite-math-only "
                                   "-cl-no-signed-zeros -cl-mad-enable -cl-denorms-are-zero";
    if (!yk_list_has(relaxing, option) || all_have(units, option))
        yk_text_format(options, " %s", option);
}

static void take_options(const yk_text *units, const char *given, yk_text *macros, yk_text *options)
{
    for (search it = search_for("((-D[ \t]*)?(\"[^\"]*\"|[^ \t\"])+)", given, options); find_next(&it);) {
        char *option = strndup(it.word, (size_t)it.length);
        if (!option)
            options->failed = true;
        else if (strncmp(option, "-D", 2) == 0)
            define(option + 2 + strspn(option + 2, " \t"), macros);
        else
            add_option(units, option, options);
        free(option);
    }
}

/* Its -D options become its first lines, so that they too end with it. */
static yoke_status join_unit(const yoke_manager *manager, const yk_text *units, const char *unit,
                             yk_text *source, yk_text *options)
{
    if (strstr(unit, SINGLE_CONSTANTS) && !all_have(units, SINGLE_CONSTANTS))
        return yk_fail(YOKE_ERROR_BUILD, "compile all units with " SINGLE_CONSTANTS ", or none");
    yk_text text = {0};
    yk_text own_options = {0};
    take_options(units, unit, &text, &own_options);
    yk_text_add(&text, after(unit));
    yk_text_add(options, yk_text_string(&own_options));
    yoke_status status = text.failed || own_options.failed
                             ? yk_fail_memory()
                             : yk_join_unit(manager, text.bytes, yk_text_string(&own_options), source);
    free(own_options.bytes);
    free(text.bytes);
    return status;
}

yoke_status yk_units_join(const yoke_manager *manager, const yk_text *units, yk_text *source,
                          yk_text *options)
{
    if (units->failed)
        return yk_fail_memory();
    const char *end = units->bytes + units->size;
    yoke_status status = YOKE_OK;
    if (after(yk_units_first_text(units)) == end) {
        yk_text_add(options, units->bytes);
        yk_text_add(source, yk_units_first_text(units));
    } else {
        for (const char *unit = units->bytes; status == YOKE_OK && unit < end; unit = after(after(unit)))
            status = join_unit(manager, units, unit, source, options);
    }
    return status == YOKE_OK && (source->failed || options->failed) ? yk_fail_memory() : status;
}

typedef struct binary_head {
    char format[16];
    yk_key checksum;
    cl_program_binary_type type;
    uint32_t unused;
} binary_head;

static binary_head head_for(const void *units, size_t size, cl_program_binary_type type)
{
    return (binary_head){"Yoke program 2",
                         yk_key_add(yk_key_add((yk_key){0}, units, size), &type, sizeof type), type, 0};
}

void yk_binary_write(const yk_text *units, cl_program_binary_type type, yk_text *binary)
{
    binary_head head = head_for(units->bytes, units->size, type);
    yk_text_add_bytes(binary, &head, sizeof head);
    yk_text_add_bytes(binary, units->bytes, units->size);
}

bool yk_binary_read(const unsigned char *binary, size_t size, yk_text *units, cl_program_binary_type *type)
{
    binary_head head;
    if (size <= sizeof head || binary[size - 1])
        return false;
    memcpy(&head, binary, sizeof head);
    size_t strings = 0;
    for (size_t i = sizeof head; i < size; i++)
        strings += binary[i] == 0;
    binary_head expected = head_for(binary + sizeof head, size - sizeof head, head.type);
    if (strings % 2 || memcmp(&head, &expected, sizeof head) != 0)
        return false;
    yk_text_add_bytes(units, binary + sizeof head, size - sizeof head);
    *type = head.type;
    return true;
}
