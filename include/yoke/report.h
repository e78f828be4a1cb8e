/* Reports of what the drivers say about platforms and devices, as yoke-info prints them. A report starts no
 * device and never changes, so threads may share it. All that it returns is lent until it is destroyed. */
#ifndef YOKE_REPORT_H
#define YOKE_REPORT_H

#include <yoke/status.h>
#include <yoke/types.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct yoke_report yoke_report;

typedef struct yoke_property {
    const char *name;  /* "CL_DEVICE_GLOBAL_MEM_SIZE" */
    const char *label; /* "Global memory"; NULL for a detail that a summary leaves out */
    const char *raw;   /* "85017493504", as clinfo --raw spells it */
    const char *text;  /* "79.2 GiB" */
    const char *json;
    bool failed; /* the driver gave no answer; the three values name its error */
} yoke_property;

typedef struct yoke_properties {
    const yoke_property *items;
    size_t count;
} yoke_properties;

/* Reports every platform and device of the machine, selected or not. */
yoke_status yoke_report_create(yoke_report **out);

/* Reports one of a manager's devices, as device 0 of platform 0. */
yoke_status yoke_report_create_for_device(const yoke_device *device, yoke_report **out);

void yoke_report_destroy(yoke_report *report);

/* The bounds of the indices below; 0 for NULL or an index out of range. */
size_t yoke_report_platform_count(const yoke_report *report);
size_t yoke_report_device_count(const yoke_report *report, size_t platform);

/* The properties that apply to it; none for an index out of range. A platform that cannot list its devices
 * has a failed property "clGetDeviceIDs". */
yoke_properties yoke_report_platform(const yoke_report *report, size_t platform);
yoke_properties yoke_report_device(const yoke_report *report, size_t platform, size_t device);

/* NULL if there is none of that name. */
const yoke_property *yoke_properties_find(yoke_properties properties, const char *name);

#ifdef __cplusplus
}
#endif

#endif
