/* Yoke's environment variables. */
#ifndef YK_CONFIG_ENVIRONMENT_H
#define YK_CONFIG_ENVIRONMENT_H

#include "config/text.h"

/* NULL if it is unset or blank. */
const char *yk_environment(const char *name);

/* False if it is unset. */
yoke_status yk_environment_flag(const char *name, bool *out);

/* Takes the next term, which may be "", off a comma-separated list. `*rest` is NULL after the last. */
bool yk_next_term(const char **rest, yk_name *term);

/* Reads "even", or `count` weights such as "3,1". */
yoke_status yk_split_parse(const char *text, size_t count, double *weights);

/* Fails with `status` unless the weights are finite, none is negative and not all are zero. */
yoke_status yk_split_check(const double *weights, size_t count, yoke_status status);

#endif
