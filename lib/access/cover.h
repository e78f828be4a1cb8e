/* From bytes back to items: how many fit in a given span. It asks a footprint only for hulls, so it serves
 * every form. */
#ifndef YK_ACCESS_COVER_H
#define YK_ACCESS_COVER_H

#include "access/footprint.h"

#define YK_ANY_MODE (YK_MAY_READ | YK_MAY_WRITE)

/* The longest start of `items` that touches only `bytes`: all of them, or a multiple of `block`. */
yk_span yk_cover_prefix(const yk_footprint *footprint, yk_span items, size_t block, yk_span bytes);

/* The same for their end, which starts a multiple of `block` after the first. */
yk_span yk_cover_suffix(const yk_footprint *footprint, yk_span items, size_t block, yk_span bytes);

/* The longest start of `items`, likewise, whose bytes lie within some span of `size`. */
yk_span yk_cover_size(const yk_footprint *footprint, yk_span items, size_t block, size_t size);

/* The hull of n consecutive items is about margin + n * per_item bytes; if they are indexed, on average. */
typedef struct yk_extent {
    double margin, per_item;
} yk_extent;

yk_extent yk_extent_of(const yk_footprint *footprint, yk_span items, size_t block);

#endif
