/* A regular sparse grid without boundary points: the subspaces whose levels l >= 1 have |l| <= level + d - 1.
 */
#ifndef TOOLS_GRID_H
#define TOOLS_GRID_H

#include <yoke/yoke.h>

enum {
    GRID_MAX_POINTS = 1 << 27,
    GRID_MAX_LEVEL = 32,
    GRID_MAX_DIMENSIONS = 500 /* beyond this, a product of hats underflows */
};

/* Each subspace is 2 + `factors` numbers: its first grid point; how many leading factors it shares with the
 * subspace before it; and the factors. A factor is dimension * 32 + l - 1, for each dimension with l > 1, and
 * zeros pad them in front. One more subspace marks the end. Saved models rely on the order of the grid
 * points, which docs/models.md gives. */
typedef struct grid {
    size_t dimensions;
    size_t level;
    size_t points;
    size_t factors;
    size_t space_count;
    uint32_t *spaces; /* free() them */
} grid;

/* Exact for any grid that can be held. */
double grid_count_points(size_t dimensions, size_t level);

/* Refuses at once a grid that is too large to hold. */
yoke_status grid_create(size_t dimensions, size_t level, grid *out);

static inline size_t grid_space_size(const grid *mesh)
{
    return (2 + mesh->factors) * sizeof(uint32_t);
}

#endif
