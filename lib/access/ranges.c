#include "access/ranges.h"

#include <string.h>

#include <yoke/sizes.h>

#include "access/cover.h"

typedef struct extremes {
    uint64_t least, greatest;
} extremes;

static const extremes NO_VALUES = {UINT64_MAX, 0};

enum {
    LANES = 16 /* at -O2, gcc vectorises only a loop of known length */
};

/* A wrapped array may lie at any address. */
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define DEFINE_SCAN(name, Type)                                                                              \
    static extremes name(const char *bytes, size_t count, extremes found)                                    \
    {                                                                                                        \
        Type least = (Type)-1, greatest = 0, values[LANES];                                                  \
        size_t i = 0;                                                                                        \
        for (; i + LANES <= count; i += LANES) {                                                             \
            memcpy(values, bytes + i * sizeof(Type), sizeof values);                                         \
            for (size_t lane = 0; lane < LANES; lane++) {                                                    \
                least = values[lane] < least ? values[lane] : least;                                         \
                greatest = values[lane] > greatest ? values[lane] : greatest;                                \
            }                                                                                                \
        }                                                                                                    \
        for (; i < count; i++) {                                                                             \
            memcpy(values, bytes + i * sizeof(Type), sizeof(Type));                                          \
            least = values[0] < least ? values[0] : least;                                                   \
            greatest = values[0] > greatest ? values[0] : greatest;                                          \
        }                                                                                                    \
        return (extremes){yk_min(found.least, least), yk_max(found.greatest, greatest)};                     \
    }
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_SCAN(scan_8, uint8_t)
DEFINE_SCAN(scan_16, uint16_t)
DEFINE_SCAN(scan_32, uint32_t)
DEFINE_SCAN(scan_64, uint64_t)

static extremes (*const scans[])(const char *, size_t, extremes) = {scan_8, scan_16, scan_32, scan_64};

/* Indices that are one field of a struct lie between other fields, which would spoil the bounds. */
static void leave_out_gaps(const yk_pattern *elements, yk_stripes *set)
{
    int64_t step = elements->step;
    if (elements->repeats > 1 || step <= (int64_t)elements->length)
        return;
    set->stride = (size_t)step;
    set->length = elements->length;
    set->phase = (size_t)((elements->base % step + step) % step);
}

yk_stripes yk_index_elements(const yk_index_source *source, const yk_index_buffer *buffer, yk_span items)
{
    yk_stripes set = yk_pattern_bytes(&source->elements, items);
    leave_out_gaps(&source->elements, &set);
    if (buffer->reads)
        set.hull = yk_span_overlap(set.hull, yk_footprint_hull(buffer->reads, YK_ANY_MODE, items));
    size_t size = source->size;
    if (yk_span_empty(set.hull))
        return (yk_stripes){0};
    if ((set.stride | set.length | set.phase) % size)
        set = yk_stripes_of(set.hull);
    set.hull.begin = set.hull.begin / size * size;
    set.hull.end = yk_min(yoke_round_up(set.hull.end, size), buffer->size / size * size);
    return set;
}

static extremes find_extremes(const yk_index_source *source, const yk_index_buffer *buffer, yk_span items)
{
    yk_stripes set = yk_index_elements(source, buffer, items);
    extremes found = NO_VALUES;
    YK_FOR_STRIPES (stripe, &set)
        found = scans[__builtin_ctzll(source->size)](buffer->bytes + stripe.begin,
                                                     yk_span_size(stripe) / source->size, found);
    return found;
}

static uint64_t element_at(const yk_index_buffer *buffer, size_t offset, size_t size)
{
    return scans[__builtin_ctzll(size)](buffer->bytes + offset, 1, NO_VALUES).greatest;
}

static bool is_in_order(const yk_index_source *source, const yk_index_buffer *buffer, yk_span items)
{
    size_t size = source->size;
    yk_stripes set = yk_index_elements(source, buffer, items);
    YK_FOR_STRIPES (stripe, &set)
        for (size_t at = stripe.begin; at < stripe.end && at + source->gap + size <= buffer->size; at += size)
            if (element_at(buffer, at, size) > element_at(buffer, at + source->gap, size))
                return false;
    return true;
}

yk_span yk_index_range(const yk_index_bounds *bounds, const yk_index_buffer *buffers, yk_span items)
{
    int64_t begin = bounds->begin;
    int64_t end = bounds->end;
    for (size_t i = 0; i < bounds->count; i++) {
        const yk_index_source *source = &bounds->sources[i];
        extremes found = find_extremes(source, &buffers[i], items);
        /* A value that is never loaded may be taken for any. */
        found.least = yk_min(found.least, bounds->largest);
        if (found.greatest > bounds->largest || (source->gap && !is_in_order(source, &buffers[i], items)))
            return (yk_span){0, SIZE_MAX};
        begin += source->begin_scale * (int64_t)found.least;
        end += source->end_scale * (int64_t)found.greatest;
    }
    if (end <= begin || end <= 0)
        return (yk_span){0};
    return (yk_span){begin > 0 ? (size_t)begin : 0, (size_t)end};
}

void yk_pattern_set_ranges(yk_pattern *pattern, yk_span items, size_t unit_items, yk_span *ranges)
{
    size_t units = yoke_divide_up(yk_span_size(items), unit_items);
    size_t longest = 0;
    for (size_t i = units; i < 2 * units; i++)
        longest = yk_max(longest, yk_span_size(ranges[i]));
    for (size_t i = units - 1; i > 0; i--)
        ranges[i] = yk_span_hull(ranges[2 * i], ranges[2 * i + 1]);
    *pattern = (yk_pattern){.modes = pattern->modes & YK_ANY_MODE,
                            .items = items,
                            .unit_items = unit_items,
                            .step = (int64_t)(yk_span_size(ranges[1]) / units + 1),
                            .length = longest,
                            .ranges = ranges,
                            .bounds = pattern->bounds};
}

static bool writes_meet(const yk_footprint *footprint, yk_span writers, yk_span others)
{
    return yk_spans_meet(yk_footprint_hull(footprint, YK_MAY_WRITE, writers),
                         yk_footprint_hull(footprint, YK_ANY_MODE, others));
}

bool yk_blocks_keep_apart(const yk_footprint *footprint, yk_span items, size_t block)
{
    for (size_t cut = items.begin + block; cut < items.end; cut += block) {
        yk_span front = {items.begin, cut};
        yk_span back = {cut, items.end};
        if (writes_meet(footprint, front, back) || writes_meet(footprint, back, front))
            return false;
    }
    return true;
}
