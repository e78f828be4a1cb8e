#include "primitives/tiling.h"

#include <stdlib.h>

#include <yoke/sizes.h>

#include "primitives/types.h"

enum {
    SHORT_TILE_BYTES = 16 << 10,
    LONG_TILE_BYTES = 256 << 10,
    TILES_PER_UNIT = 4,
    TILES_IN_MEMORY = 32 /* at least, so that several buffers can stream through any device */
};

static yk_tiling cut_tiles(const yk_call *call, const yoke_buffer *buffer, size_t element_size, size_t bytes)
{
    for (size_t i = 0; i < call->manager->device_count; i++)
        while (bytes > element_size &&
               bytes > call->manager->devices[i].traits.max_allocation / TILES_IN_MEMORY)
            bytes /= 2;
    size_t row_length = buffer->row_size / element_size;
    yk_tiling tiling = {.block_rows = yk_max(1, bytes / buffer->row_size), .group = call->toolbox->group};
    tiling.cut.length = buffer->rows * row_length;
    tiling.cut.block_length = tiling.block_rows * row_length;
    tiling.cut.tile_length = bytes / element_size;
    tiling.cut.block_tiles = yoke_divide_up(tiling.cut.block_length, tiling.cut.tile_length);
    tiling.tiles = yoke_divide_up(buffer->rows, tiling.block_rows) * tiling.cut.block_tiles;
    return tiling;
}

/* The longest tiles that keep all of call->device's units busy. */
static size_t fitting_bytes(const yk_call *call, const yoke_buffer *buffer)
{
    size_t bytes = LONG_TILE_BYTES, least_tiles = TILES_PER_UNIT * call->device->traits.compute_units;
    while (bytes > SHORT_TILE_BYTES && yk_buffer_bytes(buffer) / bytes < least_tiles)
        bytes /= 2;
    return bytes;
}

/* A balanced run keeps the tile's size, since the balancer takes all of a kernel's items to cost the same. */
yk_tiling yk_short_tiles(const yk_call *call, const yoke_buffer *buffer, size_t element_size)
{
    bool on_cpu = call->device && call->device->traits.cpu;
    return cut_tiles(call, buffer, element_size, on_cpu ? fitting_bytes(call, buffer) : SHORT_TILE_BYTES);
}

yk_tiling yk_long_tiles(const yk_call *call, const yoke_buffer *buffer, size_t element_size)
{
    bool on_gpu = call->device && !call->device->traits.cpu;
    return cut_tiles(call, buffer, element_size, on_gpu ? fitting_bytes(call, buffer) : LONG_TILE_BYTES);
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
    return status ? status : yoke_buffer_read(collected, tiles.begin, yk_span_size(tiles), *results);
}
