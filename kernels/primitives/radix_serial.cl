/* One pass of a radix sort on a CPU. Each work-item takes an equal, long tile of the keys. */
#include <yoke/primitives/key.h>
#include <yoke/primitives/tile.h>
#include <yoke/vendor.h>

/* Keys leave in batches of whole cache lines: 256 streams of single stores would evict each other. */
#define BATCH (256 / (sizeof(KEY) WITH_VALUES(*2)))
#define CACHE_LINE 64

static inline span own_keys(uint count)
{
    ulong tile = get_group_id(0), tiles = get_num_groups(0);
    return (span){count * tile / tiles, count * (tile + 1) / tiles};
}

/* Several tallies keep equal digits from waiting for each other. */
static inline void count_digits(uint *counts, __global const KEY *keys, span tile, KEY flip, uint shift)
{
    uint tallies[4][DIGITS] = {{0}};
    for (; tile.end - tile.begin >= 4; tile.begin += 4)
#pragma unroll
        for (int i = 0; i < 4; i++)
            tallies[i][digit_of(encode(keys[tile.begin + i], flip), shift)]++;
    for (; tile.begin < tile.end; tile.begin++)
        tallies[0][digit_of(encode(keys[tile.begin], flip), shift)]++;
    for (int digit = 0; digit < DIGITS; digit++)
        counts[digit] = tallies[0][digit] + tallies[1][digit] + tallies[2][digit] + tallies[3][digit];
}

#ifdef BUILD_radix_count
/* counts[tile][digit] */
GROUP_KERNEL radix_count(__global const KEY *restrict from, uint count, KEY flip, uint shift,
                         __global uint *restrict counts)
{
    uint own[DIGITS];
    count_digits(own, from, own_keys(count), flip, shift);
    for (int digit = 0; digit < DIGITS; digit++)
        counts[get_group_id(0) * DIGITS + digit] = own[digit];
}
#else
/* Turns all tiles' counts into where this tile starts writing each digit. `totals` starts as its own. */
static inline void find_starts(uint *starts, uint *totals, __global const uint *counts)
{
    for (int digit = 0; digit < DIGITS; digit++)
        starts[digit] = 0;
    for (uint tile = 0; tile < get_num_groups(0); tile++)
        for (int digit = 0; digit < DIGITS && tile != get_group_id(0); digit++) {
            totals[digit] += counts[tile * DIGITS + digit];
            starts[digit] += tile < get_group_id(0) ? counts[tile * DIGITS + digit] : 0;
        }
    for (uint digit = 0, before = 0; digit < DIGITS; before += totals[digit++])
        starts[digit] += before;
}

/* Writes places `begin` up to `end` of a digit's batch. */
#define FLUSH(digit, begin, end)                                                                             \
    for (uint place = (begin); place < (end); place++) {                                                     \
        to[place] = batches[digit][place % BATCH];                                                           \
        WITH_VALUES(values_to[place] = value_batches[digit][place % BATCH];)                                 \
    }

#define PREFETCH_BATCH(first)                                                                                \
    for (uint ahead = 0; ahead < BATCH; ahead += CACHE_LINE / sizeof *(first))                               \
        yoke_prefetch((first) + ahead);

/* A lone tile counts for itself, and needs no radix_count. */
GROUP_KERNEL radix_scatter(SORT_PARAMETERS, uint shift, __global const uint *restrict counts)
{
    span tile = own_keys(count);
    uint own[DIGITS], starts[DIGITS], next[DIGITS];
    if (get_num_groups(0) == 1)
        count_digits(own, from, tile, flip, shift);
    else
        for (int digit = 0; digit < DIGITS; digit++)
            own[digit] = counts[get_group_id(0) * DIGITS + digit];
    uint first_digit = digit_of(encode(from[tile.begin], flip), shift);
    bool uniform = own[first_digit] == tile.end - tile.begin;
    find_starts(starts, own, counts);
    if (uniform) {
        for (ulong i = tile.begin, place = starts[first_digit]; i < tile.end; i++, place++) {
            to[place] = from[i];
            WITH_VALUES(values_to[place] = values_from[i];)
        }
        return;
    }

    KEY batches[DIGITS][BATCH] __attribute__((aligned(CACHE_LINE)));
    WITH_VALUES(VALUE value_batches[DIGITS][BATCH] __attribute__((aligned(CACHE_LINE)));)
    for (int digit = 0; digit < DIGITS; digit++)
        next[digit] = starts[digit];
    for (ulong i = tile.begin; i < tile.end; i++) {
        KEY key = from[i];
        uint digit = digit_of(encode(key, flip), shift), end = ++next[digit];
        batches[digit][(end - 1) % BATCH] = key;
        WITH_VALUES(value_batches[digit][(end - 1) % BATCH] = values_from[i];)
        if (end % BATCH != 0)
            continue;
        if (end - starts[digit] < BATCH) {
            FLUSH(digit, starts[digit], end)
            continue;
        }
#pragma unroll
        for (uint part = 0; part < BATCH / 16; part++) {
            vstore16(vload16(part, batches[digit]), part, to + end - BATCH);
            WITH_VALUES(vstore16(vload16(part, value_batches[digit]), part, values_to + end - BATCH);)
        }
        PREFETCH_BATCH(to + end)
        WITH_VALUES(PREFETCH_BATCH(values_to + end))
    }
    for (int digit = 0; digit < DIGITS; digit++)
        FLUSH(digit, max(starts[digit], next[digit] - next[digit] % (uint)BATCH), next[digit])
}
#endif
