#include "source.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#include "team/basics.h"
#include "team/progress.h"

enum {
    BLOCK_BYTES = 256 << 10
};

static yoke_status fail_by_errno(void)
{
    return yoke_set_error(YOKE_ERROR_FILE, "%s", strerror(errno));
}

static yoke_status fail_as_binary(void)
{
    return yoke_set_error(YOKE_ERROR_FILE,
                          "the file is binary or UTF-16; save it as CSV in UTF-8, or as .npy");
}

yoke_status source_fail_as_changed(void)
{
    return yoke_set_error(YOKE_ERROR_FILE, "the file changed while it was in use");
}

static const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

static yoke_status fail_to_copy(void)
{
    return yoke_set_error(YOKE_ERROR_FILE, "cannot keep a copy in %s: %s; set TMPDIR to another folder",
                          temporary_folder(), strerror(errno));
}

static yoke_status create_copy(source *out)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/yoke-table-XXXXXX", temporary_folder());
    int descriptor = mkstemp(path);
    if (descriptor < 0)
        return fail_to_copy();
    unlink(path);
    out->file = fdopen(descriptor, "w+");
    if (out->file)
        return YOKE_OK;
    close(descriptor);
    return out_of_memory();
}

static yoke_status read_block(gzFile stream, char *block, size_t *bytes)
{
    int count = gzread(stream, block, BLOCK_BYTES);
    int code = Z_OK;
    gzerror(stream, &code);
    if (code == Z_ERRNO)
        return fail_by_errno();
    if (count < 0 || code != Z_OK)
        return yoke_set_error(YOKE_ERROR_FILE, "the compressed data is damaged or cut short");
    *bytes = (size_t)count;
    return YOKE_OK;
}

/* Rank 0 of `sharing` has the stream, and the others get its blocks. */
static yoke_status copy_blocks(const team *sharing, gzFile stream, char *block, source *out)
{
    TRY(create_copy(out));
    for (size_t bytes = 1; bytes > 0; out->size += bytes) {
        progress_show(sharing, "reading: %zu MiB", out->size >> 20);
        if (sharing->rank == 0)
            TRY(read_block(stream, block, &bytes));
        TRY(team_broadcast(sharing, 0, &bytes, sizeof bytes));
        TRY(team_broadcast(sharing, 0, block, bytes));
        /* An endless device such as /dev/zero would fill the disk. */
        if (out->size == 0 && memchr(block, '\0', bytes) && strncmp(block, "\x93NUMPY", 6) != 0)
            return fail_as_binary();
        if (fwrite(block, 1, bytes, out->file) != bytes)
            return fail_to_copy();
    }
    return fflush(out->file) == 0 ? YOKE_OK : fail_to_copy();
}

/* zlib passes on as it is whatever is not compressed. */
static yoke_status copy_stream(const team *sharing, int descriptor, source *out)
{
    gzFile stream = gzdopen(descriptor, "r");
    if (!stream) {
        close(descriptor);
        return out_of_memory();
    }
    gzbuffer(stream, BLOCK_BYTES / 2);
    char *block = calloc(1, BLOCK_BYTES);
    yoke_status status = block ? copy_blocks(sharing, stream, block, out) : out_of_memory();
    free(block);
    gzclose(stream);
    return status;
}

static bool can_read_in_place(int descriptor)
{
    struct stat about;
    char magic[2] = "";
    return fstat(descriptor, &about) == 0 && S_ISREG(about.st_mode) && about.st_size > 0 &&
           lseek(descriptor, 0, SEEK_CUR) == 0 && pread(descriptor, magic, 2, 0) > 0 &&
           memcmp(magic, "\x1f\x8b", 2) != 0;
}

static yoke_status open_bytes(const team *crew, const char *path, source *out)
{
    bool is_input = strcmp(path, "-") == 0;
    if (is_input && crew->rank > 0)
        path = "/dev/null";
    int descriptor = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return fail_by_errno();
    if (is_input && team_size(crew) > 1)
        return copy_stream(crew, descriptor, out);
    if (!can_read_in_place(descriptor))
        return copy_stream(&(team){.name = crew->rank == 0 ? crew->name : NULL}, descriptor, out);
    out->file = fdopen(descriptor, "r");
    if (out->file)
        return YOKE_OK;
    close(descriptor);
    return out_of_memory();
}

yoke_status source_open(const team *crew, const char *path, source *out)
{
    *out = (source){0};
    TRY(open_bytes(crew, path, out));
    struct stat about;
    if (fstat(fileno(out->file), &about) != 0)
        return fail_by_errno();
    out->size = (size_t)about.st_size;
    out->modified = about.st_mtim;
    if (out->size == 0)
        return yoke_set_error(YOKE_ERROR_FILE, "the file is empty");
    return YOKE_OK;
}

void source_close(source *from)
{
    if (from->file)
        fclose(from->file);
    from->file = NULL;
}

yoke_status source_read(const source *from, size_t position, size_t bytes, void *to)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t count = pread(fileno(from->file), (char *)to + done, bytes - done, (off_t)(position + done));
        if (count == 0)
            return source_fail_as_changed();
        if (count > 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return fail_by_errno();
    }
    return YOKE_OK;
}

yoke_status source_check_unchanged(const source *from)
{
    struct stat about;
    if (from->file && fstat(fileno(from->file), &about) == 0 &&
        ((size_t)about.st_size != from->size || about.st_mtim.tv_sec != from->modified.tv_sec ||
         about.st_mtim.tv_nsec != from->modified.tv_nsec))
        return source_fail_as_changed();
    return YOKE_OK;
}

size_t source_line_number(const source *from, size_t position)
{
    char block[1 << 14];
    size_t number = 1;
    char last = '\0';
    for (size_t at = 0; at < position; at += sizeof block) {
        ssize_t count = pread(fileno(from->file), block, smaller(sizeof block, position - at), (off_t)at);
        for (ssize_t i = 0; i < count; last = block[i++])
            number += block[i] == '\r' || (block[i] == '\n' && last != '\r');
    }
    return number;
}

static yoke_status load(window *view, size_t position, size_t bytes)
{
    bytes = smaller(bytes, view->from->size - position);
    view->size = 0;
    if (bytes + WINDOW_PADDING > view->capacity) {
        free(view->text);
        view->text = malloc(bytes + WINDOW_PADDING);
        view->capacity = view->text ? bytes + WINDOW_PADDING : 0;
    }
    if (!view->text)
        return out_of_memory();
    TRY(source_read(view->from, position, bytes, view->text));
    memset(view->text + bytes, 0, WINDOW_PADDING);
    view->position = position;
    view->size = bytes;
    return YOKE_OK;
}

yoke_status window_line(window *view, size_t position, line *out)
{
    *out = (line){"", 0, position};
    if (position >= view->from->size)
        return YOKE_OK;
    if (position < view->position || position >= view->position + view->size)
        TRY(load(view, position, BLOCK_BYTES));
    for (;;) {
        const char *text = view->text + (position - view->position);
        size_t length = strcspn(text, "\r\n");
        size_t held = view->position + view->size - position;
        if (length < held && text[length] == '\0')
            return fail_as_binary();
        if (length > MAX_LINE_BYTES)
            return yoke_set_error(YOKE_ERROR_FILE, "a line is longer than the limit of %d MiB",
                                  MAX_LINE_BYTES >> 20);
        /* The byte after a carriage return must be in view too. */
        if (length + 1 < held || position + held == view->from->size) {
            size_t next = length + (text[length] == '\r');
            *out = (line){text, length, position + next + (text[next] == '\n')};
            return YOKE_OK;
        }
        TRY(load(view, position, larger(BLOCK_BYTES, smaller(2 * held, MAX_LINE_BYTES + 2))));
    }
}
