#include "primitives/tiling.h"

#include <stdlib.h>
#include <string.h>

#include <yoke/sizes.h>

#include "primitives/types.h"
#include "stream/pinned.h"

enum {
    BEST_GROUP = 256,
    SHORT_TILE_BYTES = 16 << 10,
    LONG_TILE_BYTES = 256 << 10,
    LONGEST_TILE_BYTES = 1 << 20,
    LONE_TILE_BYTES = 2 << 20,
    PINNED_BYTES = 64 << 10,
    TILES_PER_UNIT = 4,
    TILES_IN_MEMORY = 32 /* at least, so that several buffers can stream through any device */
};

static yk_tiling cut_tiles(const yk_call *call, const yoke_buffer *buffer, size_t element_size, size_t bytes)
{
    for (size_t i = 0; i < call->manager->device_count; i++)
        while (bytes >= 2 * element_size &&
               bytes > call->manager->devices[i].traits.max_allocation / TILES_IN_MEMORY)
            bytes /= 2;
    size_t row_length = buffer->row_size / element_size;
    yk_tiling tiling = {.block_rows = yk_max(1, bytes / buffer->row_size), .group = BEST_GROUP};
    tiling.cut.length = buffer->rows * row_length;
    tiling.cut.block_length = tiling.block_rows * row_length;
    tiling.cut.tile_length = bytes / element_size;
    tiling.cut.block_tiles = yoke_divide_up(tiling.cut.block_length, tiling.cut.tile_length);
    tiling.tiles = yoke_divide_up(buffer->rows, tiling.block_rows) * tiling.cut.block_tiles;
    return tiling;
}

/* Tiles of up to `most` bytes, of which all units of call->device get equally many at once. */
static size_t fitting_bytes(const yk_call *call, const yoke_buffer *buffer, size_t most)
{
    size_t share =
        yoke_divide_up(yk_buffer_bytes(buffer), TILES_PER_UNIT * call->device->traits.compute_units);
    return yk_min(yoke_round_up(share, SHORT_TILE_BYTES), most);
}

/* A balanced run keeps the tile's size, since the balancer takes all of a kernel's items to cost the same. */
yk_tiling yk_short_tiles(const yk_call *call, const yoke_buffer *buffer, size_t element_size)
{
    bool on_cpu = call->device && call->device->traits.cpu;
    return cut_tiles(call, buffer, element_size,
                     on_cpu ? fitting_bytes(call, buffer, LONG_TILE_BYTES) : SHORT_TILE_BYTES);
}

yk_tiling yk_long_tiles(const yk_call *call, const yoke_buffer *buffer, size_t element_size)
{
    bool on_gpu = call->device && !call->device->traits.cpu;
    return cut_tiles(call, buffer, element_size,
                     on_gpu ? fitting_bytes(call, buffer, LONGEST_TILE_BYTES) : LONG_TILE_BYTES);
}

/* A CPU is through a lone tile before a first pass over several would have ended. */
yk_tiling yk_scan_tiles(const yk_call *call, const yoke_buffer *buffer, size_t element_size)
{
    bool alone = call->device && call->device->traits.cpu && yk_buffer_bytes(buffer) <= LONE_TILE_BYTES;
    return alone ? cut_tiles(call, buffer, element_size, LONE_TILE_BYTES)
                 : yk_long_tiles(call, buffer, element_size);
}

yk_span yk_tiles_over(const yk_tiling *tiling, yk_span rows)
{
    return (yk_span){rows.begin / tiling->block_rows * tiling->cut.block_tiles,
                     yoke_divide_up(rows.end, tiling->block_rows) * tiling->cut.block_tiles};
}

size_t yk_tile_start(const yk_tiling *tiling, size_t tile)
{
    return tile / tiling->cut.block_tiles * tiling->cut.block_length +
           tile % tiling->cut.block_tiles * tiling->cut.tile_length;
}

yoke_arg yk_tiling_value(const yk_tiling *tiling)
{
    return yoke_value(&tiling->cut, sizeof tiling->cut);
}

yoke_arg yk_by_block(const yk_tiling *tiling, yoke_arg arg)
{
    return yoke_items_per_row(yoke_rows_per_item(arg, tiling->block_rows),
                              tiling->cut.block_tiles * tiling->group);
}

yoke_arg yk_by_tile(const yk_tiling *tiling, yoke_arg arg)
{
    return yoke_items_per_row(arg, tiling->group);
}

yoke_status yk_run_tiles(yk_call *call, yoke_kernel *kernel, const yk_tiling *tiling, const yoke_arg *args,
                         size_t arg_count)
{
    yoke_status status =
        yk_run_groups(call, kernel, (yk_span){0, tiling->tiles}, tiling->group, args, arg_count);
    return status ? status : yk_finish(call);
}

/* Even a small read is a few microseconds faster into pinned memory. */
static yoke_status read_results(const yk_call *call, yoke_buffer *collected, yk_span tiles, void *results)
{
    size_t bytes = yk_span_size(tiles) * collected->row_size;
    void *pinned = NULL;
    if (!call->device || !call->device->traits.discrete || bytes > PINNED_BYTES ||
        yk_pinned_take(call->device, PINNED_BYTES, &pinned) != YOKE_OK)
        return yoke_buffer_read(collected, tiles.begin, yk_span_size(tiles), results);
    yoke_status status = yoke_buffer_read(collected, tiles.begin, yk_span_size(tiles), pinned);
    memcpy(results, pinned, bytes);
    yk_pinned_give_back(call->manager, pinned);
    return status;
}

yoke_status yk_collect_tiles(yk_call *call, yoke_kernel *kernel, const yk_tiling *tiling, yk_span tiles,
                             yoke_arg *args, size_t arg_count, size_t size, void **results)
{
    if (!(*results = malloc(yk_span_size(tiles) * size)))
        return yk_fail_memory();
    yoke_buffer *collected;
    yoke_status status = yk_scratch_take(call, tiling->tiles, size, &collected);
    if (status)
        return status;
    args[2] = yk_by_tile(tiling, yoke_out(collected));
    status = yk_run_groups(call, kernel, tiles, tiling->group, args, arg_count);
    if (!status)
        status = read_results(call, collected, tiles, *results);
    return status ? status : yk_finish(call);
}
