/* Finds in each tile the first element that lies within [low, high], or the first that does not. Its place
 * in the tile goes to `places`, or UINT_MAX. `first` holds one uint. */
#include <yoke/primitives/tile.h>

/* Elements that an item tests without a branch between them. */
#define BATCH (WALKERS == 1 ? 256 : 16)

#define MATCHES(x) (((low <= (x)) & ((x) <= high)) == within)

GROUP_KERNEL find(ulong4 tiling, __global const ELEMENT *restrict from, __global uint *restrict places,
                  __local uint *first, ELEMENT low, ELEMENT high, int within)
{
#ifdef YOKE_CPU
    if (get_local_id(0) >= WALKERS)
        return;
#else
    if (WALKER == 0)
        *first = UINT_MAX;
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    span tile = own_tile(tiling);
    ulong next = tile.begin + WALKER;
    for (; next + (BATCH - 1) * WALKERS < tile.end; next += BATCH * WALKERS) {
        int found = 0;
        for (int i = 0; i < BATCH; i++)
            found |= MATCHES(from[next + i * WALKERS]);
        if (found)
            break;
    }
    while (next < tile.end && !MATCHES(from[next]))
        next += WALKERS;
    uint place = next < tile.end ? (uint)(next - tile.begin) : UINT_MAX;
#ifdef YOKE_CPU
    places[tile_number()] = place;
#else
    if (place != UINT_MAX)
        atomic_min(first, place);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (WALKER == 0)
        places[tile_number()] = *first;
#endif
}
