/* Least squares on a sparse grid, by conjugate gradients. */
#ifndef TOOLS_SOLVE_H
#define TOOLS_SOLVE_H

#include "basis.h"

typedef struct solver {
    double lambda;
    double tolerance;
    size_t max_iterations;
    size_t iterations;
    double residual; /* relative to the right-hand side */
} solver;

/* Solves (transpose(B) B + lambda N I) weights = transpose(B) targets. */
yoke_status solve(solver *state, basis *b, double *weights);

#endif
