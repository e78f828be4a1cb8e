#include "program/embedded.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define INCLUDE "#include <"

/* The file that the line includes, or NULL. */
static const yk_embedded_file *included_by(const char *line)
{
    if (strncmp(line, INCLUDE, strlen(INCLUDE)) != 0)
        return NULL;
    const char *name = line + strlen(INCLUDE);
    size_t length = strcspn(name, ">");
    for (const yk_embedded_file *file = yk_embedded_files; file->name; file++)
        if (strncmp(file->name, name, length) == 0 && !file->name[length])
            return file;
    return NULL;
}

// NOLINTNEXTLINE(misc-no-recursion): Yoke's files form no circle
void yk_embedded_expand(const yk_embedded_file *file, yk_text *out)
{
    yk_text_format(out, "#line 1 \"%s\"\n", file->name);
    size_t number = 1;
    for (const char *line = file->text; *line; number++) {
        size_t length = strcspn(line, "\n");
        const yk_embedded_file *included = included_by(line);
        if (included) {
            yk_embedded_expand(included, out);
            yk_text_format(out, "#line %zu \"%s\"", number + 1, file->name);
        } else {
            yk_text_add_bytes(out, line, length);
        }
        yk_text_add(out, "\n");
        line += length + (line[length] != '\0');
    }
}

/* Those that users include lie right in yoke/. */
static bool path_of(const char *folder, const yk_embedded_file *file, char path[PATH_MAX])
{
    return !strchr(file->name + strlen("yoke/"), '/') &&
           snprintf(path, PATH_MAX, "%s/%s", folder, file->name) < PATH_MAX;
}

static const yk_embedded_file subfolder = {"yoke/", NULL};

void yk_embedded_write(char folder[PATH_MAX])
{
    char path[PATH_MAX];
    const char *temporary = secure_getenv("TMPDIR");
    snprintf(folder, PATH_MAX, "%s/yoke-XXXXXX", temporary && temporary[0] == '/' ? temporary : "/tmp");
    if (!mkdtemp(folder)) {
        folder[0] = '\0';
        return;
    }
    if (path_of(folder, &subfolder, path))
        mkdir(path, S_IRWXU);
    for (const yk_embedded_file *file = yk_embedded_files; file->name; file++) {
        FILE *stream = path_of(folder, file, path) ? fopen(path, "we") : NULL;
        if (!stream)
            continue;
        bool is_whole = fputs(file->text, stream) >= 0;
        if (fclose(stream) != 0 || !is_whole)
            unlink(path);
    }
}

void yk_embedded_remove(const char *folder)
{
    char path[PATH_MAX];
    if (!folder[0])
        return;
    for (const yk_embedded_file *file = yk_embedded_files; file->name; file++)
        if (path_of(folder, file, path))
            unlink(path);
    if (path_of(folder, &subfolder, path))
        rmdir(path);
    rmdir(folder);
}
