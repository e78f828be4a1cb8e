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

/* The grid has `sides.x` lines of `sides.y` cells; neither exceeds 2^31. */
INLINED ulong image_of(uint line, uint cell, uint2 sides, uint8 keys)
{
    line = shifted(line, cell, keys.s0, sides.x);
    cell = shifted(cell, line, keys.s1, sides.y);
    line = shifted(line, cell, keys.s2, sides.x);
    cell = shifted(cell, line, keys.s3, sides.y);
    line = shifted(line, cell, keys.s4, sides.x);
    cell = shifted(cell, line, keys.s5, sides.y);
    line = shifted(line, cell, keys.s6, sides.x);
    cell = shifted(cell, line, keys.s7, sides.y);
    return (ulong)line * sides.y + cell;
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
        ulong images[BATCH];
        for (uint i = 0; i < BATCH; i++)
            images[i] = image_of(line, cell + i, sides, keys);
        for (uint i = 0; i < count; i++) {
            while (images[i] >= tiling.s0)
                images[i] = image_of(images[i] / sides.y, images[i] % sides.y, sides, keys);
            to[first + i] = (INDEX)images[i];
        }
        first += count * WALKERS;
    }
}
