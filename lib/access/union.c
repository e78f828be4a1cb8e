/* Keeping a buffer's shapes few. Two are joined at once where that costs nothing, and otherwise only when
 * there are too many. */
#include "access/shape.h"

/* Shapes are compared by what a device with this share of the items would hold. */
enum {
    SHARES = 4
};

static bool same_span(yk_span a, yk_span b)
{
    return a.begin == b.begin && a.end == b.end;
}

static bool move_alike(const yk_pattern *a, const yk_pattern *b)
{
    return a->step == b->step && a->unit_items == b->unit_items;
}

bool yk_same_bytes(const yk_pattern *a, const yk_pattern *b)
{
    return a->base == b->base && move_alike(a, b) && a->length == b->length && a->repeats == b->repeats &&
           a->stride == b->stride && same_span(a->items, b->items) && same_span(a->bounds, b->bounds);
}

static double cost_of(const yk_pattern *shape)
{
    double units = (double)yk_span_size(shape->items) / (double)shape->unit_items;
    double stripe = (double)shape->length + (double)(int64_t)yk_magnitude(shape->step) * (units - 1) / SHARES;
    if (shape->repeats)
        stripe +=
            (double)(shape->repeats - 1) * (stripe < (double)shape->stride ? stripe : (double)shape->stride);
    return stripe < (double)yk_span_size(shape->bounds) ? stripe : (double)yk_span_size(shape->bounds);
}

static yk_wide last_repeat(const yk_pattern *shape, yk_wide stride)
{
    return shape->repeats ? yk_floor((yk_wide)(shape->repeats - 1) * shape->stride, stride) : 0;
}

static yk_pattern hull_of(const yk_pattern *a, const yk_pattern *b)
{
    yk_pattern first = yk_finish_pattern(a, 0);
    yk_pattern second = yk_finish_pattern(b, 0);
    yk_span bytes =
        yk_span_hull(yk_pattern_bytes(&first, a->items).hull, yk_pattern_bytes(&second, b->items).hull);
    return yk_whole_shape((a->modes | b->modes) & ~(unsigned)YK_MUST_WRITE, yk_span_hull(a->items, b->items),
                          bytes);
}

/* With stripes `stride` apart, which divides the strides of both; 0 only joins spans. */
static yk_pattern overlay(const yk_pattern *a, const yk_pattern *b, yk_wide stride)
{
    yk_wide apart = (yk_wide)b->base - a->base;
    yk_wide rows = stride ? yk_floor(apart + stride / 2, stride) : 0;
    apart -= rows * stride;
    yk_wide low = yk_least(apart, 0);
    yk_wide length = yk_greatest(a->length, apart + b->length) - low;
    yk_wide first = yk_least(rows, 0);
    yk_wide more = yk_greatest(last_repeat(a, stride), rows + last_repeat(b, stride)) - first;
    yk_wide base = a->base + low + first * stride;
    if (yk_magnitude(base) + length + more * stride >= YK_POWER(YK_SHAPE_BITS))
        return hull_of(a, b);
    bool is_span = more == 0 || length >= stride;
    return (yk_pattern){.modes = (a->modes | b->modes) & ~(unsigned)YK_MUST_WRITE,
                        .items = yk_span_hull(a->items, b->items),
                        .unit_items = a->unit_items,
                        .base = (int64_t)base,
                        .step = a->step,
                        .length = (size_t)(is_span ? length + more * stride : length),
                        .repeats = is_span ? 0 : (size_t)more + 1,
                        .stride = is_span ? 0 : (size_t)stride,
                        .bounds = yk_span_hull(a->bounds, b->bounds)};
}

/* Writes whose spans grow into those of the next unit are no longer exclusive, which is worse than any size.
 */
static double growth_of(const yk_pattern *a, const yk_pattern *b, const yk_pattern *both)
{
    double growth = cost_of(both) - cost_of(a) - cost_of(b);
    size_t room = yk_max((size_t)yk_magnitude(both->step), yk_max(a->length, b->length));
    if (both->modes & YK_MAY_WRITE && both->length > room)
        growth += 2 * (double)yk_span_size(both->bounds);
    return growth;
}

static yk_pattern cheapest_union(const yk_pattern *a, const yk_pattern *b)
{
    if (!move_alike(a, b))
        return hull_of(a, b);
    yk_wide stride = yk_gcd(a->stride, b->stride);
    yk_pattern plain = overlay(a, b, stride);
    yk_pattern striped = overlay(a, b, yk_gcd(stride, (yk_wide)b->base - a->base));
    return growth_of(a, b, &striped) < growth_of(a, b, &plain) ? striped : plain;
}

/* Whether both are surely written, and their overlay has no other bytes. */
static bool surely_write_overlay(const yk_pattern *a, const yk_pattern *b, const yk_pattern *both)
{
    int64_t begin = (int64_t)yk_least(a->base, b->base);
    size_t length = (size_t)(yk_greatest((yk_wide)a->base + a->length, (yk_wide)b->base + b->length) - begin);
    yk_pattern exact = *a;
    exact.base = begin;
    exact.length = length;
    if (exact.repeats && length == exact.stride) {
        exact.length *= exact.repeats;
        exact.repeats = exact.stride = 0;
    }
    return a->modes & b->modes & YK_MUST_WRITE && same_span(a->bounds, b->bounds) &&
           a->repeats == b->repeats && a->stride == b->stride && length <= a->length + b->length &&
           yk_same_bytes(&exact, both);
}

static bool same_source(const yk_index_source *a, const yk_index_source *b)
{
    return a->argument == b->argument && a->size == b->size && a->gap == b->gap &&
           a->begin_scale == b->begin_scale && a->end_scale == b->end_scale &&
           yk_same_bytes(&a->elements, &b->elements);
}

static bool same_sources(const yk_shape *a, const yk_shape *b)
{
    bool same = a->note.index.count == b->note.index.count;
    for (size_t i = 0; same && i < a->note.index.count; i++)
        same = same_source(&a->note.index.sources[i], &b->note.index.sources[i]);
    return same;
}

static void absorb(yk_shape *into, const yk_shape *from, const yk_pattern *both)
{
    yk_pattern_note *note = &into->note;
    if (note->index.count && same_sources(into, from)) {
        note->index.begin = (int64_t)yk_least(note->index.begin, from->note.index.begin);
        note->index.end = (int64_t)yk_greatest(note->index.end, from->note.index.end);
        note->index.largest = (uint64_t)yk_least(note->index.largest, from->note.index.largest);
    } else {
        note->index.count = 0;
    }
    if (from->note.why_wide.cause > YK_CAUSE_SAME_FOR_ALL && note->why_wide.cause <= YK_CAUSE_SAME_FOR_ALL)
        note->why_wide = from->note.why_wide;
    if (into->stored != from->stored)
        into->stored = 0;
    into->tight |= from->tight;
    into->exact |= from->exact;
    into->pattern = *both;
}

static bool join_freely(yk_shape *into, const yk_shape *from)
{
    const yk_pattern *a = &into->pattern;
    const yk_pattern *b = &from->pattern;
    unsigned modes = a->modes | b->modes;
    if ((a->modes ^ b->modes) & ~(unsigned)YK_MUST_WRITE || !move_alike(a, b) || !same_sources(into, from) ||
        into->tight != from->tight || (modes & YK_MAY_WRITE && !same_span(a->items, b->items)))
        return false;
    yk_pattern both = overlay(a, b, yk_gcd(a->stride, b->stride));
    if (modes & YK_MUST_WRITE) {
        if (!yk_same_bytes(&both, a->modes & YK_MUST_WRITE ? a : b) && !surely_write_overlay(a, b, &both))
            return false;
        both.modes = modes;
    } else if (cost_of(&both) > cost_of(a) + cost_of(b)) {
        return false;
    }
    absorb(into, from, &both);
    return true;
}

static void remove_shape(yk_accesses *buffer, size_t index)
{
    buffer->shapes[index] = buffer->shapes[--buffer->count];
}

/* A read is not joined with a write, which would widen what is written. */
static void join_closest(yk_accesses *buffer)
{
    yk_shape *shapes = buffer->shapes;
    size_t best[2] = {0, 0};
    double least = 0;
    for (size_t i = 0; i < buffer->count; i++) {
        for (size_t k = i + 1; k < buffer->count; k++) {
            if ((shapes[i].pattern.modes ^ shapes[k].pattern.modes) & YK_MAY_WRITE)
                continue;
            yk_pattern both = cheapest_union(&shapes[i].pattern, &shapes[k].pattern);
            double growth = growth_of(&shapes[i].pattern, &shapes[k].pattern, &both);
            if (best[1] == 0 || growth < least) {
                best[0] = i;
                best[1] = k;
                least = growth;
            }
        }
    }
    yk_shape *kept = &shapes[best[0]];
    yk_pattern both = cheapest_union(&kept->pattern, &shapes[best[1]].pattern);
    if (!move_alike(&kept->pattern, &shapes[best[1]].pattern) && !kept->note.why_wide.cause)
        kept->note.why_wide.cause = YK_CAUSE_TOO_COMPLEX;
    absorb(kept, &shapes[best[1]], &both);
    kept->exact = false;
    remove_shape(buffer, best[1]);
}

void yk_add_shape(yk_accesses *buffer, const yk_shape *shape)
{
    for (size_t i = 0; i < buffer->count; i++) {
        if (!join_freely(&buffer->shapes[i], shape))
            continue;
        if (buffer->count > 1) { /* it has grown, so it may now meet another */
            yk_shape grown = buffer->shapes[i];
            remove_shape(buffer, i);
            yk_add_shape(buffer, &grown);
        }
        return;
    }
    if (buffer->count == YK_SHAPES)
        join_closest(buffer);
    buffer->shapes[buffer->count++] = *shape;
}

void yk_reduce_shapes(yk_accesses *buffer)
{
    while (buffer->count > YK_MOST_PATTERNS)
        join_closest(buffer);
}
