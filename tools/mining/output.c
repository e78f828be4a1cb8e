#include "output.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>

#include "team/basics.h"

enum {
    MAX_LINKS = 40
};

static yoke_status cannot_write(const char *path)
{
    return yoke_set_error(YOKE_ERROR_FILE, "cannot write %s: %s", path, strerror(errno));
}

static bool join(const char *folder, const char *name, char *path)
{
    errno = ENAMETOOLONG;
    return snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX;
}

static bool find_folder(const char *path, char *folder)
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    return realpath(dirname(copy), folder) != NULL;
}

/* As realpath, also for a file that is not there yet, or a link to one. */
static bool resolve(const char *path, char *place, int links)
{
    char folder[PATH_MAX];
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    errno = ENOENT;
    if (!*name || !find_folder(path, folder) || !join(folder, name, place))
        return false;
    char target[PATH_MAX] = "";
    if (readlink(place, target, sizeof target - 1) < 0)
        return true;
    char next[PATH_MAX];
    if (!join(*target == '/' ? "" : folder, target, next))
        return false;
    errno = ELOOP;
    return links < MAX_LINKS && resolve(next, place, links + 1);
}

static bool is_file(const char *path, const struct stat *file)
{
    struct stat other;
    return stat(path, &other) == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

static bool is_open_as(int descriptor, const struct stat *file)
{
    struct stat other;
    return fstat(descriptor, &other) == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

static bool is_input(const team *crew, const char *input, const struct stat *file)
{
    if (strcmp(input, "-") != 0)
        return is_file(input, file);
    /* A launcher pipes its own standard input to rank 0. */
    char launchers[64];
    snprintf(launchers, sizeof launchers, "/proc/%d/fd/0", (int)getppid());
    return is_open_as(STDIN_FILENO, file) || (crew->ranks > 0 && is_file(launchers, file));
}

static yoke_status check_replaceable(const outputs *set, output *file)
{
    char folder[PATH_MAX];
    if (!resolve(file->path, file->place, 0) || !find_folder(file->place, folder))
        return cannot_write(file->path);
    if (access(folder, W_OK | X_OK) != 0)
        return yoke_set_error(YOKE_ERROR_FILE, "cannot write %s, for which a new file is needed in %s: %s",
                              file->path, folder, strerror(errno));
    for (const output *other = set->files; other < file; other++)
        if (strcmp(other->place, file->place) == 0)
            return yoke_set_error(YOKE_ERROR_FILE,
                                  "%s and %s are one file, so one output would overwrite the other",
                                  other->path, file->path);
    return YOKE_OK;
}

static yoke_status check(const outputs *set, output *file, const char *const *inputs, size_t input_count)
{
    struct stat about;
    if (stat(file->path, &about) != 0)
        return errno == ENOENT ? check_replaceable(set, file) : cannot_write(file->path);
    if (S_ISDIR(about.st_mode))
        return yoke_set_error(YOKE_ERROR_FILE, "cannot write %s: it is a folder", file->path);
    for (size_t i = 0; i < input_count && S_ISREG(about.st_mode); i++)
        if (inputs[i] && is_input(set->crew, inputs[i], &about))
            return yoke_set_error(YOKE_ERROR_FILE, "%s is also an input, and the output would overwrite it",
                                  file->path);
    if (is_open_as(STDOUT_FILENO, &about) || is_open_as(STDERR_FILENO, &about)) {
        file->stream = is_open_as(STDOUT_FILENO, &about) ? stdout : stderr;
        return YOKE_OK;
    }
    if (access(file->path, W_OK) != 0)
        return cannot_write(file->path);
    return S_ISREG(about.st_mode) ? check_replaceable(set, file) : YOKE_OK;
}

yoke_status outputs_plan(const team *crew, const char *const *paths, size_t count, const char *const *inputs,
                         size_t input_count, outputs *out)
{
    *out = (outputs){.crew = crew};
    for (size_t i = 0; i < count && crew->rank == 0; i++) {
        if (!paths[i])
            continue;
        output *file = &out->files[out->count++];
        file->path = paths[i];
        TRY(check(out, file, inputs, input_count));
    }
    return YOKE_OK;
}

/* The new file keeps the older one's owner and permissions, as far as it may. */
static yoke_status open_temporary(output *file)
{
    char folder[PATH_MAX];
    if (!find_folder(file->place, folder))
        return cannot_write(file->path);
    for (unsigned attempt = 0; !file->stream; attempt++) {
        char name[64];
        snprintf(name, sizeof name, ".yoke-%d-%u.part", (int)getpid(), attempt);
        if (join(folder, name, file->temporary))
            file->stream = fopen(file->temporary, "wxe");
        if (!file->stream && errno != EEXIST) {
            *file->temporary = '\0';
            return cannot_write(file->path);
        }
    }
    struct stat older;
    if (stat(file->place, &older) != 0)
        return YOKE_OK;
    bool keeps_group = fchown(fileno(file->stream), older.st_uid, older.st_gid) == 0 ||
                       fchown(fileno(file->stream), (uid_t)-1, older.st_gid) == 0;
    fchmod(fileno(file->stream), older.st_mode & (keeps_group ? 0777U : 0707U));
    return YOKE_OK;
}

yoke_status outputs_open(outputs *set, const char *path, FILE **stream)
{
    *stream = NULL;
    for (output *file = set->files; file < set->files + set->count; file++) {
        if (file->path != path)
            continue;
        if (*file->place)
            TRY(open_temporary(file));
        else if (!file->stream && !(file->stream = fopen(path, "we")))
            return cannot_write(path);
        *stream = file->stream;
    }
    return YOKE_OK;
}

static bool close_stream(output *file)
{
    FILE *stream = file->stream;
    file->stream = NULL;
    bool is_whole = fflush(stream) == 0 && !ferror(stream);
    if (stream == stdout || stream == stderr)
        return is_whole;
    return fclose(stream) == 0 && is_whole;
}

yoke_status outputs_commit(outputs *set)
{
    for (output *file = set->files; file < set->files + set->count; file++)
        if (file->stream && !close_stream(file))
            return cannot_write(file->path);
    for (output *file = set->files; file < set->files + set->count; file++) {
        if (*file->temporary && rename(file->temporary, file->place) != 0)
            return cannot_write(file->path);
        *file->temporary = '\0';
    }
    return YOKE_OK;
}

void outputs_discard(outputs *set)
{
    for (output *file = set->files; file < set->files + set->count; file++) {
        if (file->stream)
            close_stream(file);
        if (*file->temporary)
            unlink(file->temporary);
    }
    set->count = 0;
}
