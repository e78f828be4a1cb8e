#include "memory/budget.h"

#include "base/format.h"

size_t yk_budget_unused(const yoke_device *device)
{
    return device->traits.memory_budget - yk_min(device->allocated, device->traits.memory_budget);
}

size_t yk_budget_idle(const yoke_device *device)
{
    return yk_budget_unused(device) + yk_memory_on(device)->idle_bytes;
}

size_t yk_budget_available(const yoke_device *device)
{
    if (!yk_memory_of(device->manager))
        return yk_budget_unused(device);
    return yk_budget_idle(device) + yk_memory_on(device)->window_bytes;
}

bool yk_budget_is_tight(const yoke_device *device)
{
    return yk_memory_of(device->manager)->buffer_bytes > yk_budget_available(device);
}

yoke_status yk_budget_allocate(yoke_device *device, size_t size, cl_mem *out)
{
    *out = NULL;
    if (size > device->traits.max_allocation)
        return yk_fail(YOKE_ERROR_MEMORY, "%s: cannot allocate %s: its largest allocation is %s",
                       device->name, yk_bytes(size).text, yk_bytes(device->traits.max_allocation).text);
    if (size > yk_budget_unused(device))
        return yk_fail(YOKE_ERROR_MEMORY, "%s: cannot allocate %s: %s of its budget of %s are in use",
                       device->name, yk_bytes(size).text, yk_bytes(device->allocated).text,
                       yk_bytes(device->traits.memory_budget).text);
    yk_executor *executor = yk_graph_of(device->manager)->executor;
    yoke_status status = executor->allocate(executor, device, size, NULL, out);
    if (status)
        return status;
    device->allocated += size;
    device->peak_allocated = yk_max(device->peak_allocated, device->allocated);
    return YOKE_OK;
}

void yk_budget_release(yoke_device *device, cl_mem memory, size_t size)
{
    if (!memory)
        return;
    yk_executor *executor = yk_graph_of(device->manager)->executor;
    executor->release(executor, device, memory);
    device->allocated -= size;
}
