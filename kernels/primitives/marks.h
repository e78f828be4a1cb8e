/* Marks are a bit for each row, in a row of 32-bit words for each block; the tiling counts rows. Each block
 * also has an entry of `stride` ulongs, whose first counts the marks of all earlier blocks. A block is one
 * tile, except in the kernels of pack.cl that say otherwise. */
#ifndef PRIMITIVES_MARKS_H
#define PRIMITIVES_MARKS_H

#include <yoke/primitives/tile.h>

/* What the kernels that write a row for each mark take. `layout` holds the entries' stride, the words of a
 * row, the number of the mark that goes to row 0 of `to`, and where the unmarked rows go. */
#define PACK_PARAMETERS(type)                                                                                \
    ulong4 tiling, __global const type *restrict from, __global type *restrict to,                           \
        __global const uint *restrict marks, __global const ulong *restrict entries, __local uint2 *ranks,   \
        ulong4 layout

static inline uint words_for(ulong rows)
{
    return (uint)((rows + 31) / 32);
}

static inline ulong block_number(ulong4 tiling)
{
    return tile_number() / (uint)tiling.s3;
}

static inline ulong first_word(ulong4 tiling)
{
    return block_number(tiling) * words_for(tiling.s1);
}

/* For 0 it gives nonsense. */
static inline uint lowest_bit(uint bits)
{
    return 31 - clz(bits & -bits);
}

#ifdef YOKE_CPU
/* Lists the rows below `end` whose marks differ from `flip`, and returns their number. It writes four at a
 * time whether they are there or not, which leaves few branches to guess. A CPU keeps this list in `ranks`.
 */
INLINED uint list_rows(__local ushort *rows, __global const uint *marks, uint end, uint flip)
{
    uint count = 0;
    for (uint first = 0; first < end; first += 32) {
        uint bits = (marks[first / 32] ^ flip) & UINT_MAX >> (32 - min(end - first, 32u));
        __local ushort *next = rows + count;
        count += popcount(bits);
        do {
#pragma unroll
            for (int i = 0; i < 4; i++, bits &= bits - 1)
                *next++ = first + lowest_bit(bits);
        } while (bits);
    }
    return count;
}
#else
#if defined YOKE_NATIVE_WARPS && GROUP >= 32
/* The sum of `own` over the items before this one. `scratch` holds GROUP uints. */
INLINED uint count_before(uint own, __local uint *scratch)
{
    uint through = own, lane = WALKER % 32;
#pragma unroll
    for (uint distance = 1; distance < 32; distance *= 2) {
        uint earlier = yoke_warp_shuffle_up(through, distance);
        through += lane >= distance ? earlier : 0;
    }
    if (lane == 31)
        scratch[WALKER / 32] = through;
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (uint warp = 0; warp < GROUP / 32; warp++)
        through += warp < WALKER / 32 ? scratch[warp] : 0;
    return through - own;
}
#else
#include <yoke/group.h>
#define count_before yoke_group_scan_exclusive_add_uint
#endif

/* Gives the first `words` of a block their ranks: the bits, and the number of marks before them. Returns the
 * number of all. `ranks` holds GROUP more. */
INLINED uint rank_words(__local uint2 *ranks, __global const uint *marks, uint words)
{
    uint each = (words + GROUP - 1) / GROUP, first = min((uint)WALKER * each, words);
    uint end = min(first + each, words), own = 0;
#pragma unroll 4
    for (uint word = first; word < end; word++)
        own += popcount(marks[word]);
    uint before = count_before(own, (__local uint *)(ranks + words));
    for (uint word = first; word < end; word++) {
        ranks[word] = (uint2)(marks[word], before);
        before += popcount(marks[word]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return ranks[words - 1].y + popcount(ranks[words - 1].x);
}
#endif

/* Both take the rank of the row's word. */
static inline uint marks_before(uint2 rank, uint row)
{
    return rank.y + popcount(rank.x & ((1u << row % 32) - 1));
}

static inline bool is_marked(uint2 rank, uint row)
{
    return rank.x >> row % 32 & 1;
}

#endif
