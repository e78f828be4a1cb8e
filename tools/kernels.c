/* Showing what each device makes of a file of kernels. */
#include <stdlib.h>
#include <string.h>

#include <yoke/opencl.h>

#include "info.h"

static void print_indented(const char *text)
{
    for (text += strspn(text, "\n"); *text; text += strspn(text, "\n")) {
        size_t length = strcspn(text, "\n");
        printf("    %.*s\n", (int)length, text);
        text += length;
    }
}

static yoke_status print_argument(const yoke_function *function, size_t index)
{
    yoke_parameter parameter;
    yoke_status status = yoke_function_get_parameter(function, index, &parameter);
    if (status != YOKE_OK)
        return status;
    printf("    argument %-14zu", index);
    if (parameter.space[0] && strcmp(parameter.space, "private") != 0 &&
        strcmp(parameter.space, "opaque") != 0)
        printf("__%s ", parameter.space);
    printf("%s%s %s", parameter.is_const ? "const " : "",
           parameter.type[0] ? parameter.type : "(unknown type)", parameter.name);
    if (parameter.size)
        printf(" (%zu bytes)", parameter.size);
    putchar('\n');
    return YOKE_OK;
}

static void print_limits(const yoke_function_report *report)
{
    const size_t *fixed = report->required_group;
    if (fixed[0])
        printf("    required work-group    %zu x %zu x %zu\n", fixed[0], fixed[1], fixed[2]);
    printf("    largest work-group     %zu items\n", report->max_group_items);
    printf("    preferred multiple     %zu items\n", report->group_multiple);
    printf("    local memory           %zu bytes\n", report->local_memory);
    printf("    private memory         %zu bytes\n", report->private_memory);
}

static yoke_status print_kernel(yoke_program *program, const char *name)
{
    printf("  kernel %s\n", name);
    yoke_function *function = NULL;
    yoke_function_report report = {0};
    yoke_status status = yoke_program_function(program, name, &function);
    if (status == YOKE_OK)
        status = yoke_function_get_report(function, &report);
    for (size_t i = 0; i < report.parameter_count && status == YOKE_OK; i++)
        status = print_argument(function, i);
    if (status == YOKE_OK)
        print_limits(&report);
    else
        printf("    FAILED: %s\n", yoke_last_error());
    return status;
}

/* Keeps the first program that builds in `kept`. */
static yoke_status show_on(yoke_device *device, const info_options *options, yoke_program **kept)
{
    yoke_program *program = NULL;
    yoke_status status =
        yoke_program_create_from_file(device, options->kernel_file, options->build_options, &program);
    if (status == YOKE_ERROR_FILE)
        return status;
    printf("%s (%s)\n", yoke_device_name(device), yoke_platform_name(yoke_device_platform(device)));
    if (status != YOKE_OK) {
        puts("  FAILED");
        print_indented(yoke_last_error());
        return status;
    }
    if (yoke_program_kernel_count(program) == 0)
        puts("  no kernels");
    for (size_t i = 0; i < yoke_program_kernel_count(program); i++)
        if (print_kernel(program, yoke_program_kernel_name(program, i)) != YOKE_OK)
            status = YOKE_ERROR_BUILD;
    puts(yoke_program_log(program)[0] ? "  build log" : "  build log: empty");
    print_indented(yoke_program_log(program));
    if (*kept)
        yoke_program_destroy(program);
    else
        *kept = program;
    return status;
}

int info_kernels(const info_options *options)
{
    yoke_manager *manager = info_manager(options);
    yoke_program *program = NULL;
    bool all_built = manager != NULL;
    for (size_t i = 0; i < yoke_manager_device_count(manager); i++) {
        yoke_status status = show_on(yoke_manager_device(manager, i), options, &program);
        all_built = all_built && status == YOKE_OK;
        if (status == YOKE_ERROR_FILE) {
            info_fail();
            break;
        }
    }
    bool shown = !program || !options->run.range.dimensions || info_accesses(manager, program, options);
    yoke_program_destroy(program);
    yoke_manager_destroy(manager);
    return all_built && shown ? EXIT_SUCCESS : EXIT_FAILURE;
}
