/* A config, checked and turned into plain data. Rules borrow from their config, which must not change. */
#ifndef YK_CONFIG_RULES_H
#define YK_CONFIG_RULES_H

#include "config/config.h"
#include "config/machine.h"

#define YK_UNSET UINT64_MAX

enum {
    YK_MAX_PARTS = 62
};

typedef struct yk_device_rule {
    const char *platform, *name; /* the keys as written */
    uint64_t count, select;      /* or YK_UNSET */

    /* Conditions. The JSON values are NULL, a string or a list of strings. */
    unsigned kinds;
    bool needs_fp64;
    uint64_t min_memory;
    json_object *uuids, *pci_addresses, *extensions;

    double weight;                      /* negative if there is none */
    uint64_t memory_budget, free_cores; /* or YK_UNSET */
    json_object *parts;                 /* SUB_DEVICES: NULL, a count, or a list of compute units */
    bool in_place;
} yk_device_rule;

typedef struct yk_platform_rule {
    const char *name;
    bool context_per_device;
    yk_device_rule *devices; /* a missing DEVICES gives one rule, "*" */
    size_t device_count;
} yk_platform_rule;

typedef struct yk_rules {
    yk_platform_rule *platforms; /* a missing PLATFORMS gives one rule, "*" */
    size_t platform_count;

    const char *platform; /* PLATFORM, or NULL */
    unsigned kinds;
    uint64_t max_devices, specific_device; /* or YK_UNSET */
    bool allow_duplicates, context_per_device;

    bool verbose, manager_verbose, show_build_log, balancing_verbose;
    unsigned precision_bits; /* 32, 64, or 0 if there is none */
} yk_rules;

/* The rule of a device that no entry names. */
extern const yk_device_rule yk_default_device_rule;

yoke_status yk_rules_create(const yoke_config *config, yk_rules **out);
void yk_rules_destroy(yk_rules *rules);

/* The yk_kind bits that a word such as "gpu" or "CL_DEVICE_TYPE_GPU" stands for; 0 for any other word. */
unsigned yk_kinds_named(const char *word);

#endif
