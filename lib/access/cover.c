#include "access/cover.h"

#include <math.h>

#include <yoke/sizes.h>

static bool lies_within(const yk_footprint *footprint, yk_span items, yk_span bytes)
{
    yk_span hull = yk_footprint_hull(footprint, YK_ANY_MODE, items);
    return yk_span_empty(hull) || yk_span_covers(bytes, hull);
}

static yk_span first_blocks(yk_span items, size_t block, size_t count)
{
    return (yk_span){items.begin, yk_min(items.begin + count * block, items.end)};
}

static yk_span last_blocks(yk_span items, size_t block, size_t count)
{
    size_t before = yoke_divide_up(yk_span_size(items), block) - count;
    return (yk_span){yk_min(items.begin + before * block, items.end), items.end};
}

static yk_span bisect(yk_span (*blocks)(yk_span, size_t, size_t), const yk_footprint *footprint,
                      yk_span items, size_t block, yk_span bytes)
{
    if (lies_within(footprint, items, bytes))
        return items;
    size_t fitting = 0;
    size_t too_many = yoke_divide_up(yk_span_size(items), block);
    while (fitting + 1 < too_many) {
        size_t count = fitting + (too_many - fitting) / 2;
        if (lies_within(footprint, blocks(items, block, count), bytes))
            fitting = count;
        else
            too_many = count;
    }
    return blocks(items, block, fitting);
}

yk_span yk_cover_prefix(const yk_footprint *footprint, yk_span items, size_t block, yk_span bytes)
{
    return bisect(first_blocks, footprint, items, block, bytes);
}

yk_span yk_cover_suffix(const yk_footprint *footprint, yk_span items, size_t block, yk_span bytes)
{
    return bisect(last_blocks, footprint, items, block, bytes);
}

static double hull_size(const yk_footprint *footprint, yk_span items)
{
    return (double)yk_span_size(yk_footprint_hull(footprint, YK_ANY_MODE, items));
}

/* The buffer's ends cut a hull short, so the rate comes from the middle half. */
yk_extent yk_extent_of(const yk_footprint *footprint, yk_span items, size_t block)
{
    size_t blocks = yoke_divide_up(yk_span_size(items), block);
    yk_span from_quarter = last_blocks(items, block, blocks - blocks / 4);
    yk_span half = first_blocks(from_quarter, block, blocks - blocks / 2);
    yk_span one = first_blocks(last_blocks(items, block, blocks - (blocks - 1) / 2), block, 1);
    double least = hull_size(footprint, one);
    if (yk_span_size(half) <= yk_span_size(one))
        return (yk_extent){0, least / (double)yk_span_size(one)};
    double per_item =
        fmax(hull_size(footprint, half) - least, 0) / (double)(yk_span_size(half) - yk_span_size(one));
    return (yk_extent){fmax(least - per_item * (double)yk_span_size(one), 0), per_item};
}
