#include "platform/partition.h"

#include <stdlib.h>
#include <string.h>

#include "base/cl_error.h"
#include "base/span.h"

/* A smaller CPU would lose more by a core than its GPUs gain. */
enum {
    LEAST_UNITS_TO_SPARE = 8
};

typedef struct cut {
    struct cut *next;
    cl_device_id parent;
    yk_parts parts;
    cl_device_id ids[YK_MAX_PARTS];
} cut;

/* Each cut is made once and lasts for the process, as its parent does. There is no safe time to release one:
 * PoCL's queues do not retain a sub-device, and its threads still read it after clFinish has returned. */
static cut *cuts;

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

static yoke_status make_cut(const yk_found *found, const yk_parts *parts, cut **out)
{
    cl_device_partition_property properties[YK_MAX_PARTS + 3] = {CL_DEVICE_PARTITION_BY_COUNTS};
    for (size_t i = 0; i < parts->count; i++)
        properties[i + 1] = (cl_device_partition_property)parts->units[i];
    cut *made = malloc(sizeof *made);
    if (!made)
        return yk_fail_memory();
    *made = (cut){.next = cuts, .parent = found->handle, .parts = *parts};
    cl_int error = clCreateSubDevices(found->handle, properties, (cl_uint)parts->count, made->ids, NULL);
    if (error == CL_SUCCESS)
        *out = cuts = made;
    else
        free(made);
    return yk_cl_check(error, found->name.text, "clCreateSubDevices");
}

static bool is_cut_of(const cut *each, cl_device_id parent, const yk_parts *parts)
{
    return each->parent == parent && each->parts.count == parts->count &&
           memcmp(each->parts.units, parts->units, parts->count * sizeof *parts->units) == 0;
}

yoke_status yk_cut_device(const yk_found *found, const yk_parts *parts, cl_device_id *ids)
{
    cut *known = cuts;
    while (known && !is_cut_of(known, found->handle, parts))
        known = known->next;
    yoke_status status = known ? YOKE_OK : make_cut(found, parts, &known);
    for (size_t i = 0; known && i < parts->count; i++)
        ids[i] = known->ids[i];
    return status;
}
