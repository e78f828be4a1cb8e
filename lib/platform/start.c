#include "platform/start.h"

#include <stdlib.h>
#include <string.h>

#include "config/environment.h"
#include "platform/discover.h"
#include "platform/partition.h"
#include "platform/query.h"
#include "platform/traits.h"

/* Where one of the manager's devices comes from, and how its start went. */
typedef struct origin {
    yk_found *found;
    double share;
    yk_name failure;
} origin;

typedef struct start {
    yoke_manager *manager;
    const char *narrowing;
    yk_machine machine;
    yk_verdict *verdicts;
    origin origins[YK_MAX_DEVICES];
} start;

static yoke_status fail_too_many(void)
{
    return yk_fail(YOKE_ERROR_CONFIG, "more than %d devices are selected; choose fewer with MAX_DEVICES",
                   YK_MAX_DEVICES);
}

yoke_status yk_add_device(yoke_manager *manager, const yk_found *found, const yk_verdict *verdict,
                          cl_device_id id, double share, yk_slot **out)
{
    if (manager->device_count == YK_MAX_DEVICES)
        return fail_too_many();
    yoke_platform *platform = NULL;
    yoke_status status = yk_platform_for(manager, found, &platform);
    if (status != YOKE_OK)
        return status;
    char *name = strdup(found->name.text);
    if (!name)
        return yk_fail_memory();
    const yk_device_rule *rule = verdict->rule ? verdict->rule : &yk_default_device_rule;
    size_t index = manager->device_count++;
    yoke_device *device = &manager->devices[index];
    *device = (yoke_device){.manager = manager,
                            .platform = platform,
                            .index = index,
                            .name = name,
                            .traits.serial = yk_is_serial(found),
                            .id = id,
                            .rule = rule};
    manager->split[index] = share * (rule->weight < 0 ? 1 : rule->weight);
    platform->serial |= device->traits.serial;
    platform->context_per_device = verdict->platform && verdict->platform->context_per_device;
    *out = &platform->slots[platform->slot_count++];
    **out = (yk_slot){.id = id, .device = device};
    return YOKE_OK;
}

void yk_stop_devices(yoke_manager *manager)
{
    while (manager->device_count > 0)
        free(manager->devices[--manager->device_count].name);
    while (manager->platform_count > 0)
        yoke_platform_release(manager->platforms[--manager->platform_count]);
}

static yoke_status add_part(start *self, size_t index, cl_device_id id, double share)
{
    yk_found *found = &self->machine.devices[index];
    yk_slot *slot = NULL;
    yoke_status status = yk_add_device(self->manager, found, &self->verdicts[index], id, share, &slot);
    if (status != YOKE_OK)
        return status;
    slot->sub_device = id != found->handle;
    self->origins[slot->device->index] = (origin){.found = found, .share = share};
    return YOKE_OK;
}

/* Returns the number of sub-devices, which is 0 for a device that stays whole, and notes it in the verdict.
 */
static size_t cut(const yk_found *found, yk_verdict *verdict, size_t gpus, yk_parts *parts, cl_device_id *ids)
{
    const yk_device_rule *rule = verdict->rule;
    if (yk_plan_parts(rule, found, gpus, parts) != YOKE_OK ||
        (parts->count > 0 && yk_cut_device(found, parts, ids) != YOKE_OK)) {
        if (rule->parts || rule->free_cores != YK_UNSET)
            snprintf(verdict->reason, sizeof verdict->reason, "whole, since it cannot be cut: %.400s",
                     yoke_last_error());
        return 0;
    }
    if (parts->count == 1)
        snprintf(verdict->reason, sizeof verdict->reason, "%zu of its %zu compute units", parts->units[0],
                 found->compute_units);
    else if (parts->count > 1)
        snprintf(verdict->reason, sizeof verdict->reason, "cut into %zu sub-devices", parts->count);
    return parts->count;
}

/* Call it under the serial lock. */
static yoke_status add_selected(start *self, size_t index, size_t gpus)
{
    const yk_found *found = &self->machine.devices[index];
    yk_parts parts;
    cl_device_id ids[YK_MAX_PARTS];
    size_t count = cut(found, &self->verdicts[index], gpus, &parts, ids);
    if (count == 0)
        return add_part(self, index, found->handle, 1);
    size_t units = 0;
    for (size_t i = 0; i < count; i++)
        units += parts.units[i];
    yoke_status status = YOKE_OK;
    for (size_t i = 0; i < count; i++) {
        if (status == YOKE_OK)
            status = add_part(self, index, ids[i], (double)parts.units[i] / (double)units);
        if (status != YOKE_OK)
            clReleaseDevice(ids[i]);
    }
    return status;
}

static yoke_status add_all_selected(start *self)
{
    size_t gpus = 0;
    for (size_t i = 0; i < self->machine.count; i++)
        gpus += self->verdicts[i].selected && self->machine.devices[i].kind == YK_KIND_GPU;
    yoke_status status = YOKE_OK;
    yk_serial_lock();
    for (size_t i = 0; i < self->machine.count && status == YOKE_OK; i++)
        if (self->verdicts[i].selected)
            status = add_selected(self, i, gpus);
    yk_serial_unlock();
    return status;
}

static void open_slot(start *self, const yoke_platform *platform, yk_slot *slot)
{
    yoke_device *device = slot->device;
    origin *from = &self->origins[device->index];
    yoke_status status = yk_platform_open_slot(platform, slot, device->name);
    device->context = slot->context;
    device->queue = slot->queue;
    if (status == YOKE_OK)
        status = yk_device_learn(device, from->found, from->share);
    if (status != YOKE_OK)
        snprintf(from->failure.text, sizeof from->failure.text, "it cannot start: %.230s", yoke_last_error());
}

static void open_platform(void *context, size_t index)
{
    start *self = context;
    yoke_platform *platform = self->manager->platforms[index];
    if (platform->serial)
        yk_serial_lock();
    if (platform->slot_count > 1 && !platform->context_per_device)
        yk_platform_share_context(platform);
    for (size_t i = 0; i < platform->slot_count; i++)
        open_slot(self, platform, &platform->slots[i]);
    if (platform->serial)
        yk_serial_unlock();
}

/* Marks the devices that did not start as unusable, and returns whether there were any. */
static bool note_failures(start *self)
{
    bool any = false;
    for (size_t i = 0; i < self->manager->device_count; i++) {
        const origin *from = &self->origins[i];
        if (!from->failure.text[0])
            continue;
        any = true;
        from->found->problem = from->failure;
        yk_log(&self->manager->logger, YK_LOG_FAULT, "device %zu:%zu is left out: %s",
               from->found->platform_index, from->found->index, from->failure.text);
    }
    return any;
}

/* After a failure it selects anew, so that another device, or another view of the same, can take the place.
 */
static yoke_status select_and_open(start *self)
{
    yoke_manager *manager = self->manager;
    while (yk_select(manager->rules, self->narrowing, &self->machine, self->verdicts) > 0) {
        yoke_status status = add_all_selected(self);
        if (status != YOKE_OK)
            return status;
        yk_parallel(manager->threads, manager->platform_count, open_platform, self);
        if (!note_failures(self))
            break;
        yk_stop_devices(manager);
    }
    return yk_explain(manager->rules, self->narrowing, &self->machine, self->verdicts, &manager->explanation);
}

static yoke_status fail_no_device(const start *self)
{
    const yoke_manager *manager = self->manager;
    for (size_t i = 0; i < self->machine.count; i++)
        if (!self->machine.devices[i].empty_platform)
            return yk_fail(YOKE_ERROR_NO_DEVICE, "%s: no device is selected. This machine has:\n%s",
                           manager->config->origin, manager->explanation);
    return yk_fail(YOKE_ERROR_NO_DEVICE, "no OpenCL driver shows a device: %s\n%s", yk_install_advice,
                   manager->explanation);
}

yoke_status yk_start_selected(yoke_manager *manager)
{
    start self = {.manager = manager, .narrowing = yk_environment("YOKE_DEVICES")};
    yoke_status status = yk_discover(&self.machine);
    if (status == YOKE_OK) {
        self.verdicts = calloc(self.machine.count + 1, sizeof *self.verdicts);
        status = self.verdicts ? select_and_open(&self) : yk_fail_memory();
    }
    if (status == YOKE_OK && manager->device_count == 0)
        status = fail_no_device(&self);
    free(self.verdicts);
    yk_machine_free(&self.machine);
    return status;
}
