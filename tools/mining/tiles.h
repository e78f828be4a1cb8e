/* Points on the devices. A tile of points is one row of a stretched buffer and one item of a run. Within it,
 * each block of 32 points lies column by column, so that vector loads and a GPU's neighbouring work-items
 * read neighbouring points. tiles.cl is the kernels' side of this. */
#ifndef TOOLS_TILES_H
#define TOOLS_TILES_H

#include "team.h"

enum {
    BLOCK = 32,
    GROUP = 128 /* work-items in a group */
};

typedef struct tiles {
    const team *crew;
    yoke_type real; /* YOKE_F32 or YOKE_F64 */
    size_t points;  /* on all ranks; the last tile is padded */
    size_t count;   /* on all ranks */
    uint32_t size;  /* points in a tile */
    share rows;
} tiles;

/* Sets the columns of a point. It is also called for the padding, with numbers past the last point. */
typedef void point_source(const void *context, size_t point, double *columns);

yoke_status tiles_create(const team *crew, yoke_type real, size_t points, size_t dimensions, tiles *out);
void tiles_destroy(tiles *set);

/* A buffer with `bytes` for each point of this rank. */
yoke_status tiles_buffer(const tiles *set, size_t bytes, yoke_buffer **out);

/* The same, with `columns` reals for each point. */
yoke_status tiles_upload(const tiles *set, size_t columns, point_source *source, const void *context,
                         yoke_buffer **out);

/* Builds a kernel of `source`, which follows tiles.cl. */
yoke_status tiles_kernel(const tiles *set, const char *source, const char *name, const char *options,
                         yoke_kernel **out);

/* Queues `groups` work-groups for each tile of this rank. */
yoke_status tiles_run(const tiles *set, yoke_kernel *kernel, size_t groups, const yoke_arg *args,
                      size_t count);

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
