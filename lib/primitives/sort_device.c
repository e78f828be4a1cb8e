/* A sort on one device: bitonic for a few keys, else one radix pass for each byte of a key. */
#include "primitives/sort.h"

#include <string.h>

#include <yoke/sizes.h>

#include "primitives/placement.h"
#include "primitives/reduce.h"
#include "primitives/types.h"

enum {
    DIGITS = 256,
    MAX_SORT_ARGS = 9,
    BITONIC_ON_CPU = 128,
    BITONIC_ON_GPU = 2048,
    RANKING_BYTES = 18 << 10, /* the least local memory that radix.cl needs */
    BESIDE_TILE_BYTES = 2 << 10,
    SHORT_DEPTH = 8,
    BEST_DEPTH = 28, /* these three were measured on an H100 */
    BEST_WIDE_DEPTH = 21,
    BEST_PAIRS_DEPTH = 40, /* it needs NVIDIA's many registers */
    SERIAL_TILE_KEYS = 1 << 15,
    COUNTER_BYTES = 16 << 10 /* the least that a radix sort needs beside its rows */
};

/* Links keep some values for themselves. */
static const size_t MAX_KEYS = UINT32_MAX - (1U << 16);

typedef enum radix_style {
    SERIAL,  /* radix_serial.cl */
    GROUPED, /* radix.cl */
    CHAINED  /* the same under CHAINED */
} radix_style;

typedef struct sorter {
    yk_call *call;
    const yk_sorting *sorting;
    uint32_t count, shift;
    uint64_t flip;
    yk_pairs from, to;
    radix_style style;
    size_t group, depth, tiles;
    yk_short_options options;
    yoke_kernel *counter, *scatterer; /* the former is NULL for a lone serial tile */
    yoke_buffer *counts, *starts;     /* under CHAINED, the totals and the links */
} sorter;

yoke_status yk_take_pairs(yk_call *call, const yk_sorting *sorting, size_t rows, yk_pairs *out)
{
    out->values = NULL;
    yoke_status status = yk_scratch_take(call, rows, sorting->key_size, &out->keys);
    if (status || sorting->value_size == 0)
        return status;
    return yk_scratch_take(call, rows, sorting->value_size, &out->values);
}

/* The most keys for each item that the device's local memory can order; 0 if radix.cl does not suit it. */
static size_t greatest_depth(const yk_sorting *sorting, const yk_traits *traits)
{
    if (traits->cpu || yk_min(traits->max_group[0], traits->max_group_items) < DIGITS ||
        traits->local_memory < RANKING_BYTES)
        return 0;
    size_t bytes_per_item = (traits->local_memory - BESIDE_TILE_BYTES) / DIGITS;
    if (yk_max(sorting->key_size, sorting->value_size) == sizeof(uint64_t))
        return yk_min(bytes_per_item / sizeof(uint64_t), BEST_WIDE_DEPTH);
    bool deep = sorting->value_size && traits->nvidia;
    return yk_min(bytes_per_item / sizeof(uint32_t), deep ? BEST_PAIRS_DEPTH : BEST_DEPTH);
}

static size_t bitonic_capacity(const yk_sorting *sorting, const yk_traits *traits)
{
    return greatest_depth(sorting, traits) ? BITONIC_ON_GPU : BITONIC_ON_CPU;
}

size_t yk_sort_capacity(const yk_call *call, const yk_sorting *sorting, yoke_device *device,
                        size_t kept_bytes)
{
    size_t room = yk_room(call, device), pair_size = sorting->key_size + sorting->value_size;
    room -= yk_min(room, kept_bytes);
    /* The input, two buffers that take turns, and up to two bytes of counters for each key. */
    size_t radix = (room - yk_min(room, COUNTER_BYTES)) / (3 * pair_size + 2);
    size_t bitonic = yk_min(room / (4 * pair_size), bitonic_capacity(sorting, &device->traits));
    size_t in_one_buffer = yk_buffer_room(call, device) / yk_max(sorting->key_size, sorting->value_size);
    return yk_min(yk_max(radix, bitonic), yk_min(in_one_buffer, MAX_KEYS));
}

bool yk_sort_waits(const yk_call *call, const yk_sorting *sorting, const yoke_device *device)
{
    return greatest_depth(sorting, &device->traits) > 0 && !yk_can_chain(call, device);
}

static yk_short_options key_options(const yk_sorting *sorting)
{
    yk_short_options options = yk_key_options(sorting->type);
    size_t length = strlen(options.text);
    if (sorting->value_size)
        snprintf(options.text + length, sizeof options.text - length, " -DVALUE=%s",
                 yk_word_name(sorting->value_size));
    return options;
}

static yoke_status run_radix(const sorter *sort, yoke_kernel *kernel, size_t groups, const yoke_arg *args,
                             size_t arg_count)
{
    return yk_run_groups(sort->call, kernel, (yk_span){0, groups}, sort->group, args, arg_count);
}

static yoke_arg flip_value(const sorter *sort)
{
    return yoke_value(&sort->flip, sort->sorting->key_size);
}

/* Sets SORT_PARAMETERS and returns their number. */
static size_t sort_args(const sorter *sort, yoke_arg *args)
{
    size_t count = 0;
    args[count++] = yoke_whole(yoke_in(sort->from.keys));
    args[count++] = yoke_whole(yoke_out(sort->to.keys));
    if (sort->from.values) {
        args[count++] = yoke_whole(yoke_in(sort->from.values));
        args[count++] = yoke_whole(yoke_out(sort->to.values));
    }
    args[count++] = yoke_value(&sort->count, sizeof sort->count);
    args[count++] = flip_value(sort);
    return count;
}

static yoke_status sort_bitonic(sorter *sort, size_t capacity)
{
    yoke_kernel *kernel;
    yoke_status status = yk_builtin(sort->call, &kernel, &sort->group, "bitonic.cl", "bitonic",
                                    "-DCAPACITY=%zu %s", capacity, sort->options.text);
    yoke_arg args[MAX_SORT_ARGS];
    size_t arg_count = sort_args(sort, args);
    return status ? status : yk_run_groups(sort->call, kernel, (yk_span){0, 1}, sort->group, args, arg_count);
}

static void cut_into_tiles(sorter *sort)
{
    const yoke_device *device = sort->call->device;
    size_t units = device->traits.compute_units;
    if (sort->depth == 0) {
        sort->style = SERIAL;
        sort->tiles = yk_max(1, yk_min(sort->count / SERIAL_TILE_KEYS, 2 * units));
        return;
    }
    sort->style = yk_can_chain(sort->call, device) ? CHAINED : GROUPED;
    if (2 * (sort->count / (DIGITS * sort->depth)) < units) /* most units would idle */
        sort->depth = yk_min(sort->depth, SHORT_DEPTH);
    sort->tiles = yoke_divide_up(sort->count, DIGITS * sort->depth);
}

static yoke_status lend_radix(const sorter *sort, const char *name, yoke_kernel **out)
{
    const char *file = sort->style == SERIAL ? "radix_serial.cl" : "radix.cl";
    return yk_builtin_exactly(sort->call, out, sort->group, file, name, "-DDEPTH=%zu %s%s", sort->depth,
                              sort->options.text, sort->style == CHAINED ? " -DCHAINED" : "");
}

static yoke_status plan_passes(sorter *sort)
{
    cut_into_tiles(sort);
    yoke_status status = lend_radix(sort, "radix_scatter", &sort->scatterer);
    if (status || !sort->scatterer || (sort->style == SERIAL && sort->tiles == 1))
        return status;
    return lend_radix(sort, sort->style == CHAINED ? "radix_totals" : "radix_count", &sort->counter);
}

/* radix.cl needs an item for each digit. Where its kernels cannot have so many, the serial ones step in. */
static yoke_status choose_kernels(sorter *sort)
{
    yoke_status status = plan_passes(sort);
    if (status || sort->style == SERIAL || sort->counter)
        return status;
    sort->group = 1;
    sort->depth = 0;
    return plan_passes(sort);
}

/* Takes the counters. Under CHAINED, it also counts the digits of all passes. */
static yoke_status prepare_counters(sorter *sort)
{
    size_t counters = sort->tiles * DIGITS, passes = sort->sorting->key_size;
    bool chained = sort->style == CHAINED;
    yoke_status status = yk_scratch_take(sort->call, chained ? passes * (DIGITS + 1) : counters,
                                         sizeof(uint32_t), &sort->counts);
    if (status || sort->style == SERIAL)
        return status;
    status = yk_scratch_take(sort->call, chained ? 2 * counters : counters, sizeof(uint32_t), &sort->starts);
    if (status || !chained)
        return status;
    yoke_arg args[] = {yoke_whole(yoke_in(sort->from.keys)), yoke_value(&sort->count, sizeof sort->count),
                       flip_value(sort), yoke_whole(yoke_inout(sort->counts)),
                       yoke_whole(yoke_out(sort->starts))};
    return run_radix(sort, sort->counter, yk_min(sort->tiles, 8 * sort->call->device->traits.compute_units),
                     args, YK_COUNT_OF(args));
}

static yoke_status count_digits(const sorter *sort)
{
    if (sort->style == CHAINED || !sort->counter)
        return YOKE_OK;
    yoke_arg args[] = {yoke_whole(yoke_in(sort->from.keys)), yoke_value(&sort->count, sizeof sort->count),
                       flip_value(sort), yoke_value(&sort->shift, sizeof sort->shift),
                       yoke_whole(yoke_out(sort->counts))};
    yoke_status status = run_radix(sort, sort->counter, sort->tiles, args, YK_COUNT_OF(args));
    if (status || sort->style == SERIAL)
        return status;
    yk_scratch *scratch = &sort->call->toolbox->scratch;
    size_t mark = scratch->taken_count;
    status = yk_scan(sort->call, sort->starts, &(yk_reduction){sort->counts, YOKE_U32, YOKE_SUM}, false);
    yk_scratch_give_back(scratch, mark);
    return status;
}

static yoke_status scatter(const sorter *sort)
{
    yoke_arg args[MAX_SORT_ARGS];
    size_t arg_count = sort_args(sort, args);
    args[arg_count++] = yoke_value(&sort->shift, sizeof sort->shift);
    if (sort->style == CHAINED) {
        args[arg_count++] = yoke_whole(yoke_inout(sort->counts));
        args[arg_count++] = yoke_whole(yoke_inout(sort->starts));
    } else {
        args[arg_count++] = yoke_whole(yoke_in(sort->style == SERIAL ? sort->counts : sort->starts));
    }
    return run_radix(sort, sort->scatterer, sort->tiles, args, arg_count);
}

/* The passes are even in number, so the last writes `result`. */
static yoke_status sort_radix(sorter *sort, yk_pairs result)
{
    yk_pairs turns[] = {{NULL, NULL}, result};
    yoke_status status = choose_kernels(sort);
    if (!status)
        status = yk_take_pairs(sort->call, sort->sorting, sort->count, &turns[0]);
    if (!status)
        status = prepare_counters(sort);
    for (uint32_t pass = 0; !status && pass < sort->sorting->key_size; pass++) {
        sort->shift = 8 * pass;
        sort->to = turns[pass % 2];
        status = count_digits(sort);
        if (!status)
            status = scatter(sort);
        sort->from = sort->to;
    }
    return status;
}

yoke_status yk_sort_on_device(yk_call *call, const yk_sorting *sorting, yk_pairs from, yk_pairs *out)
{
    yoke_status status = yk_take_pairs(call, sorting, from.keys->rows, out);
    if (status)
        return status;
    size_t depth = greatest_depth(sorting, &call->device->traits);
    sorter sort = {.call = call,
                   .sorting = sorting,
                   .count = (uint32_t)from.keys->rows,
                   .flip = yk_flip(sorting->order),
                   .from = from,
                   .to = *out,
                   .group = depth ? DIGITS : 1,
                   .depth = depth,
                   .options = key_options(sorting)};
    size_t few = bitonic_capacity(sorting, &call->device->traits);
    return sort.count <= few ? sort_bitonic(&sort, few) : sort_radix(&sort, *out);
}
