/* Derived footprints in words. */
#ifndef YK_ACCESS_DESCRIBE_H
#define YK_ACCESS_DESCRIBE_H

#include <stdio.h>

#include "access/derive.h"

/* Such as "blur.cl:12: the index is loaded from memory". */
void yk_describe_reason(const yk_reason *reason, FILE *stream);

/* Some lines on each buffer, and then on the run. `names` has one for each argument. */
void yk_describe_run(const yk_derived *run, const yk_grid *grid, const char *const *names, FILE *stream);

#endif
