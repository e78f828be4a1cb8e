#include "program/compile.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/cl_error.h"
#include "program/text.h"

static char *build_log(const yoke_device *device, cl_program program)
{
    size_t size = 0;
    if (clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size) != CL_SUCCESS)
        size = 0;
    char *log = calloc(size + 1, 1);
    if (!log)
        return NULL;
    if (size &&
        clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL) != CL_SUCCESS)
        log[0] = '\0';
    for (size = strlen(log); size && strchr(" \r\n", log[size - 1]); size--)
        log[size - 1] = '\0';
    return log;
}

/* Warnings must not push the first error out of the message. */
static const char *telling_part(const char *log)
{
    const char *error = strstr(log, "error:");
    if (!error || error - log < YK_ERROR_SIZE / 2)
        return log;
    while (error > log && error[-1] != '\n')
        error--;
    return error;
}

static yoke_status check_build(cl_int code, const yoke_device *device, const char *options, const char *log)
{
    if (code == CL_INVALID_BUILD_OPTIONS)
        return yk_fail(YOKE_ERROR_BUILD, "%s: the driver refuses the build options \"%s\"\n%s", device->name,
                       options, log);
    if (code == CL_BUILD_PROGRAM_FAILURE || code == CL_INVALID_BINARY)
        return yk_fail(YOKE_ERROR_BUILD, "%s: the build failed:\n%s", device->name, telling_part(log));
    return yk_cl_check(code, device->name, "clBuildProgram");
}

yoke_status yk_compile(const yoke_device *device, const char *text, const char *options, cl_program *out,
                       char **log)
{
    cl_int code = CL_SUCCESS;
    *out = NULL;
    *log = NULL;
    cl_program program = clCreateProgramWithSource(device->context, 1, &text, NULL, &code);
    if (code != CL_SUCCESS)
        return yk_cl_check(code, device->name, "clCreateProgramWithSource");
    code = clBuildProgram(program, 1, &device->id, options, NULL, NULL);
    *log = build_log(device, program);
    yoke_status status = *log ? check_build(code, device, options, *log) : yk_fail_memory();
    if (status == YOKE_OK)
        *out = program;
    else
        clReleaseProgram(program);
    return status;
}

cl_program yk_program_from_binary(const yoke_device *device, const unsigned char *binary, size_t size,
                                  const char *options)
{
    cl_int code = CL_SUCCESS;
    cl_program program =
        clCreateProgramWithBinary(device->context, 1, &device->id, &size, &binary, NULL, &code);
    if (code != CL_SUCCESS)
        return NULL;
    if (clBuildProgram(program, 1, &device->id, options, NULL, NULL) == CL_SUCCESS)
        return program;
    clReleaseProgram(program);
    return NULL;
}

/* A program lists a binary for each device of its context, empty where it is not built. PoCL leaves those
 * out. */
static unsigned char *pick_binary(const yoke_device *device, cl_program program, size_t count, size_t *size)
{
    cl_device_id *ids = calloc(count, sizeof(cl_device_id));
    size_t *sizes = calloc(count, sizeof *sizes);
    unsigned char **binaries = calloc(count, sizeof *binaries);
    unsigned char *picked = NULL;
    bool good =
        ids && sizes && binaries &&
        clGetProgramInfo(program, CL_PROGRAM_DEVICES, count * sizeof(cl_device_id), ids, NULL) ==
            CL_SUCCESS &&
        clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, count * sizeof *sizes, sizes, NULL) == CL_SUCCESS;
    size_t built = 0;
    for (size_t i = 0; good && i < count; i++) {
        built += sizes[i] != 0;
        binaries[i] = malloc(sizes[i] + 1);
        good = binaries[i];
    }
    good = good && clGetProgramInfo(program, CL_PROGRAM_BINARIES, count * sizeof *binaries, binaries, NULL) ==
                       CL_SUCCESS;
    for (size_t i = 0; binaries && i < count; i++) {
        if (good && !picked && sizes[i] && (built == 1 || ids[i] == device->id)) {
            picked = binaries[i];
            *size = sizes[i];
        } else {
            free(binaries[i]);
        }
    }
    free(ids);
    free(sizes);
    free(binaries);
    return picked;
}

unsigned char *yk_program_binary(const yoke_device *device, cl_program program, size_t *size)
{
    cl_uint count = 0;
    if (clGetProgramInfo(program, CL_PROGRAM_NUM_DEVICES, sizeof count, &count, NULL) != CL_SUCCESS || !count)
        return NULL;
    return pick_binary(device, program, count, size);
}

/* An empty kernel for each such value spells its size, in base 32, as a required work-group size. */
#define PROBE_NAME "yk_size_%zu_%zu"

static bool needs_measuring(const yk_parameter *parameter)
{
    return parameter->kind == YK_PARAMETER_VALUE && !parameter->size && yk_parameter_has_type(parameter);
}

static void add_probes(const yk_catalogue *catalogue, yk_text *probes)
{
    for (size_t k = 0; k < catalogue->count; k++) {
        for (size_t i = 0; i < catalogue->kernels[k].count; i++) {
            const yk_parameter *parameter = &catalogue->kernels[k].parameters[i];
            if (needs_measuring(parameter))
                yk_text_format(probes,
                               "__kernel __attribute__((reqd_work_group_size(1 + sizeof(%s) %% 32, "
                               "1 + sizeof(%s) / 32 %% 32, 1 + sizeof(%s) / 1024))) void " PROBE_NAME
                               "(void) {}\n",
                               parameter->type, parameter->type, parameter->type, k, i);
        }
    }
}

static yoke_status read_probe(const yoke_device *device, cl_program program, size_t k, size_t i, size_t *size)
{
    char name[64];
    size_t digits[3] = {0};
    snprintf(name, sizeof name, PROBE_NAME, k, i);
    cl_int code = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(program, name, &code);
    if (code != CL_SUCCESS)
        return yk_cl_check(code, device->name, "clCreateKernel");
    code = clGetKernelWorkGroupInfo(kernel, device->id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof digits,
                                    digits, NULL);
    clReleaseKernel(kernel);
    if (digits[0] && digits[1] && digits[2])
        *size = digits[0] - 1 + 32 * (digits[1] - 1) + 1024 * (digits[2] - 1);
    return yk_cl_check(code, device->name, "clGetKernelWorkGroupInfo");
}

static yoke_status read_probes(const yoke_device *device, cl_program program, yk_catalogue *catalogue)
{
    yoke_status status = YOKE_OK;
    for (size_t k = 0; k < catalogue->count; k++)
        for (size_t i = 0; status == YOKE_OK && i < catalogue->kernels[k].count; i++)
            if (needs_measuring(&catalogue->kernels[k].parameters[i]))
                status = read_probe(device, program, k, i, &catalogue->kernels[k].parameters[i].size);
    return status;
}

yoke_status yk_measure_types(const yoke_device *device, const char *text, const char *options,
                             yk_catalogue *catalogue)
{
    yk_text probing = {0};
    yk_text_add(&probing, text);
    size_t plain_size = probing.size;
    add_probes(catalogue, &probing);
    cl_program program = NULL;
    char *log = NULL;
    yoke_status status = probing.failed ? yk_fail_memory() : YOKE_OK;
    if (status == YOKE_OK && probing.size > plain_size)
        status = yk_compile(device, probing.bytes, options, &program, &log);
    if (program) {
        status = read_probes(device, program, catalogue);
        clReleaseProgram(program);
    }
    free(log);
    free(probing.bytes);
    /* Sizes that stay unknown are left to the driver's own check. */
    return status == YOKE_ERROR_BUILD ? YOKE_OK : status;
}
