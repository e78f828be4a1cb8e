#include "program/type_sizes.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/cl_error.h"
#include "program/compile.h"
#include "program/text.h"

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
