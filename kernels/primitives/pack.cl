/* Uses marks: `pack` copies the marked rows, and `number_marks` scans them. Rows are of WORDs, and under
 * NARROW of one.
 *
 * A GPU streams best in short work-groups. There, `number_marks` and a dense `pack` of narrow rows take
 * blocks of several tiles, each of at most BATCH rows for each item. */
#include <yoke/primitives/marks.h>

#ifdef BUILD_number_marks
GROUP_KERNEL number_marks(ulong4 tiling, __global WORD *restrict to, __global const uint *restrict marks,
                          __global const ulong *restrict entries, __local uint2 *ranks)
{
    ONLY_WALKERS;
    span tile = own_tile(tiling);
    ulong block = block_number(tiling) * tiling.s1;
    uint end = tile.end - block;
    WORD start = entries[block_number(tiling)];
    marks += first_word(tiling);
    to += block;
#ifdef YOKE_CPU
    for (uint first = 0; first < end; first += 32)
        for (uint row = first, bits = marks[first / 32]; row < min(first + 32, end); row++, bits >>= 1) {
            to[row] = start;
            start += bits & 1;
        }
#else
    rank_words(ranks, marks, words_for(end));
#pragma unroll 4
    for (uint row = tile.begin - block + WALKER; row < end; row += GROUP)
        to[row] = start + marks_before(ranks[row / 32], row);
#endif
}

#else
#ifdef NARROW
#define WIDTH 1
#else
#define WIDTH layout.s1
#endif

/* Under PLACES, a row's number stands for it. */
#ifdef PLACES
#define SOURCE(i) ((WORD)(i))
#else
#define SOURCE(i) from[i]
#endif

/* As in lib/primitives/pack.c. */
enum {
    DENSE,
    SPARSE,
    PARTITION /* it also copies the unmarked rows */
};

#ifdef YOKE_CPU
#define AHEAD 48 /* rows */

/* Copies the listed rows of the block that starts at row `block`. */
INLINED void copy_listed(__global WORD *to, __global const WORD *from, ulong block,
                         __local const ushort *rows, uint count, ulong width)
{
    for (uint done = 0; done < count; done++) {
#ifndef PLACES
        yoke_prefetch(from + (block + rows[min(done + AHEAD, count - 1)]) * width);
#endif
        LOOK_AHEAD(to);
        for (ulong i = 0, source = (block + rows[done]) * width; i < width; i++)
            *to++ = SOURCE(source + i);
    }
}

/* Copies narrow rows whose marks differ from `flip`. Without a branch, every row is stored, and the next
 * overwrites it unless it is wanted. That ends with the last wanted row, as another block's rows follow. */
INLINED void copy_dense(__global WORD *to, __global const WORD *from, ulong block, __global const uint *marks,
                        uint end, uint flip)
{
    while (end > 0 && !((marks[(end - 1) / 32] ^ flip) >> (end - 1) % 32 & 1))
        end--;
    uint row = 0;
    for (; row + 32 <= end; row += 32) {
        uint bits = marks[row / 32] ^ flip;
        LOOK_AHEAD(to + 32);
#pragma unroll
        for (uint i = 0; i < 32; i++) {
            if (i * sizeof(WORD) % 64 == 0)
                LOOK_AHEAD(from + block + row + i + 256);
            *to = SOURCE(block + row + i);
            to += bits >> i & 1;
        }
    }
    for (; row < end; row++) {
        *to = SOURCE(block + row);
        to += (marks[row / 32] ^ flip) >> row % 32 & 1;
    }
}
#else
/* The row of the block's mark number `mark`. */
INLINED uint find_mark(__local const uint2 *ranks, uint words, uint mark)
{
    uint word = 0;
    for (; words > 1; words -= words / 2)
        word += ranks[word + words / 2].y <= mark ? words / 2 : 0;
    uint bits = ranks[word].x;
    for (uint passed = ranks[word].y; passed < mark; passed++)
        bits &= bits - 1;
    return word * 32 + lowest_bit(bits);
}
#endif

GROUP_KERNEL pack(PACK_PARAMETERS(WORD), int mode)
{
    ONLY_WALKERS;
    span tile = own_tile(tiling);
    ulong block = block_number(tiling) * tiling.s1, start = entries[block_number(tiling) * layout.s0];
    uint end = tile.end - block, words = words_for(end);
    __global WORD *marked = to + (start - layout.s2) * WIDTH;
    __global WORD *others = to + (layout.s3 + block - start) * WIDTH;
    marks += first_word(tiling);
#ifdef YOKE_CPU
#ifdef NARROW
    if (mode != SPARSE) {
        copy_dense(marked, from, block, marks, end, 0);
        if (mode == PARTITION)
            copy_dense(others, from, block, marks, end, UINT_MAX);
        return;
    }
#endif
    __local ushort *rows = (__local ushort *)ranks;
    copy_listed(marked, from, block, rows, list_rows(rows, marks, end, 0), WIDTH);
    if (mode == PARTITION)
        copy_listed(others, from, block, rows, list_rows(rows, marks, end, UINT_MAX), WIDTH);
#elif defined NARROW
    uint first = tile.begin - block + WALKER;
    WORD batch[BATCH];
    if (mode != SPARSE)
#pragma unroll
        for (uint i = 0; i < BATCH; i++)
            batch[i] = SOURCE(block + min(first + i * GROUP, end - 1));
    uint count = rank_words(ranks, marks, words);
    if (mode == SPARSE) {
#pragma unroll 2
        for (uint mark = WALKER; mark < count; mark += GROUP)
            marked[mark] = SOURCE(block + find_mark(ranks, words, mark));
        return;
    }
#pragma unroll
    for (uint i = 0; i < BATCH; i++) {
        uint row = first + i * GROUP;
        if (row >= end)
            return;
        uint2 rank = ranks[row / 32];
        if (is_marked(rank, row))
            marked[marks_before(rank, row)] = batch[i];
        else if (mode == PARTITION)
            others[row - marks_before(rank, row)] = batch[i];
    }
#else
    rank_words(ranks, marks, words);
    ulong column = WALKER % WIDTH;
    for (uint row = WALKER / WIDTH; row < end; row += GROUP / WIDTH) {
        uint2 rank = ranks[row / 32];
        ulong source = (block + row) * WIDTH + column;
        if (is_marked(rank, row))
            marked[marks_before(rank, row) * WIDTH + column] = from[source];
        else if (mode == PARTITION)
            others[(row - marks_before(rank, row)) * WIDTH + column] = from[source];
        column += GROUP % WIDTH;
        if (column >= WIDTH) {
            column -= WIDTH;
            row++;
        }
    }
#endif
}
#endif
