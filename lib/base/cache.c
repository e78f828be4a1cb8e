#include "base/cache.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include <xxhash.h>

#include "base/clock.h"

/* An entry is a file of its bytes and then their key, which covers the entry's own key. */

enum {
    NAME_SIZE = 128,
    LOCK_SECONDS = 30, /* the holder may have been stopped */
    BLOCK = 4096,      /* the least that a file takes on disk */
    MAX_ENTRY_BYTES = YK_CACHE_BYTES / 4
};

/* The folder may be one that the user also keeps other files in. Only these are ever removed. */
#define HEX4 "[0-9a-f][0-9a-f][0-9a-f][0-9a-f]"
static const char entry_pattern[] = "*-" HEX4 HEX4 HEX4 HEX4 HEX4 HEX4 HEX4 HEX4 ".yoke*";

yk_key yk_key_add(yk_key key, const void *bytes, size_t size)
{
    XXH128_hash_t part = XXH3_128bits(bytes, size);
    const uint64_t both[] = {key.low, key.high, part.low64, part.high64};
    XXH128_hash_t hash = XXH3_128bits(both, sizeof both);
    return (yk_key){hash.low64, hash.high64};
}

yk_key yk_key_add_text(yk_key key, const char *text)
{
    return yk_key_add(key, text, text ? strlen(text) : 0);
}

static bool folder_path(char path[PATH_MAX])
{
    const char *chosen = secure_getenv("YOKE_CACHE_DIR");
    const char *xdg = secure_getenv("XDG_CACHE_HOME");
    const char *home = secure_getenv("HOME");
    int length = 0;
    if (chosen)
        length = strcasecmp(chosen, "off") == 0 ? 0 : snprintf(path, PATH_MAX, "%s", chosen);
    else if (xdg && xdg[0] == '/')
        length = snprintf(path, PATH_MAX, "%s/yoke", xdg);
    else if (home && home[0] == '/')
        length = snprintf(path, PATH_MAX, "%s/.cache/yoke", home);
    return length > 0 && length < PATH_MAX;
}

static void make_folders(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
    mkdir(path, S_IRWXU);
}

static int open_folder(bool create)
{
    char path[PATH_MAX];
    if (!folder_path(path))
        return -1;
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0 || errno != ENOENT || !create)
        return folder;
    make_folders(path);
    return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

bool yk_cache_writable(void)
{
    int folder = open_folder(true);
    if (folder < 0)
        return false;
    bool writable = faccessat(folder, ".", W_OK, 0) == 0;
    close(folder);
    return writable;
}

static void entry_name(char name[NAME_SIZE], const char *kind, yk_key key)
{
    snprintf(name, NAME_SIZE, "%.32s-%016" PRIx64 "%016" PRIx64 ".yoke", kind, key.high, key.low);
}

/* A binary is code that will run, so it must be one that nobody else could have written. */
static bool trusted(const struct stat *status)
{
    return S_ISREG(status->st_mode) && status->st_uid == geteuid() &&
           !(status->st_mode & (S_IWGRP | S_IWOTH));
}

static void *read_entry(int file, yk_key key, size_t *size)
{
    struct stat status;
    yk_key stored;
    if (fstat(file, &status) != 0 || !trusted(&status) || status.st_size < (off_t)sizeof stored ||
        status.st_size > MAX_ENTRY_BYTES + (off_t)sizeof stored)
        return NULL;
    size_t length = (size_t)status.st_size - sizeof stored;
    char *bytes = malloc((size_t)status.st_size);
    if (bytes && read(file, bytes, (size_t)status.st_size) == status.st_size) {
        memcpy(&stored, bytes + length, sizeof stored);
        if (yk_key_equal(stored, yk_key_add(key, bytes, length))) {
            bytes[length] = '\0';
            *size = length;
            futimens(file, NULL); /* the least recently used go first */
            return bytes;
        }
    }
    free(bytes);
    return NULL;
}

void *yk_cache_load(const char *kind, yk_key key, size_t *size)
{
    int folder = open_folder(false);
    if (folder < 0)
        return NULL;
    char name[NAME_SIZE];
    entry_name(name, kind, key);
    int file = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    close(folder);
    if (file < 0)
        return NULL;
    void *bytes = read_entry(file, key, size);
    close(file);
    return bytes;
}

typedef struct listed {
    char name[NAME_SIZE];
    double used;
    size_t bytes;
} listed;

static int newest_first(const void *left, const void *right)
{
    double a = ((const listed *)left)->used;
    double b = ((const listed *)right)->used;
    return (a < b) - (a > b);
}

static int is_entry(const struct dirent *file)
{
    return strlen(file->d_name) < NAME_SIZE && fnmatch(entry_pattern, file->d_name, 0) == 0;
}

static void describe(int folder, const char *name, listed *out)
{
    struct stat status;
    memcpy(out->name, name, strlen(name) + 1);
    if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return;
    out->used = (double)status.st_mtim.tv_sec + 1e-9 * (double)status.st_mtim.tv_nsec;
    out->bytes = ((size_t)status.st_size + BLOCK - 1) / BLOCK * BLOCK;
}

/* Removes the least recently used entries, and files that dead writers left, beyond the limits. */
static void trim(int folder)
{
    struct dirent **files = NULL;
    int found = scandirat(folder, ".", &files, is_entry, NULL);
    size_t count = found > 0 ? (size_t)found : 0;
    listed *entries = calloc(count + 1, sizeof *entries);
    for (size_t i = 0; i < count; i++) {
        if (entries)
            describe(folder, files[i]->d_name, &entries[i]);
        free(files[i]);
    }
    free(files);
    if (!entries)
        return;
    qsort(entries, count, sizeof *entries, newest_first);
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += entries[i].bytes;
        if (total > YK_CACHE_BYTES || i >= YK_CACHE_ENTRIES)
            unlinkat(folder, entries[i].name, 0);
    }
    free(entries);
}

static bool write_entry(int file, yk_key key, const void *bytes, size_t size)
{
    yk_key sum = yk_key_add(key, bytes, size);
    bool written = write(file, bytes, size) == (ssize_t)size && write(file, &sum, sizeof sum) == sizeof sum;
    return close(file) == 0 && written;
}

void yk_cache_store(const char *kind, yk_key key, const void *bytes, size_t size)
{
    static atomic_uint serial;
    int folder = size <= MAX_ENTRY_BYTES ? open_folder(true) : -1;
    if (folder < 0)
        return;
    char name[NAME_SIZE];
    char draft[2 * NAME_SIZE];
    entry_name(name, kind, key);
    snprintf(draft, sizeof draft, "%s.%ld.%u", name, (long)getpid(), atomic_fetch_add(&serial, 1));
    bool grows = size > BLOCK || faccessat(folder, name, F_OK, 0) != 0;
    int file = openat(folder, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file >= 0 && !(write_entry(file, key, bytes, size) && renameat(folder, draft, folder, name) == 0))
        unlinkat(folder, draft, 0);
    if (file >= 0 && grows)
        trim(folder);
    close(folder);
}

/* Each key has one byte of an empty file. */
int yk_cache_lock(yk_key key)
{
    int folder = open_folder(true);
    if (folder < 0)
        return -1;
    int file =
        openat(folder, ".lock", O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, S_IRUSR | S_IWUSR);
    close(folder);
    struct flock byte = {.l_type = F_WRLCK, .l_start = (off_t)(key.low % INT32_MAX), .l_len = 1};
    double deadline = yk_now() + LOCK_SECONDS;
    while (file >= 0 && fcntl(file, F_OFD_SETLK, &byte) != 0 && errno == EAGAIN && yk_now() < deadline)
        yk_sleep(5e-3);
    return file;
}

/* Closing alone would leave the lock to a child that was forked meanwhile. */
void yk_cache_unlock(int lock)
{
    if (lock < 0)
        return;
    fcntl(lock, F_OFD_SETLK, &(struct flock){.l_type = F_UNLCK});
    close(lock);
}
