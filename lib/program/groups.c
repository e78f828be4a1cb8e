#include "program/groups.h"

#include <yoke/sizes.h>

#include "base/span.h"

enum {
    WARP = 32,
    USUAL_GROUP = 256,
    LEAST_GOOD_GROUP = 64,
    NARROW_GROUPS = 64,
    GROUPS_PER_CORE = 8,
    GPU_ITEMS_IN_FLIGHT = 2048,  /* on each compute unit */
    GPU_WAVES_TO_HIDE_A_TAIL = 8 /* in a shorter run, a second launch for the last items shows */
};

static size_t search_divisor(uint32_t items, uint32_t most)
{
    for (uint32_t divisor = most / WARP * WARP; divisor >= LEAST_GOOD_GROUP; divisor -= WARP)
        if (items % divisor == 0)
            return divisor;
    uint32_t divisor = most < items ? most : items;
    while (divisor > 1 && items % divisor)
        divisor--;
    return yk_max(divisor, 1);
}

size_t yk_choose_divisor(yk_group_chooser *chooser, size_t items, size_t most)
{
    most = yk_min(most, UINT16_MAX);
    if (items > UINT32_MAX)
        return yk_min(items & -items, yoke_previous_power_of_two(most));
    uint64_t question = (uint64_t)items << 16 | most;
    uint64_t last = atomic_load_explicit(&chooser->last_divisor, memory_order_relaxed);
    if (last >> 16 != question) {
        last = question << 16 | search_divisor((uint32_t)items, (uint32_t)most);
        atomic_store_explicit(&chooser->last_divisor, last, memory_order_relaxed);
    }
    return last & UINT16_MAX;
}

static bool follows_preference(const yk_group_chooser *chooser)
{
    return chooser->preferred && chooser->preferred <= chooser->limit;
}

/* PoCL compiles for each size, so there are few. Decimal ones spare round lengths the launch of a tail. */
static size_t cpu_group(size_t limit, size_t cores, size_t items)
{
    static const struct {
        size_t items;
        size_t per_core; /* groups, so that cores finish together, and a long group's tail does not show */
        bool must_divide;
    } sizes[] = {{4096, 128, true}, {4000, 128, true}, {4096, 2048, false}, {256, 8, true}, {200, 8, true},
                 {256, 8, false},   {16, 8, true},     {10, 8, true},       {16, 8, false}};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        size_t group = sizes[i].items;
        if (group <= limit && items >= group * sizes[i].per_core * cores &&
            (!sizes[i].must_divide || items % group == 0))
            return group;
    }
    return 1;
}

size_t yk_choose_group_items(const yk_group_chooser *chooser, const yk_traits *traits, size_t items)
{
    if (follows_preference(chooser))
        return chooser->preferred;
    if (traits->cpu)
        return cpu_group(chooser->limit, traits->compute_units, items);
    size_t group = USUAL_GROUP;
    while (group > 1 && (group > chooser->limit || (group > WARP && items < group * traits->compute_units)))
        group /= 2;
    return group;
}

static size_t item_count(const yoke_range *range)
{
    size_t items = 0;
    bool overflows = __builtin_mul_overflow(range->size[0], range->size[1], &items) ||
                     __builtin_mul_overflow(items, range->size[2], &items);
    return overflows ? SIZE_MAX : items;
}

static size_t avoid_tail(yk_group_chooser *chooser, const yk_traits *traits, size_t length, size_t group)
{
    size_t most = yk_min(USUAL_GROUP, yk_min(chooser->limit, traits->max_group[0]));
    size_t divisor = yk_choose_divisor(chooser, length, most);
    return divisor >= LEAST_GOOD_GROUP || divisor == length ? divisor : group;
}

/* Where dimension 0 of several is split, it may be short for the range's items. A group that is narrow along
 * it leaves few columns to the tail, and takes its other items from dimension 1. */
static void narrow_group(yk_group_chooser *chooser, const yk_traits *traits, const yoke_range *range,
                         size_t group[3])
{
    size_t wanted = group[0];
    size_t length = range->size[0];
    group[0] =
        yk_min(wanted, yoke_previous_power_of_two(yk_max(length / NARROW_GROUPS, yk_min(length, WARP))));
    group[1] = yk_choose_divisor(chooser, range->size[1],
                                 yk_min(wanted / yk_max(group[0], 1), traits->max_group[1]));
}

/* A CPU's vectors lie along dimension 0, so a length without a short divisor is better served by a long one.
 */
static size_t widest_group(const yk_group_chooser *chooser, const yk_traits *traits, size_t items,
                           size_t wanted)
{
    if (!traits->cpu || follows_preference(chooser))
        return wanted;
    size_t most = yk_min(chooser->limit, traits->max_group[0]);
    return yk_max(wanted, yk_min(most, items / (GROUPS_PER_CORE * traits->compute_units)));
}

void yk_choose_group(yk_group_chooser *chooser, const yk_traits *traits, const yoke_range *range,
                     size_t group[3])
{
    size_t items = item_count(range);
    size_t length = range->size[range->split];
    size_t wanted = yk_max(1, yk_min(yk_choose_group_items(chooser, traits, items), traits->max_group[0]));
    bool tail_shows = !traits->cpu && !follows_preference(chooser) &&
                      items < traits->compute_units * GPU_ITEMS_IN_FLIGHT * GPU_WAVES_TO_HIDE_A_TAIL;
    group[0] = wanted;
    group[1] = group[2] = 1;
    if (range->split == 0) {
        if (items > length && !follows_preference(chooser))
            narrow_group(chooser, traits, range, group);
        else if (tail_shows && length % wanted)
            group[0] = avoid_tail(chooser, traits, length, wanted);
        return;
    }
    group[0] = yk_choose_divisor(chooser, range->size[0], widest_group(chooser, traits, items, wanted));
    size_t most = yk_min(yk_min(wanted / group[0], length), traits->max_group[range->split]);
    size_t rows = yk_max(yoke_previous_power_of_two(most), 1);
    while (tail_shows && rows > 1 && length % rows && group[0] * rows / 2 >= LEAST_GOOD_GROUP)
        rows /= 2;
    group[range->split] = rows;
}
