/* A set of numbers as sorted, disjoint spans. */
#ifndef YK_BASE_SPAN_SET_H
#define YK_BASE_SPAN_SET_H

#include "base/span.h"

/* All zero when empty. */
typedef struct yk_span_set {
    yk_span *spans;
    size_t count, capacity;
    yk_span spilled; /* covers the spans that there was no memory to add */
} yk_span_set;

static inline bool yk_span_set_empty(const yk_span_set *set)
{
    return set->count == 0 && yk_span_empty(set->spilled);
}

/* `span` has no number in common with the set. */
void yk_span_set_add(yk_span_set *set, yk_span span);

/* Removes the first span and returns it; empty if there is none, `spilled` aside. */
yk_span yk_span_set_take(yk_span_set *set);

/* With `spilled`. */
yk_span yk_span_set_hull(const yk_span_set *set);

void yk_span_set_free(yk_span_set *set);

#endif
