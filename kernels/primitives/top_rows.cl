/* Picks the first k elements of each row, by their codes and then their places. A row is dealt out to `lanes`
 * lanes, each of which keeps its own first k; the tiling counts lanes. KEPT is k, if that is small. Several
 * lanes' picks go through the kernel again, under PICKED, with their places in place of the mask. */
#include <yoke/primitives/key.h>
#include <yoke/primitives/mask.h>
#include <yoke/primitives/tile.h>

#define NOWHERE (~(PLACE)0)
#define NO_PICK ((pick){LAST_CODE, NOWHERE})
#define BATCH (WALKERS == 1 ? 1 : 8) /* keys that a lane loads at once */

typedef struct pick {
    KEY code;
    PLACE place;
} pick;

/* A lane's first k picks so far, and where they go. */
typedef struct best {
    __global KEY *codes;
    __global PLACE *places;
    ulong k;
#ifdef KEPT
    pick kept[KEPT];
#endif
} best;

INLINED bool precedes(pick a, pick b)
{
    return a.code < b.code || (a.code == b.code && a.place < b.place);
}

INLINED void put(const best *picks, ulong i, pick value)
{
    picks->codes[i] = value.code;
    picks->places[i] = value.place;
}

INLINED void put_key(const best *picks, ulong i, pick value, KEY flip)
{
    put(picks, i, (pick){value.place == NOWHERE ? 0 : decode(value.code, flip), value.place});
}

#ifdef KEPT
/* They are in order, and every index is a constant, so that they stay in registers. */
INLINED void start(best *picks)
{
#pragma unroll
    for (int i = 0; i < KEPT; i++)
        picks->kept[i] = NO_PICK;
}

/* Drops the last pick for one that precedes it, and returns the new last. */
INLINED pick admit(best *picks, pick value)
{
    pick *kept = picks->kept;
    kept[KEPT - 1] = value;
#pragma unroll
    for (int i = KEPT - 1; i > 0; i--) {
        pick before = kept[i - 1];
        bool moves = precedes(value, before);
        kept[i] = (pick){moves ? before.code : kept[i].code, moves ? before.place : kept[i].place};
        kept[i - 1] = (pick){moves ? value.code : before.code, moves ? value.place : before.place};
    }
    return kept[KEPT - 1];
}

INLINED void finish(best *picks, KEY flip)
{
#pragma unroll
    for (int i = 0; i < KEPT; i++)
        put_key(picks, i, picks->kept[i], flip);
}
#else
/* They are a heap in the output, whose root is the pick that comes last. */
INLINED pick get(const best *picks, ulong i)
{
    return (pick){picks->codes[i], picks->places[i]};
}

INLINED void start(best *picks)
{
    for (ulong i = 0; i < picks->k; i++)
        put(picks, i, NO_PICK);
}

INLINED void replace_root(best *picks, ulong size, pick value)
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

INLINED pick admit(best *picks, pick value)
{
    replace_root(picks, picks->k, value);
    return get(picks, 0);
}

INLINED void finish(best *picks, KEY flip)
{
    for (ulong size = picks->k; size-- > 0;) {
        pick last = get(picks, 0);
        replace_root(picks, size, get(picks, size));
        put_key(picks, size, last, flip);
    }
}
#endif

/* `shape` holds the elements of a row, the lanes, k, and the codes' flip. */
GROUP_KERNEL top_rows(ulong4 tiling, __global const KEY *restrict from, __global const MASK *restrict mask,
                      __global KEY *values, __global PLACE *places, ulong4 shape)
{
    ONLY_WALKERS;
    ulong length = shape.s0, lanes = shape.s1, k = shape.s2;
    span tile = own_tile(tiling);
    WALK (lane, tile.begin, tile.end) {
        best picks = {values + lane * k, places + lane * k, k};
        pick last = NO_PICK;
        start(&picks);
        ulong first = lane / lanes * length;
        for (ulong i = lane % lanes; i < length;) {
            KEY keys[BATCH];
#pragma unroll
            for (int j = 0; j < BATCH; j++)
                keys[j] = from[first + min(i + j * lanes, length - 1)];
#pragma unroll
            for (int j = 0; j < BATCH; j++, i += lanes) {
                pick next = {encode(keys[j], (KEY)shape.s3), (PLACE)i};
                if (next.code > last.code || i >= length)
                    continue;
#ifdef PICKED
                next.place = mask[first + i];
                bool wanted = next.place != NOWHERE;
#else
                bool wanted = WANTED(first + i);
#endif
                if (wanted && precedes(next, last))
                    last = admit(&picks, next);
            }
        }
        finish(&picks, (KEY)shape.s3);
    }
}
