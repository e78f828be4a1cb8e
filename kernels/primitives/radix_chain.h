/* How the tiles of a radix pass learn from those before them where to write (Adinets and Merrill's Onesweep).
 * That needs running work-groups to make progress.
 *
 * A tile has a link for each digit: 0 until the tile has counted, then 1 + that count, then SUMMED + where
 * the next tile starts. Two sets of links take turns, and each pass zeroes the other. */
#ifndef PRIMITIVES_RADIX_CHAIN_H
#define PRIMITIVES_RADIX_CHAIN_H

#define SUMMED (TILE + 2)
#define LOOK 2

#ifdef BUILD_radix_totals
/* Adds the count of each digit of each pass to `totals`, and zeroes the first pass's links. */
GROUP_KERNEL radix_totals(__global const KEY *restrict from, uint count, KEY flip, __global uint *totals,
                          __global uint *links)
{
    __local uint counts[PASSES][DIGITS];
    uint item = get_local_id(0), tiles = (count - 1) / TILE + 1;
    for (int pass = 0; pass < PASSES; pass++)
        counts[pass][item] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint tile = get_group_id(0); tile < tiles; tile += get_num_groups(0)) {
        links[tile * DIGITS + item] = 0;
        int left = (int)min(count - tile * TILE, (uint)TILE) - (int)item;
        __global const KEY *keys = from + tile * TILE + item;
        for (int first = 0; first < DEPTH; first += 4) {
            KEY codes[4];
#pragma unroll
            for (int i = 0; i < 4; i++)
                codes[i] = (first + i) * GROUP < left ? encode(keys[(first + i) * GROUP], flip) : 0;
#pragma unroll
            for (int i = 0; i < 4; i++)
                if ((first + i) * GROUP < left)
#pragma unroll
                    for (int pass = 0; pass < PASSES; pass++)
                        atomic_inc(&counts[pass][digit_of(codes[i], 8 * pass)]);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int pass = 0; pass < PASSES; pass++)
        if (counts[pass][item])
            atomic_add(&totals[pass * DIGITS + item], counts[pass][item]);
}
#endif

/* Where `tile` > 0 starts writing the digit whose link in tile 0 is `links`. LOOK links are loaded at once.
 */
static inline uint look_back(volatile __global const uint *links, int tile)
{
    uint start = 0;
    for (;;) {
        uint seen[LOOK];
#pragma unroll
        for (int i = 0; i < LOOK; i++)
            seen[i] = links[max(tile - 1 - i, 0) * DIGITS];
#pragma unroll
        for (int i = 0; i < LOOK; i++) {
            if (seen[i] >= SUMMED)
                return start + seen[i] - SUMMED;
            if (seen[i] == 0)
                break;
            start += seen[i] - 1;
            tile--;
        }
    }
}

#endif
