/* Copies rows of WORDs as one INDEX for each row says. The tiling counts words. FIXED_WIDTH is the words of a
 * short row, or 0. */
#include <yoke/primitives/tile.h>
#include <yoke/vendor.h>

#ifdef MASKED
#define WANTED(row) (indices[row] != 0)
#define SOURCE(row) (row)
#else
#define WANTED(row) true
#define SOURCE(row) ((ulong)indices[row])
#endif

#ifdef YOKE_CPU
/* The part of each row that lies in the tile is one plain loop, which vectorises whatever the word. */
INLINED void copy_long_rows(__global WORD *restrict to, __global const WORD *restrict from,
                            __global const INDEX *restrict indices, span tile, ulong width)
{
    for (ulong row = tile.begin / width, last = (tile.end - 1) / width; row <= last; row++) {
        yoke_prefetch(from + SOURCE(min(row + 4, last)) * width);
        ulong start = row * width, source = SOURCE(row) * width - start;
        if (WANTED(row))
            for (ulong i = max(start, tile.begin); i < min(start + width, tile.end); i++)
                to[i] = from[source + i];
    }
}
#endif

#if defined YOKE_CPU && FIXED_WIDTH
/* A row that is copied as a whole moves in the widest registers. */
typedef struct whole_row {
    WORD words[FIXED_WIDTH];
} whole_row;

#define WHOLE_ROWS                                                                                           \
    __global whole_row *restrict to, __global const whole_row *restrict from,                                \
        __global const INDEX *restrict indices, span rows

#ifndef MASKED
#define AHEAD 96 /* rows: about as many as are copied while one comes from memory */

INLINED void copy_whole_rows(WHOLE_ROWS)
{
    ulong row = rows.begin;
#pragma unroll 4
    for (; row + AHEAD < rows.end; row++) {
        yoke_prefetch(from[SOURCE(row + AHEAD)].words);
        to[row] = from[SOURCE(row)];
    }
    for (; row < rows.end; row++)
        to[row] = from[SOURCE(row)];
}
#else
#define SHORT_ROW 32
#define LISTED 256

INLINED void blend_rows(WHOLE_ROWS)
{
    for (ulong row = rows.begin; row < rows.end; row++) {
        WORD taken = (WORD)0 - (WORD)(WANTED(row) ? 1u : 0u);
#pragma unroll
        for (int i = 0; i < FIXED_WIDTH; i++)
            to[row].words[i] ^= (to[row].words[i] ^ from[row].words[i]) & taken;
    }
}

/* A branch on the mask would be guessed wrong. So short rows are blended, and others are first listed. */
INLINED void copy_whole_rows(WHOLE_ROWS)
{
    if (sizeof(whole_row) <= SHORT_ROW) {
        blend_rows(to, from, indices, rows);
        return;
    }
    for (ulong first = rows.begin; first < rows.end; first += LISTED) {
        uchar list[LISTED];
        uint count = 0;
        for (uint i = 0; i < min((ulong)LISTED, rows.end - first); i++) {
            list[count] = (uchar)i;
            count += WANTED(first + i);
        }
        for (uint i = 0; i < count; i++)
            to[first + list[i]] = from[first + list[i]];
    }
}
#endif
#endif

#ifdef BUILD_copy_words
/* The same without tiles: an item for each word. */
__kernel void copy_words(__global WORD *restrict to, __global const WORD *restrict from,
                         __global const INDEX *restrict indices, ulong any_width)
{
    ulong width = FIXED_WIDTH ? FIXED_WIDTH : any_width, i = get_global_id(0);
    to[i] = from[SOURCE(i / width) * width + i % width];
}
#else
GROUP_KERNEL copy_rows(ulong4 tiling, __global WORD *restrict to, __global const WORD *restrict from,
                       __global const INDEX *restrict indices, ulong any_width)
{
    if (get_local_id(0) >= WALKERS)
        return;
    span tile = own_tile(tiling);
    ulong width = FIXED_WIDTH ? FIXED_WIDTH : any_width;
#if defined YOKE_CPU && FIXED_WIDTH
    if (tiling.s3 == 1) {
        copy_whole_rows((__global whole_row *)to, (__global const whole_row *)from, indices,
                        (span){tile.begin / width, tile.end / width});
        return;
    }
#endif
#ifdef YOKE_CPU
    if (tile.begin < tile.end)
        copy_long_rows(to, from, indices, tile, width);
#else
    ulong row = (tile.begin + WALKER) / width, column = (tile.begin + WALKER) % width;
    WALK (i, tile.begin, tile.end) {
        if (WANTED(row))
            to[i] = from[SOURCE(row) * width + column];
        row += WALKERS / width;
        column += WALKERS % width;
        if (column >= width) {
            column -= width;
            row++;
        }
    }
#endif
}
#endif
