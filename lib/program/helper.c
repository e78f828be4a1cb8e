/* The user's program may reap any child, or ignore SIGCHLD, so nothing here depends on an exit status. An
 * answer is whole once its last newline has come. */
#include "program/helper.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "access/summary.h"
#include "base/clock.h"

#define HELPER "yoke-analyze"

enum {
    MOST_OPTIONS = 8,
    MOST_LEVELS = 4 /* from the folder of the library up to its prefix or build tree */
};

typedef struct program {
    char path[PATH_MAX];
    struct stat status;
} program;

/* The library, or the program that it is linked into. */
static bool find_own_file(program *out)
{
    static const char inside;
    Dl_info info;
    struct link_map *object = NULL;
    bool is_shared = dladdr1(&inside, &info, (void **)&object, RTLD_DL_LINKMAP) && object->l_name[0];
    return realpath(is_shared ? object->l_name : "/proc/self/exe", out->path) &&
           stat(out->path, &out->status) == 0;
}

static bool is_at(const char *folder, const char *name, program *out)
{
    return snprintf(out->path, sizeof out->path, "%s%s", folder, name) < PATH_MAX &&
           stat(out->path, &out->status) == 0 && S_ISREG(out->status.st_mode);
}

/* A folder above may be open to all, as /tmp is, so the helper must have the library's owner. */
static bool find_nearby(program *out)
{
    static const char *const places[] = {"/libexec/yoke/" HELPER, "/tools/analyze/" HELPER};
    program own;
    char *slash = find_own_file(&own) ? strrchr(own.path, '/') : NULL;
    for (int level = 0; slash && level < MOST_LEVELS; level++, slash = strrchr(own.path, '/')) {
        *slash = '\0';
        for (size_t i = 0; i < sizeof places / sizeof *places; i++)
            if (is_at(own.path, places[i], out) && out->status.st_uid == own.status.st_uid)
                return true;
    }
    return false;
}

static yoke_status find_helper(program *out)
{
    const char *chosen = secure_getenv("YOKE_ANALYZER");
    bool is_chosen = chosen && chosen[0];
    if (is_chosen ? is_at(chosen, "", out) : find_nearby(out) || is_at(YK_HELPER_FOLDER, "/" HELPER, out))
        return YOKE_OK;
    return yk_fail(YOKE_ERROR_BUILD, "the helper program %s is missing", out->path);
}

/* The user's other variables could preload a library into it, or give clang more options. */
static void keep_variables(char **kept)
{
    static const char *const names[] = {"PATH=", "LD_LIBRARY_PATH="};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        char **variable = environ;
        while (variable && *variable && strncmp(*variable, names[i], strlen(names[i])) != 0)
            variable++;
        if (variable && *variable)
            *kept++ = *variable;
    }
}

static int redirect(posix_spawn_file_actions_t *actions, int channel)
{
    int error = posix_spawn_file_actions_adddup2(actions, channel, STDIN_FILENO);
    if (!error)
        error = posix_spawn_file_actions_adddup2(actions, channel, STDOUT_FILENO);
    if (!error)
        error = posix_spawn_file_actions_addopen(actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
#if __GLIBC_PREREQ(2, 34)
    if (!error)
        error = posix_spawn_file_actions_addclosefrom_np(actions, STDERR_FILENO + 1);
#endif
    return error;
}

/* In a process group of its own, so that clang ends with it. Returns an errno. */
static int spawn(const char *path, const char *const *options, int channel, pid_t *child)
{
    char *arguments[MOST_OPTIONS + 2] = {(char *)path};
    char *variables[3] = {NULL};
    for (size_t i = 0; i < MOST_OPTIONS && options[i]; i++)
        arguments[i + 1] = (char *)options[i];
    keep_variables(variables);
    sigset_t signals;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawn_file_actions_init(&actions);
    int error = redirect(&actions, channel);
    if (!error)
        error = posix_spawn(child, path, &actions, &attributes, arguments, variables);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return error;
}

static bool wait_for(int channel, short event, double deadline)
{
    struct pollfd watched = {.fd = channel, .events = event};
    double left = deadline - yk_now();
    while (left > 0 && poll(&watched, 1, (int)(left * 1e3) + 1) <= 0)
        left = deadline - yk_now();
    return left > 0;
}

static bool is_passing(ssize_t result)
{
    return result < 0 && (errno == EINTR || errno == EAGAIN);
}

/* False if the helper must be stopped. One that does not take its input may still say why. */
static bool exchange(int channel, const yk_helper_call *call, yk_text *answer)
{
    double deadline = yk_now() + call->seconds;
    const char *text = call->input;
    for (size_t left = call->input_size; left > 0 && wait_for(channel, POLLOUT, deadline);) {
        ssize_t sent = send(channel, text, left, MSG_NOSIGNAL | MSG_DONTWAIT);
        if (is_passing(sent))
            continue;
        if (sent < 0)
            break;
        text += sent;
        left -= (size_t)sent;
    }
    shutdown(channel, SHUT_WR);
    size_t lines = 0;
    while (!answer->failed && answer->size <= call->most_bytes && wait_for(channel, POLLIN, deadline)) {
        char block[4096];
        ssize_t size = recv(channel, block, sizeof block, MSG_DONTWAIT);
        if (size > 0)
            yk_text_add_bytes(answer, block, (size_t)size);
        for (ssize_t i = 0; i < size; i++)
            lines += block[i] == '\n';
        if (size > 0 ? lines >= call->lines : !is_passing(size))
            return true;
    }
    return false;
}

/* A helper that has answered ends at once. Only one that is still our child is killed, as its id is then its
 * own. */
static void reap(pid_t child)
{
    if (waitpid(child, NULL, WNOHANG) != 0)
        return;
    kill(-child, SIGKILL);
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
}

static yoke_status run(const char *path, const yk_helper_call *call, yk_text *answer)
{
    int ends[2];
    pid_t child = 0;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return yk_fail(YOKE_ERROR_BUILD, "cannot run the helper program %s: %m", path);
    int error = spawn(path, call->arguments, ends[1], &child);
    close(ends[1]);
    bool ended = !error && exchange(ends[0], call, answer);
    if (!error)
        reap(child);
    close(ends[0]);
    errno = error;
    if (error)
        return yk_fail(YOKE_ERROR_BUILD, "cannot run the helper program %s: %m", path);
    if (answer->failed)
        return yk_fail_memory();
    if (!ended && answer->size <= call->most_bytes)
        return yk_fail(YOKE_ERROR_BUILD, "the helper program took more than %g s", call->seconds);
    if (answer->size == 0)
        return yk_fail(YOKE_ERROR_BUILD, "the helper program %s ended without an answer", path);
    return YOKE_OK;
}

yoke_status yk_helper_run(const yk_helper_call *call, yk_text *answer)
{
    program helper;
    yoke_status status = find_helper(&helper);
    return status == YOKE_OK ? run(helper.path, call, answer) : status;
}

yoke_status yk_helper_key(yk_key *out)
{
    program helper;
    yoke_status status = find_helper(&helper);
    if (status != YOKE_OK)
        return status;
    const int64_t build[] = {YK_SUMMARY_VERSION, helper.status.st_size, helper.status.st_mtim.tv_sec,
                             helper.status.st_mtim.tv_nsec};
    *out = yk_key_add((yk_key){0}, build, sizeof build);
    return YOKE_OK;
}
