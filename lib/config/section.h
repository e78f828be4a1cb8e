/* Reading one section of a config into a struct, by a table of its keys. */
#ifndef YK_CONFIG_SECTION_H
#define YK_CONFIG_SECTION_H

#include "config/value.h"

/* A key's reader gets the section's struct plus `offset`. A table ends with a key that has no name. */
typedef struct yk_key_spec {
    const char *name;
    yoke_status (*read)(json_object *value, void *field);
    size_t offset;
    size_t guarded_slips; /* in an open section, an unknown key this near to it is an error */
} yk_key_spec;

/* Readers of a bool, and of a uint64_t that is a count or a size. */
yoke_status yk_read_bool_field(json_object *value, void *field);
yoke_status yk_read_count_field(json_object *value, void *field);
yoke_status yk_read_bytes_field(json_object *value, void *field);

/* A section that is `open` may have other keys too, which are the program's own. */
yoke_status yk_read_section(json_object *object, const yk_key_spec *specs, bool open, void *into);

#endif
