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
/* Copies those of the 32 rows from `first` on whose bits are set, and returns where the next would go. */
INLINED __global WORD *pack_word(__global WORD *to, __global const WORD *from, ulong first, uint bits,
                                 ulong width)
{
    for (; bits; bits &= bits - 1)
        for (ulong i = 0, source = (first + lowest_bit(bits)) * width; i < width; i++)
            *to++ = SOURCE(source + i);
    return to;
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
    for (uint word = 0; word < words; word++) {
        marked = pack_word(marked, from, block + word * 32, marks[word], WIDTH);
        if (mode == PARTITION) {
            uint present = UINT_MAX >> (32 - min(end - word * 32, 32u));
            others = pack_word(others, from, block + word * 32, ~marks[word] & present, WIDTH);
        }
    }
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
