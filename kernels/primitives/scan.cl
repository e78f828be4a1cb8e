/* Scans. A work-group takes a chunk of GROUP * DEPTH elements through local memory, where each item scans
 * DEPTH neighbours; an odd DEPTH spares bank conflicts. */
#include <yoke/primitives/combine.h>
#include <yoke/primitives/tile.h>

#define CHUNK (GROUP * DEPTH)

/* Loads `length` elements and returns the combination of this item's. */
INLINED ELEMENT load_chunk(__local ELEMENT *chunk, __global const ELEMENT *from, int length)
{
    int item = get_local_id(0);
    if (length == CHUNK) /* a test for each element would cost so many registers that fewer groups run */
#pragma unroll
        for (int i = 0; i < DEPTH; i++)
            chunk[i * GROUP + item] = (from + item)[i * GROUP];
    else
#pragma unroll 8
        for (int i = item; i < CHUNK; i += GROUP)
            chunk[i] = i < length ? from[i] : IDENTITY;
    barrier(CLK_LOCAL_MEM_FENCE);
    ELEMENT own = IDENTITY;
#pragma unroll
    for (int i = 0; i < DEPTH; i++)
        own = combine(own, chunk[item * DEPTH + i]);
    return own;
}

/* `carry` combines what precedes the chunk, and `before` what precedes this item's elements within it. */
INLINED void store_chunk(__global ELEMENT *to, __local ELEMENT *chunk, int length, ELEMENT carry,
                         ELEMENT before, int inclusive)
{
    int item = get_local_id(0);
#pragma unroll
    for (int i = 0; i < DEPTH; i++) {
        ELEMENT through = combine(before, chunk[item * DEPTH + i]);
        chunk[item * DEPTH + i] = combine(carry, inclusive ? through : before);
        before = through;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 8
    for (int i = item; i < length; i += GROUP)
        to[i] = chunk[i];
}

#if defined CHAINED
/* One pass, in which a chunk learns its carry from those before it (Merrill and Garland's decoupled
 * look-back). That needs running work-groups to make progress.
 *
 * A link is one word for each 32 bits of an element, with a state in its upper half. */
#define WINDOW (GROUP / 4)

enum {
    UNSET,
    OWN_TOTAL,
    RUNNING_TOTAL
};

static inline void publish(volatile __global ulong *link, uint state, ELEMENT total)
{
    element_words parts = {.element = total};
    for (uint i = 0; i < WORDS; i++)
        link[i] = upsample(state, parts.words[i]);
}

/* Waits until the link is set, and returns its state. */
static inline uint await(volatile __global const ulong *link, element_words *total)
{
    for (;;) {
        ulong first = link[0], last = WORDS == 1 ? first : link[1];
        total->words[0] = (uint)first;
        total->words[WORDS - 1] = (uint)last;
        if (first >> 32 != UNSET && first >> 32 == last >> 32)
            return first >> 32;
    }
}

/* `links` starts as zeros: a counter, then a link for each chunk. */
GROUP_KERNEL scan(ulong count, __global const ELEMENT *restrict from, __global ELEMENT *restrict to,
                  volatile __global ulong *links, int inclusive)
{
    __local ELEMENT chunk[CHUNK], scratch[GROUP], totals[WINDOW], carry;
    __local uint ticket, nearest;
    uint item = get_local_id(0);

    /* Chunks are handed out in the order in which work-groups start, so none waits for one that has not. */
    if (item == 0) {
        ticket = atomic_inc((volatile __global uint *)links);
        nearest = WINDOW;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    uint number = ticket;
    volatile __global ulong *link = links + 1 + number * WORDS;
    ulong first = (ulong)number * CHUNK;
    int length = (int)min(count - first, (ulong)CHUNK);

    ELEMENT own = load_chunk(chunk, from + first, length);
    ELEMENT before = combine_before(own, scratch), through = combine(before, own);
    if (item == GROUP - 1)
        publish(link, OWN_TOTAL, through);

    bool found;
    do {
        if (item < WINDOW) {
            element_words total = {.element = IDENTITY};
            if (item >= number || await(link - (item + 1) * WORDS, &total) == RUNNING_TOTAL)
                atomic_min(&nearest, item);
            totals[item] = total.element;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        found = nearest < WINDOW;
        barrier(CLK_LOCAL_MEM_FENCE);
    } while (!found);

    /* Adding from left to right rounds alike whichever running total was found. */
    if (item == GROUP - 1) {
        ELEMENT sum = totals[nearest];
#pragma unroll 8
        for (int i = (int)nearest - 1; i >= 0; i--)
            sum = combine(sum, totals[i]);
        publish(link, RUNNING_TOTAL, combine(sum, through));
        carry = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    store_chunk(to + first, chunk, length, carry, before, inclusive);
}

#elif defined YOKE_CPU
typedef JOIN(ELEMENT, 8) lanes;

/* `carries` combines, for each tile, what precedes it. */
GROUP_KERNEL scan(ulong4 tiling, __global const ELEMENT *restrict from, __global ELEMENT *restrict to,
                  __global const ELEMENT *carries, __local ELEMENT *chunk, int inclusive)
{
    if (get_local_id(0) >= WALKERS)
        return;
    span tile = own_tile(tiling);
    ELEMENT carry = carries[tile_number()];
    lanes none = IDENTITY, sum = none;
    for (; tile.end - tile.begin >= 8; tile.begin += 8) {
        LOOK_AHEAD(from + tile.begin);
        LOOK_AHEAD(to + tile.begin);
        lanes x = vload8(0, from + tile.begin);
        x = combine(none, x);
        x = combine(x, (lanes)(none.s0, x.s012, none.s0, x.s456));
        x = combine(x, (lanes)(none.s01, x.s01, none.s01, x.s45));
        x = combine(x, (lanes)(none.lo, x.s3333));
        lanes result = combine(sum, inclusive ? x : (lanes)(none.s0, x.s012, x.s3456));
        vstore8(combine((lanes)carry, result), 0, to + tile.begin);
        sum = combine(sum, x.s77777777);
    }
    WALK (i, tile.begin, tile.end) {
        ELEMENT through = combine(sum.s0, from[i]);
        to[i] = combine(carry, inclusive ? through : sum.s0);
        sum.s0 = through;
    }
}

#else
/* `chunk` holds CHUNK + GROUP elements. */
GROUP_KERNEL scan(ulong4 tiling, __global const ELEMENT *restrict from, __global ELEMENT *restrict to,
                  __global const ELEMENT *carries, __local ELEMENT *chunk, int inclusive)
{
    __local ELEMENT *scratch = chunk + CHUNK;
    span tile = own_tile(tiling);
    ELEMENT carry = carries[tile_number()], sum = IDENTITY;
    for (ulong first = tile.begin; first < tile.end; first += CHUNK) {
        int length = (int)min(tile.end - first, (ulong)CHUNK);
        ELEMENT own = load_chunk(chunk, from + first, length);
        ELEMENT before = combine_before(own, scratch);
        if (WALKER == GROUP - 1)
            scratch[0] = combine(before, own);
        store_chunk(to + first, chunk, length, carry, combine(sum, before), inclusive);
        sum = combine(sum, scratch[0]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
#endif
