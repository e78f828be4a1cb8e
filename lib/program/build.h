/* One program built for one device, through the binary cache. Any thread may call these at any time. */
#ifndef YK_PROGRAM_BUILD_H
#define YK_PROGRAM_BUILD_H

#include "base/cache.h"
#include "platform/settings.h"
#include "program/signature.h"
#include "program/source.h"

typedef struct yk_recipe {
    const char *label; /* in the log and the trace */
    const yk_source *source;
    const yk_expansion *expansion;
    const yk_kernel_settings *settings; /* may be NULL */
    const char *before, *after;         /* generated text around the source; may be NULL */
    const char *instead;                /* of the expansion's text; may be NULL */
    bool describe;                      /* whether the catalogue is wanted */
    bool is_whole_program;              /* it is built for all its kernels, not for one */
} yk_recipe;

typedef struct yk_build {
    cl_program program;
    yk_catalogue catalogue;
    char *log;
} yk_build;

/* Whether the cache has it; `out` is empty if not. */
bool yk_build_load(const yoke_device *device, const yk_recipe *recipe, yk_build *out);

/* Free `out` also on failure: it then has at most the log. */
yoke_status yk_build_compile(const yoke_device *device, const yk_recipe *recipe, yk_build *out);
void yk_build_free(const yoke_device *device, yk_build *build);

/* Appends the lines that the driver gets before the source. */
void yk_recipe_add_prelude(const yoke_device *device, const yk_recipe *recipe, yk_text *text);

/* Appends what every build on the device needs. */
void yk_add_device_options(const yoke_device *device, yk_text *options);

/* Of all else that decides what the driver makes of them. */
yk_key yk_compiler_key(const yoke_device *device);

#endif
