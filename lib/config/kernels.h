/* Yoke's own keys in a kernel's section. */
#ifndef YK_CONFIG_KERNELS_H
#define YK_CONFIG_KERNELS_H

#include "config/config.h"

typedef struct yk_kernel_keys {
    uint64_t local_size; /* 0 if there is none */
    bool optimize;
    const char *flags;
    json_object *defines; /* may be NULL */
} yk_kernel_keys;

yoke_status yk_kernel_section_check(json_object *section);

/* The keys that hold for a kernel, lent by a config that has been checked. */
yk_kernel_keys yk_kernel_keys_find(const yoke_config *config, const yoke_section *section);

/* Checked DEFINES as "#define" lines, for the caller to free. */
yoke_status yk_defines_text(json_object *defines, char **out);

#endif
