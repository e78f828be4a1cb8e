/* Printing the machine's report. The raw and JSON layouts are clinfo's, so that scripts take either. */
#include <stdlib.h>
#include <string.h>

#include "info.h"

enum {
    VALUE_COLUMN = 26,
    LINE_WIDTH = 100,
    RAW_NAME_WIDTH = 46
};

typedef struct listing {
    const info_options *options;
    const yoke_report *report;
    size_t first_platform, end_platform;
    size_t shown; /* properties */
} listing;

static size_t first_device(const listing *self)
{
    return self->options->one_device ? self->options->device : 0;
}

static size_t end_device(const listing *self, size_t platform)
{
    return self->options->one_device ? self->options->device + 1
                                     : yoke_report_device_count(self->report, platform);
}

static bool wanted(listing *self, const yoke_property *property)
{
    const info_options *options = self->options;
    bool is_name = !strcmp(property->name, "CL_PLATFORM_NAME") || !strcmp(property->name, "CL_DEVICE_NAME");
    bool is_wanted =
        options->property ? strstr(property->name, options->property) != NULL : !options->list || is_name;
    self->shown += is_wanted;
    return is_wanted;
}

/* The first property is the name. */
static const char *name_of(yoke_properties properties)
{
    return properties.items[0].text;
}

static void print_names(const listing *self, size_t platform)
{
    bool raw = self->options->raw;
    printf("%s%zu: %s\n", raw ? "" : "Platform #", platform,
           name_of(yoke_report_platform(self->report, platform)));
    for (size_t i = first_device(self), end = end_device(self, platform); i < end; i++) {
        const char *name = name_of(yoke_report_device(self->report, platform, i));
        if (raw)
            printf("%zu.%zu: %s\n", platform, i, name);
        else
            printf(" %c-- Device #%zu: %s\n", i + 1 < end ? '+' : '`', i, name);
    }
}

static void print_wrapped(const char *text)
{
    size_t column = VALUE_COLUMN;
    for (text += strspn(text, " "); *text; text += strspn(text, " ")) {
        size_t length = strcspn(text, " ");
        if (column > VALUE_COLUMN && column + 1 + length > LINE_WIDTH) {
            printf("\n%*s", VALUE_COLUMN, "");
            column = VALUE_COLUMN;
        }
        column += (size_t)printf("%s%.*s", column > VALUE_COLUMN ? " " : "", (int)length, text);
        text += length;
    }
    putchar('\n');
}

static void print_labelled(yoke_properties properties, int indent)
{
    for (size_t i = 1; i < properties.count; i++) {
        if (!properties.items[i].label)
            continue;
        printf("%*s%-*s", indent, "", VALUE_COLUMN - indent, properties.items[i].label);
        print_wrapped(properties.items[i].text);
    }
}

static void print_summary(const listing *self, size_t platform)
{
    yoke_properties own = yoke_report_platform(self->report, platform);
    printf("%sPlatform %zu: %s\n", platform > self->first_platform ? "\n" : "", platform, name_of(own));
    print_labelled(own, 2);
    if (end_device(self, platform) == 0)
        puts("  No devices");
    for (size_t i = first_device(self); i < end_device(self, platform); i++) {
        yoke_properties device = yoke_report_device(self->report, platform, i);
        printf("\n  Device %zu:%zu: %s\n", platform, i, name_of(device));
        print_labelled(device, 4);
    }
}

/* Such as "[POCL/0]", padded; SIZE_MAX stands for the platform itself. */
static void print_tag(const listing *self, size_t platform, size_t device)
{
    const yoke_property *suffix =
        yoke_properties_find(yoke_report_platform(self->report, platform), "CL_PLATFORM_ICD_SUFFIX_KHR");
    int width = suffix && !suffix->failed ? printf("[%s/", suffix->raw) : printf("[P%zu/", platform);
    width += device == SIZE_MAX ? printf("*]") : printf("%zu]", device);
    printf("%*s", width < 10 ? 10 - width : 1, "");
}

static void print_raw_line(const yoke_property *property)
{
    printf("  %-*s  %s\n", RAW_NAME_WIDTH, property->name, property->raw);
}

static void print_raw_platforms(listing *self)
{
    bool everything = !self->options->property;
    if (everything)
        printf("%-*s    %zu\n", RAW_NAME_WIDTH, "#PLATFORMS", self->end_platform - self->first_platform);
    for (size_t platform = self->first_platform; platform < self->end_platform; platform++) {
        yoke_properties own = yoke_report_platform(self->report, platform);
        for (size_t i = 0; i < own.count; i++)
            if (wanted(self, &own.items[i]))
                print_raw_line(&own.items[i]);
        if (everything)
            putchar('\n');
    }
}

static void print_raw_devices(listing *self, size_t platform)
{
    bool everything = !self->options->property;
    if (everything) {
        print_tag(self, platform, SIZE_MAX);
        print_raw_line(yoke_report_platform(self->report, platform).items);
        print_tag(self, platform, SIZE_MAX);
        printf("%-*s    %zu\n", RAW_NAME_WIDTH, "#DEVICES", yoke_report_device_count(self->report, platform));
    }
    for (size_t device = first_device(self); device < end_device(self, platform); device++) {
        yoke_properties properties = yoke_report_device(self->report, platform, device);
        for (size_t i = 0; i < properties.count; i++) {
            if (!wanted(self, &properties.items[i]))
                continue;
            print_tag(self, platform, device);
            print_raw_line(&properties.items[i]);
        }
        if (everything)
            putchar('\n');
    }
}

static void print_json_object(listing *self, yoke_properties properties, int indent, bool first)
{
    const char *separator = "";
    printf("%s\n%*s{", first ? "" : ",", indent, "");
    for (size_t i = 0; i < properties.count; i++) {
        if (!wanted(self, &properties.items[i]))
            continue;
        printf("%s\n%*s  \"%s\": %s", separator, indent, "", properties.items[i].name,
               properties.items[i].json);
        separator = ",";
    }
    printf("\n%*s}", indent, "");
}

static void print_json(listing *self)
{
    fputs("{\n  \"platforms\": [", stdout);
    for (size_t platform = self->first_platform; platform < self->end_platform; platform++)
        print_json_object(self, yoke_report_platform(self->report, platform), 4,
                          platform == self->first_platform);
    fputs("\n  ],\n  \"devices\": [", stdout);
    for (size_t platform = self->first_platform; platform < self->end_platform; platform++) {
        printf("%s\n    {\"online\": [", platform == self->first_platform ? "" : ",");
        for (size_t i = first_device(self); i < end_device(self, platform); i++)
            print_json_object(self, yoke_report_device(self->report, platform, i), 6,
                              i == first_device(self));
        fputs("\n    ]}", stdout);
    }
    puts("\n  ]\n}");
}

static void print_listing(listing *self)
{
    const info_options *options = self->options;
    if (options->json) {
        print_json(self);
        return;
    }
    bool raw_lines = options->property || (options->raw && !options->list);
    if (raw_lines)
        print_raw_platforms(self);
    for (size_t platform = self->first_platform; platform < self->end_platform; platform++) {
        if (raw_lines)
            print_raw_devices(self, platform);
        else if (options->list)
            print_names(self, platform);
        else
            print_summary(self, platform);
    }
}

static int list_report(const info_options *options, const yoke_report *report)
{
    listing self = {.options = options, .report = report, .end_platform = yoke_report_platform_count(report)};
    if (options->one_device) {
        if (options->device >= yoke_report_device_count(report, options->platform)) {
            fprintf(stderr, "yoke-info: there is no device %zu:%zu; yoke-info -l lists them\n",
                    options->platform, options->device);
            return EXIT_FAILURE;
        }
        self.first_platform = options->platform;
        self.end_platform = options->platform + 1;
    }
    print_listing(&self);
    if (options->property && self.shown == 0) {
        fprintf(stderr, "yoke-info: no property's name contains %s\n", options->property);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}

int info_list(const info_options *options)
{
    yoke_report *report = NULL;
    if (yoke_report_create(&report) != YOKE_OK)
        return info_fail();
    int status = list_report(options, report);
    yoke_report_destroy(report);
    return status;
}
