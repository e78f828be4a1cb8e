/* An operation on values of type ELEMENT (by default uint): the minimum from MIN_FROM down, the maximum from
 * MAX_FROM up, or else the sum. */
#ifndef PRIMITIVES_COMBINE_H
#define PRIMITIVES_COMBINE_H

#include <yoke/primitives/tile.h>
#include <yoke/vendor.h>

#ifndef ELEMENT
#define ELEMENT uint
#endif

/* For scalars and vectors. Min and max pass over NaN in `b`; `a` must descend from IDENTITY. */
#if defined MIN_FROM
#define IDENTITY ((ELEMENT)MIN_FROM)
#define GROUP_SCAN yoke_group_scan_exclusive_min_
#define combine(a, b) ((b) < (a) ? (b) : (a))
#elif defined MAX_FROM
#define IDENTITY ((ELEMENT)MAX_FROM)
#define GROUP_SCAN yoke_group_scan_exclusive_max_
#define combine(a, b) ((b) > (a) ? (b) : (a))
#else
#define IDENTITY ((ELEMENT)0)
#define GROUP_SCAN yoke_group_scan_exclusive_add_
#define combine(a, b) ((a) + (b))
#endif

#define WARP 32
#define WORDS (sizeof(ELEMENT) / sizeof(uint))

typedef union element_words {
    ELEMENT element;
    uint words[WORDS];
} element_words;

/* combine_before(own, scratch) combines the `own` of all items before this one. `scratch` holds GROUP
 * elements, and is free afterwards. */
#if defined YOKE_NATIVE_WARPS && GROUP >= WARP
static inline ELEMENT earlier_lane(ELEMENT own, uint distance)
{
    element_words parts = {.element = own};
    for (uint i = 0; i < WORDS; i++)
        parts.words[i] = yoke_warp_shuffle_up(parts.words[i], distance);
    return get_local_id(0) % WARP >= distance ? parts.element : IDENTITY;
}

static inline ELEMENT combine_before(ELEMENT own, __local ELEMENT *scratch)
{
#pragma unroll
    for (uint distance = 1; distance < WARP; distance *= 2) {
        ELEMENT earlier = earlier_lane(own, distance);
        own = combine(earlier, own);
    }
    scratch[get_local_id(0)] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    ELEMENT lanes = earlier_lane(own, 1), warps = IDENTITY;
#pragma unroll
    for (uint last = WARP - 1; last < GROUP - 1; last += WARP)
        if (last < get_local_id(0))
            warps = combine(warps, scratch[last]);
    barrier(CLK_LOCAL_MEM_FENCE);
    return combine(warps, lanes);
}
#elif !defined YOKE_CPU
#include <yoke/group.h>
#define combine_before JOIN(GROUP_SCAN, ELEMENT)
#endif

#endif
