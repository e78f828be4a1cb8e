#include "platform/partition.h"

#include "base/cl_error.h"
#include "base/span.h"

/* A smaller CPU would lose more by a core than its GPUs gain. */
enum {
    LEAST_UNITS_TO_SPARE = 8
};

static uint64_t cores_to_leave(const yk_device_rule *rule, const yk_found *found, size_t gpus)
{
    if (found->kind != YK_KIND_CPU)
        return 0;
    if (rule->free_cores != YK_UNSET)
        return rule->free_cores;
    bool listed = json_object_is_type(rule->parts, json_type_array);
    return found->compute_units >= LEAST_UNITS_TO_SPARE && !listed ? yk_min(gpus, found->compute_units / 2)
                                                                   : 0;
}

static size_t checked_count(json_object *value)
{
    uint64_t count = 0;
    yk_read_count(value, &count);
    return (size_t)count;
}

yoke_status yk_plan_parts(const yk_device_rule *rule, const yk_found *found, size_t gpus, yk_parts *out)
{
    uint64_t left = cores_to_leave(rule, found, gpus);
    size_t usable = left < found->compute_units ? found->compute_units - (size_t)left : 0;
    bool listed = json_object_is_type(rule->parts, json_type_array);
    size_t count = listed ? yk_item_count(rule->parts) : (rule->parts ? checked_count(rule->parts) : 1);
    size_t total = 0;
    *out = (yk_parts){0};
    for (size_t i = 0; i < count; i++) {
        size_t even = yk_max(1, usable / count + (i < usable % count));
        out->units[i] = listed ? checked_count(yk_item(rule->parts, i)) : even;
        total += out->units[i];
    }
    if (total > usable)
        return yk_fail(YOKE_ERROR_CONFIG, "that needs %zu compute units, and it has %zu",
                       total + (size_t)left, found->compute_units);
    out->count = count == 1 && total == found->compute_units ? 0 : count;
    return YOKE_OK;
}

yoke_status yk_cut_device(const yk_found *found, const yk_parts *parts, cl_device_id *ids)
{
    cl_device_partition_property properties[YK_MAX_PARTS + 3] = {CL_DEVICE_PARTITION_BY_COUNTS};
    for (size_t i = 0; i < parts->count; i++)
        properties[i + 1] = (cl_device_partition_property)parts->units[i];
    cl_int error = clCreateSubDevices(found->handle, properties, (cl_uint)parts->count, ids, NULL);
    return yk_cl_check(error, found->name.text, "clCreateSubDevices");
}
