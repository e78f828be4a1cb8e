/* Writing and checking configs. */
#include <stdlib.h>

#include <yoke/opencl.h>

#include "info.h"

yoke_manager *info_manager(const info_options *options)
{
    if (options->one_device) {
        char place[48];
        snprintf(place, sizeof place, "%zu:%zu", options->platform, options->device);
        setenv("YOKE_DEVICES", place, 1);
    }
    unsetenv("YOKE_SPLIT"); /* no check splits a run */
    yoke_manager *manager = NULL;
    if (yoke_manager_create_from_config(options->config, &manager) != YOKE_OK)
        info_fail();
    return manager;
}

int info_check_config(const info_options *options)
{
    yoke_manager *manager = info_manager(options);
    if (!manager)
        return EXIT_FAILURE;
    puts(yoke_manager_explain(manager));
    yoke_manager_destroy(manager);
    return EXIT_SUCCESS;
}

static yoke_status add_entry(yoke_config *config, const yoke_device *device)
{
    yoke_section section = {yoke_platform_name(yoke_device_platform(device)), yoke_device_name(device), NULL};
    return yoke_config_set_json(config, &section, "KERNELS", "{}");
}

/* `config` starts empty. */
static yoke_status describe_machine(yoke_config *config)
{
    static const char *const switches[] = {"VERBOSE", "OCL_MANAGER_VERBOSE", "SHOW_BUILD_LOG",
                                           "LOAD_BALANCING_VERBOSE"};
    yoke_manager *manager = NULL;
    yoke_status status = yoke_manager_create_from_config(config, &manager);
    for (size_t i = 0; i < sizeof switches / sizeof *switches && status == YOKE_OK; i++)
        status = yoke_config_set_bool(config, NULL, switches[i], false);
    for (size_t i = 0; i < yoke_manager_device_count(manager) && status == YOKE_OK; i++)
        status = add_entry(config, yoke_manager_device(manager, i));
    yoke_manager_destroy(manager);
    return status;
}

int info_write_config(const info_options *options)
{
    (void)options;
    unsetenv("YOKE_DEVICES");
    unsetenv("YOKE_SPLIT");
    yoke_config *config = NULL;
    yoke_status status = yoke_config_create(&config);
    if (status == YOKE_OK)
        status = describe_machine(config);
    if (status == YOKE_OK)
        status = yoke_config_print(config, stdout);
    yoke_config_destroy(config);
    return status == YOKE_OK ? EXIT_SUCCESS : info_fail();
}
