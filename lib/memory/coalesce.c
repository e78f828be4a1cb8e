#include "memory/coalesce.h"

#include "balance/policy.h"
#include "base/array.h"

/* A copy engine counts a pitch in 32 bits. */
static bool continues_pattern(const yk_coalescer *gathered, yk_span last, yk_span part)
{
    size_t stride = part.begin - last.begin;
    return yk_span_size(part) == yk_span_size(last) && stride <= INT32_MAX &&
           (gathered->count == 1 || stride == gathered->parts[1].begin - gathered->first.begin);
}

bool yk_coalescer_add(yk_coalescer *gathered, yk_span part)
{
    if (gathered->count == 0) {
        gathered->first = part;
        gathered->count = 1;
        gathered->near = yk_span_size(part) <= YK_COALESCED_STEP;
        gathered->regular = true;
        return true;
    }
    yk_span last = yk_coalescer_part(gathered, gathered->count - 1);
    if (gathered->count == 1 && last.end == part.begin) {
        gathered->first.end = part.end;
        gathered->near = yk_span_size(gathered->first) <= YK_COALESCED_STEP;
        return true;
    }
    bool near = gathered->near && part.end - last.end <= YK_COALESCED_STEP &&
                part.end - gathered->first.begin <= YK_COALESCED_BYTES;
    bool regular = gathered->regular && continues_pattern(gathered, last, part);
    /* Many narrow parts that are near go on as a new group, not as slow stripes. */
    if (!near && gathered->near && gathered->count >= YK_LEAST_COALESCED &&
        yk_span_size(part) < YK_LEAST_STRIPE)
        return false;
    if (!(near || regular) || gathered->count == YK_MOST_COALESCED ||
        !YK_RESERVE(gathered->parts, gathered->capacity, gathered->count + 1))
        return false;
    gathered->parts[0] = gathered->first;
    gathered->parts[gathered->count++] = part;
    gathered->near = near;
    gathered->regular = regular;
    return true;
}

bool yk_coalescer_select(const yk_coalescer *gathered, yk_selection *out)
{
    if (gathered->count < YK_LEAST_COALESCED)
        return false;
    bool as_stripes =
        gathered->regular && (!gathered->near || yk_span_size(gathered->first) >= YK_LEAST_STRIPE);
    yk_span hull = {gathered->first.begin, gathered->parts[gathered->count - 1].end};
    *out = (yk_selection){hull, gathered->parts, gathered->count, as_stripes};
    return true;
}
