#include "program/source.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "program/source_text.h"

static const char spaces[] = " \t\r\n";

static yoke_status fail_to_read(const char *path)
{
    return yk_fail(errno == ENOMEM ? YOKE_ERROR_MEMORY : YOKE_ERROR_FILE, "cannot read %s: %m", path);
}

static yoke_status read_stream(FILE *stream, const char *path, yk_text *text)
{
    char block[4096];
    while (!feof(stream)) {
        size_t size = fread(block, 1, sizeof block, stream);
        if (ferror(stream))
            return fail_to_read(path);
        if (memchr(block, 0, size))
            return yk_fail(YOKE_ERROR_FILE, YK_NOT_TEXT, path);
        yk_text_add_bytes(text, block, size);
        if (text->failed)
            return yk_fail_memory();
        if (text->size > YK_MAX_SOURCE_BYTES)
            return yk_fail(YOKE_ERROR_FILE, "%s is larger than %d MiB", path, YK_MAX_SOURCE_BYTES >> 20);
    }
    return YOKE_OK;
}

yoke_status yk_read_source_file(const char *path, char **out)
{
    FILE *stream = fopen(path, "re");
    if (!stream)
        return fail_to_read(path);
    yk_text text = {0};
    yoke_status status = read_stream(stream, path, &text);
    (void)fclose(stream);
    *out = yk_text_take(&text);
    return status == YOKE_OK && !*out ? yk_fail_memory() : status;
}

/* Blanks within double quotes do not end an option. */
static size_t option_length(const char *option)
{
    bool quoted = false;
    size_t length = 0;
    for (; option[length] && (quoted || !strchr(spaces, option[length])); length++)
        quoted ^= option[length] == '"';
    return length;
}

/* A folder that does not exist is passed over, as compilers do. */
static void add_folder(yk_source *source, const char *folder)
{
    char absolute[PATH_MAX];
    if (realpath(folder, absolute))
        yk_text_add_bytes(&source->folders, absolute, strlen(absolute) + 1);
    else if (errno == ENOMEM)
        source->folders.failed = true;
}

static void add_quoted_folder(yk_source *source, const char *option, size_t length)
{
    char folder[PATH_MAX];
    size_t size = 0;
    if (length >= sizeof folder)
        return;
    for (size_t i = 0; i < length; i++)
        if (option[i] != '"')
            folder[size++] = option[i];
    folder[size] = '\0';
    add_folder(source, folder);
}

static char *take_folders_from(const char *options, yk_source *source)
{
    yk_text rest = {0};
    for (const char *at = options + strspn(options, spaces); *at; at += strspn(at, spaces)) {
        bool is_folder = strncmp(at, "-I", 2) == 0;
        if (is_folder)
            at += 2 + strspn(at + 2, spaces);
        size_t length = option_length(at);
        if (is_folder)
            add_quoted_folder(source, at, length);
        else
            yk_text_format(&rest, " %.*s", (int)length, at);
        at += length;
    }
    return yk_text_take(&rest);
}

static yoke_status find_home(const char *path, yk_source *source)
{
    const char *slash = strrchr(path, '/');
    char *folder = slash ? strndup(path, (size_t)(slash + 1 - path)) : strdup(".");
    source->home = folder ? realpath(folder, NULL) : NULL;
    bool out_of_memory = !source->home && errno == ENOMEM;
    free(folder);
    return out_of_memory ? yk_fail_memory() : YOKE_OK;
}

static char *with_name(const char *text, const char *name)
{
    yk_text named = {0};
    yk_text_add(&named, "#line 1 \"");
    for (; *name; name++) {
        if (yk_is_plain_in_literal(*name))
            yk_text_add_bytes(&named, name, 1);
        else
            yk_text_format(&named, "\\%03o", (unsigned char)*name);
    }
    yk_text_add(&named, "\"\n");
    bool has_mark = strncmp(text, YK_BYTE_ORDER_MARK, strlen(YK_BYTE_ORDER_MARK)) == 0;
    yk_text_add(&named, has_mark ? text + strlen(YK_BYTE_ORDER_MARK) : text);
    yk_text_add(&named, "\n\n"); /* it may end without a newline, or with a backslash */
    return yk_text_take(&named);
}

static yoke_status fill_in(const char *text, const char *name, const char *options, yk_source *source)
{
    if (strlen(text) > YK_MAX_SOURCE_BYTES)
        return yk_fail(YOKE_ERROR_BUILD, "%s is larger than %d MiB", name, YK_MAX_SOURCE_BYTES >> 20);
    source->given = with_name(text, name);
    source->options = take_folders_from(options ? options : "", source);
    if (source->home)
        add_folder(source, source->home);
    add_folder(source, ".");
    return source->given && source->options && !source->folders.failed ? YOKE_OK : yk_fail_memory();
}

yoke_status yk_source_init(const char *text, const char *path, const char *options, yk_source *out)
{
    *out = (yk_source){0};
    if (text)
        return fill_in(text, "source", options, out);
    char *contents = NULL;
    yoke_status status = yk_read_source_file(path, &contents);
    if (status == YOKE_OK)
        status = find_home(path, out);
    if (status == YOKE_OK && contents)
        status = fill_in(contents, path, options, out);
    free(contents);
    return status;
}

void yk_expansion_free(yk_expansion *expansion)
{
    free(expansion->text);
    free(expansion->why_left);
    free(expansion->files.bytes);
    *expansion = (yk_expansion){0};
}

void yk_source_free(yk_source *source)
{
    free(source->given);
    free(source->options);
    free(source->folders.bytes);
    free(source->home);
    yk_expansion_free(&source->expansion);
    *source = (yk_source){0};
}

void yk_add_folder_option(const char *folder, yk_text *options)
{
    const char *quote = strchr(folder, ' ') ? "\"" : "";
    if (folder[0] && !strpbrk(folder, "\"'\\\t\r\n"))
        yk_text_format(options, " -I %s%s%s", quote, folder, quote);
}
