/* A machine's devices as plain data, which is all that selection needs to know. */
#ifndef YK_CONFIG_MACHINE_H
#define YK_CONFIG_MACHINE_H

#include "config/text.h"

/* A device has exactly one. */
typedef enum yk_kind {
    YK_KIND_CPU = 1,
    YK_KIND_GPU = 2,
    YK_KIND_ACCELERATOR = 4,
    YK_KIND_OTHER = 8, /* a custom device, or a simulator that claims every type */
    YK_KIND_ANY = 15
} yk_kind;

/* A device, or a platform that has none. */
typedef struct yk_found {
    size_t platform_index, index; /* P:D */
    yk_name platform_name, name;
    bool empty_platform;
    yk_kind kind;
    bool fp64;
    uint64_t memory;
    size_t compute_units;
    char *extensions;
    yk_name uuid, pci_address; /* as yk_uuid and yk_pci_address spell them, or "" */
    yk_name problem;           /* why it cannot be used, or "" */
    void *platform_handle, *handle;
} yk_found;

typedef struct yk_machine {
    yk_found *devices; /* in the order of P:D */
    size_t count;
} yk_machine;

#endif
