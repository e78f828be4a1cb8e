/* A program between compiling and linking is its units: for each, its options and its text, both with their
 * NUL. Linking joins them into one source, since Yoke must read all of a kernel to split it. */
#ifndef YK_ICD_UNITS_H
#define YK_ICD_UNITS_H

#include <CL/cl.h>
#include <yoke/manager.h>

#include "program/text.h"

typedef struct yk_header {
    const char *name, *text;
} yk_header;

typedef struct yk_unit_source {
    const char *text, *options;
    const yk_header *headers;
    size_t header_count;
} yk_unit_source;

/* Adds a unit, in whose text the headers and files replace the #include lines that name them. So a binary or
 * a later link does not depend on what becomes of the files. */
void yk_units_add(const yoke_manager *manager, const yk_unit_source *source, yk_text *units);

/* The text of the first unit. */
const char *yk_units_first_text(const yk_text *units);

/* Appends what to build, and with which options. */
yoke_status yk_units_join(const yoke_manager *manager, const yk_text *units, yk_text *source,
                          yk_text *options);

/* A binary is the units with their kind. The cache of built kernels makes it quick to build. */
void yk_binary_write(const yk_text *units, cl_program_binary_type type, yk_text *binary);

/* False if it is not one, or is damaged. */
bool yk_binary_read(const unsigned char *binary, size_t size, yk_text *units, cl_program_binary_type *type);

#endif
