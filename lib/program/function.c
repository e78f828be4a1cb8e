#include "program/function.h"

#include <stdlib.h>
#include <string.h>

#include "base/cl_error.h"
#include "base/format.h"
#include "base/span.h"

static cl_int query_limits(yk_function *function)
{
    cl_ulong local_memory = 0;
    cl_ulong private_memory = 0;
    const struct {
        cl_kernel_work_group_info what;
        size_t size;
        void *to;
    } queries[] = {
        {CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof function->required_group, function->required_group},
        {CL_KERNEL_WORK_GROUP_SIZE, sizeof(size_t), &function->safe_group_items},
        {CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, sizeof(size_t), &function->group_multiple},
        {CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_memory, &local_memory},
        {CL_KERNEL_PRIVATE_MEM_SIZE, sizeof private_memory, &private_memory},
    };
    cl_int code = CL_SUCCESS;
    for (size_t i = 0; code == CL_SUCCESS && i < sizeof queries / sizeof *queries; i++)
        code = clGetKernelWorkGroupInfo(function->handle, function->device->id, queries[i].what,
                                        queries[i].size, queries[i].to, NULL);
    const yk_traits *traits = &function->device->traits;
    function->safe_group_items = yk_max(function->safe_group_items, 1);
    function->group_multiple = yk_max(function->group_multiple, 1);
    /* NVIDIA reports 256 whatever the kernel, and starts a larger group if its registers fit. */
    function->max_group_items = traits->nvidia ? traits->max_group_items : function->safe_group_items;
    /* It also counts a few bytes too many for a kernel that takes all local memory. */
    function->local_memory = yk_min((size_t)local_memory, traits->nvidia ? traits->local_memory : SIZE_MAX);
    function->private_memory = (size_t)private_memory;
    return code;
}

yoke_status yk_function_open(const yoke_device *device, cl_program program, const yk_signature *signature,
                             const char *suffix, yk_function *out)
{
    *out = (yk_function){.device = device, .signature = signature};
    out->held = calloc(2 * signature->count + 1, sizeof *out->held);
    if (!out->held)
        return yk_fail_memory();
    yk_driver_lock(device);
    yoke_status status = yk_create_cl_kernel(device, program, signature->symbol, suffix, &out->handle);
    if (status == YOKE_OK)
        status = yk_cl_check(query_limits(out), device->name, "clGetKernelWorkGroupInfo");
    yk_driver_unlock(device);
    return status;
}

yoke_status yk_function_expect_shifts(yk_function *function)
{
    const yoke_device *device = function->device;
    const yk_signature *signature = function->signature;
    for (size_t i = 0; i < signature->count; i++)
        function->shift_count += yk_parameter_is_buffer(&signature->parameters[i]);
    cl_uint count = 0;
    yk_driver_lock(device);
    cl_int code = clGetKernelInfo(function->handle, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    yk_driver_unlock(device);
    if (code == CL_SUCCESS && count != function->shift_count + signature->count)
        return yk_fail(YOKE_ERROR_BUILD, "%s: it compiles another kernel than clang", device->name);
    return yk_cl_check(code, device->name, "clGetKernelInfo");
}

void yk_function_close(yk_function *function)
{
    if (function->handle) {
        yk_driver_lock(function->device);
        clReleaseKernel(function->handle);
        yk_driver_unlock(function->device);
    }
    free(function->held);
    *function = (yk_function){0};
}

yoke_status yk_check_arg_count(const yk_signature *signature, const void *args, size_t count)
{
    if (count != signature->count)
        return yk_fail(YOKE_ERROR_ARGUMENT, "kernel \"%s\": expected %zu argument%s, got %zu",
                       signature->name, signature->count, signature->count == 1 ? "" : "s", count);
    if (count && !args)
        return yk_fail(YOKE_ERROR_ARGUMENT, "kernel \"%s\": args is NULL", signature->name);
    return YOKE_OK;
}

static yoke_status fail_kind(const yk_parameter *parameter, const yoke_arg *arg)
{
    if (parameter->kind == YK_PARAMETER_OPAQUE)
        return yk_fail(YOKE_ERROR_ARGUMENT, "its type is %s; images, samplers and pipes cannot be passed",
                       parameter->type);
    if (yk_parameter_is_buffer(parameter))
        yk_error_set("expected a buffer");
    else if (parameter->kind == YK_PARAMETER_LOCAL)
        yk_error_set("expected local memory");
    else if (parameter->size)
        yk_error_set("expected a value of %zu bytes (%s)", parameter->size, parameter->type);
    else
        yk_error_set("expected a value");
    if (arg->kind == YOKE_ARG_VALUE)
        return yk_fail(YOKE_ERROR_ARGUMENT, "%s, got a value of %zu bytes", yoke_last_error(), arg->size);
    return yk_fail(YOKE_ERROR_ARGUMENT, "%s, got %s", yoke_last_error(),
                   arg->kind == YOKE_ARG_LOCAL ? "local memory" : "a buffer");
}

static yoke_status check_arg(const yk_parameter *parameter, const yoke_arg *arg)
{
    bool known = parameter->kind != YK_PARAMETER_UNKNOWN;
    switch (arg->kind) {
    case YOKE_ARG_BUFFER:
    case YOKE_ARG_IN:
    case YOKE_ARG_OUT:
    case YOKE_ARG_INOUT:
    case YOKE_ARG_MERGE:
        if (known && !yk_parameter_is_buffer(parameter))
            return fail_kind(parameter, arg);
        if (arg->kind != YOKE_ARG_IN && arg->kind != YOKE_ARG_BUFFER && parameter->is_const)
            return yk_fail(YOKE_ERROR_ARGUMENT,
                           "an output is bound to a const pointer; pass it with yoke_in");
        return YOKE_OK;
    case YOKE_ARG_VALUE:
        if ((known && parameter->kind != YK_PARAMETER_VALUE) ||
            (parameter->size && parameter->size != arg->size))
            return fail_kind(parameter, arg);
        if (!arg->value || !arg->size)
            return yk_fail(YOKE_ERROR_ARGUMENT, "the value is %s", arg->value ? "empty" : "NULL");
        return YOKE_OK;
    case YOKE_ARG_LOCAL:
        if (known && parameter->kind != YK_PARAMETER_LOCAL)
            return fail_kind(parameter, arg);
        return arg->size ? YOKE_OK : yk_fail(YOKE_ERROR_ARGUMENT, "local memory of 0 bytes");
    default:
        return yk_fail(YOKE_ERROR_ARGUMENT, "it was not made by yoke_buffer_arg, yoke_value or their like");
    }
}

yoke_status yk_check_arg(const yk_signature *signature, size_t index, const yoke_arg *arg)
{
    yoke_status status = check_arg(&signature->parameters[index], arg);
    return status == YOKE_OK ? YOKE_OK : yk_fail_in_parameter(status, signature, index);
}

/* Here and in the next function, `index` counts the shifts too. */
static yoke_status set(yk_function *function, size_t index, const void *value, size_t size)
{
    function->held[index].size = 0;
    cl_int code = clSetKernelArg(function->handle, (cl_uint)index, size, value);
    if (code == CL_SUCCESS)
        return YOKE_OK;
    yoke_status status = code == CL_INVALID_ARG_SIZE
                             ? yk_fail(YOKE_ERROR_ARGUMENT, "%s: the driver refuses a size of %zu bytes",
                                       function->device->name, size)
                             : yk_cl_check(code, function->device->name, "clSetKernelArg");
    if (index < function->shift_count)
        return yk_fail_within(status, "kernel \"%s\"", function->signature->name);
    return yk_fail_in_parameter(status, function->signature, index - function->shift_count);
}

/* Sets the first `size` bytes of `key`, unless the driver has them from an equal key. */
static yoke_status set_unless_held(yk_function *function, size_t index, const void *key, size_t key_size,
                                   size_t size)
{
    yk_held_value *held = &function->held[index];
    if (held->size == key_size && memcmp(held->bytes, key, key_size) == 0)
        return YOKE_OK;
    yoke_status status = set(function, index, key, size);
    if (status == YOKE_OK && key_size <= sizeof held->bytes) {
        memcpy(held->bytes, key, key_size);
        held->size = key_size;
    }
    return status;
}

yoke_status yk_function_set_value(yk_function *function, size_t index, const void *value, size_t size)
{
    return set_unless_held(function, function->shift_count + index, value, size, size);
}

yoke_status yk_function_set_shift(yk_function *function, size_t buffer, cl_ulong origin)
{
    return set_unless_held(function, buffer, &origin, sizeof origin, sizeof origin);
}

/* After a release, a new buffer may have the handle of the old one. */
static yoke_status set_memory(yk_function *function, size_t index, cl_mem memory)
{
    struct {
        cl_mem memory;
        size_t releases;
    } key = {memory, function->device->releases};
    return set_unless_held(function, function->shift_count + index, &key, sizeof key, sizeof(cl_mem));
}

yoke_status yk_function_set(yk_function *function, size_t index, const yoke_arg *arg, cl_mem memory,
                            size_t *local_bytes)
{
    if (arg->kind == YOKE_ARG_VALUE)
        return yk_function_set_value(function, index, arg->value, arg->size);
    if (arg->kind != YOKE_ARG_LOCAL)
        return set_memory(function, index, memory);
    if (__builtin_add_overflow(*local_bytes, arg->size, local_bytes))
        *local_bytes = SIZE_MAX;
    /* Too much is reported by yk_function_check_group. */
    if (arg->size > function->device->traits.local_memory)
        return YOKE_OK;
    return set(function, function->shift_count + index, NULL, arg->size);
}

yoke_status yk_function_check_group(const yk_function *function, const size_t group[3], size_t local_bytes)
{
    const yk_traits *traits = &function->device->traits;
    const size_t *most = traits->max_group;
    if (group[0] > most[0] || group[1] > most[1] || group[2] > most[2] ||
        group[0] * group[1] * group[2] > function->max_group_items)
        return yk_fail(
            YOKE_ERROR_ARGUMENT,
            "kernel \"%s\": %s: a work-group of %zu x %zu x %zu is over the limit of %zu items within "
            "%zu x %zu x %zu",
            function->signature->name, function->device->name, group[0], group[1], group[2],
            function->max_group_items, most[0], most[1], most[2]);
    /* NVIDIA makes an exact check at the launch. PoCL would abort there. */
    size_t own = traits->nvidia ? 0 : function->local_memory;
    if (local_bytes > traits->local_memory || own > traits->local_memory - local_bytes)
        return yk_fail(
            YOKE_ERROR_ARGUMENT,
            "kernel \"%s\": %s: its own %s and the arguments' %s of local memory are over the limit of %s",
            function->signature->name, function->device->name, yk_bytes(own).text, yk_bytes(local_bytes).text,
            yk_bytes(traits->local_memory).text);
    return YOKE_OK;
}

yoke_status yk_function_enqueue(yk_function *function, unsigned dimensions, const size_t *offset,
                                const size_t *size, const size_t group[3], yk_events after, cl_event *event)
{
    const yoke_device *device = function->device;
    cl_int code = clEnqueueNDRangeKernel(device->queue, function->handle, dimensions, offset, size, group,
                                         after.count, after.events, event);
    if (code == CL_SUCCESS)
        return YOKE_OK;
    size_t items = group[0] * group[1] * group[2];
    yoke_status status =
        code == CL_OUT_OF_RESOURCES && items > function->safe_group_items
            ? yk_fail(YOKE_ERROR_ARGUMENT, "%s: a work-group of %zu items does not fit; %zu do", device->name,
                      items, function->safe_group_items)
            : yk_check_submission(device, code, "clEnqueueNDRangeKernel");
    return yk_fail_within(status, "kernel \"%s\"", function->signature->name);
}
