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

/* For kernels that are one text for both. ONLY_WALKERS sends the idle items home, and the others act on local
 * memory that the walkers share. */
#ifdef YOKE_CPU
#define ONLY_WALKERS                                                                                         \
    if (get_local_id(0) >= WALKERS)                                                                          \
    return
#define walkers_barrier()
#define walkers_add(total, own) (*(total) += (own))
#define walkers_min(least, own) (*(least) = min(*(least), own))
#else
#define ONLY_WALKERS
#define walkers_barrier() barrier(CLK_LOCAL_MEM_FENCE)
#define walkers_add(total, own) ((own) ? atomic_add(total, own) : 0)
#define walkers_min(least, own) atomic_min(least, own)
#endif

/* Loads `count` elements, a multiple of 16 bytes, from an address at which loads_vectors holds. Short ones
 * are shifted out of words, since Oclgrind crashes on the 128-bit integers that LLVM would use. */
#ifdef YOKE_CPU
#define loads_vectors(address) true
#define LOAD_VECTORS(type, count, to, address)                                                               \
    _Pragma("unroll") for (int element = 0; element < (count); element++)(to)[element] = (address)[element]
#else
#define loads_vectors(address) ((size_t)(address) % sizeof(uint4) == 0)
#define LOAD_VECTORS(type, count, to, address)                                                               \
    do {                                                                                                     \
        union {                                                                                              \
            uint4 vectors[(count) * sizeof(type) / sizeof(uint4)];                                           \
            uint words[(count) * sizeof(type) / sizeof(uint)];                                               \
            type elements[count];                                                                            \
        } loaded;                                                                                            \
        _Pragma("unroll") for (uint part = 0; part < sizeof loaded / sizeof(uint4); part++)                  \
            loaded.vectors[part] = ((__global const uint4 *)(address))[part];                                \
        _Pragma("unroll") for (int part = 0; part < (count); part++)(to)[part] =                             \
            sizeof(type) >= 4                                                                                \
                ? loaded.elements[part]                                                                      \
                : (type)(loaded.words[part * sizeof(type) / 4] >> part * sizeof(type) % 4 * 8);              \
    } while (0)
#endif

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
