#include "tiles.h"

#include <stdlib.h>

#include "basics.h"

enum {
    LARGEST_TILE = 2048,
    TILE_VALUES = 1 << 15,
    UPLOAD_BYTES = 16 << 20
};

static const char common_source[] = {
#include "tools/mining/tiles.inc"
};

/* Large tiles pay less often for their partial sums, and many tiles keep every device busy. */
yoke_status tiles_create(const team *crew, yoke_type real, size_t points, size_t dimensions, tiles *out)
{
    size_t size = BLOCK;
    while (size < LARGEST_TILE && size * size < 4 * points &&
           (size < 2 * GROUP || size * dimensions < TILE_VALUES))
        size *= 2;
    *out = (tiles){crew, real, points, .count = yoke_divide_up(points, size), .size = (uint32_t)size};
    return share_create(crew, out->count, &out->rows);
}

void tiles_destroy(tiles *set)
{
    share_destroy(&set->rows);
}

yoke_status tiles_buffer(const tiles *set, size_t bytes, yoke_buffer **out)
{
    return yoke_stretched_create(set->crew->manager, set->rows.own.count, set->size * bytes, out);
}

/* `point` and `batch` are scratch space, the latter for `batch_tiles` tiles. */
static yoke_status write_batches(const tiles *set, size_t columns, point_source *source, const void *context,
                                 yoke_buffer *buffer, double *point, void *batch, size_t batch_tiles)
{
    yoke_segment own = set->rows.own;
    for (size_t first = 0; first < own.count; first += batch_tiles) {
        size_t count = own.count - first < batch_tiles ? own.count - first : batch_tiles;
        for (size_t i = 0; i < count * set->size; i++) {
            source(context, (own.first + first) * set->size + i, point);
            for (size_t j = 0; j < columns; j++)
                real_set(set->real, batch, (i / BLOCK * columns + j) * BLOCK + i % BLOCK, point[j]);
        }
        TRY(yoke_buffer_write(buffer, first, count, batch));
    }
    return YOKE_OK;
}

yoke_status tiles_upload(const tiles *set, size_t columns, point_source *source, const void *context,
                         yoke_buffer **out)
{
    TRY(tiles_buffer(set, columns * real_size(set->real), out));
    size_t batch_tiles = 1 + UPLOAD_BYTES / yoke_buffer_row_size(*out);
    void *batch = malloc(batch_tiles * yoke_buffer_row_size(*out));
    double *point = calloc(columns, sizeof *point);
    yoke_status status = batch && point
                             ? write_batches(set, columns, source, context, *out, point, batch, batch_tiles)
                             : out_of_memory();
    free(batch);
    free(point);
    return status;
}

yoke_status tiles_kernel(const tiles *set, const char *source, const char *name, const char *options,
                         yoke_kernel **out)
{
    char *text = NULL;
    if (asprintf(
            &text,
            "#define REAL %s\n#define BLOCK %d\n#define GROUP %d\n#define LARGEST_TILE %d\n%s\n#line 1\n%s",
            set->real == YOKE_F64 ? "double" : "float", BLOCK, GROUP, LARGEST_TILE, common_source,
            source) < 0)
        return out_of_memory();
    yoke_status status = yoke_kernel_create(set->crew->manager, text, name, options, out);
    free(text);
    return status;
}

yoke_status tiles_run(const tiles *set, yoke_kernel *kernel, size_t groups, const yoke_arg *args,
                      size_t count)
{
    yoke_range range = {
        .dimensions = 2, .split = 1, .size = {groups * GROUP, set->rows.own.count}, .group = {GROUP, 1}};
    return yoke_run_range_async(kernel, &range, args, count);
}
