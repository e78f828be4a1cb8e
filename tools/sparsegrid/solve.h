/* Least squares on a sparse grid, by conjugate gradients. */
#ifndef TOOLS_SOLVE_H
#define TOOLS_SOLVE_H

#include "sample.h"

typedef struct solver {
    double lambda;
    double tolerance;
    size_t max_iterations; /* for each output */
    bool fits_intercept;
    size_t iterations; /* of all outputs */
    double residual;   /* relative to the right-hand side; the greatest of all outputs */
} solver;

/* Sets the model's numbers. For each output they minimise |B weights + intercept - aims|^2 / N + lambda
 * |weights|^2.
 */
yoke_status solve(solver *state, sample *train, surface *model);

#endif
