/* Surviving drivers that crash. Only child processes call OpenCL. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "drivers.h"
#include "info.h"

typedef struct outcome {
    bool died;
    int status; /* the command's, or if it died the one from waitpid */
} outcome;

static outcome fail_system(void)
{
    perror("yoke-info: cannot run the drivers in a child process");
    return (outcome){.status = EXIT_FAILURE};
}

/* It reports through `shared`, since a driver may call exit too, and it skips the drivers' exit handlers. */
static _Noreturn void be_child(info_command command, const info_options *options, int output, bool silent,
                               outcome *shared)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    dup2(output, STDOUT_FILENO);
    if (silent)
        dup2(output, STDERR_FILENO);
    int status = command(options);
    *shared = (outcome){.status = fflush(stdout) == 0 ? status : EXIT_FAILURE};
    _exit(EXIT_SUCCESS);
}

static void pass_on(int output)
{
    char block[1 << 14];
    off_t at = 0;
    for (ssize_t size; (size = pread(output, block, sizeof block, at)) > 0; at += size)
        fwrite(block, 1, (size_t)size, stdout);
}

static outcome run_child(info_command command, const info_options *options, int output, bool silent)
{
    outcome *shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return fail_system();
    shared->died = true;
    pid_t child = fork();
    if (child == 0)
        be_child(command, options, output, silent, shared);
    int status = 0;
    outcome result = child > 0 && waitpid(child, &status, 0) == child ? *shared : fail_system();
    if (result.died)
        result.status = status;
    munmap(shared, sizeof *shared);
    return result;
}

/* The output is held back, so that a child that dies leaves no half of a listing. */
static outcome attempt(info_command command, const info_options *options, bool silent)
{
    int output = memfd_create("output", MFD_CLOEXEC);
    if (output < 0)
        return fail_system();
    outcome result = run_child(command, options, output, silent);
    if (!result.died && !silent)
        pass_on(output);
    close(output);
    return result;
}

static void print_death(int status)
{
    if (WIFSIGNALED(status))
        fprintf(stderr, "crashed (%s)", strsignal(WTERMSIG(status)));
    else
        fprintf(stderr, "ended the process (status %d)", WEXITSTATUS(status));
}

/* Enables one driver after another, and leaves off each that brings a crash. That also finds a driver which
 * crashes only beside another. */
static bool sift(info_command command, const info_options *options, driver_list *list, bool *found)
{
    info_options all_devices = *options;
    all_devices.one_device = false;
    for (driver *each = list->drivers; each < list->drivers + list->count; each++) {
        each->enabled = true;
        if (!drivers_apply(list))
            return false;
        outcome result = attempt(command, &all_devices, true);
        if (!result.died)
            continue;
        each->enabled = false;
        *found = true;
        fprintf(stderr, "yoke-info: the driver %s (from %s) ", each->library, each->source);
        print_death(result.status);
        fputs("; going on without it\n", stderr);
    }
    return drivers_apply(list);
}

int info_guarded(info_command command, const info_options *options, bool *crashed)
{
    signal(SIGCHLD, SIG_DFL);
    outcome result = attempt(command, options, false);
    if (!result.died)
        return result.status;
    *crashed = true;
    driver_list list;
    bool found = false;
    if (!drivers_open(&list) || !sift(command, options, &list, &found))
        perror("yoke-info: cannot try the drivers one by one");
    else if (found)
        result = attempt(command, options, false);
    drivers_close(&list);
    if (!result.died)
        return result.status;
    fputs("yoke-info: a driver that could not be singled out ", stderr);
    print_death(result.status);
    fputc('\n', stderr);
    return EXIT_FAILURE;
}
