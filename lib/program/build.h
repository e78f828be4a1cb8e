/* One program built for one device, through the binary cache. Any thread may call these at any time. */
#ifndef YK_PROGRAM_BUILD_H
#define YK_PROGRAM_BUILD_H

#include "platform/settings.h"
#include "program/signature.h"
#include "program/source.h"

typedef struct yk_recipe {
    const char *label; /* in the log and the trace */
    const yk_source *source;
    const yk_kernel_settings *settings; /* may be NULL */
    const char *before, *after;         /* generated text around the source; may be NULL */
    const char *instead;                /* of the source's text; may be NULL */
    bool describe;                      /* whether the catalogue is wanted */
    bool driver_includes;               /* the source's gaps are known to be compiled */
} yk_recipe;

typedef struct yk_build {
    cl_program program;
    yk_catalogue catalogue;
    char *log;
    bool driver_includes; /* the driver read files that Yoke has not seen, so the binary is not cached */
} yk_build;

/* Free `out` also on failure: it then has at most the log. */
yoke_status yk_build_create(const yoke_device *device, const yk_recipe *recipe, yk_build *out);
void yk_build_free(const yoke_device *device, yk_build *build);

/* The text and the options that the driver is given, for the caller to free, also on failure. */
yoke_status yk_recipe_input(const yoke_device *device, const yk_recipe *recipe, char **text, char **options);

/* Of all else that decides what the driver makes of them. */
yk_key yk_compiler_key(const yoke_device *device);

/* The yk_mention bits of the source and the settings. */
unsigned yk_recipe_mentions(const yk_recipe *recipe);

#endif
