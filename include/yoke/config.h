/* Configs choose devices and tune kernels; docs/config.md lists the keys. Any number of threads may read a
 * config while none changes it. */
#ifndef YOKE_CONFIG_H
#define YOKE_CONFIG_H

#include <stdio.h>

#include <yoke/status.h>
#include <yoke/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A place in a config: PLATFORMS > platform > DEVICES > device > KERNELS > kernel. The first NULL ends the
 * path. A NULL section is the top level. */
typedef struct yoke_section {
    const char *platform;
    const char *device;
    const char *kernel;
} yoke_section;

/* An empty config, which selects all devices. */
yoke_status yoke_config_create(yoke_config **out);

/* Read and check a config of at most 4 MiB, nested at most 32 deep. They need no device.
 * YOKE_ERROR_CONFIG names the line or key that is wrong, and YOKE_ERROR_FILE a file that cannot be read. */
yoke_status yoke_config_load(const char *path, yoke_config **out);
yoke_status yoke_config_parse(const char *text, size_t size, yoke_config **out);

void yoke_config_destroy(yoke_config *config);

/* Check the config and write it as plain JSON, without the comments that it was read with. Saving replaces
 * the file in one step, so a failure leaves the old one. YOKE_ERROR_CONFIG for a wrong key or value, and
 * YOKE_ERROR_FILE if it cannot be written. */
yoke_status yoke_config_save(const yoke_config *config, const char *path);
yoke_status yoke_config_print(const yoke_config *config, FILE *stream);

/* Setters make the section if it is missing. Keys and values are checked when the config is saved, printed
 * or given to a manager. */
yoke_status yoke_config_add_section(yoke_config *config, const yoke_section *section);
yoke_status yoke_config_set_bool(yoke_config *config, const yoke_section *section, const char *key,
                                 bool value);
yoke_status yoke_config_set_int(yoke_config *config, const yoke_section *section, const char *key,
                                int64_t value);
yoke_status yoke_config_set_double(yoke_config *config, const yoke_section *section, const char *key,
                                   double value);
yoke_status yoke_config_set_string(yoke_config *config, const yoke_section *section, const char *key,
                                   const char *value);

/* Sets a list or an object, such as DEFINES, from its JSON text. */
yoke_status yoke_config_set_json(yoke_config *config, const yoke_section *section, const char *key,
                                 const char *json);

/* Removes a key, or with a NULL `key` the section itself. What is not there is no error. */
yoke_status yoke_config_remove(yoke_config *config, const yoke_section *section, const char *key);

/* Getters match the section's names against the config's patterns. A key that a kernel's section lacks is
 * taken from the top level. A missing key gives `fallback`; a value of another type is an error, and `out`
 * is `fallback` then too. A string is lent until the config changes. */
yoke_status yoke_config_get_bool(const yoke_config *config, const yoke_section *section, const char *key,
                                 bool fallback, bool *out);
yoke_status yoke_config_get_int(const yoke_config *config, const yoke_section *section, const char *key,
                                int64_t fallback, int64_t *out);
yoke_status yoke_config_get_double(const yoke_config *config, const yoke_section *section, const char *key,
                                   double fallback, double *out);
yoke_status yoke_config_get_string(const yoke_config *config, const yoke_section *section, const char *key,
                                   const char *fallback, const char **out);

/* The log callback of managers made from this config. It also receives what is logged while they start. */
void yoke_config_set_log(yoke_config *config, yoke_log_callback callback, void *context);

/* For `parts` processes that share a machine: a manager made from this config takes only its part of the
 * selected devices and sub-devices, and opens no others. They are dealt out in turn, CPUs last; with fewer
 * devices than parts, each part gets one. Like the log callback, this is not saved. */
yoke_status yoke_config_set_part(yoke_config *config, size_t part, size_t parts);

#ifdef __cplusplus
}
#endif

#endif
