/* A seeded permutation in which each element depends only on its own number: a Feistel network over a grid
 * that is slightly larger than the count, applied again while the result lies outside. */
#include <yoke/primitives/tile.h>

/* `x` moved by a hash of `other` and `key`, modulo `size`. */
static inline uint shifted(uint x, uint other, uint key, uint size)
{
    uint hash = (other + key) * 0x9e3779b1u;
    hash = (hash ^ hash >> 15) * 0x85ebca6bu;
    hash = (hash ^ hash >> 13) * 0xc2b2ae35u;
    x += (uint)((ulong)hash * size >> 32);
    return min(x, x - size);
}

/* Two rounds for `count` points. Round by round, the points' multiplications do not wait for each other. */
INLINED void mix_twice(uint *lines, uint *cells, uint count, uint2 sides, uint2 keys)
{
    for (uint i = 0; i < count; i++)
        lines[i] = shifted(lines[i], cells[i], keys.x, sides.x);
    for (uint i = 0; i < count; i++)
        cells[i] = shifted(cells[i], lines[i], keys.y, sides.y);
}

/* The grid has `sides.x` lines of `sides.y` cells; neither exceeds 2^31. */
INLINED void mix(uint *lines, uint *cells, uint count, uint2 sides, uint8 keys)
{
    mix_twice(lines, cells, count, sides, keys.s01);
    mix_twice(lines, cells, count, sides, keys.s23);
    mix_twice(lines, cells, count, sides, keys.s45);
    mix_twice(lines, cells, count, sides, keys.s67);
}

/* Cells of one line that a CPU takes together, in vectors. */
#define BATCH (WALKERS == 1 ? 64 : 1)

GROUP_KERNEL permute(ulong4 tiling, __global INDEX *to, uint2 sides, uint8 keys)
{
    if (get_local_id(0) >= WALKERS)
        return;
    span tile = own_tile(tiling);
    for (ulong first = tile.begin + WALKER; first < tile.end;) {
        uint line = first / sides.y, cell = first % sides.y;
        uint count = min(min(sides.y - cell, (uint)(tile.end - first)), (uint)BATCH);
        uint lines[BATCH], cells[BATCH];
        for (uint i = 0; i < BATCH; i++) {
            lines[i] = line;
            cells[i] = cell + i;
        }
        mix(lines, cells, BATCH, sides, keys);
        for (uint i = 0; i < count; i++) {
            line = lines[i];
            cell = cells[i];
            while ((ulong)line * sides.y + cell >= tiling.s0)
                mix(&line, &cell, 1, sides, keys);
            to[first + i] = (INDEX)((ulong)line * sides.y + cell);
        }
        first += count * WALKERS;
    }
}
