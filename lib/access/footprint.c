#include "access/footprint.h"

yk_pattern yk_pattern_whole(unsigned modes, yk_span items, size_t size)
{
    return (yk_pattern){.modes = modes,
                        .items = items,
                        .unit_items = yk_max(yk_span_size(items), 1),
                        .length = size,
                        .bounds = {0, size}};
}

/* The units that have any of `items`, which lie within the pattern's and are not empty. */
static yk_span units_of(const yk_pattern *pattern, yk_span items)
{
    yk_span counted = {items.begin - pattern->items.begin, items.end - pattern->items.begin};
    if (pattern->unit_items == 1) /* the usual case, which a division would slow */
        return counted;
    if (counted.end <= pattern->unit_items)
        return (yk_span){0, 1};
    return (yk_span){counted.begin / pattern->unit_items, (counted.end - 1) / pattern->unit_items + 1};
}

static yk_span clip(const yk_pattern *pattern, int64_t begin, int64_t end)
{
    yk_span bytes = {begin > 0 ? (size_t)begin : 0, end > 0 ? (size_t)end : 0};
    bytes = yk_span_overlap(bytes, pattern->bounds);
    return yk_span_empty(bytes) ? (yk_span){0} : bytes;
}

static yk_span indexed_hull(const yk_pattern *pattern, yk_span units)
{
    size_t count = units_of(pattern, pattern->items).end;
    yk_span hull = {0};
    for (size_t low = count + units.begin, high = count + units.end; low < high; low /= 2, high /= 2) {
        if (low % 2)
            hull = yk_span_hull(hull, pattern->ranges[low++]);
        if (high % 2)
            hull = yk_span_hull(hull, pattern->ranges[--high]);
    }
    return clip(pattern, (int64_t)hull.begin, (int64_t)hull.end);
}

static yk_stripes repeat(const yk_pattern *pattern, int64_t begin, int64_t end)
{
    int64_t stride = (int64_t)pattern->stride;
    yk_stripes set = yk_stripes_of(clip(pattern, begin, end + (int64_t)(pattern->repeats - 1) * stride));
    if (end - begin >= stride)
        return set;
    set.stride = pattern->stride;
    set.length = (size_t)(end - begin);
    set.phase = (size_t)((begin % stride + stride) % stride);
    return set;
}

yk_stripes yk_pattern_bytes(const yk_pattern *pattern, yk_span items)
{
    items = yk_span_overlap(items, pattern->items);
    if (yk_span_empty(items))
        return (yk_stripes){0};
    yk_span units = units_of(pattern, items);
    if (pattern->ranges)
        return yk_stripes_of(indexed_hull(pattern, units));
    int64_t first = pattern->base + (int64_t)units.begin * pattern->step;
    int64_t last = pattern->base + (int64_t)(units.end - 1) * pattern->step;
    int64_t begin = pattern->step < 0 ? last : first;
    int64_t end = (pattern->step < 0 ? first : last) + (int64_t)pattern->length;
    if (pattern->repeats > 1)
        return repeat(pattern, begin, end);
    return yk_stripes_of(clip(pattern, begin, end));
}

static bool starts_unit(const yk_pattern *pattern, size_t item)
{
    return pattern->unit_items == 1 || item == pattern->items.begin || item == pattern->items.end ||
           (item - pattern->items.begin) % pattern->unit_items == 0;
}

bool yk_pattern_needs_contents(const yk_pattern *pattern, yk_span items)
{
    if (pattern->modes != (YK_MAY_WRITE | YK_MUST_WRITE))
        return true;
    items = yk_span_overlap(items, pattern->items);
    bool has_gaps = pattern->step > (int64_t)pattern->length || -pattern->step > (int64_t)pattern->length;
    return has_gaps || !starts_unit(pattern, items.begin) || !starts_unit(pattern, items.end);
}

unsigned yk_footprint_modes(const yk_footprint *footprint)
{
    unsigned modes = 0;
    YK_FOR_PATTERNS (pattern, footprint)
        modes |= pattern->modes;
    return modes;
}

yk_span yk_footprint_hull(const yk_footprint *footprint, unsigned modes, yk_span items)
{
    yk_span hull = {0};
    YK_FOR_PATTERNS (pattern, footprint)
        if (pattern->modes & modes)
            hull = yk_span_hull(hull, yk_pattern_bytes(pattern, items).hull);
    return hull;
}
