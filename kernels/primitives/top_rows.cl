/* Picks the first k elements of each row, by their codes and then their places. A row is dealt out to `lanes`
 * lanes, each of which keeps its own first k in a heap in the output; the tiling counts lanes. Several lanes'
 * picks go through the kernel again, under PICKED, with their places in place of the mask. */
#include <yoke/primitives/key.h>
#include <yoke/primitives/mask.h>
#include <yoke/primitives/tile.h>

#define NOWHERE (~(PLACE)0)

typedef struct pick {
    KEY code;
    PLACE place;
} pick;

typedef struct heap {
    __global KEY *codes;
    __global PLACE *places;
} heap;

INLINED bool precedes(pick a, pick b)
{
    return a.code < b.code || (a.code == b.code && a.place < b.place);
}

INLINED pick get(heap picks, ulong i)
{
    return (pick){picks.codes[i], picks.places[i]};
}

INLINED void put(heap picks, ulong i, pick value)
{
    picks.codes[i] = value.code;
    picks.places[i] = value.place;
}

/* The root of a heap is the pick that comes last. */
INLINED void replace_root(heap picks, ulong size, pick value)
{
    ulong hole = 0;
    for (ulong child = 1; child < size; child = 2 * hole + 1) {
        if (child + 1 < size && precedes(get(picks, child), get(picks, child + 1)))
            child++;
        if (!precedes(value, get(picks, child)))
            break;
        put(picks, hole, get(picks, child));
        hole = child;
    }
    put(picks, hole, value);
}

/* Puts the heap in order, and turns its codes back into keys. */
INLINED void finish(heap picks, ulong size, KEY flip)
{
    while (size-- > 0) {
        pick last = get(picks, 0);
        replace_root(picks, size, get(picks, size));
        put(picks, size, (pick){last.place == NOWHERE ? 0 : decode(last.code, flip), last.place});
    }
}

/* `shape` holds the elements of a row, the lanes, k, and the codes' flip. */
GROUP_KERNEL top_rows(ulong4 tiling, __global const KEY *restrict from, __global const MASK *restrict mask,
                      __global KEY *values, __global PLACE *places, ulong4 shape)
{
    ONLY_WALKERS;
    ulong length = shape.s0, lanes = shape.s1, k = shape.s2;
    span tile = own_tile(tiling);
    WALK (lane, tile.begin, tile.end) {
        heap picks = {values + lane * k, places + lane * k};
        pick last = {LAST_CODE, NOWHERE};
        for (ulong i = 0; i < k; i++)
            put(picks, i, last);
        ulong first = lane / lanes * length;
        for (ulong i = lane % lanes; i < length; i += lanes) {
            pick next = {encode(from[first + i], (KEY)shape.s3), (PLACE)i};
            if (next.code > last.code)
                continue;
#ifdef PICKED
            next.place = mask[first + i];
            bool wanted = next.place != NOWHERE;
#else
            bool wanted = WANTED(first + i);
#endif
            if (wanted && precedes(next, last)) {
                replace_root(picks, k, next);
                last = get(picks, 0);
            }
        }
        finish(picks, k, (KEY)shape.s3);
    }
}
