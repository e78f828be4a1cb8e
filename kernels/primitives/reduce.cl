/* Combines the elements of each tile. `scratch` holds GROUP elements. */
#include <yoke/primitives/combine.h>
#include <yoke/primitives/tile.h>

#ifdef YOKE_CPU
typedef JOIN(ELEMENT, 16) lanes;

GROUP_KERNEL reduce(ulong4 tiling, __global const ELEMENT *restrict from, __global ELEMENT *restrict partials,
                    __local ELEMENT *scratch)
{
    if (get_local_id(0) >= WALKERS)
        return;
    span tile = own_tile(tiling);
    lanes even = IDENTITY, odd = IDENTITY;
    for (; tile.end - tile.begin >= 32; tile.begin += 32) {
        lanes first = vload16(0, from + tile.begin), second = vload16(1, from + tile.begin);
        even = combine(even, first);
        odd = combine(odd, second);
    }
    ELEMENT parts[16], result = IDENTITY;
    vstore16(combine(even, odd), 0, parts);
    for (int i = 0; i < 16; i++)
        result = combine(result, parts[i]);
    WALK (i, tile.begin, tile.end)
        result = combine(result, from[i]);
    partials[tile_number()] = result;
}
#else
typedef JOIN(ELEMENT, 4) lanes;

/* Loads in flight for each item. */
#define BATCH (128 / (int)sizeof(lanes))

GROUP_KERNEL reduce(ulong4 tiling, __global const ELEMENT *restrict from, __global ELEMENT *restrict partials,
                    __local ELEMENT *scratch)
{
    /* Elements are counted from an aligned address, which a wrapped array need not start at. */
    uint skew = (size_t)from / sizeof(ELEMENT) % 4;
    span tile = own_tile(tiling);
    from -= skew;
    tile.begin += skew;
    tile.end += skew;
    span body = aligned_part(tile, 4);
    __global const lanes *vectors = (__global const lanes *)from;
    lanes parts = IDENTITY;
    ulong next = body.begin / 4 + WALKER;
    for (; next + (BATCH - 1) * GROUP < body.end / 4; next += BATCH * GROUP) {
        lanes batch[BATCH];
#pragma unroll
        for (int i = 0; i < BATCH; i++)
            batch[i] = vectors[next + i * GROUP];
#pragma unroll
        for (int i = 0; i < BATCH; i++)
            parts = combine(parts, batch[i]);
    }
    for (; next < body.end / 4; next += GROUP)
        parts = combine(parts, vectors[next]);

    parts.lo = combine(parts.lo, parts.hi);
    ELEMENT own = combine(parts.x, parts.y);
    WALK (i, tile.begin, body.begin)
        own = combine(own, from[i]);
    WALK (i, body.end, tile.end)
        own = combine(own, from[i]);

    ELEMENT before = combine_before(own, scratch);
    if (WALKER == GROUP - 1)
        partials[tile_number()] = combine(before, own);
}
#endif
