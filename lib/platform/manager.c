#include "platform/manager.h"

#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>

#include "config/environment.h"
#include "platform/exit.h"
#include "platform/start.h"

/* Managers past this many share the last number. */
enum {
    SLOTS = 1024
};

static atomic_bool slots[SLOTS];

static unsigned take_slot(void)
{
    unsigned slot = 0;
    while (slot < SLOTS - 1 && atomic_exchange(&slots[slot], true))
        slot++;
    return slot;
}

static unsigned log_topics(const yk_rules *rules)
{
    return (rules->verbose ? YK_LOG_GENERAL : 0U) | (rules->manager_verbose ? YK_LOG_MANAGER : 0U) |
           (rules->show_build_log ? YK_LOG_BUILD : 0U) | (rules->balancing_verbose ? YK_LOG_BALANCE : 0U);
}

static size_t host_memory(void)
{
    struct sysinfo host;
    return sysinfo(&host) == 0 ? (host.totalram + host.totalswap) * host.mem_unit : SIZE_MAX / 2;
}

/* Everything but the devices. */
static yoke_status prepare(yoke_manager *manager, const yoke_config *config)
{
    yoke_status status =
        config ? yk_config_copy(config, &manager->config) : yoke_config_create(&manager->config);
    if (status == YOKE_OK)
        status = yk_rules_create(manager->config, &manager->rules);
    if (status != YOKE_OK)
        return status;
    manager->cores = yk_core_count();
    manager->host_memory = host_memory();
    manager->logger.topics = log_topics(manager->rules);
    manager->logger.callback = manager->config->log;
    manager->logger.context = manager->config->log_context;
    manager->devices = calloc(YK_MAX_DEVICES, sizeof *manager->devices);
    status = manager->devices ? yk_environment_flag("YOKE_CHECK", &manager->check) : yk_fail_memory();
    if (status == YOKE_OK)
        status = yk_threads_create(&manager->threads);
    if (status == YOKE_OK)
        status = yk_lock_create(&manager->lock);
    return status == YOKE_OK ? yk_trace_open(&manager->trace) : status;
}

/* manager->split holds the config's weights. */
static yoke_status choose_split(yoke_manager *manager)
{
    const char *text = yk_environment("YOKE_SPLIT");
    manager->split_fixed = text != NULL;
    if (text)
        return yk_under_key(yk_split_parse(text, manager->device_count, manager->split), "YOKE_SPLIT");
    for (size_t i = 0; i < manager->device_count; i++)
        manager->split_fixed |= manager->devices[i].rule->weight >= 0;
    yoke_status status = yk_split_check(manager->split, manager->device_count, YOKE_ERROR_CONFIG);
    return yk_under_key(yk_under_key(status, "WEIGHT of the selected devices"), manager->config->origin);
}

static void announce(yoke_manager *manager)
{
    for (size_t i = 0; i < manager->device_count; i++)
        manager->devices[i].trace_id = yk_trace_add_device(manager->trace, manager->devices[i].name);
    yk_log_topic topic = manager->rules->verbose ? YK_LOG_GENERAL : YK_LOG_MANAGER;
    for (const char *line = manager->explanation; *line; line += strspn(line, "\n")) {
        size_t length = strcspn(line, "\n");
        yk_log(&manager->logger, topic, "%.*s", (int)length, line);
        line += length;
    }
}

static void destroy_attachments(yoke_manager *manager)
{
    yk_lock_settle(manager->lock);
    for (yk_attachment *layer = manager->attachments; layer < manager->attachments + YK_LAYER_COUNT;
         layer++) {
        if (layer->state)
            layer->destroy(layer->state);
        layer->state = NULL;
    }
}

/* It takes a manager at any stage of its making. */
static void dismantle(yoke_manager *manager)
{
    yk_exit_forget(manager);
    if (manager->lock && yk_lock_enter(manager->lock) == YOKE_OK) {
        destroy_attachments(manager);
        yk_lock_leave(manager->lock);
        yk_lock_destroy(manager->lock);
    }
    if (manager->threads)
        yk_threads_destroy(manager->threads);
    yk_stop_devices(manager);
    yk_trace_close(manager->trace);
    yk_rules_destroy(manager->rules);
    yoke_config_destroy(manager->config);
    free(manager->explanation);
    free(manager->devices);
    slots[manager->slot] = false;
    free(manager);
}

/* Without `queues` it selects devices. */
static yoke_status create(const yoke_config *config, const cl_command_queue *queues, size_t count,
                          yoke_manager **out)
{
    yoke_status status = yk_check_not_forked();
    if (status != YOKE_OK)
        return status;
    yoke_manager *manager = calloc(1, sizeof *manager);
    if (!manager)
        return yk_fail_memory();
    atomic_init(&manager->references, 1);
    manager->slot = take_slot();
    status = prepare(manager, config);
    if (status == YOKE_OK)
        status = queues ? yk_start_adopted(manager, queues, count) : yk_start_selected(manager);
    if (status == YOKE_OK)
        status = choose_split(manager);
    if (status != YOKE_OK) {
        dismantle(manager);
        return status;
    }
    announce(manager);
    yk_exit_watch(manager);
    *out = manager;
    return YOKE_OK;
}

yoke_status yoke_manager_create(const char *config_path, yoke_manager **out)
{
    if (!out)
        return yk_fail_null("out");
    *out = NULL;
    const char *path = config_path ? config_path : yk_environment("YOKE_CONFIG");
    yoke_config *config = NULL;
    yoke_status status = path ? yoke_config_load(path, &config) : YOKE_OK;
    if (status != YOKE_OK)
        return config_path ? status : yk_fail_within(status, "YOKE_CONFIG");
    status = create(config, NULL, 0, out);
    yoke_config_destroy(config);
    return status;
}

yoke_status yoke_manager_create_from_config(const yoke_config *config, yoke_manager **out)
{
    if (!out)
        return yk_fail_null("out");
    *out = NULL;
    return config ? create(config, NULL, 0, out) : yk_fail_null("config");
}

yoke_status yoke_manager_adopt(const cl_command_queue *queues, size_t count, const yoke_config *config,
                               yoke_manager **out)
{
    if (!out)
        return yk_fail_null("out");
    *out = NULL;
    if (count == 0 || count > YK_MAX_DEVICES)
        return yk_fail(YOKE_ERROR_ARGUMENT, "%s: expected 1 to %d queues, got %zu", __func__, YK_MAX_DEVICES,
                       count);
    return queues ? create(config, queues, count, out) : yk_fail_null("queues");
}

yk_devices yk_working_devices(const yoke_manager *manager)
{
    yk_devices working = 0;
    for (size_t i = 0; i < manager->device_count; i++)
        working |= manager->devices[i].failure ? 0 : (yk_devices)1 << i;
    return working;
}

void yk_manager_retain(yoke_manager *manager)
{
    atomic_fetch_add(&manager->references, 1);
}

/* A forked child has none of the manager's threads, and may not call the driver, so it leaves all as it is.
 */
void yk_manager_release(yoke_manager *manager)
{
    if (atomic_fetch_sub(&manager->references, 1) == 1 && yk_check_not_forked() == YOKE_OK)
        dismantle(manager);
}

void yoke_manager_destroy(yoke_manager *manager)
{
    if (!manager || yk_lock_enter(manager->lock) != YOKE_OK)
        return;
    yk_lock_settle(manager->lock);
    yk_lock_leave(manager->lock);
    yk_manager_release(manager);
}

size_t yoke_manager_device_count(const yoke_manager *manager)
{
    return manager ? manager->device_count : 0;
}

yoke_device *yoke_manager_device(const yoke_manager *manager, size_t index)
{
    return index < yoke_manager_device_count(manager) ? &manager->devices[index] : NULL;
}

size_t yoke_manager_platform_count(const yoke_manager *manager)
{
    return manager ? manager->platform_count : 0;
}

yoke_platform *yoke_manager_platform(const yoke_manager *manager, size_t index)
{
    return index < yoke_manager_platform_count(manager) ? manager->platforms[index] : NULL;
}

const char *yoke_manager_explain(const yoke_manager *manager)
{
    return manager ? manager->explanation : NULL;
}

const yoke_config *yoke_manager_config(const yoke_manager *manager)
{
    return manager ? manager->config : NULL;
}

yoke_type yoke_manager_precision(const yoke_manager *manager)
{
    return manager && manager->rules->precision_bits == 32 ? YOKE_F32 : YOKE_F64;
}

yoke_status yoke_manager_set_split(yoke_manager *manager, const double *weights, size_t count)
{
    if (!manager)
        return yk_fail_null("manager");
    if (weights && count != manager->device_count)
        return yk_fail(YOKE_ERROR_ARGUMENT, "%s: expected one weight for each device, %zu in all, got %zu",
                       __func__, manager->device_count, count);
    if (weights && yk_split_check(weights, count, YOKE_ERROR_ARGUMENT) != YOKE_OK)
        return yk_fail_within(YOKE_ERROR_ARGUMENT, "%s", __func__);
    yoke_status status = yk_lock_enter(manager->lock);
    if (status != YOKE_OK)
        return status;
    manager->split_changes +=
        weights ? !manager->split_fixed || memcmp(manager->split, weights, count * sizeof *weights) != 0
                : manager->split_fixed;
    manager->split_fixed = weights != NULL;
    if (weights)
        memcpy(manager->split, weights, count * sizeof *weights);
    yk_lock_leave(manager->lock);
    return YOKE_OK;
}

void yoke_manager_set_log(yoke_manager *manager, yoke_log_callback callback, void *context)
{
    if (!manager || yk_lock_enter(manager->lock) != YOKE_OK)
        return;
    yk_log_redirect(&manager->logger, callback, context);
    yk_lock_leave(manager->lock);
}
