/* Kernels, their arguments, and what they tell. */
#include <stdlib.h>

#include "icd/answer.h"
#include "icd/platform.h"
#include "icd/program.h"
#include "icd/report.h"
#include "icd/slots.h"
#include "program/kernel.h"

static void destroy(void *self)
{
    cl_kernel kernel = self;
    for (size_t i = 0; kernel->settings && i < kernel->signature->count; i++)
        free(kernel->settings[i].value);
    free(kernel->settings);
    pthread_mutex_lock(&kernel->program->mutex);
    kernel->program->kernel_count--;
    pthread_mutex_unlock(&kernel->program->mutex);
    yk_drop(kernel->program);
}

/* One with more parameters than a launch has room for is left to be refused. */
static bool takes_image(const yk_signature *signature)
{
    for (size_t i = 0; i < signature->count && signature->count <= YK_MAX_ARGS; i++)
        if (signature->parameters[i].kind == YK_PARAMETER_OPAQUE)
            return true;
    return false;
}

/* Call it under the program's mutex, and release `out` outside it, also on failure. */
static cl_int open_kernel(cl_program program, size_t index, cl_kernel *out)
{
    yk_product *product = &program->product;
    const yk_signature *signature = &yk_module_catalogue(product->module)->kernels[index];
    if (!product->kernels[index] && !takes_image(signature)) {
        yoke_status status = yk_kernel_create_in(product->module, signature->name, &product->kernels[index]);
        if (status)
            return status == YOKE_ERROR_MEMORY ? CL_OUT_OF_HOST_MEMORY : CL_INVALID_KERNEL_DEFINITION;
        yk_report_add(product->kernels[index]);
    }
    cl_kernel kernel = *out = yk_object_create(YK_KERNEL, program->object.context, destroy);
    if (!kernel)
        return CL_OUT_OF_HOST_MEMORY;
    yk_hold(program);
    program->kernel_count++;
    kernel->program = program;
    kernel->signature = signature;
    kernel->kernel = product->kernels[index];
    kernel->limits = (yk_kernel_limits){.safe_group_items = 1, .group_multiple = 1};
    if (kernel->kernel)
        kernel->limits = yk_kernel_limits_of(kernel->kernel);
    kernel->settings = calloc(signature->count + 1, sizeof *kernel->settings);
    return kernel->settings ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

/* On success it has the program's mutex. */
static cl_int enter_executable(cl_program program, const yk_catalogue **out)
{
    if (!yk_is(YK_PROGRAM, program))
        return CL_INVALID_PROGRAM;
    pthread_mutex_lock(&program->mutex);
    if (program->product.status != CL_BUILD_SUCCESS || !program->product.kernels) {
        pthread_mutex_unlock(&program->mutex);
        return CL_INVALID_PROGRAM_EXECUTABLE;
    }
    *out = yk_module_catalogue(program->product.module);
    return CL_SUCCESS;
}

static cl_kernel create(cl_program program, const char *name, cl_int *code_out)
{
    const yk_catalogue *catalogue = NULL;
    const yk_signature *signature = NULL;
    cl_kernel kernel = NULL;
    cl_int code = enter_executable(program, &catalogue);
    if (code)
        return yk_hand_out(NULL, code, code_out);
    if (!name)
        code = CL_INVALID_VALUE;
    else if (yk_catalogue_find(catalogue, name, &signature) != YOKE_OK)
        code = CL_INVALID_KERNEL_NAME;
    else
        code = open_kernel(program, (size_t)(signature - catalogue->kernels), &kernel);
    pthread_mutex_unlock(&program->mutex);
    if (code == CL_INVALID_KERNEL_DEFINITION)
        yk_code_of(program->object.context, YOKE_ERROR_ARGUMENT);
    return yk_hand_out(kernel, code, code_out);
}

static cl_int create_all(cl_program program, cl_uint room, cl_kernel *kernels, cl_uint *count)
{
    const yk_catalogue *catalogue = NULL;
    cl_int code = enter_executable(program, &catalogue);
    if (code)
        return code;
    cl_kernel *made = (cl_kernel *)calloc(catalogue->count + 1, sizeof *made);
    cl_uint made_count = 0;
    code = made ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    for (size_t i = 0; !code && i < catalogue->count; i++) {
        code = open_kernel(program, i, &made[made_count]);
        made_count += made[made_count] != NULL;
    }
    pthread_mutex_unlock(&program->mutex);
    if (!code && kernels && room < made_count)
        code = CL_INVALID_VALUE;
    for (cl_uint i = 0; i < made_count; i++) {
        if (!code && kernels)
            kernels[i] = made[i];
        else
            yk_drop(made[i]);
    }
    if (!code && count)
        *count = made_count;
    free((void *)made);
    return code;
}

static cl_int retain(cl_kernel kernel)
{
    return yk_retain(YK_KERNEL, kernel, CL_INVALID_KERNEL);
}

static cl_int release(cl_kernel kernel)
{
    return yk_release(YK_KERNEL, kernel, CL_INVALID_KERNEL);
}

static cl_int set_buffer(cl_kernel kernel, struct yk_setting *setting, size_t size, const void *value)
{
    cl_mem mem = NULL;
    if (size != sizeof mem)
        return CL_INVALID_ARG_SIZE;
    if (value)
        memcpy((void *)&mem, value, size);
    if (mem && (!yk_is(YK_MEM, mem) || mem->object.context != kernel->object.context))
        return CL_INVALID_MEM_OBJECT;
    setting->mem = mem;
    setting->arg = yoke_buffer_arg(kernel->object.context->no_buffer);
    return CL_SUCCESS;
}

static cl_int set_value(const yk_parameter *parameter, struct yk_setting *setting, size_t size,
                        const void *value)
{
    if (!value)
        return CL_INVALID_ARG_VALUE;
    if (size == 0 || (parameter->size && size != parameter->size))
        return CL_INVALID_ARG_SIZE;
    void *kept = setting->value && size == setting->arg.size ? setting->value : realloc(setting->value, size);
    if (!kept)
        return CL_OUT_OF_HOST_MEMORY;
    setting->value = memcpy(kept, value, size);
    setting->arg = yoke_value(kept, size);
    return CL_SUCCESS;
}

static cl_int set_arg(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    if (!yk_is(YK_KERNEL, kernel))
        return CL_INVALID_KERNEL;
    if (index >= kernel->signature->count)
        return CL_INVALID_ARG_INDEX;
    const yk_parameter *parameter = &kernel->signature->parameters[index];
    struct yk_setting *setting = &kernel->settings[index];
    if (yk_parameter_is_buffer(parameter))
        return set_buffer(kernel, setting, size, value);
    if (parameter->kind == YK_PARAMETER_OPAQUE && size != sizeof(cl_mem))
        return CL_INVALID_ARG_SIZE;
    if (parameter->kind == YK_PARAMETER_OPAQUE)
        return strstr(parameter->type, "sampler") ? CL_INVALID_SAMPLER : CL_INVALID_MEM_OBJECT;
    if (parameter->kind != YK_PARAMETER_LOCAL)
        return set_value(parameter, setting, size, value);
    if (value)
        return CL_INVALID_ARG_VALUE;
    if (size == 0)
        return CL_INVALID_ARG_SIZE;
    setting->arg = yoke_local(size);
    return CL_SUCCESS;
}

static cl_int get_info(cl_kernel kernel, cl_kernel_info what, size_t room, void *to, size_t *size)
{
    yk_reply reply = {room, to, size};
    if (!yk_is(YK_KERNEL, kernel))
        return CL_INVALID_KERNEL;
    switch (what) {
    case CL_KERNEL_FUNCTION_NAME:
        return yk_answer_text(reply, kernel->signature->name);
    case CL_KERNEL_NUM_ARGS:
        return YK_ANSWER(reply, cl_uint, (cl_uint)kernel->signature->count);
    case CL_KERNEL_REFERENCE_COUNT:
        return YK_ANSWER(reply, cl_uint, kernel->object.references);
    case CL_KERNEL_CONTEXT:
        return YK_ANSWER(reply, cl_context, kernel->object.context);
    case CL_KERNEL_PROGRAM:
        return YK_ANSWER(reply, cl_program, kernel->program);
    case CL_KERNEL_ATTRIBUTES:
        return yk_answer_text(reply, kernel->signature->attributes);
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_kernel_arg_type_qualifier qualifiers_of(const yk_parameter *parameter)
{
    return (parameter->is_const ? CL_KERNEL_ARG_TYPE_CONST : 0U) |
           (parameter->is_restrict ? CL_KERNEL_ARG_TYPE_RESTRICT : 0U) |
           (parameter->is_volatile ? CL_KERNEL_ARG_TYPE_VOLATILE : 0U);
}

static cl_int get_arg_info(cl_kernel kernel, cl_uint index, cl_kernel_arg_info what, size_t room, void *to,
                           size_t *size)
{
    static const cl_kernel_arg_address_qualifier spaces[YK_PARAMETER_KIND_COUNT] = {
        [YK_PARAMETER_GLOBAL] = CL_KERNEL_ARG_ADDRESS_GLOBAL,
        [YK_PARAMETER_CONSTANT] = CL_KERNEL_ARG_ADDRESS_CONSTANT,
        [YK_PARAMETER_LOCAL] = CL_KERNEL_ARG_ADDRESS_LOCAL,
        [YK_PARAMETER_VALUE] = CL_KERNEL_ARG_ADDRESS_PRIVATE};
    yk_reply reply = {room, to, size};
    if (!yk_is(YK_KERNEL, kernel))
        return CL_INVALID_KERNEL;
    if (index >= kernel->signature->count)
        return CL_INVALID_ARG_INDEX;
    const yk_parameter *parameter = &kernel->signature->parameters[index];
    if (!spaces[parameter->kind] || !strstr(kernel->program->product.units.bytes, YK_ARGUMENT_INFO))
        return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
    switch (what) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
        return YK_ANSWER(reply, cl_kernel_arg_address_qualifier, spaces[parameter->kind]);
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
        return YK_ANSWER(reply, cl_kernel_arg_access_qualifier, CL_KERNEL_ARG_ACCESS_NONE);
    case CL_KERNEL_ARG_TYPE_NAME:
        return yk_answer_text(reply, parameter->type);
    case CL_KERNEL_ARG_TYPE_QUALIFIER:
        return YK_ANSWER(reply, cl_kernel_arg_type_qualifier, qualifiers_of(parameter));
    case CL_KERNEL_ARG_NAME:
        return yk_answer_text(reply, parameter->name);
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_ulong local_memory_of(cl_kernel kernel)
{
    cl_ulong bytes = kernel->limits.local_memory;
    for (size_t i = 0; i < kernel->signature->count; i++)
        if (kernel->settings[i].arg.kind == YOKE_ARG_LOCAL)
            bytes += kernel->settings[i].arg.size;
    return bytes;
}

static cl_int get_group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what,
                             size_t room, void *to, size_t *size)
{
    yk_reply reply = {room, to, size};
    if (!yk_is(YK_KERNEL, kernel))
        return CL_INVALID_KERNEL;
    if (device && device != yk_the_device)
        return CL_INVALID_DEVICE;
    switch (what) {
    case CL_KERNEL_WORK_GROUP_SIZE:
        return YK_ANSWER(reply, size_t, kernel->limits.safe_group_items);
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
        return yk_answer(reply, kernel->limits.required_group, sizeof kernel->limits.required_group);
    case CL_KERNEL_LOCAL_MEM_SIZE:
        return YK_ANSWER(reply, cl_ulong, local_memory_of(kernel));
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return YK_ANSWER(reply, size_t, kernel->limits.group_multiple);
    case CL_KERNEL_PRIVATE_MEM_SIZE:
        return YK_ANSWER(reply, cl_ulong, kernel->limits.private_memory);
    default:
        return CL_INVALID_VALUE;
    }
}

void yk_add_kernel_calls(cl_icd_dispatch *table)
{
    table->clCreateKernel = create;
    table->clCreateKernelsInProgram = create_all;
    table->clRetainKernel = retain;
    table->clReleaseKernel = release;
    table->clSetKernelArg = set_arg;
    table->clGetKernelInfo = get_info;
    table->clGetKernelArgInfo = get_arg_info;
    table->clGetKernelWorkGroupInfo = get_group_info;
}
