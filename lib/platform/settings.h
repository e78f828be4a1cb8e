/* What the config says about a kernel on a device. */
#ifndef YK_PLATFORM_SETTINGS_H
#define YK_PLATFORM_SETTINGS_H

#include <yoke/manager.h>

typedef struct yk_kernel_settings {
    size_t local_size; /* LOCAL_SIZE, a preference; 0 if there is none */
    char *options;     /* build options from OPTIMIZATION_FLAGS and ENABLE_OPTIMIZATIONS; may be "" */
    char *defines;     /* DEFINES as whole "#define NAME text\n" lines, to go before the source; may be "" */
} yk_kernel_settings;

/* Any thread may call it at any time. The config was checked when the manager was made, so only memory can
 * run out; `out` is then empty. */
yoke_status yk_kernel_settings_get(const yoke_device *device, const char *kernel_name,
                                   yk_kernel_settings *out);
void yk_kernel_settings_free(yk_kernel_settings *settings);

#endif
