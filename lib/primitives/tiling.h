/* How a pass over a buffer is cut into tiles, one for each work-group; see kernels/primitives/tile.h. Devices
 * are dealt blocks: the rows of one tile, or one long row of several tiles. */
#ifndef YK_PRIMITIVES_TILING_H
#define YK_PRIMITIVES_TILING_H

#include "primitives/call.h"

typedef struct yk_tiling {
    struct {
        uint64_t length, block_length, tile_length, block_tiles;
    } cut; /* in elements, as the kernel takes it */
    size_t block_rows, tiles;
    size_t group; /* let yk_builtin fit it to the kernel before making arguments */
} yk_tiling;

/* For a pass that writes as much as it reads. The buffer is not empty. */
yk_tiling yk_short_tiles(const yk_call *call, const yoke_buffer *buffer, size_t element_size);

/* For a pass that hands the host one result for each tile. */
yk_tiling yk_long_tiles(const yk_call *call, const yoke_buffer *buffer, size_t element_size);

/* For a scan, which takes two passes over several tiles but one over a single tile. */
yk_tiling yk_scan_tiles(const yk_call *call, const yoke_buffer *buffer, size_t element_size);

yk_span yk_tiles_over(const yk_tiling *tiling, yk_span rows);

/* The number of its first element. */
size_t yk_tile_start(const yk_tiling *tiling, size_t tile);

/* The kernel's first argument. */
yoke_arg yk_tiling_value(const yk_tiling *tiling);

/* A buffer with the tiled buffer's number of rows, and one with a row for each tile. */
yoke_arg yk_by_block(const yk_tiling *tiling, yoke_arg arg);
yoke_arg yk_by_tile(const yk_tiling *tiling, yoke_arg arg);

/* Runs all tiles and waits for them. */
yoke_status yk_run_tiles(yk_call *call, yoke_kernel *kernel, const yk_tiling *tiling, const yoke_arg *args,
                         size_t arg_count);

/* Runs `tiles` of a kernel whose argument 2, which this sets, takes `size` bytes from each tile. The caller
 * frees `results`, also after a failure. */
yoke_status yk_collect_tiles(yk_call *call, yoke_kernel *kernel, const yk_tiling *tiling, yk_span tiles,
                             yoke_arg *args, size_t arg_count, size_t size, void **results);

#endif
