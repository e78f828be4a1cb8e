#include "access/cover.h"

#include <math.h>

#include <yoke/sizes.h>

/* The bytes that items may touch: some of `bytes`, over at most `size`. */
typedef struct room {
    yk_span bytes;
    size_t size;
} room;

static bool lies_within(const yk_footprint *footprint, yk_span items, room given)
{
    yk_span hull = yk_footprint_hull(footprint, YK_ANY_MODE, items);
    return yk_span_empty(hull) || (yk_span_covers(given.bytes, hull) && yk_span_size(hull) <= given.size);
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
                      yk_span items, size_t block, room given)
{
    if (lies_within(footprint, items, given))
        return items;
    size_t fitting = 0;
    size_t too_many = yoke_divide_up(yk_span_size(items), block);
    while (fitting + 1 < too_many) {
        size_t count = fitting + (too_many - fitting) / 2;
        if (lies_within(footprint, blocks(items, block, count), given))
            fitting = count;
        else
            too_many = count;
    }
    return blocks(items, block, fitting);
}

yk_span yk_cover_prefix(const yk_footprint *footprint, yk_span items, size_t block, yk_span bytes)
{
    return bisect(first_blocks, footprint, items, block, (room){bytes, SIZE_MAX});
}

yk_span yk_cover_suffix(const yk_footprint *footprint, yk_span items, size_t block, yk_span bytes)
{
    return bisect(last_blocks, footprint, items, block, (room){bytes, SIZE_MAX});
}

yk_span yk_cover_size(const yk_footprint *footprint, yk_span items, size_t block, size_t size)
{
    return bisect(first_blocks, footprint, items, block, (room){{0, SIZE_MAX}, size});
}

static double hull_size(const yk_footprint *footprint, yk_span items)
{
    return (double)yk_span_size(yk_footprint_hull(footprint, YK_ANY_MODE, items));
}

/* How fast a hull's two ends may move apart. */
static double steepest_growth(const yk_footprint *footprint)
{
    double up = 0;
    double down = 0;
    YK_FOR_PATTERNS (pattern, footprint) {
        double rate = (double)pattern->step / (double)pattern->unit_items;
        up = fmax(up, rate);
        down = fmax(down, -rate);
    }
    return up + down;
}

static yk_span block_around(yk_span items, size_t block, size_t item)
{
    size_t into = yk_min(yk_max(item, items.begin), items.end - 1) - items.begin;
    return first_blocks((yk_span){items.begin + into / block * block, items.end}, block, 1);
}

/* Patterns of different steps lie furthest apart where one of them begins or ends. The buffer's ends may cut
 * the hulls there short, so the middle counts too. */
static double largest_block(const yk_footprint *footprint, yk_span items, size_t block)
{
    double size = hull_size(footprint, block_around(items, block, items.begin + yk_span_size(items) / 2));
    YK_FOR_PATTERNS (pattern, footprint) {
        size = fmax(size, hull_size(footprint, block_around(items, block, pattern->items.begin)));
        size = fmax(size, hull_size(footprint, block_around(items, block, pattern->items.end - 1)));
        if (pattern->ranges)
            size = fmax(size, (double)pattern->length);
    }
    return size;
}

yk_extent yk_extent_of(const yk_footprint *footprint, yk_span items, size_t block)
{
    double block_items = (double)yk_min(block, yk_span_size(items));
    double largest = largest_block(footprint, items, block);
    double per_item = steepest_growth(footprint);
    if (block >= yk_span_size(items))
        per_item = largest / block_items;
    return (yk_extent){fmax(largest - per_item * block_items, 0), per_item};
}
