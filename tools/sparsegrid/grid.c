#include "grid.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "mining/basics.h"

enum {
    MAX_LEVEL = 32,
    BYTES_PER_POINT = 9 * sizeof(double) /* the solver's vectors and their copies on a device */
};

static uint32_t *space_at(const grid *mesh, size_t index)
{
    return mesh->spaces + index * (2 + mesh->factors);
}

static void append(grid *mesh, const uint32_t *factors, size_t depth)
{
    uint32_t *space = space_at(mesh, mesh->space_count);
    space[0] = (uint32_t)mesh->points;
    memcpy(space + 2, factors, mesh->factors * sizeof *factors);
    const uint32_t *before = mesh->space_count ? space_at(mesh, mesh->space_count - 1) : NULL;
    while (before && before[2 + space[1]] == factors[space[1]])
        space[1]++;
    mesh->space_count++;
    mesh->points += (size_t)1 << depth;
}

/* Appends every way to set the factors from `slot` on, in dimensions from `first` on, with a depth below
 * `level`. */
static void enumerate(grid *mesh, uint32_t *factors, size_t slot, size_t first, size_t depth, size_t level)
{
    if (slot == mesh->factors) {
        append(mesh, factors, depth);
        return;
    }
    if (first == 0) {
        factors[slot] = 0;
        enumerate(mesh, factors, slot + 1, 0, depth, level);
    }
    size_t slots_left = mesh->factors - slot - 1;
    for (size_t j = first; j + slots_left < mesh->dimensions; j++)
        for (size_t more = 1; depth + more + slots_left < level; more++) {
            factors[slot] = (uint32_t)(j * 32 + more);
            enumerate(mesh, factors, slot + 1, j + 1, depth + more, level);
        }
}

yoke_status grid_create(size_t dimensions, size_t level, grid *out)
{
    *out = (grid){.dimensions = dimensions, .level = level};
    if (dimensions > GRID_MAX_DIMENSIONS)
        return yoke_set_error(YOKE_ERROR_ARGUMENT, "%zu features are too many: the limit is %d", dimensions,
                              GRID_MAX_DIMENSIONS);
    double spaces = 0;
    double points = 0;
    double layer = 1; /* the subspaces of one depth */
    for (size_t depth = 0; depth < level && depth < MAX_LEVEL; depth++) {
        spaces += layer;
        points += ldexp(layer, (int)depth);
        layer = layer * (double)(depth + dimensions) / (double)(depth + 1);
    }
    double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    double limit = fmin(GRID_MAX_POINTS, floor(memory / BYTES_PER_POINT));
    if (points > limit)
        return yoke_set_error(
            YOKE_ERROR_MEMORY,
            "a grid of level %zu in %zu dimensions has %s%.3g points, and the limit here is %.3g: "
            "lower --level",
            level, dimensions, level > MAX_LEVEL ? "over " : "", points, limit);
    out->factors = level > dimensions ? dimensions : level - (level > 1);
    out->spaces = calloc((size_t)spaces + 1, grid_space_size(out));
    if (!out->spaces)
        return out_of_memory();
    uint32_t factors[MAX_LEVEL] = {0};
    enumerate(out, factors, 0, 0, 0, level);
    *space_at(out, out->space_count) = (uint32_t)out->points;
    return YOKE_OK;
}
