/* Kernels that write a buffer from nothing. */
#include <yoke/primitives/tile.h>

#ifdef BUILD_fill
/* The tiling counts bytes. The pattern is `period` WORDs. */
GROUP_KERNEL fill(ulong4 tiling, __global uchar *restrict to, __global const uchar *restrict pattern,
                  ulong period)
{
    if (get_local_id(0) >= WALKERS)
        return;
    span tile = own_tile(tiling), body = aligned_part(tile, sizeof(WORD));
    WALK (i, tile.begin, body.begin)
        to[i] = pattern[i % (sizeof(WORD) * period)];
    WALK (i, body.end, tile.end)
        to[i] = pattern[i % (sizeof(WORD) * period)];

    __global WORD *words = (__global WORD *)to;
    __global const WORD *source = (__global const WORD *)pattern;
    ulong begin = body.begin / sizeof(WORD), end = body.end / sizeof(WORD);
    if (period == 1) {
        WORD only = *source;
        WALK (i, begin, end)
            words[i] = only;
        return;
    }
    ulong word = (begin + WALKER) % period, step = WALKERS % period;
    WALK (i, begin, end) {
        words[i] = source[word];
        word += word + step < period ? step : step - period;
    }
}
#else
GROUP_KERNEL sequence(ulong4 tiling, __global ELEMENT *to, ELEMENT start, ELEMENT stride)
{
#pragma OPENCL FP_CONTRACT OFF /* so that every device rounds alike */
    if (get_local_id(0) >= WALKERS)
        return;
    span tile = own_tile(tiling);
    if (tile.end <= INT_MAX - GROUP) { /* CPUs convert 32-bit integers in vectors */
        for (int i = (int)(tile.begin + WALKER); i < (int)tile.end; i += WALKERS)
            to[i] = start + (ELEMENT)i * stride;
        return;
    }
    WALK (i, tile.begin, tile.end)
        to[i] = start + (ELEMENT)i * stride;
}
#endif
