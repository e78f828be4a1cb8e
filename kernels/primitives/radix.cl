/* One pass of a radix sort on a GPU. A work-group, with one item for each digit, ranks a tile of
 * GROUP * DEPTH keys, orders it in local memory and writes each digit's keys as one stretch. Where those
 * start comes from a scan of radix_count's results or, under CHAINED, from the tiles before. */
#include <yoke/primitives/combine.h>
#include <yoke/primitives/key.h>
#include <yoke/primitives/tile.h>

#define WARPS (GROUP / WARP)
#define TILE (GROUP * DEPTH)
#define UNROLLED(i) _Pragma("unroll") for (int i = 0; i < DEPTH; i++)

/* Fields of `bits` bits in an array of uints that starts as zeros. A deep tile would run out of registers. */
#define PACK(array, bits, i, value) (array[i / (32 / bits)] |= (value) << i % (32 / bits) * bits)
#define UNPACK(array, bits, i) (array[i / (32 / bits)] >> i % (32 / bits) * bits & ((1u << bits) - 1))

#ifdef CHAINED
#include <yoke/primitives/radix_chain.h>
/* `totals` is followed by a counter for each pass. */
#define START_PARAMETERS __global uint *totals, volatile __global uint *link_sets
#else
#define START_PARAMETERS __global const uint *starts
#endif

#ifdef BUILD_radix_count
/* counts[digit][tile] */
GROUP_KERNEL radix_count(__global const KEY *restrict from, uint count, KEY flip, uint shift,
                         __global uint *counts)
{
    __local uint own[DIGITS];
    uint item = get_local_id(0), first = get_group_id(0) * TILE;
    own[item] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = item; i < min(count - first, (uint)TILE); i += GROUP)
        atomic_inc(&own[digit_of(encode(from[first + i], flip), shift)]);
    barrier(CLK_LOCAL_MEM_FENCE);
    counts[item * get_num_groups(0) + get_group_id(0)] = own[item];
}
#endif

#ifdef BUILD_radix_scatter
/* Turns each warp's count of this item's digit into its first place, from `place` on. */
INLINED void deal_places(__local uint (*next)[DIGITS], uint place)
{
    for (int warp = 0; warp < WARPS; warp++) {
        uint counted = next[warp][get_local_id(0)];
        next[warp][get_local_id(0)] = place;
        place += counted;
    }
}

/* Each lane of a warp takes the next place of its digit, in the order of the lanes. `masks` stays zero
 * between calls. */
INLINED uint take_place(uint digit, __local uint *next, __local uint *masks)
{
    uint lane = get_local_id(0) % WARP;
    atomic_or(&masks[digit], 1u << lane);
    yoke_warp_barrier();
    uint peers = masks[digit], place = next[digit] + popcount(peers & ((1u << lane) - 1));
    yoke_warp_barrier();
    if (peers >> lane == 1) {
        next[digit] = place + 1;
        masks[digit] = 0;
    }
    yoke_warp_barrier();
    return place;
}

GROUP_KERNEL radix_scatter(SORT_PARAMETERS, uint shift, START_PARAMETERS)
{
    /* Ranking and staging take turns in local memory. The tile can so be larger, and with it the stretches
     * that are written, whose ends cost the most. */
    __local union {
        struct {
            uint next[WARPS][DIGITS], masks[WARPS][DIGITS], scratch[GROUP];
        } ranking;
        KEY codes[TILE];
        WITH_VALUES(VALUE values[TILE];)
    } staged;
    __local uint moves[DIGITS];
    __local uint(*next)[DIGITS] = staged.ranking.next, (*masks)[DIGITS] = staged.ranking.masks;
    uint item = get_local_id(0), warp = item / WARP, tile = get_group_id(0);
    for (int i = 0; i < WARPS; i++)
        next[i][item] = masks[i][item] = 0;
#ifdef CHAINED
    /* Tiles are handed out in the order in which work-groups start, so none waits for one that has not. */
    uint pass = shift / 8, set_size = get_num_groups(0) * DIGITS;
    if (item == 0)
        moves[0] = atomic_inc(&totals[PASSES * DIGITS + pass]);
    barrier(CLK_LOCAL_MEM_FENCE);
    tile = moves[0];
    volatile __global uint *links = link_sets + pass % 2 * set_size + item;
    link_sets[(pass + 1) % 2 * set_size + tile * DIGITS + item] = 0;
#else
    barrier(CLK_LOCAL_MEM_FENCE);
#endif

    /* A warp loads consecutive keys. Places past the end get the last code, and so stay past the end. */
    int length = min(count - tile * TILE, (uint)TILE), own = warp * WARP * DEPTH + item % WARP;
    from += tile * TILE + own;
    KEY codes[DEPTH];
    UNROLLED (i)
        codes[i] = i * WARP < length - own ? encode(from[i * WARP], flip) : LAST_CODE;
    UNROLLED (i)
        atomic_inc(&next[warp][digit_of(codes[i], shift)]);
    barrier(CLK_LOCAL_MEM_FENCE);

    uint digit_count = 0, start = 0;
    for (int i = 0; i < WARPS; i++)
        digit_count += next[i][item];
#ifdef CHAINED
    if (tile == 0)
        start = combine_before(totals[pass * DIGITS + item], staged.ranking.scratch);
    links[tile * DIGITS] = (tile == 0 ? SUMMED + start : 1) + digit_count;
#else
    start = starts[item * get_num_groups(0) + tile];
#endif
    uint digit_place = combine_before(digit_count, staged.ranking.scratch);
    deal_places(next, digit_place);
    barrier(CLK_LOCAL_MEM_FENCE);

    uint places[(DEPTH + 1) / 2] = {0}, digits[(DEPTH + 3) / 4] = {0};
    UNROLLED (i)
        PACK(places, 16, i, take_place(digit_of(codes[i], shift), next[warp], masks[warp]));
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED (i)
        staged.codes[UNPACK(places, 16, i)] = codes[i];
#ifdef CHAINED
    if (tile > 0) {
        start = look_back(links, tile);
        links[tile * DIGITS] = SUMMED + start + digit_count;
    }
#endif
    moves[item] = start - digit_place;
    barrier(CLK_LOCAL_MEM_FENCE);

    UNROLLED (i) {
        KEY code = staged.codes[i * GROUP + item];
        uint target = moves[digit_of(code, shift)] + i * GROUP + item;
        PACK(digits, 8, i, digit_of(code, shift));
        if (i * GROUP < length - (int)item)
            to[target] = decode(code, flip);
    }
#ifdef VALUE
    values_from += tile * TILE + own;
    VALUE values[DEPTH];
    UNROLLED (i)
        values[i] = i * WARP < length - own ? values_from[i * WARP] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED (i)
        staged.values[UNPACK(places, 16, i)] = values[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED (i)
        if (i * GROUP < length - (int)item)
            values_to[moves[UNPACK(digits, 8, i)] + i * GROUP + item] = staged.values[i * GROUP + item];
#endif
}
#endif
