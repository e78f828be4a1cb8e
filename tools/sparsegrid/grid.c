#include "grid.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "team/basics.h"

enum {
    BYTES_PER_POINT = 10 * sizeof(double) /* the solver's vectors and their copies on a device */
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

/* Counts each subspace of depth n as `growth` to the power of n. */
static double count(size_t dimensions, size_t level, double growth)
{
    double total = 0;
    double layer = 1; /* the subspaces of one depth */
    for (size_t depth = 0; depth < level && depth < GRID_MAX_LEVEL; depth++) {
        total += layer * pow(growth, (double)depth);
        layer = layer * (double)(depth + dimensions) / (double)(depth + 1);
    }
    return total;
}

double grid_count_points(size_t dimensions, size_t level)
{
    return count(dimensions, level, 2);
}

yoke_status grid_create(size_t dimensions, size_t level, grid *out)
{
    *out = (grid){.dimensions = dimensions, .level = level};
    if (dimensions > GRID_MAX_DIMENSIONS)
        return yoke_set_error(YOKE_ERROR_ARGUMENT,
                              "%zu features are too many: the limit is %d; choose some with --columns",
                              dimensions, GRID_MAX_DIMENSIONS);
    double points = grid_count_points(dimensions, level);
    double limit = fmin(GRID_MAX_POINTS, floor(host_memory() / BYTES_PER_POINT));
    if (points > limit)
        return yoke_set_error(
            YOKE_ERROR_MEMORY,
            "a grid of level %zu in %zu dimensions has %s%.3g points, and the limit here is %.3g: "
            "lower --level",
            level, dimensions, level > GRID_MAX_LEVEL ? "over " : "", points, limit);
    out->factors = level > dimensions ? dimensions : level - (level > 1);
    out->spaces = calloc((size_t)count(dimensions, level, 1) + 1, grid_space_size(out));
    if (!out->spaces)
        return out_of_memory();
    uint32_t factors[GRID_MAX_LEVEL] = {0};
    enumerate(out, factors, 0, 0, 0, level);
    *space_at(out, out->space_count) = (uint32_t)out->points;
    return YOKE_OK;
}
