/* Gathering short stretches that go the same way into few transfers. A transfer for each would be all
 * latency. */
#ifndef YK_MEMORY_COALESCE_H
#define YK_MEMORY_COALESCE_H

#include "memory/place.h"

/* All zero at first. Parts come in ascending order. */
typedef struct yk_coalescer {
    yk_span first;
    yk_span *parts; /* all of them, once there are two */
    size_t count, capacity;
    bool near, regular;
} yk_coalescer;

/* Adds a part if it can travel with the others; else they should be sent first. */
bool yk_coalescer_add(yk_coalescer *gathered, yk_span part);

/* Whether the parts go in one transfer, which is then described. Otherwise each goes alone. */
bool yk_coalescer_select(const yk_coalescer *gathered, yk_selection *out);

static inline yk_span yk_coalescer_part(const yk_coalescer *gathered, size_t index)
{
    return gathered->count == 1 ? gathered->first : gathered->parts[index];
}

#endif
