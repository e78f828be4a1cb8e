#include "balance/load.h"

#include <stdlib.h>

#include <yoke/sizes.h>

struct yk_load {
    yk_span items;
    size_t unit_items, units;
    size_t starts[]; /* the position of each unit, and of the end */
};

yk_load *yk_load_create(yk_span items, size_t unit_items, const double *costs)
{
    size_t units = yoke_divide_up(yk_span_size(items), unit_items);
    yk_load *load = malloc(sizeof *load + (units + 1) * sizeof *load->starts);
    if (!load)
        return NULL;
    *load = (yk_load){items, unit_items, units};
    double total = 0;
    for (size_t i = 0; i < units; i++)
        total += costs[i];
    double before = 0;
    for (size_t i = 0; i < units; i++) {
        load->starts[i] = items.begin + (size_t)(before / total * (double)yk_span_size(items));
        before += costs[i];
    }
    load->starts[units] = items.end;
    return load;
}

size_t yk_position_of(const yk_load *load, size_t item)
{
    if (!load || item >= load->items.end)
        return item;
    size_t unit = (item - load->items.begin) / load->unit_items;
    size_t first = load->items.begin + unit * load->unit_items;
    double part = (double)(item - first) / (double)yk_min(load->unit_items, load->items.end - first);
    return load->starts[unit] + (size_t)(part * (double)(load->starts[unit + 1] - load->starts[unit]));
}

size_t yk_item_at(const yk_load *load, size_t position)
{
    if (!load || position <= load->items.begin || position >= load->items.end)
        return position;
    size_t before = 0;
    size_t after = load->units;
    while (before + 1 < after) {
        size_t middle = before + (after - before) / 2;
        if (load->starts[middle] <= position)
            before = middle;
        else
            after = middle;
    }
    bool is_past_half = position - load->starts[before] > load->starts[after] - position;
    return yk_min(load->items.begin + (is_past_half ? after : before) * load->unit_items, load->items.end);
}
