/* A set of holders for each row, stored as stretches of equal rows. Look-ups and changes take logarithmic
 * time for each stretch that they touch. */
#ifndef YK_BASE_ROW_MAP_H
#define YK_BASE_ROW_MAP_H

#include <stdint.h>

#include <yoke/status.h>

#include "base/span.h"

typedef uint64_t yk_holders;

typedef struct yk_stretch {
    yk_span rows;
    yk_holders holders;
} yk_stretch;

typedef struct yk_row_map {
    struct yk_row_node *root, *spares;
    size_t spare_count;
} yk_row_map;

/* Every row from 0 on starts with `holders`. */
yoke_status yk_row_map_init(yk_row_map *map, yk_holders holders);
void yk_row_map_free(yk_row_map *map);

/* The first stretch of `rows`; empty if `rows` is. */
yk_stretch yk_row_map_first(const yk_row_map *map, yk_span rows);

/* The first that has none of `holders`, or an empty one. Stretches that share one of them are passed over in
 * logarithmic time. */
yk_stretch yk_row_map_first_without(const yk_row_map *map, yk_span rows, yk_holders holders);

/* Whether each of the rows has one of `holders`. */
static inline bool yk_row_map_all_have(const yk_row_map *map, yk_span rows, yk_holders holders)
{
    return yk_span_empty(yk_row_map_first_without(map, rows, holders).rows);
}

/* Visits the stretches of `span` as `it`. The body may change the map. */
#define YK_FOR_STRETCHES(it, map, span)                                                                      \
    for (yk_stretch it = yk_row_map_first(map, span); !yk_span_empty((it).rows);                             \
         (it) = yk_row_map_first(map, (yk_span){(it).rows.end, (span).end}))

/* Makes sure that the next few changes need no memory. */
yoke_status yk_row_map_reserve(yk_row_map *map);

/* holders = (holders & keep) | add. Should memory run out even so, rows lose holders, and never gain one that
 * they should not have. */
void yk_row_map_change(yk_row_map *map, yk_span rows, yk_holders keep, yk_holders add);

#endif
