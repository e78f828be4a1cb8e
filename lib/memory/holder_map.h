/* A set of holders for each byte, stored as stretches of equal bytes. Look-ups and changes take logarithmic
 * time for each stretch that they touch. */
#ifndef YK_MEMORY_HOLDER_MAP_H
#define YK_MEMORY_HOLDER_MAP_H

#include <stdint.h>

#include <yoke/status.h>

#include "base/span.h"

typedef uint64_t yk_holders;

typedef struct yk_stretch {
    yk_span bytes;
    yk_holders holders;
} yk_stretch;

typedef struct yk_holder_map {
    struct yk_holder_node *root, *spares;
    size_t spare_count;
    bool has_had_none; /* some byte has been without holders; until then, none need be looked for */
} yk_holder_map;

/* Every byte from 0 on starts with `holders`. */
yoke_status yk_holder_map_init(yk_holder_map *map, yk_holders holders);
void yk_holder_map_free(yk_holder_map *map);

/* The first stretch of `bytes`; empty if `bytes` is. */
yk_stretch yk_holder_map_first(const yk_holder_map *map, yk_span bytes);

/* The first that has none of `holders`, or an empty one. Stretches that share one of them are passed over in
 * logarithmic time. */
yk_stretch yk_holder_map_first_without(const yk_holder_map *map, yk_span bytes, yk_holders holders);

/* Whether each of the bytes has one of `holders`. */
static inline bool yk_holder_map_all_have(const yk_holder_map *map, yk_span bytes, yk_holders holders)
{
    return yk_span_empty(yk_holder_map_first_without(map, bytes, holders).bytes);
}

/* Visits the stretches of `span` as `it`. The body may change the map. */
#define YK_FOR_STRETCHES(it, map, span)                                                                      \
    for (yk_stretch it = yk_holder_map_first(map, span); !yk_span_empty((it).bytes);                         \
         (it) = yk_holder_map_first(map, (yk_span){(it).bytes.end, (span).end}))

/* Makes sure that the next few changes need no memory. */
yoke_status yk_holder_map_reserve(yk_holder_map *map);

/* holders = (holders & keep) | add. Should memory run out even so, bytes lose holders, and never gain one
 * that they should not have. */
void yk_holder_map_change(yk_holder_map *map, yk_span bytes, yk_holders keep, yk_holders add);

#endif
