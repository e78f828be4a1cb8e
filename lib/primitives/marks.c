#include "primitives/marks.h"

#include <yoke/sizes.h>

enum {
    BEST_GROUP = 256,
    MOST_TILE_ROWS = 1 << 15, /* their ranks take 8 KiB of local memory, and a CPU lists them as ushorts */
    LEAST_TILE_ROWS = 1 << 10,
    MOST_TILE_BYTES = 512 << 10,
    LISTED_BEYOND = 4, /* what list_rows may write past a list's end */
    TILES_PER_UNIT = 8,
    TILES_IN_MEMORY = 16 /* at least, so that tiles can stream through any device */
};

yk_marks yk_plan_marks(const yk_call *call, size_t rows, size_t row_bytes)
{
    size_t bytes = MOST_TILE_BYTES, tile_rows = MOST_TILE_ROWS;
    for (size_t i = 0; i < call->manager->device_count; i++) {
        const yk_traits *traits = &call->manager->devices[i].traits;
        bytes = yk_min(bytes, traits->max_allocation / TILES_IN_MEMORY);
        if (traits->cpu)
            tile_rows = yk_min(tile_rows, traits->local_memory / (2 * sizeof(uint16_t)));
    }
    if (call->device) { /* a balanced run keeps the size, as for other tiles */
        size_t share = rows / (TILES_PER_UNIT * call->device->traits.compute_units);
        tile_rows = yk_min(tile_rows, yk_max(share, LEAST_TILE_ROWS));
    }
    tile_rows = yoke_previous_power_of_two(yk_max(1, yk_min(tile_rows, bytes / row_bytes)));
    return (yk_marks){.tiling = {.cut = {rows, tile_rows, tile_rows, 1},
                                 .block_rows = tile_rows,
                                 .tiles = yoke_divide_up(rows, tile_rows),
                                 .group = BEST_GROUP},
                      .stride = 1};
}

static size_t tile_words(const yk_marks *marks)
{
    return yoke_divide_up(marks->tiling.block_rows, 32);
}

static yoke_status lend_marker(yk_call *call, const yk_marking *marking, size_t word, size_t *group,
                               yoke_kernel **out)
{
    if (marking->test == YK_UP_TO)
        return yk_builtin(call, out, group, "mark.cl", "mark", "-DUP_TO -DKEY_SIZE=%zu %s%s", word,
                          yk_key_options(marking->type).text, yk_mask_options(marking->mask, 1).text);
    return yk_builtin(call, out, group, "mark.cl", "mark", "-DKEY_SIZE=%zu -DKEY=%s%s", word,
                      yk_word_name(word), marking->test == YK_HEAD ? " -DHEADS" : "");
}

/* The tiles' counts go to `counts`, or if that is NULL are left behind. */
static yoke_status run_marker(yk_call *call, const yk_marking *marking, yk_marks *marks, void **counts)
{
    yoke_buffer *from = marking->from, *unread;
    size_t word = from->row_size;
    if (marking->test == YK_HEAD)
        word = yk_min(yk_widest_word(from, from->row_size), sizeof(uint64_t));
    yk_tiling tiling = marks->tiling;
    yoke_kernel *kernel;
    yoke_status status = lend_marker(call, marking, word, &tiling.group, &kernel);
    if (!status)
        status = yk_scratch_take(call, tiling.tiles, tile_words(marks) * sizeof(uint32_t), &marks->bits);
    if (status)
        return status;
    uint64_t test[4] = {from->row_size / word, yk_flip(marking->order), marking->bound, marking->ties_end};
    yoke_arg keys = yoke_halo(yk_by_block(&tiling, yoke_in(from)), marking->test == YK_HEAD);
    yoke_arg args[] = {yk_tiling_value(&tiling),
                       keys,
                       {0},
                       yk_by_tile(&tiling, yoke_out(marks->bits)),
                       marking->mask ? yk_by_block(&tiling, yoke_in(marking->mask)) : keys,
                       yoke_local(sizeof(uint32_t)),
                       yoke_value(test, sizeof test)};
    yk_span all = {0, tiling.tiles};
    if (counts)
        return yk_collect_tiles(call, kernel, &tiling, all, args, YK_COUNT_OF(args), sizeof(uint64_t),
                                counts);
    status = yk_scratch_take(call, tiling.tiles, sizeof(uint64_t), &unread);
    args[2] = yk_by_tile(&tiling, yoke_out(unread));
    return status ? status : yk_run_groups(call, kernel, all, tiling.group, args, YK_COUNT_OF(args));
}

yoke_status yk_mark_bits(yk_call *call, const yk_marking *marking, yk_marks *marks)
{
    return run_marker(call, marking, marks, NULL);
}

yoke_status yk_sum_entries(yk_call *call, yk_marks *marks)
{
    size_t tiles = marks->tiling.tiles, total = 0;
    for (uint64_t *entry = marks->table; entry < marks->table + tiles * marks->stride;
         entry += marks->stride) {
        size_t own = *entry;
        *entry = total;
        total += own;
    }
    marks->count = total;
    yoke_status status = yk_scratch_take(call, tiles, marks->stride * sizeof *marks->table, &marks->entries);
    return status ? status : yoke_buffer_write(marks->entries, 0, tiles, marks->table);
}

yoke_status yk_mark(yk_call *call, const yk_marking *marking, yk_marks *marks)
{
    void *counts = NULL;
    yoke_status status = run_marker(call, marking, marks, &counts);
    marks->table = counts;
    return status ? status : yk_sum_entries(call, marks);
}

size_t yk_marks_before(const yk_marks *marks, size_t tile)
{
    return tile < marks->tiling.tiles ? marks->table[tile * marks->stride] : marks->count;
}

void yk_shorten_tiles(const yk_call *call, yk_tiling *tiling, size_t batch)
{
    if (!call->device || call->device->traits.cpu)
        return;
    tiling->cut.tile_length = yk_min(tiling->block_rows, batch * tiling->group);
    tiling->cut.block_tiles = yoke_divide_up(tiling->block_rows, tiling->cut.tile_length);
    tiling->tiles *= tiling->cut.block_tiles;
}

yoke_arg yk_by_mark_tile(const yk_tiling *tiling, yoke_buffer *input)
{
    return yoke_items_per_row(yoke_in(input), tiling->cut.block_tiles * tiling->group);
}

yoke_arg yk_ranks_arg(const yk_call *call, const yk_marks *marks, size_t group)
{
    if (call->device && call->device->traits.cpu)
        return yoke_local((marks->tiling.block_rows + LISTED_BEYOND) * sizeof(uint16_t));
    return yoke_local((tile_words(marks) + 2 * group) * sizeof(uint64_t));
}
