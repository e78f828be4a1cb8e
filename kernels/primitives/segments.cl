/* Combines the rows from each mark up to the next, column by column. Rows are of ELEMENTs, and under NARROW
 * of one. A segment belongs to the tile in which it starts, so `find_leads` first combines what lies before
 * each tile's first mark. From those leads the host finds the rest of each tile's last segment, which follows
 * the count in the tile's entry. */
#include <yoke/primitives/combine.h>
#include <yoke/primitives/marks.h>

#ifdef NARROW
#define WIDTH 1
#else
#define WIDTH layout.s1
#endif

/* Rows `begin` up to `end` of the column whose row 0 is at `from`. */
INLINED ELEMENT combine_rows(__global const ELEMENT *from, uint begin, uint end, ulong width)
{
    ELEMENT result = IDENTITY;
#if defined YOKE_CPU && defined NARROW
    /* The last load ends with the rows, and its lanes that reach back too far are left out. */
    if (end - begin >= 4 && end >= 16) {
        typedef JOIN(ELEMENT, 16) lanes;
        lanes parts = IDENTITY, numbers = (lanes)(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
        for (; end - begin > 16; begin += 16) {
            LOOK_AHEAD(from + begin + 256);
            parts = combine(parts, vload16(0, from + begin));
        }
        LOOK_AHEAD(from + begin + 256);
        lanes last = numbers < (lanes)(end - begin) ? vload16(0, from + end - 16) : (lanes)IDENTITY;
        parts = combine(parts, last);
        parts.lo = combine(parts.lo, parts.hi);
        parts.s0123 = combine(parts.s0123, parts.s4567);
        parts.s01 = combine(parts.s01, parts.s23);
        return combine(parts.s0, parts.s1);
    }
#endif
    for (; begin < end; begin++)
        result = combine(result, from[begin * width]);
    return result;
}

#ifdef BUILD_find_leads
/* Writes each tile's entry: its own number of marks, and its lead. `scratch` holds 1 + GROUP ulongs. */
GROUP_KERNEL find_leads(ulong4 tiling, __global const ELEMENT *restrict from, __global ulong *entries,
                        __global const uint *restrict marks, __local ulong *scratch, ulong4 layout)
{
    ONLY_WALKERS;
    span tile = own_tile(tiling);
    uint length = tile.end - tile.begin, own_count = 0, own_first = length;
    __local uint *count = (__local uint *)scratch, *first = count + 1;
    __global ulong *entry = entries + tile_number() * layout.s0;
    marks += first_word(tiling);
    from += tile.begin * WIDTH;
    if (WALKER == 0) {
        *count = 0;
        *first = length;
    }
    walkers_barrier();
    for (uint word = WALKER; word < words_for(length); word += WALKERS) {
        uint bits = marks[word];
        own_count += popcount(bits);
        own_first = min(own_first, bits ? word * 32 + lowest_bit(bits) : length);
    }
    walkers_add(count, own_count);
    walkers_min(first, own_first);
    walkers_barrier();

    __global ELEMENT *lead = (__global ELEMENT *)(entry + 1);
    uint end = *first;
    if (WALKER == 0) {
        entry[0] = *count;
        if (WIDTH * sizeof(ELEMENT) % sizeof(ulong))
            lead[WIDTH] = 0;
    }
#if defined NARROW && !defined YOKE_CPU
    ELEMENT own = IDENTITY;
#pragma unroll 8
    for (uint row = WALKER; row < end; row += GROUP)
        own = combine(own, from[row]);
    ELEMENT before = combine_before(own, (__local ELEMENT *)(scratch + 1));
    if (WALKER == GROUP - 1)
        *lead = combine(before, own);
#else
    WALK (column, 0, WIDTH)
        lead[column] = combine_rows(from + column, 0, end, WIDTH);
#endif
}

#elif defined YOKE_CPU
GROUP_KERNEL reduce_segments(PACK_PARAMETERS(ELEMENT), int unused)
{
    ONLY_WALKERS;
    span tile = own_tile(tiling);
    __global const ulong *entry = entries + tile_number() * layout.s0;
    __global const ELEMENT *rest = (__global const ELEMENT *)(entry + 1);
    from += tile.begin * WIDTH;
    to += (entry[0] - layout.s2) * WIDTH;
    __local ushort *heads = (__local ushort *)ranks;
    uint count = list_rows(heads, marks + first_word(tiling), tile.end - tile.begin, 0);
    heads[count] = tile.end - tile.begin;
    for (uint i = 0; i < count; i++)
        for (ulong column = 0; column < WIDTH; column++) {
            ELEMENT sum = combine_rows(from + column, heads[i], heads[i + 1], WIDTH);
            *to++ = i + 1 < count ? sum : combine(sum, rest[column]);
        }
}

#elif defined NARROW
#define SPAN (64 / (int)sizeof(ELEMENT)) /* neighbouring rows that an item takes */

/* Loads the rows from `first` on, as far as they lie in the tile. */
INLINED void load_span(ELEMENT *values, __global const ELEMENT *from, uint first, uint length)
{
    if (loads_vectors(from) && first + SPAN <= length)
        LOAD_VECTORS(ELEMENT, SPAN, values, from + first);
    else
#pragma unroll
        for (int i = 0; i < SPAN; i++)
            values[i] = first + i < length ? from[first + i] : IDENTITY;
}

/* Makes sums[item] the combination of the `sum`s of the items up to this one that end in its `segment`. */
INLINED void scan_segments(__local ELEMENT *sums, __local uint *segments, ELEMENT sum, uint segment)
{
    uint item = WALKER;
    segments[item] = segment;
    sums[item] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (uint distance = 1; distance < GROUP; distance *= 4) {
#pragma unroll
        for (uint back = distance; back < 4 * distance; back += distance)
            if (back <= item && segments[item - back] == segment)
                sum = combine(sums[item - back], sum);
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[item] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

/* `ranks` holds 2 * GROUP more than the tile's words. */
GROUP_KERNEL reduce_segments(PACK_PARAMETERS(ELEMENT), int unused)
{
    span tile = own_tile(tiling);
    uint length = tile.end - tile.begin, words = words_for(length), item = WALKER;
    uint count = rank_words(ranks, marks + first_word(tiling), words);
    if (count == 0)
        return;
    __global const ulong *entry = entries + tile_number() * layout.s0;
    __local ELEMENT *sums = (__local ELEMENT *)(ranks + words);
    __local uint *segments = (__local uint *)(ranks + words + GROUP);
    from += tile.begin;
    to += entry[0] - layout.s2;
    ELEMENT values[SPAN];
    load_span(values, from, item * SPAN, length);

    ELEMENT open = IDENTITY; /* what the chunks so far hold of the segment that has not ended */
    for (uint chunk = 0; chunk < length; chunk += GROUP * SPAN) {
        uint first = chunk + item * SPAN, heads = 0, before = count;
        if (first < length) {
            heads = ranks[first / 32].x >> first % 32 & ((1ul << SPAN) - 1);
            before = marks_before(ranks[first / 32], first);
        }

        /* Segments that start and end here are done. Of one that only ends here, `ending` is the last part.
         */
        ELEMENT sum = item == 0 ? open : IDENTITY, ending = IDENTITY;
        uint through = before;
#pragma unroll
        for (int i = 0; i < SPAN; i++) {
            if (heads >> i & 1) {
                if (through == before)
                    ending = sum;
                else
                    to[through - 1] = sum;
                through++;
                sum = IDENTITY;
            }
            sum = combine(sum, values[i]);
        }
        if (chunk + GROUP * SPAN < length) /* the next rows arrive during the scan */
            load_span(values, from, first + GROUP * SPAN, length);
        scan_segments(sums, segments, sum, through);
        if (heads && before > 0)
            to[before - 1] = combine(item > 0 ? sums[item - 1] : IDENTITY, ending);
        open = sums[GROUP - 1];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (item == 0)
        to[count - 1] = combine(open, *(__global const ELEMENT *)(entry + 1));
}

#else
/* Writes one column of the segments that start in `word`, from `to` on. */
INLINED void reduce_word(__global ELEMENT *to, __global const ELEMENT *from, __global const uint *marks,
                         uint word, uint length, ELEMENT rest, ulong width)
{
    for (uint bits = marks[word]; bits; to += width) {
        uint begin = word * 32 + lowest_bit(bits);
        bits &= bits - 1;
        uint next_word = word, next_bits = bits;
        while (!next_bits && ++next_word < words_for(length))
            next_bits = marks[next_word];
        ELEMENT sum =
            combine_rows(from, begin, next_bits ? next_word * 32 + lowest_bit(next_bits) : length, width);
        *to = next_bits ? sum : combine(sum, rest);
    }
}

GROUP_KERNEL reduce_segments(PACK_PARAMETERS(ELEMENT), int unused)
{
    span tile = own_tile(tiling);
    uint length = tile.end - tile.begin, words = words_for(length);
    __global const ulong *entry = entries + tile_number() * layout.s0;
    __global const ELEMENT *rest = (__global const ELEMENT *)(entry + 1);
    marks += first_word(tiling);
    from += tile.begin * WIDTH;
    to += (entry[0] - layout.s2) * WIDTH;
    rank_words(ranks, marks, words);
    WALK (i, 0, words * WIDTH) {
        ulong word = i / WIDTH, column = i % WIDTH;
        reduce_word(to + ranks[word].y * WIDTH + column, from + column, marks, word, length, rest[column],
                    WIDTH);
    }
}
#endif
