/* A run's footprints as the values in its index buffers bound them. */
#ifndef YK_RUN_BOUNDS_H
#define YK_RUN_BOUNDS_H

#include "balance/load.h"
#include "base/cache.h"
#include "run/indirect.h"

typedef struct yk_bounded_use {
    size_t use;
    yk_footprint footprint;
    yk_pattern patterns[YK_MOST_PATTERNS];
} yk_bounded_use;

/* It never changes once it is made, so runs share it. */
typedef struct yk_bounds {
    atomic_size_t references;
    double lacks_seconds; /* what it would take to read the indices that were too dear; else 0 */
    yk_load *load;        /* NULL if the items are alike */
    yk_span *tables[YK_MOST_INDIRECTIONS];
    size_t count;
    yk_bounded_use uses[];
} yk_bounds;

/* Reads the indices, and so waits for what writes them. What is not needed is read only while `seconds`
 * lasts, from which its cost is taken. Call it under the manager's lock. */
yoke_status yk_bounds_create(const yk_request *request, const yk_indirections *wanted, double *seconds,
                             yk_bounds **out);

void yk_bounds_retain(yk_bounds *bounds);
void yk_bounds_release(yk_bounds *bounds); /* takes NULL */

#endif
