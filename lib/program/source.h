/* A program's text and options as the user gave them, and where its includes are looked up. */
#ifndef YK_PROGRAM_SOURCE_H
#define YK_PROGRAM_SOURCE_H

#include "program/text.h"

/* A text with its #include lines replaced by the files. Each is read once, so every build and every cache,
 * the driver's too, sees the same text. */
typedef struct yk_expansion {
    char *text;
    char *why_left; /* NULL, or why the text is as given and the driver reads the files itself */
    yk_text files;  /* those that decide it, as far as they are known; see expansion.c */
} yk_expansion;

typedef struct yk_source {
    char *given;            /* after a #line with the name that build logs use */
    char *options;          /* without -I */
    yk_text folders;        /* where includes are looked up: absolute paths, each with its NUL */
    char *home;             /* the folder of the source's file, or NULL */
    yk_expansion expansion; /* it has no text if that depends on the macros of a build */
} yk_source;

/* Takes `text`, or if that is NULL the file at `path`, and expands nothing. `options` may be NULL. Free `out`
 * also on failure. */
yoke_status yk_source_init(const char *text, const char *path, const char *options, yk_source *out);
void yk_source_free(yk_source *source);
void yk_expansion_free(yk_expansion *expansion);

/* A text file's contents, for the caller to free. */
yoke_status yk_read_source_file(const char *path, char **out);

/* Appends the option with which a driver looks in the folder, unless its name cannot be passed. */
void yk_add_folder_option(const char *folder, yk_text *options);

#endif
