/* The table of properties that drives every form of a report. */
#ifndef YK_PLATFORM_PROPERTIES_H
#define YK_PLATFORM_PROPERTIES_H

#include <stdbool.h>
#include <stdio.h>

#include <CL/cl.h>

typedef enum yk_value_shape {
    YK_SHAPE_STRING,
    YK_SHAPE_BOOL,
    YK_SHAPE_NUMBER,
    YK_SHAPE_HEX,
    YK_SHAPE_BYTES,
    YK_SHAPE_NUMBERS,
    YK_SHAPE_VERSION,
    YK_SHAPE_VERSIONED_NAMES, /* each name once */
    YK_SHAPE_VERSION_LIST,    /* a name may repeat */
    YK_SHAPE_CHOICE,
    YK_SHAPE_CHOICES,
    YK_SHAPE_FLAGS,
    YK_SHAPE_UUID,
    YK_SHAPE_LUID,
    YK_SHAPE_PCI_ADDRESS
} yk_value_shape;

/* A named value. In OpenCL's name for it, `word` stands between its type's prefix and suffix. */
typedef struct yk_named_value {
    cl_ulong value;
    const char *word;
} yk_named_value;

typedef struct yk_value_type {
    yk_value_shape shape;
    size_t width;                    /* of the value, or of one of its items */
    const char *prefix, *suffix;     /* for a NUMBER, the suffix is its unit */
    const char *json_key;            /* of the list of FLAGS */
    const yk_named_value *constants; /* up to one without a word */
    cl_ulong meaningless;            /* FLAGS that some drivers set, but that say nothing here */
} yk_value_type;

/* A property applies from OpenCL `version` (such as 21) on, or with `extension`; with neither, always. */
typedef struct yk_property_spec {
    const char *name;
    cl_uint id;
    const yk_value_type *type;
    const char *label;
    unsigned version;
    const char *extension;
} yk_property_spec;

/* Each ends with a row without a name. */
extern const yk_property_spec yk_platform_properties[];
extern const yk_property_spec yk_device_properties[];

typedef enum yk_style {
    YK_STYLE_RAW,
    YK_STYLE_TEXT,
    YK_STYLE_JSON,
    YK_STYLE_COUNT
} yk_style;

/* Whether the driver must be asked for the value's size. */
bool yk_size_varies(const yk_value_type *type);

/* Prints a driver's answer, which a NUL follows. False if memory runs out. */
bool yk_render(FILE *stream, yk_style style, const yk_value_type *type, const void *bytes, size_t size);

#endif
