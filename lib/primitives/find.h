/* Searches for the first element within or outside a range. */
#ifndef YK_PRIMITIVES_FIND_H
#define YK_PRIMITIVES_FIND_H

#include "primitives/tiling.h"
#include "primitives/types.h"

typedef struct yk_search {
    yoke_buffer *buffer;
    yoke_type type;
    yk_number low, high; /* both belong to the range; NaN never does */
    int32_t within;      /* 1 or 0 */
} yk_search;

/* Both give the element's number, or YOKE_NOWHERE. */
yoke_status yk_find(yk_call *call, const yk_search *search, size_t *element);
yoke_status yk_find_in_tiles(yk_call *call, const yk_search *search, yk_tiling tiling, yk_span tiles,
                             size_t *element);

#endif
