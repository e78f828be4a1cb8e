/* The matrix B of a grid's basis functions at some points, applied on the devices. The points are stretched,
 * the weights are cloned, and the transpose is a merge. */
#ifndef TOOLS_BASIS_H
#define TOOLS_BASIS_H

#include "grid.h"
#include "mining/tiles.h"
#include "table/table.h"

typedef struct basis {
    const grid *mesh;
    const table *data;
    tiles set;
    void *reals; /* room for a value for each point or each grid point */
    yoke_kernel *evaluate, *project;
    yoke_buffer *points, *spaces, *weights, *values, *result;
} basis;

/* A row of `data` is a point in [0, 1] and then its target. Destroy the basis also after a failure. */
yoke_status basis_create(const team *crew, const grid *mesh, const table *data, yoke_type real, basis *out);
void basis_destroy(basis *b);

/* values = B weights */
yoke_status basis_evaluate(basis *b, const double *weights, double *values);

/* result = transpose(B) targets */
yoke_status basis_project_targets(basis *b, double *result);

/* result = transpose(B) B weights */
yoke_status basis_apply_twice(basis *b, const double *weights, double *result);

#endif
