/* Cutting a device into sub-devices. */
#ifndef YK_PLATFORM_PARTITION_H
#define YK_PLATFORM_PARTITION_H

#include <CL/cl.h>

#include "config/rules.h"

typedef struct yk_parts {
    size_t count; /* 0: the device stays whole */
    size_t units[YK_MAX_PARTS];
} yk_parts;

/* The parts that the rule asks for, beside `gpus` selected GPUs. It fails if the device has too few units. */
yoke_status yk_plan_parts(const yk_device_rule *rule, const yk_found *found, size_t gpus, yk_parts *out);

/* Lends parts->count sub-devices, which all managers share. Call it under the serial lock. */
yoke_status yk_cut_device(const yk_found *found, const yk_parts *parts, cl_device_id *ids);

#endif
