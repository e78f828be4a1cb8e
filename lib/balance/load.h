/* Items of unequal cost. The balancer takes items to be alike, so it is given positions instead: as many as
 * there are items, and over the same span, but spaced by cost. Every function takes NULL for equal items. */
#ifndef YK_BALANCE_LOAD_H
#define YK_BALANCE_LOAD_H

#include "base/span.h"

typedef struct yk_load yk_load;

/* `costs` has one above 0 for each `unit_items` of `items`. NULL if memory runs out. Free it with free(). */
yk_load *yk_load_create(yk_span items, size_t unit_items, const double *costs);

/* Where an item starts. */
size_t yk_position_of(const yk_load *load, size_t item);

/* The start of a unit, or the items' end, that lies nearest to the position. */
size_t yk_item_at(const yk_load *load, size_t position);

static inline size_t yk_load_of(const yk_load *load, yk_span items)
{
    return load ? yk_position_of(load, items.end) - yk_position_of(load, items.begin) : yk_span_size(items);
}

static inline yk_span yk_items_at(const yk_load *load, yk_span positions)
{
    return load ? (yk_span){yk_item_at(load, positions.begin), yk_item_at(load, positions.end)} : positions;
}

#endif
