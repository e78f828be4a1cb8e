#include "platform/start.h"

#include <stdlib.h>
#include <string.h>

#include "base/span.h"
#include "config/environment.h"
#include "platform/discover.h"
#include "platform/partition.h"
#include "platform/query.h"
#include "platform/traits.h"

/* A selected device, or a sub-device of one. */
typedef struct piece {
    size_t found; /* its index in the machine */
    cl_device_id id;
    double share;
} piece;

typedef struct start {
    yoke_manager *manager;
    const char *narrowing;
    yk_machine machine;
    yk_verdict *verdicts;
    piece *pieces;
    size_t piece_count;
    const piece *origins[YK_MAX_DEVICES]; /* of the manager's devices */
    yk_name failures[YK_MAX_DEVICES];
} start;

/* Intel's driver allocates each buffer on all GPUs of its context, so none could keep to its budget. */
static bool cannot_share_context(const yk_found *found)
{
    return found->kind == YK_KIND_GPU && strstr(found->platform_name.text, "Intel");
}

yoke_status yk_add_device(yoke_manager *manager, const yk_found *found, const yk_verdict *verdict,
                          cl_device_id id, double share, yk_slot **out)
{
    if (manager->device_count == YK_MAX_DEVICES)
        return yk_fail(YOKE_ERROR_CONFIG, "more than %d devices are selected; choose fewer with MAX_DEVICES",
                       YK_MAX_DEVICES);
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
                            .driver_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP,
                            .platform = platform,
                            .index = index,
                            .name = name,
                            .traits.serial = yk_is_serial(found),
                            .id = id,
                            .rule = rule};
    manager->split[index] = share * (rule->weight < 0 ? 1 : rule->weight);
    platform->serial |= device->traits.serial;
    platform->context_per_device |= verdict->platform && verdict->platform->context_per_device;
    platform->context_per_device |= cannot_share_context(found);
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

static void list_pieces_of(start *self, size_t index, size_t gpus)
{
    const yk_found *found = &self->machine.devices[index];
    yk_parts parts;
    cl_device_id ids[YK_MAX_PARTS];
    size_t count = cut(found, &self->verdicts[index], gpus, &parts, ids), units = 0;
    if (count == 0)
        self->pieces[self->piece_count++] = (piece){index, found->handle, 1};
    for (size_t i = 0; i < count; i++)
        units += parts.units[i];
    for (size_t i = 0; i < count; i++)
        self->pieces[self->piece_count++] = (piece){index, ids[i], (double)parts.units[i] / (double)units};
}

static void list_pieces(start *self)
{
    size_t gpus = 0;
    for (size_t i = 0; i < self->machine.count; i++)
        gpus += self->verdicts[i].selected && self->machine.devices[i].kind == YK_KIND_GPU;
    self->piece_count = 0;
    for (size_t i = 0; i < self->machine.count; i++)
        if (self->verdicts[i].selected)
            list_pieces_of(self, i, gpus);
}

static bool is_cpu(const start *self, size_t index)
{
    return self->machine.devices[self->pieces[index].found].kind == YK_KIND_CPU;
}

/* Whether yoke_config_set_part gives the piece to this process. */
static bool is_ours(const start *self, size_t index)
{
    size_t turn = 0;
    for (size_t i = 0; i < self->piece_count; i++)
        turn += is_cpu(self, i) == is_cpu(self, index) ? i < index : is_cpu(self, index);
    const yoke_config *config = self->manager->config;
    return turn % config->parts == config->part % yk_min(config->parts, self->piece_count);
}

static void leave_others_out(start *self)
{
    for (size_t index = 0; index < self->machine.count; index++) {
        yk_verdict *verdict = &self->verdicts[index];
        bool taken = false;
        for (size_t i = 0; i < self->manager->device_count; i++)
            taken = taken || self->origins[i]->found == index;
        if (verdict->selected && !taken)
            *verdict = (yk_verdict){.platform = verdict->platform,
                                    .rule = verdict->rule,
                                    .reason = "it is in another process's part"};
    }
}

/* Call it under the serial lock. */
static yoke_status add_pieces(start *self)
{
    yoke_status status = YOKE_OK;
    for (size_t i = 0; i < self->piece_count && status == YOKE_OK; i++) {
        const piece *each = &self->pieces[i];
        yk_slot *slot = NULL;
        if (is_ours(self, i))
            status = yk_add_device(self->manager, &self->machine.devices[each->found],
                                   &self->verdicts[each->found], each->id, each->share, &slot);
        if (slot)
            self->origins[slot->device->index] = each;
    }
    leave_others_out(self);
    return status;
}

static void open_slot(start *self, const yoke_platform *platform, yk_slot *slot)
{
    yoke_device *device = slot->device;
    const piece *from = self->origins[device->index];
    yoke_status status = yk_platform_open_slot(platform, slot, device->name);
    device->context = slot->context;
    device->queue = slot->queue;
    if (status == YOKE_OK)
        status = yk_device_learn(device, &self->machine.devices[from->found], from->share);
    if (status == YOKE_OK)
        device->queue = yk_platform_work_queue(slot, &device->traits);
    else
        snprintf(self->failures[device->index].text, YK_NAME_SIZE, "it cannot start: %.230s",
                 yoke_last_error());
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
        yk_found *found = &self->machine.devices[self->origins[i]->found];
        if (!self->failures[i].text[0])
            continue;
        any = true;
        found->problem = self->failures[i];
        self->failures[i].text[0] = '\0';
        yk_log(&self->manager->logger, YK_LOG_FAULT, "device %zu:%zu is left out: %s", found->platform_index,
               found->index, found->problem.text);
    }
    return any;
}

/* After a failure it selects anew, so that another device, or another view of the same, can take the place.
 */
static yoke_status select_and_open(start *self)
{
    yoke_manager *manager = self->manager;
    while (yk_select(manager->rules, self->narrowing, &self->machine, self->verdicts) > 0) {
        yk_serial_lock();
        list_pieces(self);
        yoke_status status = add_pieces(self);
        yk_serial_unlock();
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
        self.pieces = calloc(self.machine.count + 1, YK_MAX_PARTS * sizeof *self.pieces);
        status = self.verdicts && self.pieces ? select_and_open(&self) : yk_fail_memory();
    }
    if (status == YOKE_OK && manager->device_count == 0)
        status = fail_no_device(&self);
    free(self.verdicts);
    free(self.pieces);
    yk_machine_free(&self.machine);
    return status;
}
