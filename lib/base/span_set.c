#include "base/span_set.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

static void remove_at(yk_span_set *set, size_t index)
{
    set->count--;
    memmove(set->spans + index, set->spans + index + 1, (set->count - index) * sizeof *set->spans);
}

void yk_span_set_add(yk_span_set *set, yk_span span)
{
    if (yk_span_empty(span))
        return;
    size_t at = set->count;
    while (at > 0 && set->spans[at - 1].begin > span.begin)
        at--;
    if (at < set->count && set->spans[at].begin == span.end) {
        span.end = set->spans[at].end;
        remove_at(set, at);
    }
    if (at > 0 && set->spans[at - 1].end == span.begin) {
        set->spans[at - 1].end = span.end;
    } else if (YK_RESERVE(set->spans, set->capacity, set->count + 1)) {
        memmove(set->spans + at + 1, set->spans + at, (set->count++ - at) * sizeof *set->spans);
        set->spans[at] = span;
    } else {
        set->spilled = yk_span_hull(set->spilled, span);
    }
}

yk_span yk_span_set_take(yk_span_set *set)
{
    if (set->count == 0)
        return (yk_span){0};
    yk_span first = set->spans[0];
    remove_at(set, 0);
    return first;
}

yk_span yk_span_set_hull(const yk_span_set *set)
{
    if (set->count == 0)
        return set->spilled;
    return yk_span_hull(set->spilled, (yk_span){set->spans[0].begin, set->spans[set->count - 1].end});
}

void yk_span_set_free(yk_span_set *set)
{
    free(set->spans);
    *set = (yk_span_set){0};
}
