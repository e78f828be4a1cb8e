/* A set of a buffer's bytes: one span, or evenly spaced stripes. */
#ifndef YK_ACCESS_STRIPES_H
#define YK_ACCESS_STRIPES_H

#include "base/span.h"

/* The bytes b of `hull` with (b - phase) mod stride < length. A stride of 0 stands for all of `hull`. */
typedef struct yk_stripes {
    yk_span hull;
    size_t stride, length, phase; /* length and phase are below the stride */
} yk_stripes;

static inline yk_stripes yk_stripes_of(yk_span bytes)
{
    return (yk_stripes){.hull = bytes};
}

/* The first run of adjacent bytes at or after `from`; empty if there is none. */
static inline yk_span yk_next_stripe(const yk_stripes *set, size_t from)
{
    yk_span rest = yk_span_overlap(set->hull, (yk_span){from, set->hull.end});
    if (set->stride == 0 || yk_span_empty(rest))
        return rest;
    size_t into = (rest.begin + set->stride - set->phase) % set->stride;
    if (into < set->length)
        return yk_span_overlap(rest, (yk_span){rest.begin, rest.begin + set->length - into});
    size_t begin = rest.begin + set->stride - into;
    return yk_span_overlap(rest, (yk_span){begin, begin + set->length});
}

// NOLINTBEGIN(bugprone-macro-parentheses): `it` is declared
#define YK_FOR_STRIPES(it, set)                                                                              \
    for (yk_span it = yk_next_stripe(set, 0); !yk_span_empty(it); (it) = yk_next_stripe(set, (it).end))
// NOLINTEND(bugprone-macro-parentheses)

/* The bytes of the set below `end`, were its hull unbounded, plus a constant. */
static inline size_t yk_stripes_rank(const yk_stripes *set, size_t end)
{
    size_t shifted = end + set->stride - set->phase;
    return shifted / set->stride * set->length + yk_min(shifted % set->stride, set->length);
}

static inline size_t yk_stripes_size(const yk_stripes *set)
{
    if (set->stride == 0)
        return yk_span_size(set->hull);
    return yk_stripes_rank(set, set->hull.end) - yk_stripes_rank(set, set->hull.begin);
}

#endif
