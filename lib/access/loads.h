/* The loaded values that an offset is made of. */
#ifndef YK_ACCESS_LOADS_H
#define YK_ACCESS_LOADS_H

#include "access/derive.h"

/* Those executions of an access in which a condition holds, or does not. */
typedef struct yk_case {
    uint32_t condition;
    bool holds;
} yk_case;

#define YK_EVERY_CASE ((yk_case){0, true})

typedef struct yk_loads {
    size_t count;
    uint32_t nodes[YK_INDEX_SOURCES];
    uint32_t choice; /* a condition that picks a loaded value, as in i ? ends[i - 1] : 0; or 0 */
} yk_loads;

/* False if there are none, or too many. */
bool yk_find_loads(const yk_kernel_summary *kernel, const yk_access *access, yk_case within, yk_loads *out);

/* Whether every item that makes the access also makes the load. */
bool yk_is_surely_loaded(const yk_kernel_summary *kernel, const yk_access *access, uint32_t load);

#endif
