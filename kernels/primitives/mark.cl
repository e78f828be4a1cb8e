/* Marks rows and counts each tile's marks. A row is marked if its KEY is not zero; under HEADS, if it differs
 * from the row before; under UP_TO, if its code is at most a bound. `test` holds the KEYs of a row, which are
 * several only under HEADS, the codes' flip, the bound, and the row from whose tile on a code must be below
 * it. */
#include <yoke/primitives/key.h>
#include <yoke/primitives/marks.h>
#include <yoke/primitives/mask.h>

#if defined HEADS
#define MARKED(key, previous, row) ((key) != (previous))
#elif defined UP_TO
#define MARKED(key, previous, row) ((encode(key, (KEY)flip) <= (KEY)bound) & WANTED(row))
#else
#define MARKED(key, previous, row) ((key) != 0)
#endif

/* The rows that an item marks at once, and the type that holds so many bits. */
#if defined YOKE_CPU || KEY_SIZE == 1
typedef uint span_bits;
#elif KEY_SIZE == 2
typedef ushort span_bits;
#else
typedef uchar span_bits;
#endif
#define SPAN (8 * (int)sizeof(span_bits))

#define TEST_PARAMETERS                                                                                      \
    __global const KEY *from, __global const MASK *mask, ulong width, ulong flip, ulong bound

INLINED uint mark_row(ulong row, TEST_PARAMETERS)
{
#ifdef HEADS
    uint differs = row == 0;
    for (ulong i = row * width; !differs && i < (row + 1) * width; i++)
        differs = from[i] != from[i - width];
    return differs;
#else
    return MARKED(from[row], 0, row);
#endif
}

/* On a GPU, the key of `first` lies at a multiple of 16 bytes. */
INLINED uint mark_span(ulong first, TEST_PARAMETERS)
{
    uint bits = 0;
#if defined YOKE_CPU && KEY_SIZE == 1 && !defined HEADS
    /* Each byte keeps a bit of its own, and eight bytes fold into one. */
    LOOK_AHEAD(from + first);
    ulong4 set = (ulong4)(as_ulong2(vload16(0, from + first) != (uchar)0),
                          as_ulong2(vload16(1, from + first) != (uchar)0));
    set &= 0x8040201008040201ul;
    set |= set >> 32;
    set |= set >> 16;
    bits = as_uint(convert_uchar4((set | set >> 8) & 0xff));
#elif defined YOKE_CPU
    LOOK_AHEAD(from + first + 8 * SPAN);
    LOOK_AHEAD(from + first + 8 * SPAN + SPAN / 2);
    if (first == 0) {
        for (int i = 0; i < SPAN; i++)
            bits |= mark_row(i, from, mask, width, flip, bound) << i;
        return bits;
    }
    for (int i = 0; i < SPAN; i++)
        bits |= (uint)MARKED(from[first + i], from[first + i - 1], first + i) << i;
#else
    KEY keys[SPAN];
    LOAD_VECTORS(KEY, SPAN, keys, from + first);
#pragma unroll
    for (int i = 0; i < SPAN; i++)
        bits |= (uint)MARKED(keys[i], i ? keys[i - 1] : from[first - (first > 0)], first + i) << i;
#ifdef HEADS
    bits |= first == 0;
#endif
#endif
    return bits;
}

GROUP_KERNEL mark(ulong4 tiling, __global const KEY *restrict from, __global ulong *restrict counts,
                  __global uint *restrict marks, __global const MASK *restrict mask, __local uint *count,
                  ulong4 test)
{
    ONLY_WALKERS;
    if (WALKER == 0)
        *count = 0;
    walkers_barrier();
    span tile = own_tile(tiling);
#ifdef UP_TO
    if (tile.begin >= test.s3) {
        if (test.s2 == 0) /* no code is below that */
            tile.end = tile.begin;
        test.s2--;
    }
#endif
    __global span_bits *spans = (__global span_bits *)(marks + first_word(tiling));
    bool by_spans = test.s0 == 1 && loads_vectors(from + tile.begin);
    uint own = 0;
    uint whole = by_spans ? (tile.end - tile.begin) / SPAN : 0;
    for (uint i = WALKER; i < words_for(tiling.s2) * (32 / SPAN); i += WALKERS) {
        ulong first = tile.begin + i * SPAN;
        uint bits = 0;
        if (i < whole)
            bits = mark_span(first, from, mask, 1, test.s1, test.s2);
        else
            for (ulong row = first; row < min(first + SPAN, tile.end); row++)
                bits |= mark_row(row, from, mask, test.s0, test.s1, test.s2) << (row - first);
        spans[i] = bits;
        own += popcount(bits);
    }
    walkers_add(count, own);
    walkers_barrier();
    if (WALKER == 0)
        counts[tile_number()] = *count;
}
