/* Launching a kernel, which is a run with undeclared arguments. */
#include "icd/command.h"
#include "icd/program.h"
#include "icd/report.h"
#include "icd/slots.h"
#include "run/args.h"

static yoke_status perform(const yk_order *order)
{
    return yk_run_with(order->launch.kernel, &order->launch.range, &order->launch.extras, order->args,
                       order->arg_count);
}

static yoke_status start(const yk_order *order)
{
    return yk_run_with_async(order->launch.kernel, &order->launch.range, &order->launch.extras, order->args,
                             order->arg_count);
}

static cl_int take_sizes(cl_uint dimensions, const size_t *offset, const size_t *size, yk_order *order)
{
    if (dimensions < 1 || dimensions > 3)
        return CL_INVALID_WORK_DIMENSION;
    size_t items = 1;
    for (cl_uint d = 0; d < dimensions; d++) {
        if (!size || size[d] == 0 || __builtin_mul_overflow(items, size[d], &items) || items > YK_MAX_ITEMS)
            return CL_INVALID_GLOBAL_WORK_SIZE;
        if (offset && offset[d] > YK_MAX_ITEMS)
            return CL_INVALID_GLOBAL_OFFSET;
        order->launch.range.size[d] = size[d];
        order->launch.extras.offset[d] = offset ? offset[d] : 0;
    }
    order->launch.range.dimensions = dimensions;
    return CL_SUCCESS;
}

static cl_int take_group(cl_kernel kernel, const size_t *group, yoke_range *range)
{
    const size_t *required = kernel->limits.required_group;
    if (!group)
        return required[0] ? CL_INVALID_WORK_GROUP_SIZE : CL_SUCCESS;
    for (unsigned d = 0; d < 3; d++)
        range->group[d] = d < range->dimensions ? group[d] : 1;
    for (unsigned d = 0; d < 3; d++)
        if (range->group[d] > kernel->limits.max_group[d])
            return CL_INVALID_WORK_ITEM_SIZE;
    for (unsigned d = 0; d < 3; d++)
        if (!range->group[d] || range->size[d] % range->group[d] ||
            (required[0] && range->group[d] != required[d]))
            return CL_INVALID_WORK_GROUP_SIZE;
    size_t items = range->group[0] * range->group[1] * range->group[2];
    return items > kernel->limits.max_group_items ? CL_INVALID_WORK_GROUP_SIZE : CL_SUCCESS;
}

static cl_int take_args(cl_kernel kernel, yoke_arg *args, void **mems)
{
    for (size_t i = 0; i < kernel->signature->count; i++) {
        cl_mem mem = mems[i] = kernel->settings[i].mem;
        if (!kernel->settings[i].arg.kind)
            return CL_INVALID_KERNEL_ARGS;
        if (!mem)
            args[i] = kernel->settings[i].arg;
        else if (!yk_is(YK_MEM, mem) || mem->object.context != kernel->object.context)
            return CL_INVALID_MEM_OBJECT;
        else
            args[i] = mem->parent ? yk_part_arg(mem->buffer, mem->bytes) : yoke_buffer_arg(mem->buffer);
    }
    return CL_SUCCESS;
}

/* A report needs each run's time, which only a run that is waited for has. */
static cl_int enqueue(yk_enqueuing call, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                      const size_t *size, const size_t *group)
{
    if (!yk_is(YK_QUEUE, call.queue))
        return CL_INVALID_COMMAND_QUEUE;
    if (!yk_is(YK_KERNEL, kernel))
        return CL_INVALID_KERNEL;
    if (kernel->object.context != call.queue->object.context)
        return CL_INVALID_CONTEXT;
    yoke_arg args[YK_MAX_ARGS];
    void *objects[1 + YK_MAX_ARGS];
    yk_order order = {perform,
                      yk_report_is_wanted() ? NULL : start,
                      SIZE_MAX,
                      args,
                      kernel->signature->count,
                      .launch = {.kernel = kernel->kernel, .extras.may_read_outside = true}};
    cl_int code = take_sizes(dimensions, offset, size, &order);
    if (!code)
        code = take_args(kernel, args, objects + 1);
    if (!code)
        code = take_group(kernel, group, &order.launch.range);
    objects[0] = kernel;
    call.objects = objects;
    call.object_count = 1 + order.arg_count;
    return code ? code : yk_enqueue(&call, &order);
}

static cl_int enqueue_range(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                            const size_t *offset, const size_t *size, const size_t *group, cl_uint count,
                            const cl_event *events, cl_event *event)
{
    yk_enqueuing call = {queue, CL_COMMAND_NDRANGE_KERNEL, count, events, .event = event};
    return enqueue(call, kernel, dimensions, offset, size, group);
}

static cl_int enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint count, const cl_event *events,
                           cl_event *event)
{
    static const size_t one = 1;
    yk_enqueuing call = {queue, CL_COMMAND_TASK, count, events, .event = event};
    return enqueue(call, kernel, 1, NULL, &one, &one);
}

void yk_add_launch_calls(cl_icd_dispatch *table)
{
    table->clEnqueueNDRangeKernel = enqueue_range;
    table->clEnqueueTask = enqueue_task;
}
