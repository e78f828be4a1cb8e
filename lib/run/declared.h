/* Footprints from the arguments' declarations. */
#ifndef YK_RUN_DECLARED_H
#define YK_RUN_DECLARED_H

#include <yoke/run.h>

#include "access/footprint.h"

enum {
    YK_PATTERNS_PER_ARG = 2
};

/* Fails if the declaration is senseless, or if some of `items` have no row by it. */
yoke_status yk_declaration_check(const yoke_arg *arg, yk_span items);

/* Whether all of the `count` arguments that name the buffer of args[0] are trusted. */
bool yk_is_trusted(const yoke_arg *args, size_t count);

/* The footprint in the buffer of args[0], by all of the `count` arguments that name it. Its patterns go to
 * `patterns`. */
void yk_declared_footprint(const yoke_arg *args, size_t count, yk_span items, yk_pattern *patterns,
                           yk_footprint *out);

#endif
