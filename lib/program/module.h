/* A module: one source with its options, built once on each device for all of its kernels. */
#ifndef YK_PROGRAM_MODULE_H
#define YK_PROGRAM_MODULE_H

#include "program/signature.h"

typedef struct yk_module yk_module;

/* Builds on all devices at once, and gives YOKE_ERROR_BUILD if none can. Release `out` also on failure: it
 * then has the log, or is NULL. `options` may be NULL. Any thread may call these at any time. */
yoke_status yk_module_create(yoke_manager *manager, const char *source, const char *options, yk_module **out);

/* Takes NULL. A module lives until its kernels are destroyed too. */
void yk_module_release(yk_module *module);

/* Of the most powerful device that has built it, or else of the one whose failure was returned. */
const char *yk_module_log(const yk_module *module);
const yk_catalogue *yk_module_catalogue(const yk_module *module);

/* Whether it failed because the driver refuses the options. */
bool yk_module_has_bad_options(const yk_module *module);

#endif
