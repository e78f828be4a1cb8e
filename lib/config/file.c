/* Loading and saving configs. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "config/config.h"

static yoke_status fail_file(const char *verb, const char *path)
{
    char cause[128];
    return yk_fail(YOKE_ERROR_FILE, "cannot %s config file %s: %s", verb, path,
                   strerror_r(errno, cause, sizeof cause));
}

static yoke_status parse_file(FILE *file, const char *path, yoke_config **out)
{
    char *text = malloc(YK_CONFIG_MAX_BYTES + 1); /* pages that are not read into cost nothing */
    if (!text)
        return yk_fail_memory();
    size_t size = fread(text, 1, YK_CONFIG_MAX_BYTES + 1, file);
    yoke_status status = ferror(file) ? fail_file("read", path) : yk_config_parse(text, size, path, out);
    free(text);
    return status;
}

yoke_status yoke_config_load(const char *path, yoke_config **out)
{
    if (!out)
        return yk_fail_null("out");
    *out = NULL;
    if (!path)
        return yk_fail_null("path");
    FILE *file = fopen(path, "re");
    if (!file)
        return fail_file("read", path);
    yoke_status status = parse_file(file, path, out);
    fclose(file);
    return status;
}

/* Text that is known to load again, for the caller to free. */
static yoke_status to_text(const yoke_config *config, char **out)
{
    *out = yk_value_to_json(config->root, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED);
    if (!*out)
        return yk_fail_memory();
    yoke_config *again = NULL;
    yoke_status status = yk_config_parse(*out, strlen(*out), config->origin, &again);
    yoke_config_destroy(again);
    return status;
}

static bool put(const char *text, FILE *stream)
{
    return fprintf(stream, "%s\n", text) >= 0 && fflush(stream) == 0;
}

yoke_status yoke_config_print(const yoke_config *config, FILE *stream)
{
    if (!config || !stream)
        return yk_fail_null(config ? "stream" : "config");
    char *text = NULL;
    yoke_status status = to_text(config, &text);
    if (status == YOKE_OK && !put(text, stream))
        status = fail_file("write", "to the stream");
    free(text);
    return status;
}

/* Writes a draft beside `target` and renames it. `old` describes the file that it replaces, or is NULL. */
static yoke_status replace(const char *target, const struct stat *old, const char *text)
{
    char *draft = NULL;
    if (asprintf(&draft, "%s.%ld.new", target, (long)gettid()) < 0)
        return yk_fail_memory();
    FILE *file = fopen(draft, "wxe");
    bool done = file && (!old || fchmod(fileno(file), old->st_mode & 0777) == 0) && put(text, file) &&
                fsync(fileno(file)) == 0 && rename(draft, target) == 0;
    yoke_status status = done ? YOKE_OK : fail_file("write", target);
    if (file)
        fclose(file);
    if (file && !done)
        unlink(draft);
    free(draft);
    return status;
}

static yoke_status save_text(const char *text, const char *path)
{
    struct stat old;
    if (stat(path, &old) != 0)
        return replace(path, NULL, text);
    if (!S_ISREG(old.st_mode))
        return yk_fail(YOKE_ERROR_FILE, "cannot write config file %s: it is not a regular file", path);
    char *target = access(path, W_OK) == 0 ? realpath(path, NULL) : NULL; /* a link stays a link */
    yoke_status status = target ? replace(target, &old, text) : fail_file("write", path);
    free(target);
    return status;
}

yoke_status yoke_config_save(const yoke_config *config, const char *path)
{
    if (!config || !path)
        return yk_fail_null(config ? "path" : "config");
    char *text = NULL;
    yoke_status status = to_text(config, &text);
    if (status == YOKE_OK)
        status = save_text(text, path);
    free(text);
    return status;
}
