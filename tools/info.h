/* The parts of yoke-info. Each command prints its result or its error, and returns an exit status. */
#ifndef TOOLS_INFO_H
#define TOOLS_INFO_H

#include <yoke/yoke.h>

enum {
    INFO_MOST_SETTINGS = 128
};

/* A run whose accesses --kernels shows. */
typedef struct info_run {
    yoke_range range; /* without dimensions if there is none */
    bool has_split;
    const char *kernel; /* or NULL for all */
    size_t setting_count;
    const char *settings[INFO_MOST_SETTINGS]; /* NAME=VALUE */
} info_run;

typedef struct info_options {
    bool list, raw, json;
    const char *property; /* --prop, in capitals, or NULL */
    bool one_device;
    size_t platform, device; /* -d */
    yoke_config *config;     /* for the commands that start devices */
    const char *kernel_file;
    const char *build_options;
    info_run run;
} info_options;

typedef int (*info_command)(const info_options *options);

int info_list(const info_options *options);
int info_write_config(const info_options *options);
int info_check_config(const info_options *options);
int info_kernels(const info_options *options);
int info_self_test(const info_options *options);

/* Takes the value of --range, --group, --split, --kernel or --arg, by its first letter. Returns what is wrong
 * with it, or NULL. */
const char *info_take_run_option(info_run *run, int letter, const char *text);

/* Shows the accesses of the program's kernels on all of the manager's devices. False if it has printed an
 * error. */
bool info_accesses(yoke_manager *manager, yoke_program *program, const info_options *options);

/* Runs the command in a child process. If that dies, it finds and names the drivers at fault, sets `crashed`
 * and runs the command again without them. */
int info_guarded(info_command command, const info_options *options, bool *crashed);

/* Starts the devices that the options choose; prints the error and returns NULL if there are none. */
yoke_manager *info_manager(const info_options *options);

/* Prints yoke_last_error() and returns EXIT_FAILURE. */
int info_fail(void);

#endif
