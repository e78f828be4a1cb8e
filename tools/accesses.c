/* Showing what a kernel touches, for the sizes and values on the command line. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <yoke/opencl.h>

#include "info.h"

enum {
    MOST_ARGUMENTS = 128,
    MOST_LANES = 16
};

typedef struct arguments {
    size_t count;
    yoke_arg list[MOST_ARGUMENTS];
    yoke_buffer *buffers[MOST_ARGUMENTS];
    unsigned char values[MOST_ARGUMENTS][MOST_LANES * sizeof(uint64_t)];
} arguments;

/* What follows "NAME=", or NULL. */
static const char *value_for(const char *setting, const char *name)
{
    size_t length = strlen(name);
    return strncmp(setting, name, length) == 0 && setting[length] == '=' ? setting + length + 1 : NULL;
}

/* Stores a number that fits `size` bytes, signed or not, and returns what follows it; NULL if there is none.
 */
static const char *take_integer(const char *text, size_t size, unsigned char *out)
{
    char *end = NULL;
    errno = 0;
    uint64_t bits = text[0] == '-' ? (uint64_t)strtoll(text, &end, 10) : strtoull(text, &end, 10);
    uint64_t beyond = text[0] == '-' ? (bits ? ~bits << 1 : 0) : bits;
    if (errno || end == text || size > sizeof bits || (size < sizeof bits && beyond >> 8 * size))
        return NULL;
    memcpy(out, &bits, size);
    return end;
}

/* Such as 640x480. Returns their number, or 0. */
static unsigned take_sizes(const char *text, size_t sizes[3])
{
    for (unsigned d = 0; d < 3 && text[0] != '-'; d++) {
        text = take_integer(text, sizeof *sizes, (unsigned char *)&sizes[d]);
        if (!text || sizes[d] == 0 || (*text && *text != 'x'))
            return 0;
        if (!*text++)
            return d + 1;
    }
    return 0;
}

const char *info_take_run_option(info_run *run, int letter, const char *text)
{
    switch (letter) {
    case 'r':
        run->range.dimensions = take_sizes(text, run->range.size);
        return run->range.dimensions ? NULL : "--range takes sizes such as 4096 or 640x480, not ";
    case 'g':
        return take_sizes(text, run->range.group) ? NULL : "--group takes sizes such as 256 or 16x16, not ";
    case 's':
        run->has_split = true;
        run->range.split = (unsigned)(text[0] - '0');
        return run->range.split < 3 && !text[1] ? NULL : "--split takes 0, 1 or 2, not ";
    case 'k':
        run->kernel = text;
        return NULL;
    default:
        if (!strchr(text, '=') || run->setting_count == INFO_MOST_SETTINGS)
            return "--arg takes NAME=VALUE, at most 128 times, not ";
        run->settings[run->setting_count++] = text;
        return NULL;
    }
}

static bool take_lanes(const char *text, const yoke_parameter *parameter, unsigned char *out)
{
    const char *digits = parameter->type + strcspn(parameter->type, "0123456789");
    char *end = NULL;
    size_t lanes = strtoul(digits, &end, 10);
    if (lanes < 2 || lanes > MOST_LANES || *end)
        lanes = 1;
    size_t size = parameter->size / (lanes + (lanes == 3));
    for (size_t i = 0; i < lanes; i++) {
        text = take_integer(text, size, out + i * size);
        if (!text || *text++ != (i + 1 < lanes ? ',' : '\0'))
            return false;
    }
    return true;
}

static bool is_real(const char *type)
{
    return strncmp(type, "float", strlen("float")) == 0 || strncmp(type, "double", strlen("double")) == 0;
}

static bool refuse(const yoke_parameter *parameter, const char *text, const char *wanted)
{
    fprintf(stderr, "yoke-info: --arg %s=%s: %s (%s)\n", parameter->name, text, wanted, parameter->type);
    return false;
}

/* No address depends on a floating-point value as far as Yoke can tell, so those are left open. */
static bool add_argument(yoke_manager *manager, const yoke_parameter *parameter, const char *text,
                         arguments *out)
{
    size_t i = out->count++;
    if (strcmp(parameter->space, "local") == 0) {
        out->list[i] = yoke_local(1);
    } else if (strcmp(parameter->space, "global") == 0 || strcmp(parameter->space, "constant") == 0) {
        size_t bytes = 0;
        const char *end = text ? take_integer(text, sizeof bytes, (unsigned char *)&bytes) : "";
        if (!end || *end || (text && text[0] == '-'))
            return refuse(parameter, text, "a buffer takes its size in bytes");
        if (text && yoke_stretched_create(manager, bytes, 1, &out->buffers[i]) != YOKE_OK)
            return refuse(parameter, text, yoke_last_error());
        out->list[i] = yoke_buffer_arg(out->buffers[i]);
    } else {
        bool is_given = text && !is_real(parameter->type);
        if (is_given && !take_lanes(text, parameter, out->values[i]))
            return refuse(parameter, text, "it takes a whole number that fits each element of its type");
        out->list[i] = yoke_value(is_given ? out->values[i] : NULL, parameter->size);
    }
    return true;
}

static bool take_arguments(yoke_manager *manager, const yoke_function *function, const info_run *run,
                           bool *used, arguments *out)
{
    yoke_parameter parameter;
    while (out->count < MOST_ARGUMENTS &&
           yoke_function_get_parameter(function, out->count, &parameter) == YOKE_OK) {
        const char *text = NULL;
        for (size_t i = 0; i < run->setting_count; i++) {
            if (value_for(run->settings[i], parameter.name)) {
                text = value_for(run->settings[i], parameter.name);
                used[i] = true;
            }
        }
        if (!add_argument(manager, &parameter, text, out))
            return false;
    }
    return true;
}

static bool show_kernel(yoke_manager *manager, yoke_program *program, const char *name,
                        const info_options *options, bool *used)
{
    arguments given = {0};
    yoke_function *function = NULL;
    yoke_kernel *kernel = NULL;
    yoke_status status = yoke_program_function(program, name, &function);
    bool taken = status == YOKE_OK && take_arguments(manager, function, &options->run, used, &given);
    if (taken) {
        printf("\nAccesses of kernel %s, where i is an item of dimension %u\n", name,
               options->run.range.split);
        status = yoke_kernel_create_from_file(manager, options->kernel_file, name, options->build_options,
                                              &kernel);
    }
    yoke_range range = options->run.range;
    range.split = range.split ? range.split : YOKE_SPLIT_DIMENSION_0;
    if (kernel)
        status = yoke_kernel_print_accesses(kernel, &range, given.list, given.count, stdout);
    if (status != YOKE_OK)
        info_fail();
    yoke_kernel_destroy(kernel);
    for (size_t i = 0; i < given.count; i++)
        yoke_buffer_destroy(given.buffers[i]);
    return taken && status == YOKE_OK;
}

bool info_accesses(yoke_manager *manager, yoke_program *program, const info_options *options)
{
    const info_run *run = &options->run;
    bool used[INFO_MOST_SETTINGS] = {false};
    bool shown = true;
    if (run->kernel)
        shown = show_kernel(manager, program, run->kernel, options, used);
    for (size_t i = 0; i < yoke_program_kernel_count(program) && !run->kernel; i++)
        shown &= show_kernel(manager, program, yoke_program_kernel_name(program, i), options, used);
    for (size_t i = 0; i < run->setting_count && shown; i++) {
        if (!used[i]) {
            fprintf(stderr, "yoke-info: --arg %s: no kernel has such a parameter\n", run->settings[i]);
            shown = false;
        }
    }
    return shown;
}
