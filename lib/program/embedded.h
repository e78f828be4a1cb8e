/* The OpenCL C files of kernels/, which the build puts into the library. */
#ifndef YK_PROGRAM_EMBEDDED_H
#define YK_PROGRAM_EMBEDDED_H

typedef struct yk_embedded_file {
    const char *name; /* as it is included, such as "yoke/real.h" or "yoke/primitives/sort.cl" */
    const char *text;
} yk_embedded_file;

/* Ends with a NULL name. */
extern const yk_embedded_file yk_embedded_files[];

/* The text of the file `name`, or NULL. */
const char *yk_embedded_find(const char *name);

#endif
