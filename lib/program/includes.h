/* Replacing #include lines by the files that they name. */
#ifndef YK_PROGRAM_INCLUDES_H
#define YK_PROGRAM_INCLUDES_H

#include "program/source.h"

/* The most bytes of one file, and of a source with all that it includes. */
enum {
    YK_MAX_SOURCE_BYTES = 64 << 20
};

/* Start from {.search = source}. Free `text` and `hints`. */
typedef struct yk_expansion {
    const yk_source *search; /* only its folders and home are read */
    yk_text text, hints;
    unsigned mentions;
} yk_expansion;

/* Appends `text`, which build logs will call `name`. */
yoke_status yk_expand(yk_expansion *expansion, const char *text, const char *name);

/* A text file's contents, for the caller to free. */
yoke_status yk_read_source_file(const char *path, char **out);

#endif
