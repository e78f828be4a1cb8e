/* Devices from an application's own queues. */
#include <stdlib.h>

#include "base/cl_error.h"
#include "platform/discover.h"
#include "platform/start.h"
#include "platform/traits.h"

static yoke_status inspect(cl_command_queue queue, cl_context *context, cl_device_id *id)
{
    cl_command_queue_properties properties = 0;
    cl_int error = clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
    if (error == CL_SUCCESS)
        error = clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), (void *)context, NULL);
    if (error == CL_SUCCESS)
        error = clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), (void *)id, NULL);
    if (error == CL_SUCCESS && (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
        return yk_fail(YOKE_ERROR_ARGUMENT, "it runs out of order; Yoke needs an in-order queue");
    return yk_cl_check(error, "its driver", "clGetCommandQueueInfo");
}

static yoke_status take_handles(yk_slot *slot, cl_context context, cl_command_queue queue)
{
    yoke_device *device = slot->device;
    yoke_status status = yk_cl_check(clRetainContext(context), device->name, "clRetainContext");
    if (status != YOKE_OK)
        return status;
    device->context = slot->context = context;
    status = yk_cl_check(clRetainCommandQueue(queue), device->name, "clRetainCommandQueue");
    if (status == YOKE_OK)
        device->queue = slot->queue = queue;
    return status;
}

static yoke_status adopt_described(yoke_manager *manager, const yk_found *found, cl_context context,
                                   cl_command_queue queue)
{
    if (found->problem.text[0])
        return yk_fail(YOKE_ERROR_NO_DEVICE, "%s: %s", found->name.text, found->problem.text);
    yk_verdict verdict;
    yk_find_entries(manager->rules, found, &verdict);
    yk_slot *slot = NULL;
    yoke_status status = yk_add_device(manager, found, &verdict, found->handle, 1, &slot);
    if (status == YOKE_OK)
        status = take_handles(slot, context, queue);
    return status == YOKE_OK ? yk_device_learn(slot->device, found, 1) : status;
}

static yoke_status adopt(yoke_manager *manager, cl_command_queue queue)
{
    if (!queue)
        return yk_fail(YOKE_ERROR_ARGUMENT, "it is NULL");
    for (size_t i = 0; i < manager->device_count; i++)
        if (manager->devices[i].queue == queue)
            return yk_fail(YOKE_ERROR_ARGUMENT, "it is the same as queue %zu", i);
    cl_context context = NULL;
    cl_device_id id = NULL;
    yoke_status status = inspect(queue, &context, &id);
    if (status != YOKE_OK)
        return status;
    yk_found found = {0};
    yk_describe_device(id, &found);
    status = adopt_described(manager, &found, context, queue);
    free(found.extensions);
    return status;
}

static yoke_status explain(yoke_manager *manager)
{
    size_t size = 0;
    FILE *stream = open_memstream(&manager->explanation, &size);
    if (!stream)
        return yk_fail_memory();
    for (size_t i = 0; i < manager->device_count; i++)
        fprintf(stream, "%s\"%s\" on \"%s\": selected: it has the application's queue %zu", i ? "\n" : "",
                manager->devices[i].name, manager->devices[i].platform->name.text, i);
    return yk_close_text(stream, &manager->explanation);
}

yoke_status yk_start_adopted(yoke_manager *manager, const cl_command_queue *queues, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        yk_serial_lock();
        yoke_status status = adopt(manager, queues[i]);
        yk_serial_unlock();
        if (status != YOKE_OK)
            return yk_fail_within(status, "yoke_manager_adopt, queue %zu", i);
    }
    return explain(manager);
}
