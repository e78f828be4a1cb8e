#include "platform/settings.h"

#include <stdlib.h>
#include <string.h>

#include "config/kernels.h"
#include "platform/manager.h"

yoke_status yk_kernel_settings_get(const yoke_device *device, const char *kernel_name,
                                   yk_kernel_settings *out)
{
    yoke_section section = yoke_device_section(device, kernel_name);
    yk_kernel_keys keys = yk_kernel_keys_find(device->manager->config, &section);
    *out = (yk_kernel_settings){.local_size = (size_t)keys.local_size,
                                .options = strdup(keys.optimize ? keys.flags : "-cl-opt-disable")};
    yoke_status status = out->options ? yk_defines_text(keys.defines, &out->defines) : yk_fail_memory();
    if (status != YOKE_OK)
        yk_kernel_settings_free(out);
    return status;
}

void yk_kernel_settings_free(yk_kernel_settings *settings)
{
    free(settings->options);
    free(settings->defines);
    *settings = (yk_kernel_settings){0};
}
