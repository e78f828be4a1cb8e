#include "program/module.h"

#include <stdlib.h>
#include <string.h>

#include "program/compile.h"
#include "program/expansion.h"
#include "program/mentions.h"
#include "program/unit.h"

/* Builds on several devices at once. */
typedef struct building {
    yk_module *module;
    size_t count;
    const yoke_device *devices[YK_MAX_DEVICES];
} building;

static yoke_status prepare_unit(yk_module *module, const yoke_device *device)
{
    yk_unit *unit = &module->units[device->index];
    yoke_status status = yk_kernel_settings_get(device, module->kernel, &unit->settings);
    if (status != YOKE_OK)
        return status;
    if (!module->is_users) /* the user's flags and macros would change what Yoke's own kernels compute */
        unit->settings.options[0] = unit->settings.defines[0] = '\0';
    unit->mentions = YK_MENTIONS_UNSEEN;
    unit->key = yk_key_add_text(device->identity, unit->settings.options);
    unit->key = yk_key_add_text(unit->key, unit->settings.defines);
    return YOKE_OK;
}

static void build_task(void *context, size_t index)
{
    const building *work = context;
    const yoke_device *device = work->devices[index];
    yk_unit *unit = &work->module->units[device->index];
    const char *failure = yoke_device_failure(device);
    if (failure && yk_working_devices(device->manager)) /* with no other left, it is the last resort */
        unit->outcome = yk_fail(YOKE_ERROR_NO_DEVICE, "%s is out of service: %s", device->name, failure);
    else
        unit->outcome = yk_unit_build(work->module, device);
    if (unit->outcome == YOKE_OK)
        return;
    unit->failure = strdup(yoke_last_error());
    if (!unit->failure)
        unit->outcome = YOKE_ERROR_MEMORY;
}

/* Of identical devices one builds first, and the others find its binary in a cache. PoCL's need one each. */
static void build_everywhere(yk_module *module)
{
    const yoke_manager *manager = module->manager;
    building work = {.module = module};
    for (int twins = 0; twins <= 1; twins++) {
        work.count = 0;
        for (size_t i = 0; i < manager->device_count; i++)
            if ((yk_unit_has_earlier_twin(module, i) && !manager->devices[i].traits.pocl) == twins)
                work.devices[work.count++] = &manager->devices[i];
        if (work.count)
            yk_parallel(manager->threads, work.count, build_task, &work);
    }
}

/* The most powerful device that has not failed, or NULL. */
static const yoke_device *best_device(const yk_module *module)
{
    const yoke_device *best = NULL;
    for (size_t i = 0; i < module->manager->device_count; i++) {
        const yoke_device *device = &module->manager->devices[i];
        if (module->units[i].outcome == YOKE_OK && (!best || device->traits.power > best->traits.power))
            best = device;
    }
    return best;
}

static const yoke_device *build_on_one(yk_module *module, const yoke_device *first)
{
    for (const yoke_device *device = first ? first : best_device(module); device;
         device = best_device(module)) {
        build_task(&(building){.module = module, .devices = {device}}, 0);
        yoke_status outcome = module->units[device->index].outcome;
        if (outcome == YOKE_OK || outcome == YOKE_ERROR_MEMORY)
            return device;
    }
    return NULL;
}

/* A device without fp64 may fail for that alone, and Oclgrind's log does not follow #line. */
int yk_failure_rank(const yoke_device *device, yoke_status status)
{
    if (status == YOKE_ERROR_NO_DEVICE)
        return 0;
    return 1 + 2 * device->traits.fp64 + !device->traits.serial;
}

static yoke_status choose_model(yk_module *module, const yoke_device *built)
{
    int best_rank = -1;
    for (size_t i = 0; i < module->manager->device_count; i++) {
        const yk_unit *unit = &module->units[i];
        if (unit->outcome == YOKE_ERROR_MEMORY)
            return unit->failure ? yk_fail(YOKE_ERROR_MEMORY, "%s", unit->failure) : yk_fail_memory();
        int rank = yk_failure_rank(&module->manager->devices[i], unit->outcome);
        if (rank > best_rank) {
            best_rank = rank;
            module->model = unit;
        }
    }
    if (!built)
        return yk_fail(module->model->outcome, "%s", module->model->failure);
    module->model = &module->units[built->index];
    return YOKE_OK;
}

static yoke_status fill_in(yk_module *module, const yk_module_request *asked)
{
    const yoke_manager *manager = module->manager;
    module->kernel = asked->kernel ? strdup(asked->kernel) : NULL;
    if (asked->kernel && !module->kernel)
        return yk_fail_memory();
    yoke_status status = module->is_users
                             ? yk_source_read(asked->text, asked->path, asked->options, &module->source)
                             : yk_source_read_own(asked->text, asked->options, &module->source);
    for (size_t i = 0; status == YOKE_OK && i < manager->device_count; i++)
        status = prepare_unit(module, &manager->devices[i]);
    if (status != YOKE_OK)
        return status;
    if (!module->is_users)
        return choose_model(module, build_on_one(module, asked->first));
    build_everywhere(module);
    status = choose_model(module, best_device(module));
    for (size_t i = 0; status == YOKE_OK && i < manager->device_count; i++)
        if (module->units[i].first.program)
            status = yk_unit_measure(module, &manager->devices[i]);
    return status;
}

yoke_status yk_module_make(yoke_manager *manager, const yk_module_request *asked, yk_module **out)
{
    *out = NULL;
    yoke_status status = yk_check_not_forked();
    if (status != YOKE_OK)
        return status;
    yk_module *module = calloc(1, sizeof *module + manager->device_count * sizeof *module->units);
    if (!module)
        return yk_fail_memory();
    module->manager = manager;
    atomic_init(&module->references, 1);
    module->is_users = asked->is_users;
    module->model = module->units;
    if (module->is_users)
        yk_manager_retain(manager);
    *out = module;
    return fill_in(module, asked);
}

yoke_status yk_module_create(yoke_manager *manager, const char *source, const char *options, yk_module **out)
{
    return yk_module_make(manager, &(yk_module_request){.text = source, .options = options, .is_users = true},
                          out);
}

void yk_module_release(yk_module *module)
{
    /* In a forked child the driver cannot be called, so nothing is released. */
    if (!module || yk_check_not_forked() != YOKE_OK || atomic_fetch_sub(&module->references, 1) > 1)
        return;
    yoke_manager *manager = module->manager;
    bool holds_manager = module->is_users;
    for (size_t i = 0; i < manager->device_count; i++)
        yk_unit_free(&manager->devices[i], &module->units[i]);
    yk_source_free(&module->source);
    free(module->kernel);
    free(module);
    if (holds_manager)
        yk_manager_release(manager);
}

const char *yk_module_log(const yk_module *module)
{
    if (module->model->first.log)
        return module->model->first.log;
    return module->model->failure ? module->model->failure : "";
}

const yk_catalogue *yk_module_catalogue(const yk_module *module)
{
    return &module->model->first.catalogue;
}

bool yk_module_has_bad_options(const yk_module *module)
{
    return module->model->failure && strstr(module->model->failure, YK_BAD_OPTIONS);
}
