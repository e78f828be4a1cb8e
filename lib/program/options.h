/* A driver's build options, as clang is told of them. */
#ifndef YK_PROGRAM_OPTIONS_H
#define YK_PROGRAM_OPTIONS_H

#include "config/text.h"
#include "program/text.h"

typedef struct yk_options {
    yk_text macros;      /* lines for -D and -U */
    yk_text predefining; /* those by which the driver may define macros of its own */
    yk_name standard;
    bool has_single_constants;
    yk_text doubt; /* empty, or why the driver may compile something else than clang */
} yk_options;

/* Start from {0}, and free `out` also on failure. */
yoke_status yk_options_add(const char *options, yk_options *out);
void yk_options_free(yk_options *options);

#endif
