#include "program/signature.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/cl_error.h"
#include "config/text.h"

/* PoCL renames the built-in functions by macros, and so also a kernel called `dot` or `step`. */
#define POCL_PREFIX "_cl_"

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

yk_built_in yk_built_in_named(const char *type)
{
    static const struct {
        const char *name;
        size_t size;
    } scalars[] = {{"char", 1}, {"uchar", 1}, {"short", 2}, {"ushort", 2}, {"half", 2},  {"int", 4},
                   {"uint", 4}, {"float", 4}, {"long", 8},  {"ulong", 8},  {"double", 8}};
    size_t length = strcspn(type, "0123456789*");
    char *end = NULL;
    size_t lanes = strtoul(type + length, &end, 10);
    bool is_width = end == type + length || (lanes >= 2 && lanes <= 4) || lanes == 8 || lanes == 16;
    if (!is_width || (*end && *end != '*'))
        return (yk_built_in){0};
    for (size_t i = 0; i < sizeof scalars / sizeof *scalars; i++)
        if (strlen(scalars[i].name) == length && starts_with(type, scalars[i].name))
            return (yk_built_in){scalars[i].size, lanes ? lanes : 1, type[0] == 'f' || type[0] == 'd'};
    return (yk_built_in){0};
}

static size_t built_in_size(const char *type)
{
    yk_built_in named = yk_built_in_named(type);
    return named.scalar_size * (named.lanes == 3 ? 4 : named.lanes);
}

size_t yk_parameter_alignment(const yk_parameter *parameter, size_t item_bytes)
{
    if (built_in_size(parameter->type))
        return built_in_size(parameter->type);
    if (parameter->alignment)
        return parameter->alignment;
    size_t bits = item_bytes | sizeof(cl_double16);
    return bits & -bits;
}

bool yk_lacks_sizes(const yk_signature *signature)
{
    for (size_t i = 0; i < signature->count; i++)
        if (signature->parameters[i].kind == YK_PARAMETER_VALUE && !signature->parameters[i].size)
            return true;
    return false;
}

bool yk_lacks_alignments(const yk_signature *signature)
{
    for (size_t i = 0; i < signature->count; i++)
        if (yk_parameter_is_buffer(&signature->parameters[i]) &&
            !built_in_size(signature->parameters[i].type))
            return true;
    return false;
}

static bool is_opaque_type(const char *type)
{
    return strcmp(type, "sampler_t") == 0 || strcmp(type, "queue_t") == 0;
}

/* "" where the driver does not say. */
static char *parameter_text(cl_kernel kernel, cl_uint index, cl_kernel_arg_info what)
{
    size_t size = 0;
    if (clGetKernelArgInfo(kernel, index, what, 0, NULL, &size) != CL_SUCCESS)
        size = 0;
    char *text = calloc(size + 1, 1);
    if (text && size && clGetKernelArgInfo(kernel, index, what, size, text, NULL) != CL_SUCCESS)
        text[0] = '\0';
    return text;
}

/* Oclgrind is not asked, as it answers from freed memory. */
static char *attributes_of(const yoke_device *device, cl_kernel kernel)
{
    size_t size = 0;
    if (device->traits.serial || clGetKernelInfo(kernel, CL_KERNEL_ATTRIBUTES, 0, NULL, &size) != CL_SUCCESS)
        size = 0;
    char *text = calloc(size + 1, 1);
    if (text && size && clGetKernelInfo(kernel, CL_KERNEL_ATTRIBUTES, size, text, NULL) != CL_SUCCESS)
        text[0] = '\0';
    return text;
}

static yk_parameter_kind kind_of(cl_kernel_arg_address_qualifier space)
{
    switch (space) {
    case CL_KERNEL_ARG_ADDRESS_GLOBAL:
        return YK_PARAMETER_GLOBAL;
    case CL_KERNEL_ARG_ADDRESS_CONSTANT:
        return YK_PARAMETER_CONSTANT;
    case CL_KERNEL_ARG_ADDRESS_LOCAL:
        return YK_PARAMETER_LOCAL;
    case CL_KERNEL_ARG_ADDRESS_PRIVATE:
        return YK_PARAMETER_VALUE;
    default:
        return YK_PARAMETER_UNKNOWN;
    }
}

static yoke_status query_parameter(const yoke_device *device, cl_kernel kernel, cl_uint index,
                                   yk_parameter *out)
{
    out->name = parameter_text(kernel, index, CL_KERNEL_ARG_NAME);
    out->type = parameter_text(kernel, index, CL_KERNEL_ARG_TYPE_NAME);
    if (!out->name || !out->type)
        return yk_fail_memory();
    cl_kernel_arg_address_qualifier space = 0;
    cl_kernel_arg_access_qualifier access = CL_KERNEL_ARG_ACCESS_NONE;
    cl_kernel_arg_type_qualifier qualifiers = 0;
    cl_int code =
        clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, NULL);
    if (code == CL_SUCCESS)
        code =
            clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof access, &access, NULL);
    if (code == CL_SUCCESS)
        code = clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers, &qualifiers,
                                  NULL);
    if (code != CL_SUCCESS && code != CL_KERNEL_ARG_INFO_NOT_AVAILABLE)
        return yk_cl_check(code, device->name, "clGetKernelArgInfo");
    out->kind = kind_of(space);
    if ((access != CL_KERNEL_ARG_ACCESS_NONE && !strchr(out->type, '*') && out->kind != YK_PARAMETER_VALUE) ||
        is_opaque_type(out->type))
        out->kind = YK_PARAMETER_OPAQUE;
    out->is_const = out->kind == YK_PARAMETER_CONSTANT || (qualifiers & CL_KERNEL_ARG_TYPE_CONST);
    out->is_restrict = qualifiers & CL_KERNEL_ARG_TYPE_RESTRICT;
    out->is_volatile = qualifiers & CL_KERNEL_ARG_TYPE_VOLATILE;
    out->size = out->kind == YK_PARAMETER_VALUE ? built_in_size(out->type) : 0;
    return YOKE_OK;
}

static yoke_status query_parameters(const yoke_device *device, cl_kernel kernel, yk_signature *out)
{
    cl_uint count = 0;
    cl_int code = clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    if (code != CL_SUCCESS)
        return yk_cl_check(code, device->name, "clGetKernelInfo");
    out->parameters = calloc((size_t)count + 1, sizeof *out->parameters);
    if (!out->parameters)
        return yk_fail_memory();
    out->count = count;
    yoke_status status = YOKE_OK;
    for (cl_uint i = 0; status == YOKE_OK && i < count; i++)
        status = query_parameter(device, kernel, i, &out->parameters[i]);
    return status;
}

yoke_status yk_create_cl_kernel(const yoke_device *device, cl_program program, const char *symbol,
                                const char *suffix, cl_kernel *out)
{
    char *name = NULL;
    if (asprintf(&name, "%s%s", symbol, suffix) < 0)
        return yk_fail_memory();
    cl_int code = CL_SUCCESS;
    *out = clCreateKernel(program, name, &code);
    free(name);
    return yk_cl_check(code, device->name, "clCreateKernel");
}

static yoke_status query_signature(const yoke_device *device, cl_program program, const char *name,
                                   yk_signature *out)
{
    out->name =
        strdup(name + (device->traits.pocl && starts_with(name, POCL_PREFIX) ? strlen(POCL_PREFIX) : 0));
    out->symbol = strdup(name);
    if (!out->name || !out->symbol)
        return yk_fail_memory();
    cl_kernel kernel = NULL;
    yoke_status status = yk_create_cl_kernel(device, program, name, "", &kernel);
    if (status != YOKE_OK)
        return status;
    out->attributes = attributes_of(device, kernel);
    status = out->attributes ? query_parameters(device, kernel, out) : yk_fail_memory();
    clReleaseKernel(kernel);
    return status;
}

/* The names are separated by semicolons. */
static yoke_status query_names(const yoke_device *device, cl_program program, size_t *count, char **out)
{
    size_t size = 0;
    cl_int code = clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, sizeof *count, count, NULL);
    if (code == CL_SUCCESS && *count)
        code = clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &size);
    *out = calloc(size + 1, 1);
    if (!*out)
        return yk_fail_memory();
    if (code == CL_SUCCESS && size)
        code = clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, size, *out, NULL);
    return yk_cl_check(code, device->name, "clGetProgramInfo");
}

yoke_status yk_catalogue_query(const yoke_device *device, cl_program program, yk_catalogue *out)
{
    size_t count = 0;
    char *names = NULL;
    *out = (yk_catalogue){0};
    yoke_status status = query_names(device, program, &count, &names);
    if (status == YOKE_OK) {
        out->kernels = calloc(count + 1, sizeof *out->kernels);
        status = out->kernels ? YOKE_OK : yk_fail_memory();
    }
    for (char *rest = names; status == YOKE_OK && rest && out->count < count;)
        status = query_signature(device, program, strsep(&rest, ";"), &out->kernels[out->count++]);
    free(names);
    return status;
}

void yk_catalogue_free(yk_catalogue *catalogue)
{
    for (size_t k = 0; k < catalogue->count; k++) {
        yk_signature *signature = &catalogue->kernels[k];
        for (size_t i = 0; i < signature->count; i++) {
            free(signature->parameters[i].name);
            free(signature->parameters[i].type);
        }
        free(signature->parameters);
        free(signature->name);
        free(signature->symbol);
        free(signature->attributes);
    }
    free(catalogue->kernels);
    *catalogue = (yk_catalogue){0};
}

yoke_status yk_catalogue_find(const yk_catalogue *catalogue, const char *name, const yk_signature **out)
{
    for (size_t k = 0; k < catalogue->count; k++) {
        if (strcmp(catalogue->kernels[k].name, name) == 0) {
            *out = &catalogue->kernels[k];
            return YOKE_OK;
        }
    }
    yk_error_set("the source has no kernel \"%s\"; it has %s", name, catalogue->count ? "" : "none");
    for (size_t k = 0; k < catalogue->count; k++)
        yk_error_set("%s%s\"%s\"", yoke_last_error(), k ? ", " : "", catalogue->kernels[k].name);
    return YOKE_ERROR_ARGUMENT;
}

bool yk_parameter_has_type(const yk_parameter *parameter)
{
    const char *at = parameter->type;
    while (yk_word_length(at) || *at == ' ' || *at == '*')
        at++;
    return *at == '\0' && at != parameter->type;
}

static bool parameters_agree(const yk_parameter *a, const yk_parameter *b)
{
    if (a->kind == YK_PARAMETER_UNKNOWN || b->kind == YK_PARAMETER_UNKNOWN)
        return true;
    if (yk_parameter_is_buffer(a) && yk_parameter_is_buffer(b))
        return true;
    return a->kind == b->kind && (a->size == b->size || !a->size || !b->size);
}

bool yk_signatures_agree(const yk_signature *a, const yk_signature *b)
{
    bool agree = a->count == b->count;
    for (size_t i = 0; agree && i < a->count; i++)
        agree = parameters_agree(&a->parameters[i], &b->parameters[i]);
    return agree;
}

yoke_status yk_fail_in_parameter(yoke_status status, const yk_signature *signature, size_t index)
{
    if (index < signature->count && signature->parameters[index].name[0])
        return yk_fail_within(status, "kernel \"%s\", argument %zu (%s)", signature->name, index,
                              signature->parameters[index].name);
    return yk_fail_within(status, "kernel \"%s\", argument %zu", signature->name, index);
}
