#include "program/limits.h"

#include <string.h>

#include "program/variants.h"

yk_kernel_limits yk_kernel_limits_of(const yoke_kernel *kernel)
{
    yk_kernel_limits all = {.safe_group_items = SIZE_MAX};
    memcpy(all.required_group, kernel->required_group, sizeof all.required_group);
    for (size_t i = 0; i < kernel->manager->device_count; i++) {
        const yk_variant *first = kernel->targets[i].variants->first;
        if (!first)
            continue;
        const yk_function *function = &first->function;
        all.safe_group_items = yk_min(all.safe_group_items, function->safe_group_items);
        all.max_group_items = yk_max(all.max_group_items, function->max_group_items);
        for (size_t d = 0; d < 3; d++)
            all.max_group[d] = yk_max(all.max_group[d], function->device->traits.max_group[d]);
        all.group_multiple = yk_max(all.group_multiple, function->group_multiple);
        all.local_memory = yk_max(all.local_memory, function->local_memory);
        all.private_memory = yk_max(all.private_memory, function->private_memory);
    }
    return all;
}
