/* The manager holds the selected devices. Any number of threads may share one; their calls take turns.
 * Buffers and kernels keep their manager alive, so objects may be destroyed in any order. */
#ifndef YOKE_MANAGER_H
#define YOKE_MANAGER_H

#include <yoke/config.h>
#include <yoke/status.h>
#include <yoke/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Selects devices by the config file at `config_path`. NULL means $YOKE_CONFIG, else all devices.
 * YOKE_ERROR_FILE if the file cannot be read, YOKE_ERROR_CONFIG if it or a YOKE_* variable is wrong, and
 * YOKE_ERROR_NO_DEVICE if nothing is selected or able to start. */
yoke_status yoke_manager_create(const char *config_path, yoke_manager **out);

/* The same from a config, of which the manager keeps a copy. */
yoke_status yoke_manager_create_from_config(const yoke_config *config, yoke_manager **out);

/* Waits for queued work and gives up the handle. */
void yoke_manager_destroy(yoke_manager *manager);

/* The selected devices, with each sub-device as one: at least 1, and 0 for NULL. */
size_t yoke_manager_device_count(const yoke_manager *manager);

/* Lends a device; NULL if `index` is out of range. */
yoke_device *yoke_manager_device(const yoke_manager *manager, size_t index);

/* Lends the driver's name for it. */
const char *yoke_device_name(const yoke_device *device);

/* Why the device was taken out of service, or NULL while it works. */
const char *yoke_device_failure(const yoke_device *device);

/* Lends text with a line for each device of the machine that says whether it was selected and why, and one
 * for each platform without devices and each config entry that matched nothing. */
const char *yoke_manager_explain(const yoke_manager *manager);

/* Lends the manager's config, for the application's own keys. */
const yoke_config *yoke_manager_config(const yoke_manager *manager);

/* The type of `real` in <yoke/real.h>: INTERNAL_PRECISION from the config, else YOKE_F64. The build option
 * -DYOKE_PRECISION=32 or 64 overrides it for one kernel. */
yoke_type yoke_manager_precision(const yoke_manager *manager);

/* The section that holds the settings of `kernel` on the device; with a NULL kernel, the device's own. */
yoke_section yoke_device_section(const yoke_device *device, const char *kernel);

/* Fixes the split of every later run, as YOKE_SPLIT does: one weight for each device, none negative and not
 * all zero. NULL hands the split back to the balancer. */
yoke_status yoke_manager_set_split(yoke_manager *manager, const double *weights, size_t count);

/* Sends log messages to `callback`; NULL restores the default, stderr. A device's failure always reaches a
 * callback, but is printed on stderr only under VERBOSE. */
void yoke_manager_set_log(yoke_manager *manager, yoke_log_callback callback, void *context);

#ifdef __cplusplus
}
#endif

#endif
