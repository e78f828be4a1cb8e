/* Adds the number of elements in each of `bins` bins to `counts`, and in one more count those in none.
 *
 * The bin of a KEY is its code less `base`, shifted right. Under EDGES, it is the last of `edges` that the
 * key has reached. A work-group first counts in `copies` sets of tallies, unless the bins are SPILLED for
 * being too many. */
#include <yoke/primitives/mask.h>
#include <yoke/primitives/tile.h>

/* Keys that an item loads at once, and how often. A CPU's loops over them vectorise only if they stay loops.
 */
#ifdef YOKE_CPU
#define SPAN 128
#define BATCH 1
#define EACH_KEY(i) _Pragma("unroll 4") for (int i = 0; i < SPAN; i++)
#else
#define SPAN (16 / (int)sizeof(KEY))
#define BATCH (sizeof(KEY) < 4 ? 2 : 4)
#define EACH_KEY(i) _Pragma("unroll") for (int i = 0; i < BATCH * SPAN; i++)
#endif

#ifdef EDGES
#define RULE_PARAMETERS __global const KEY *edges, uint last_edge, KEY low, KEY high, REAL scale, float slack
#define RULE edges, last_edge, low, high, scale, slack

#define NO_BIN 0x7fffffffu
#define IN_DOUBT 0x80000000u /* with this bit, a guess names the edge that the key is near */

/* Adding this to a float below 2^22 rounds it, and leaves that integer in the low bits. */
#define ROUNDER 0x1.8p23f

/* In bins, and to within `slack`. */
#define PLACE(key) ((float)((REAL)((WRAPPING)(key) - (WRAPPING)low) * scale))

/* It has no branch or load, so it vectorises. */
INLINED uint guess_bin(KEY key, RULE_PARAMETERS)
{
#ifdef ROUGH
    uint guess = IN_DOUBT;
#else
    float place = PLACE(key), rounded = place + ROUNDER, beyond = place - (rounded - ROUNDER);
    uint nearest = as_uint(rounded) - as_uint(ROUNDER);
    uint guess = fabs(beyond) > slack ? nearest - (as_uint(beyond) >> 31) : nearest | IN_DOUBT;
#endif
    return (low <= key) & (key <= high) ? guess : NO_BIN;
}

/* Unless places are ROUGH, the slack is under half a bin, and one comparison decides. */
INLINED uint bin_of(KEY key, uint guess, RULE_PARAMETERS)
{
    if (!(guess & IN_DOUBT))
        return guess;
#ifdef ROUGH
    uint bin = min(convert_uint_sat(PLACE(key)), last_edge);
    while (key < edges[bin])
        bin--;
    while (bin < last_edge && key >= edges[bin + 1])
        bin++;
    return bin;
#else
    uint edge = min(guess ^ IN_DOUBT, last_edge);
    return edge - (key < edges[edge]);
#endif
}
#else
#include <yoke/primitives/key.h>

#define RULE_PARAMETERS ulong flip, ulong base, uint shift
#define RULE flip, base, shift

#define guess_bin(key, ...) 0

INLINED ulong bin_of(KEY key, uint guess, RULE_PARAMETERS)
{
    return (encode(key, (KEY)flip) - base) >> shift;
}
#endif

/* A CPU takes turns between its sets, so that equal keys do not wait for each other, and adds 0 for a key
 * that is not wanted rather than guess a branch. */
#if defined SPILLED
#define TALLY(bin, turn, wanted) ((wanted) ? atomic_inc(&counts[bin]) : 0)
#elif defined YOKE_CPU
#define TALLY(bin, turn, wanted) (tallies[((turn) & (copies - 1)) * bins + (bin)] += (wanted))
#else
#define TALLY(bin, turn, wanted) ((wanted) ? atomic_inc(&tallies[bin]) : 0)
#endif

#define COUNT(key, guess, element, turn)                                                                     \
    do {                                                                                                     \
        ulong bin = bin_of(key, guess, RULE);                                                                \
        uint wanted = WANTED(row_length == 1 ? (element) : (element) / row_length);                          \
        if (bin < bins)                                                                                      \
            TALLY((uint)bin, turn, wanted);                                                                  \
        else                                                                                                 \
            outside += wanted;                                                                               \
    } while (0)

GROUP_KERNEL histogram(ulong4 tiling, __global const KEY *restrict from, __global uint *counts,
                       __global const MASK *restrict mask, __local uint *restrict tallies, uint copies,
                       uint bins, ulong row_length, RULE_PARAMETERS)
{
    ONLY_WALKERS;
    __local uint *all_outside = tallies + copies * bins;
    for (uint i = WALKER; i <= copies * bins; i += WALKERS)
        tallies[i] = 0;
    walkers_barrier();

    span tile = own_tile(tiling);
    uint outside = 0;
    bool by_vectors = loads_vectors(from + tile.begin);
    for (; by_vectors && tile.end - tile.begin >= BATCH * WALKERS * SPAN;
         tile.begin += BATCH * WALKERS * SPAN) {
        ulong first = tile.begin + WALKER * SPAN;
        for (int i = 0; i < SPAN; i += 64 / sizeof(KEY))
            LOOK_AHEAD(from + first + i);
        KEY keys[BATCH][SPAN];
#pragma unroll
        for (int i = 0; i < BATCH; i++)
            LOAD_VECTORS(KEY, SPAN, keys[i], from + first + i * WALKERS * SPAN);
        uint guesses[BATCH * SPAN];
        EACH_KEY (i)
            guesses[i] = guess_bin(keys[i / SPAN][i % SPAN], RULE);
        EACH_KEY (i)
            COUNT(keys[i / SPAN][i % SPAN], guesses[i], first + i / SPAN * WALKERS * SPAN + i % SPAN, i % 4);
    }
#pragma unroll 4
    WALK (i, tile.begin, tile.end)
        COUNT(from[i], guess_bin(from[i], RULE), i, 0);
    walkers_add(all_outside, outside);
    walkers_barrier();

    for (uint bin = WALKER; copies > 0 && bin < bins; bin += WALKERS) {
        uint count = 0;
        for (uint copy = 0; copy < copies; copy++)
            count += tallies[copy * bins + bin];
        if (count)
            atomic_add(&counts[bin], count);
    }
    if (WALKER == 0 && *all_outside)
        atomic_add(&counts[bins], *all_outside);
}
