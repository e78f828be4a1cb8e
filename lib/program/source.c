#include "program/source.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "config/text.h"
#include "program/includes.h"

static const char spaces[] = " \t\r\n";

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

static yoke_status expand(const char *text, const char *name, const char *options, yk_source *source)
{
    source->options = take_folders_from(options, source);
    if (source->home)
        add_folder(source, source->home);
    add_folder(source, ".");
    if (!source->options || source->folders.failed)
        return yk_fail_memory();
    yk_expansion expansion = {.search = source, .mentions = yk_mentions(source->options)};
    yk_text_format(&expansion.hints, "%s\n", source->options);
    yoke_status status = yk_expand(&expansion, text, name);
    source->text = expansion.text.bytes;
    source->hints = expansion.hints;
    source->mentions = expansion.mentions;
    return status;
}

yoke_status yk_source_read(const char *text, const char *path, const char *options, yk_source *out)
{
    *out = (yk_source){0};
    if (!options)
        options = "";
    if (text)
        return expand(text, "source", options, out);
    char *contents = NULL;
    yoke_status status = yk_read_source_file(path, &contents);
    if (status == YOKE_OK)
        status = find_home(path, out);
    if (status == YOKE_OK)
        status = expand(contents, path, options, out);
    free(contents);
    return status;
}

void yk_source_free(yk_source *source)
{
    free(source->text);
    free(source->options);
    free(source->folders.bytes);
    free(source->home);
    free(source->hints.bytes);
    *source = (yk_source){0};
}

void yk_source_add_folders(const yk_source *source, yk_text *options)
{
    for (size_t at = 0; at < source->folders.size; at += strlen(source->folders.bytes + at) + 1) {
        const char *folder = source->folders.bytes + at;
        const char *quote = strchr(folder, ' ') ? "\"" : "";
        if (!strpbrk(folder, "\"'\\\t\r\n"))
            yk_text_format(options, " -I %s%s%s", quote, folder, quote);
    }
}

static void include_each_word(const char *hints, yk_text *text)
{
    static const char separators[] = " \t\r\n\"'<>(),=\\";
    for (const char *at = hints + strspn(hints, separators); *at; at += strspn(at, separators)) {
        size_t length = strcspn(at, separators);
        if (memchr(at, '.', length) || memchr(at, '/', length))
            yk_text_format(text, "#include \"%.*s\"\n", (int)length, at);
        at += length;
    }
}

yoke_status yk_source_watch(const yk_source *source, const char *more_hints, yk_key *out)
{
    yk_text includes = {0};
    include_each_word(yk_text_string(&source->hints), &includes);
    include_each_word(more_hints, &includes);
    yk_expansion expansion = {.search = source};
    yoke_status status =
        includes.failed ? yk_fail_memory() : yk_expand(&expansion, yk_text_string(&includes), "hints");
    *out = yk_key_add((yk_key){0}, expansion.text.bytes, expansion.text.size);
    free(includes.bytes);
    free(expansion.text.bytes);
    free(expansion.hints.bytes);
    /* A word that happens to name a binary file is no error. */
    return status == YOKE_ERROR_MEMORY ? status : YOKE_OK;
}
