/* Each work-group of GROUP items takes one tile: a stretch of the buffer's elements. On a CPU its first item
 * walks the tile alone, which keeps the loop long and vectorisable; elsewhere the items take turns. */
#ifndef PRIMITIVES_TILE_H
#define PRIMITIVES_TILE_H

#include <yoke/vendor.h>

#define GROUP_KERNEL __kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void

/* For functions within loops that should vectorise, and those that take local memory: PoCL crashes on some.
 */
#define INLINED __attribute__((always_inline)) static inline

#define JOIN_EXPANDED(a, b) a##b
#define JOIN(a, b) JOIN_EXPANDED(a, b)

#ifdef YOKE_CPU
#define WALKERS 1
#define WALKER 0
#define LOOK_AHEAD(address) yoke_prefetch((__global const uchar *)(address) + 1024)
#else
#define WALKERS GROUP
#define WALKER get_local_id(0)
#define LOOK_AHEAD(address)
#endif

#define WALK(i, begin, end) for (ulong i = (begin) + WALKER; i < (end); i += WALKERS)

typedef struct span {
    ulong begin, end;
} span;

/* Also in a run of some tiles, whose group ids start from 0. */
static inline uint tile_number(void)
{
    return get_global_id(0) / GROUP;
}

/* What this work-group walks. `tiling` counts all elements, those of a block of whole rows, those of a tile,
 * and the tiles of a block. */
static inline span own_tile(ulong4 tiling)
{
    uint tile = tile_number(), tiles = (uint)tiling.s3;
    ulong block = tile / tiles * tiling.s1;
    ulong end = min(block + tiling.s1, tiling.s0);
    ulong begin = min(block + tile % tiles * tiling.s2, end);
    return (span){begin, min(begin + tiling.s2, end)};
}

/* The part of `whole` that begins and ends at multiples of `step`. */
static inline span aligned_part(span whole, ulong step)
{
    ulong begin = min((whole.begin + step - 1) / step * step, whole.end);
    return (span){begin, max(whole.end / step * step, begin)};
}

#endif
