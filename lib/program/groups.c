#include "program/groups.h"

#include <yoke/sizes.h>

#include "base/span.h"

enum {
    WARP = 32,
    USUAL_GROUP = 256,
    LONG_CPU_GROUP = 4096, /* it makes a streaming kernel on PoCL a tenth faster */
    LEAST_GOOD_GROUP = 64,
    CPU_GROUPS_PER_CORE = 8,     /* so that cores finish together */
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

/* The single items of a long group's tail must not show either. */
static bool suits_long_groups(const yk_group_chooser *chooser, const yk_traits *traits, size_t items)
{
    size_t groups_per_core = items / LONG_CPU_GROUP / traits->compute_units;
    return chooser->limit >= LONG_CPU_GROUP && groups_per_core >= (items % LONG_CPU_GROUP ? 2048 : 128);
}

size_t yk_choose_group_items(const yk_group_chooser *chooser, const yk_traits *traits, size_t items)
{
    if (follows_preference(chooser))
        return chooser->preferred;
    size_t group = USUAL_GROUP;
    if (traits->cpu && suits_long_groups(chooser, traits, items)) {
        group = LONG_CPU_GROUP;
    } else if (traits->cpu) {
        while (group > 1 && items < group * traits->compute_units * CPU_GROUPS_PER_CORE)
            group /= 16;
    } else {
        while (group > WARP && items < group * traits->compute_units)
            group /= 2;
    }
    return group <= chooser->limit ? group : yoke_previous_power_of_two(chooser->limit);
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

void yk_choose_group(yk_group_chooser *chooser, const yk_traits *traits, const yoke_range *range,
                     size_t group[3])
{
    size_t items = item_count(range);
    size_t length = range->size[range->split];
    size_t wanted = yk_min(yk_choose_group_items(chooser, traits, items), traits->max_group[0]);
    bool tail_shows = !traits->cpu && !follows_preference(chooser) &&
                      items < traits->compute_units * GPU_ITEMS_IN_FLIGHT * GPU_WAVES_TO_HIDE_A_TAIL;
    group[0] = wanted;
    group[1] = group[2] = 1;
    if (range->split == 0) {
        if (tail_shows && length % wanted)
            group[0] = avoid_tail(chooser, traits, length, wanted);
        return;
    }
    group[0] = yk_choose_divisor(chooser, range->size[0], wanted);
    size_t most = yk_min(yk_min(wanted / group[0], length), traits->max_group[range->split]);
    size_t rows = yoke_previous_power_of_two(yk_max(most, 1));
    while (tail_shows && length % rows && group[0] * rows / 2 >= LEAST_GOOD_GROUP)
        rows /= 2;
    group[range->split] = rows;
}
