/* Showing what each device makes of a file of kernels. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <yoke/opencl.h>

#include "info.h"

static const char *address_space(cl_kernel_arg_address_qualifier qualifier)
{
    switch (qualifier) {
    case CL_KERNEL_ARG_ADDRESS_GLOBAL:
        return "__global ";
    case CL_KERNEL_ARG_ADDRESS_LOCAL:
        return "__local ";
    case CL_KERNEL_ARG_ADDRESS_CONSTANT:
        return "__constant ";
    default:
        return "";
    }
}

static void print_argument(cl_kernel kernel, cl_uint index)
{
    cl_kernel_arg_address_qualifier space = CL_KERNEL_ARG_ADDRESS_PRIVATE;
    cl_kernel_arg_type_qualifier qualifiers = 0;
    char type[1024] = "(unknown type)", name[1024] = "";
    clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, NULL);
    clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers, &qualifiers, NULL);
    clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_NAME, sizeof type, type, NULL);
    clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_NAME, sizeof name, name, NULL);
    printf("    argument %-14u%s%s%s %s\n", index, address_space(space),
           qualifiers & CL_KERNEL_ARG_TYPE_CONST ? "const " : "", type, name);
}

static void print_limits(cl_kernel kernel, cl_device_id id)
{
    static const struct {
        const char *label, *unit;
        cl_kernel_work_group_info property;
        size_t width;
    } limits[] = {
        {"largest work-group", "items", CL_KERNEL_WORK_GROUP_SIZE, sizeof(size_t)},
        {"preferred multiple", "items", CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, sizeof(size_t)},
        {"local memory", "bytes", CL_KERNEL_LOCAL_MEM_SIZE, sizeof(cl_ulong)},
        {"private memory", "bytes", CL_KERNEL_PRIVATE_MEM_SIZE, sizeof(cl_ulong)}};
    size_t fixed[3] = {0};
    clGetKernelWorkGroupInfo(kernel, id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof fixed, fixed, NULL);
    if (fixed[0])
        printf("    %-23s%zu x %zu x %zu\n", "required work-group", fixed[0], fixed[1], fixed[2]);
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
        union {
            cl_uint narrow;
            cl_ulong wide;
        } value = {.wide = 0};
        cl_int error =
            clGetKernelWorkGroupInfo(kernel, id, limits[i].property, limits[i].width, &value, NULL);
        unsigned long long number = limits[i].width == sizeof value.wide ? value.wide : value.narrow;
        if (error == CL_SUCCESS)
            printf("    %-23s%llu %s\n", limits[i].label, number, limits[i].unit);
        else
            printf("    %-23s<error %d>\n", limits[i].label, error);
    }
}

static void print_kernel(cl_kernel kernel, cl_device_id id)
{
    char name[1024] = "";
    cl_uint arguments = 0;
    clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof arguments, &arguments, NULL);
    printf("  kernel %s\n", name);
    for (cl_uint i = 0; i < arguments; i++)
        print_argument(kernel, i);
    print_limits(kernel, id);
}

static bool print_kernels(cl_program program, cl_device_id id)
{
    cl_uint count = 0;
    cl_int error = clCreateKernelsInProgram(program, 0, NULL, &count);
    cl_kernel *kernels = calloc(count + 1, sizeof(cl_kernel));
    if (error == CL_SUCCESS && count > 0)
        error = kernels ? clCreateKernelsInProgram(program, count, kernels, NULL) : CL_OUT_OF_HOST_MEMORY;
    for (cl_uint i = 0; i < count && error == CL_SUCCESS; i++) {
        print_kernel(kernels[i], id);
        clReleaseKernel(kernels[i]);
    }
    free((void *)kernels);
    if (error != CL_SUCCESS)
        printf("  FAILED: clCreateKernelsInProgram failed with error %d\n", error);
    else if (count == 0)
        puts("  no kernels");
    return error == CL_SUCCESS;
}

static void print_build_log(cl_program program, cl_device_id id)
{
    size_t size = 0;
    clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1), *rest = NULL;
    if (log)
        clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    const char *line = log ? strtok_r(log, "\n", &rest) : NULL;
    puts(line ? "  build log" : "  build log: empty");
    for (; line; line = strtok_r(NULL, "\n", &rest))
        printf("    %s\n", line);
    free(log);
}

static char *read_source(const char *path)
{
    char *source = NULL;
    size_t size = 0;
    FILE *file = fopen(path, "r");
    if (!file || (getdelim(&source, &size, '\0', file) < 0)) {
        fprintf(stderr, "yoke-info: cannot read %s: %s\n", path,
                file && feof(file) ? "it is empty" : strerror(errno));
        free(source);
        source = NULL;
    }
    if (file)
        fclose(file);
    return source;
}

static bool show_on(const yoke_device *device, const char *source, const char *build_options)
{
    cl_device_id id = yoke_device_id(device);
    printf("%s (%s)\n", yoke_device_name(device), yoke_platform_name(yoke_device_platform(device)));
    cl_int error = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(yoke_device_context(device), 1, &source, NULL, &error);
    if (error == CL_SUCCESS)
        error = clBuildProgram(program, 1, &id, build_options, NULL, NULL);
    if (error != CL_SUCCESS)
        printf("  FAILED to build, with error %d\n", error);
    bool shown = error == CL_SUCCESS && print_kernels(program, id);
    if (program) {
        print_build_log(program, id);
        clReleaseProgram(program);
    }
    return shown;
}

int info_kernels(const info_options *options)
{
    char *source = read_source(options->kernel_file), *build_options = NULL;
    const char *extra = options->build_options ? options->build_options : "";
    if (!source || asprintf(&build_options, "-cl-kernel-arg-info %s", extra) < 0) {
        free(source);
        return EXIT_FAILURE;
    }
    yoke_manager *manager = info_manager(options);
    bool all_built = manager != NULL;
    for (size_t i = 0; i < yoke_manager_device_count(manager); i++)
        all_built = show_on(yoke_manager_device(manager, i), source, build_options) && all_built;
    yoke_manager_destroy(manager);
    free(build_options);
    free(source);
    return all_built ? EXIT_SUCCESS : EXIT_FAILURE;
}
