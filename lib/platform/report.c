#include <yoke/report.h>

#include <stdlib.h>
#include <string.h>

#include "base/cl_error.h"
#include "platform/discover.h"
#include "platform/platform.h"
#include "platform/properties.h"
#include "platform/query.h"

/* The properties of a platform or a device. */
typedef struct sheet {
    yoke_property *items;
    size_t count;
    char *values; /* each item's raw, text and JSON values, one string after another */
} sheet;

typedef struct platform_sheets {
    sheet own;
    sheet *devices;
    size_t device_count;
} platform_sheets;

struct yoke_report {
    platform_sheets *platforms;
    size_t platform_count;
};

static bool add_value(sheet *into, FILE *stream, yoke_property item, const yk_value_type *type,
                      const void *bytes, size_t size)
{
    bool printed = true;
    for (yk_style style = 0; style < YK_STYLE_COUNT; style++)
        printed = printed && yk_render(stream, style, type, bytes, size) && fputc('\0', stream) != EOF;
    into->items[into->count++] = item;
    return printed;
}

static bool add_failure(sheet *into, FILE *stream, const char *name, const char *label, cl_int error)
{
    static const yk_value_type string = {.shape = YK_SHAPE_STRING, .width = 1};
    char text[96];
    snprintf(text, sizeof text, "<error %d: %s>", error, yk_cl_error_name(error));
    yoke_property item = {.name = name, .label = label, .failed = true};
    return add_value(into, stream, item, &string, text, strlen(text));
}

static bool add_property(sheet *into, FILE *stream, yk_query query, const yk_property_spec *spec)
{
    cl_ulong fixed[4] = {0};
    void *varying = NULL;
    size_t size = spec->type->width;
    if (yk_size_varies(spec->type))
        varying = yk_query_bytes(&query, spec->id, &size);
    else
        yk_query_into(&query, spec->id, fixed, size);
    if (query.error != CL_SUCCESS)
        return add_failure(into, stream, spec->name, spec->label, query.error);
    yoke_property item = {.name = spec->name, .label = spec->label};
    bool printed = add_value(into, stream, item, spec->type, varying ? varying : fixed, size);
    free(varying);
    return printed;
}

static bool applies(const yk_property_spec *spec, unsigned version, const char *extensions)
{
    if (spec->extension && extensions && strstr(extensions, spec->extension))
        return true;
    return spec->version ? version >= spec->version : !spec->extension;
}

static bool add_properties(sheet *into, FILE *stream, yk_query query, const yk_property_spec *specs)
{
    yk_query for_version = query, for_extensions = query;
    unsigned version = yk_query_version(&for_version);
    char *extensions =
        yk_query_bytes(&for_extensions, query.device ? CL_DEVICE_EXTENSIONS : CL_PLATFORM_EXTENSIONS, NULL);
    bool printed = true;
    for (const yk_property_spec *spec = specs; spec->name && printed; spec++)
        if (applies(spec, version, extensions))
            printed = add_property(into, stream, query, spec);
    free(extensions);
    return printed;
}

static const char *take_string(const char **next)
{
    const char *string = *next;
    *next += strlen(string) + 1;
    return string;
}

/* `listing` is how the listing of a platform's devices went. */
static yoke_status fill_sheet(sheet *into, yk_query query, cl_int listing)
{
    const yk_property_spec *specs = query.device ? yk_device_properties : yk_platform_properties;
    size_t most = 1, size = 0;
    for (const yk_property_spec *spec = specs; spec->name; spec++)
        most++;
    into->items = calloc(most, sizeof *into->items);
    FILE *stream = into->items ? open_memstream(&into->values, &size) : NULL;
    if (!stream)
        return yk_fail_memory();
    bool printed = add_properties(into, stream, query, specs) &&
                   (listing == CL_SUCCESS || add_failure(into, stream, "clGetDeviceIDs", "Devices", listing));
    if (yk_close_text(stream, &into->values) != YOKE_OK || !printed)
        return yk_fail_memory();
    const char *next = into->values;
    for (yoke_property *item = into->items; item < into->items + into->count; item++) {
        item->raw = take_string(&next);
        item->text = take_string(&next);
        item->json = take_string(&next);
    }
    return YOKE_OK;
}

/* With `only`, it reports just that device. */
static yoke_status fill_platform(platform_sheets *into, cl_platform_id platform, cl_device_id only)
{
    cl_device_id *ids = NULL;
    size_t count = 1;
    cl_int listing = only ? CL_SUCCESS : yk_list_devices(platform, &ids, &count);
    into->devices = calloc(count + 1, sizeof *into->devices);
    into->device_count = into->devices ? count : 0;
    yoke_status status =
        into->devices ? fill_sheet(&into->own, (yk_query){.platform = platform}, listing) : yk_fail_memory();
    for (size_t i = 0; i < into->device_count && status == YOKE_OK; i++)
        status = fill_sheet(&into->devices[i], (yk_query){.device = only ? only : ids[i]}, CL_SUCCESS);
    free((void *)ids);
    return status;
}

static yoke_status fill_report(yoke_report *report, const yoke_device *only)
{
    cl_platform_id *ids = NULL;
    size_t count = 1;
    yoke_status status = only ? YOKE_OK : yk_list_platforms(&ids, &count);
    if (status == YOKE_OK) {
        report->platforms = calloc(count, sizeof *report->platforms);
        report->platform_count = report->platforms ? count : 0;
        status = report->platforms ? YOKE_OK : yk_fail_memory();
    }
    for (size_t i = 0; i < report->platform_count && status == YOKE_OK; i++)
        status = only ? fill_platform(&report->platforms[i], only->platform->id, only->id)
                      : fill_platform(&report->platforms[i], ids[i], NULL);
    free((void *)ids);
    return status;
}

static yoke_status create(const yoke_device *only, yoke_report **out)
{
    yoke_status status = yk_check_not_forked();
    if (status != YOKE_OK)
        return status;
    yoke_report *report = calloc(1, sizeof *report);
    if (!report)
        return yk_fail_memory();
    yk_serial_lock();
    status = fill_report(report, only);
    yk_serial_unlock();
    if (status == YOKE_OK)
        *out = report;
    else
        yoke_report_destroy(report);
    return status;
}

yoke_status yoke_report_create(yoke_report **out)
{
    if (!out)
        return yk_fail_null("out");
    *out = NULL;
    return create(NULL, out);
}

yoke_status yoke_report_create_for_device(const yoke_device *device, yoke_report **out)
{
    if (!out)
        return yk_fail_null("out");
    *out = NULL;
    return device ? create(device, out) : yk_fail_null("device");
}

static void free_sheet(sheet *old)
{
    free(old->items);
    free(old->values);
}

void yoke_report_destroy(yoke_report *report)
{
    if (!report)
        return;
    for (size_t i = 0; i < report->platform_count; i++) {
        platform_sheets *platform = &report->platforms[i];
        for (size_t j = 0; j < platform->device_count; j++)
            free_sheet(&platform->devices[j]);
        free_sheet(&platform->own);
        free(platform->devices);
    }
    free(report->platforms);
    free(report);
}

size_t yoke_report_platform_count(const yoke_report *report)
{
    return report ? report->platform_count : 0;
}

size_t yoke_report_device_count(const yoke_report *report, size_t platform)
{
    return platform < yoke_report_platform_count(report) ? report->platforms[platform].device_count : 0;
}

static yoke_properties lend(const sheet *from)
{
    return (yoke_properties){from->items, from->count};
}

yoke_properties yoke_report_platform(const yoke_report *report, size_t platform)
{
    bool exists = platform < yoke_report_platform_count(report);
    return exists ? lend(&report->platforms[platform].own) : (yoke_properties){0};
}

yoke_properties yoke_report_device(const yoke_report *report, size_t platform, size_t device)
{
    bool exists = device < yoke_report_device_count(report, platform);
    return exists ? lend(&report->platforms[platform].devices[device]) : (yoke_properties){0};
}

const yoke_property *yoke_properties_find(yoke_properties properties, const char *name)
{
    for (size_t i = 0; name && i < properties.count; i++)
        if (strcmp(properties.items[i].name, name) == 0)
            return &properties.items[i];
    return NULL;
}
