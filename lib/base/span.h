/* Half-open ranges of bytes, rows or items. */
#ifndef YK_BASE_SPAN_H
#define YK_BASE_SPAN_H

#include <stdbool.h>
#include <stddef.h>

typedef struct yk_span {
    size_t begin, end;
} yk_span;

static inline size_t yk_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t yk_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline size_t yk_span_size(yk_span span)
{
    return span.end - span.begin;
}

static inline bool yk_span_empty(yk_span span)
{
    return span.begin == span.end;
}

static inline bool yk_span_covers(yk_span outer, yk_span inner)
{
    return outer.begin <= inner.begin && inner.end <= outer.end;
}

static inline bool yk_spans_meet(yk_span a, yk_span b)
{
    return yk_max(a.begin, b.begin) < yk_min(a.end, b.end);
}

static inline yk_span yk_span_overlap(yk_span a, yk_span b)
{
    size_t begin = yk_max(a.begin, b.begin);
    return (yk_span){begin, yk_max(begin, yk_min(a.end, b.end))};
}

/* The smallest span that covers both. */
static inline yk_span yk_span_hull(yk_span a, yk_span b)
{
    if (yk_span_empty(a) || yk_span_empty(b))
        return yk_span_empty(a) ? b : a;
    return (yk_span){yk_min(a.begin, b.begin), yk_max(a.end, b.end)};
}

/* `span` grown by `margin` on each side, within [0, limit). */
static inline yk_span yk_span_widen(yk_span span, size_t margin, size_t limit)
{
    return (yk_span){span.begin - yk_min(margin, span.begin), span.end + yk_min(margin, limit - span.end)};
}

#endif
