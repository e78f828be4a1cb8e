/* The OpenCL C files of kernels/, which the build puts into the library. */
#ifndef YK_PROGRAM_EMBEDDED_H
#define YK_PROGRAM_EMBEDDED_H

#include <limits.h>

#include "program/text.h"

typedef struct yk_embedded_file {
    const char *name; /* as it is included, such as "yoke/real.h" or "yoke/primitives/sort.cl" */
    const char *text;
} yk_embedded_file;

/* Ends with a NULL name. */
extern const yk_embedded_file yk_embedded_files[];

/* Appends a text of Yoke's own, in which each include of these files starts a line as `#include <`. */
void yk_embedded_expand(const yk_embedded_file *file, yk_text *out);

/* Writes the headers for users to a new temporary folder, for a driver that reads includes itself. What
 * cannot be written is left out, and `folder` is "" if it cannot be made. */
void yk_embedded_write(char folder[PATH_MAX]);
void yk_embedded_remove(const char *folder);

#endif
