/* The matrix B of a grid's basis functions at a table's rows, applied on the devices. The points are
 * stretched, the weights are cloned, and the transpose is a merge. All ranks make each call; `values` are
 * those of the rows that tiles_own_points names at the time. */
#ifndef TOOLS_BASIS_H
#define TOOLS_BASIS_H

#include "mining/tiles.h"
#include "surface.h"

typedef struct basis {
    const surface *model;
    const table *data;
    tiles set;
    void *reals; /* room for a value for each grid point, or for each point of a batch of tiles */
    tile_kernel evaluate, project;
    yoke_buffer *points, *spaces, *weights, *values, *result;
} basis;

/* Only the model's grid and ranges count. Destroy the basis also after a failure. */
yoke_status basis_create(team *crew, const surface *model, const table *data, yoke_type real, basis *out);
void basis_destroy(basis *b);

/* values = B weights */
yoke_status basis_evaluate(basis *b, const double *weights, double *values);

/* result = transpose(B) values */
yoke_status basis_project(basis *b, const double *values, double *result);

/* result = transpose(B) B weights. It may move rows between ranks. */
yoke_status basis_apply_twice(basis *b, const double *weights, double *result);

#endif
