/* Reports and launches of a program's kernels. */
#include <string.h>

#include "base/span.h"
#include "direct/memory.h"
#include "direct/program.h"

yoke_status yoke_function_get_report(const yoke_function *function, yoke_function_report *out)
{
    if (!function || !out)
        return yk_fail_null(function ? "out" : "function");
    const yk_function *kernel = &function->kernel;
    *out = (yoke_function_report){.parameter_count = kernel->signature->count,
                                  .max_group_items = kernel->safe_group_items,
                                  .group_multiple = kernel->group_multiple,
                                  .local_memory = kernel->local_memory,
                                  .private_memory = kernel->private_memory};
    memcpy(out->required_group, kernel->required_group, sizeof out->required_group);
    return YOKE_OK;
}

yoke_status yoke_function_get_parameter(const yoke_function *function, size_t index, yoke_parameter *out)
{
    static const char *const spaces[YK_PARAMETER_KIND_COUNT] = {
        [YK_PARAMETER_UNKNOWN] = "",          [YK_PARAMETER_GLOBAL] = "global",
        [YK_PARAMETER_CONSTANT] = "constant", [YK_PARAMETER_LOCAL] = "local",
        [YK_PARAMETER_VALUE] = "private",     [YK_PARAMETER_OPAQUE] = "opaque"};
    if (!function || !out)
        return yk_fail_null(function ? "out" : "function");
    const yk_signature *signature = function->kernel.signature;
    if (index >= signature->count)
        return yk_fail(YOKE_ERROR_ARGUMENT, "kernel \"%s\" has no parameter %zu; it has %zu", signature->name,
                       index, signature->count);
    const yk_parameter *parameter = &signature->parameters[index];
    *out = (yoke_parameter){parameter->name, parameter->type, spaces[parameter->kind], parameter->is_const,
                            parameter->size};
    return YOKE_OK;
}

size_t yoke_function_good_block(const yoke_function *function, size_t items)
{
    if (!function)
        return 0;
    if (function->kernel.required_group[0])
        return function->kernel.required_group[0];
    const yk_traits *traits = &function->device->traits;
    return yk_min(yk_choose_group_items(&function->chooser, traits, items), traits->max_group[0]);
}

/* It passes for an input without a buffer, which yoke_run refuses. */
yoke_arg yoke_memory_arg(yoke_memory *memory)
{
    return (yoke_arg){.kind = YOKE_ARG_IN, .value = memory};
}

static yoke_status check_memory(const yoke_function *function, const yoke_arg *arg)
{
    const yoke_memory *memory = arg->value;
    if (arg->buffer)
        return yk_fail(YOKE_ERROR_ARGUMENT, "a yoke_buffer goes with yoke_run; pass a yoke_memory_arg");
    yoke_status status = yk_memory_check(memory, "yoke_launch");
    if (status == YOKE_OK && memory->device != function->device)
        return yk_fail(YOKE_ERROR_ARGUMENT, "the memory is on another device (number %zu, %s)",
                       memory->device->index, memory->device->name);
    return status;
}

static yoke_status check_args(const yoke_function *function, const yoke_arg *args, size_t count)
{
    const yk_signature *signature = function->kernel.signature;
    yoke_status status = yk_check_arg_count(signature, args, count);
    for (size_t i = 0; status == YOKE_OK && i < count; i++) {
        status = yk_check_arg(signature, i, &args[i]);
        if (status == YOKE_OK && yk_arg_is_buffer(&args[i]) && check_memory(function, &args[i]) != YOKE_OK)
            status = yk_fail_in_parameter(YOKE_ERROR_ARGUMENT, signature, i);
    }
    return status;
}

typedef struct shape {
    unsigned dimensions;
    size_t size[3], group[3];
} shape;

static yoke_status make_shape(const yoke_function *function, unsigned dimensions, const size_t *grid,
                              const size_t *block, shape *out)
{
    if (dimensions < 1 || dimensions > 3)
        return yk_fail(YOKE_ERROR_ARGUMENT, "a launch has 1 to 3 dimensions, not %u", dimensions);
    *out = (shape){dimensions, {1, 1, 1}, {1, 1, 1}};
    /* Only a run's generated code is sure to number items past 31 bits on a GPU. */
    size_t most = function->device->traits.cpu ? SIZE_MAX : (size_t)INT32_MAX + 1;
    for (unsigned d = 0; d < dimensions; d++) {
        if (!block[d])
            return yk_fail(YOKE_ERROR_ARGUMENT, "the block is 0 in dimension %u", d);
        if (grid[d] > most / block[d])
            return yk_fail(YOKE_ERROR_ARGUMENT, "%zu blocks of %zu items are over the limit of %zu items",
                           grid[d], block[d], most);
        out->group[d] = block[d];
        out->size[d] = grid[d] * block[d];
    }
    const size_t *required = function->kernel.required_group;
    if (required[0] && memcmp(required, out->group, sizeof out->group) != 0)
        return yk_fail(YOKE_ERROR_ARGUMENT, "it requires a block of %zu x %zu x %zu", required[0],
                       required[1], required[2]);
    return YOKE_OK;
}

static yoke_status enqueue(yk_function *kernel, const shape *launch, const yoke_arg *args, size_t count)
{
    size_t local_bytes = 0;
    yoke_status status = YOKE_OK;
    for (size_t i = 0; status == YOKE_OK && i < count; i++) {
        const yoke_memory *memory = yk_arg_is_buffer(&args[i]) ? args[i].value : NULL;
        status = yk_function_set(kernel, i, &args[i], memory ? memory->handle : NULL, &local_bytes);
    }
    if (status == YOKE_OK)
        status = yk_function_check_group(kernel, launch->group, local_bytes);
    if (status != YOKE_OK || !launch->size[0] || !launch->size[1] || !launch->size[2])
        return status;
    return yk_function_enqueue(kernel, launch->dimensions, NULL, launch->size, launch->group, (yk_events){0},
                               NULL);
}

yoke_status yoke_launch(yoke_function *function, unsigned dimensions, const size_t *grid, const size_t *block,
                        const yoke_arg *args, size_t arg_count)
{
    if (!function)
        return yk_fail_null("function");
    if (!grid || !block)
        return yk_fail_null(grid ? "block" : "grid");
    yoke_device *device = function->device;
    shape launch;
    yoke_status status = make_shape(function, dimensions, grid, block, &launch);
    if (status != YOKE_OK)
        return yk_fail_within(status, "kernel \"%s\"", function->kernel.signature->name);
    status = check_args(function, args, arg_count);
    if (status == YOKE_OK)
        status = yk_direct_check(device);
    if (status != YOKE_OK)
        return status;
    pthread_mutex_lock(&function->lock);
    yk_driver_lock(device);
    status = enqueue(&function->kernel, &launch, args, arg_count);
    device->direct_launches++;
    if (status == YOKE_OK)
        status = yk_check_submission(device, clFlush(device->queue), "clFlush");
    yk_driver_unlock(device);
    pthread_mutex_unlock(&function->lock);
    return status;
}
