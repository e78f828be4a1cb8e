/* Points on the devices. A tile of points is one row of a stretched buffer and one item of a run. Within it,
 * each block of 32 points lies column by column, so that vector loads and a GPU's neighbouring work-items
 * read neighbouring points. tiles.cl is the kernels' side of this. */
#ifndef TOOLS_TILES_H
#define TOOLS_TILES_H

#include "table/table.h"

enum {
    BLOCK = 32,
    LARGEST_GROUP = 128, /* of work-items */
    LARGEST_TILE = 2048
};

typedef struct tiles {
    team *crew;
    yoke_type real; /* YOKE_F32 or YOKE_F64 */
    size_t points;  /* on all ranks; the last tile is padded */
    size_t count;   /* on all ranks */
    uint32_t size;  /* points in a tile */
    uint32_t part;  /* of a tile: as many points as suit a GPU's work-group */
    share rows;
} tiles;

/* A tile is one part, or `least_size` points if that is more. That is a power of two. */
yoke_status tiles_create(team *crew, yoke_type real, size_t points, size_t dimensions, size_t least_size,
                         tiles *out);
void tiles_destroy(tiles *set);

/* The points that this rank holds now. */
yoke_segment tiles_own_points(const tiles *set);

/* Where a column of a point lies among the reals of its tiles. */
static inline size_t tiles_index(size_t point, size_t column, size_t columns)
{
    return (point / BLOCK * columns + column) * BLOCK + point % BLOCK;
}

/* Makes the columns of a point from a table's row. It may fail as a row_visitor does. */
typedef yoke_status point_maker(const void *context, const double *values, double *columns);

typedef struct point_form {
    size_t columns;
    double padding; /* in each column */
    point_maker *make;
    const void *context;
} point_form;

/* Makes a buffer of this rank's rows of a table. It waits for the devices to start only once it has read
 * them, so call it before anything else that needs the manager. */
yoke_status tiles_load(const tiles *set, const table *data, const point_form *form, yoke_buffer **out);

/* A buffer with `bytes` for each point of this rank. */
yoke_status tiles_buffer(const tiles *set, size_t bytes, yoke_buffer **out);

/* A kernel that is built for the largest work-group that some device takes. */
typedef struct tile_kernel {
    yoke_kernel *built;
    char *source;
    const char *name;
    size_t group;
    bool has_run;
} tile_kernel;

/* Builds a kernel of `sources`, which end with NULL and follow tiles.cl. Destroy it also after a failure. */
yoke_status tiles_kernel(const tiles *set, const char *const *sources, const char *name, tile_kernel *out);
void tile_kernel_destroy(tile_kernel *kernel);

/* Queues `groups` work-groups for each tile of this rank. */
yoke_status tiles_run(const tiles *set, tile_kernel *kernel, size_t groups, const yoke_arg *args,
                      size_t count);

/* Prints each device's share of the rows, from rank 0. */
yoke_status tiles_print_shares(const tiles *set, const tile_kernel *kernel, FILE *stream);

static inline size_t real_size(yoke_type real)
{
    return real == YOKE_F64 ? sizeof(double) : sizeof(float);
}

static inline double real_get(yoke_type real, const void *array, size_t index)
{
    return real == YOKE_F64 ? ((const double *)array)[index] : ((const float *)array)[index];
}

static inline void real_set(yoke_type real, void *array, size_t index, double value)
{
    if (real == YOKE_F64)
        ((double *)array)[index] = value;
    else
        ((float *)array)[index] = (float)value;
}

#endif
