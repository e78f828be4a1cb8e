#include "solve.h"

#include <math.h>
#include <stdlib.h>

#include "mining/basics.h"
#include "mining/progress.h"

static double dot(const double *a, const double *b, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Scales a vector to a largest element of 1, so that its squares keep within range, and returns the old one.
 */
static double normalise(double *vector, size_t count)
{
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, fabs(vector[i]));
    for (size_t i = 0; i < count && largest > 0; i++)
        vector[i] /= largest;
    return largest;
}

static yoke_status iterate(solver *state, basis *b, double *weights, const table *scratch)
{
    size_t count = b->mesh->points;
    double *residual = table_row(scratch, 0);
    double *direction = table_row(scratch, 1);
    double *image = table_row(scratch, 2);
    double ridge = state->lambda * (double)b->data->rows;
    TRY(basis_project_targets(b, residual));
    double scale = normalise(residual, count);
    double first = dot(residual, residual, count);
    double square = first;
    double turn = 0;
    for (size_t i = 0; i < count; i++)
        weights[i] = 0;
    state->residual = first != 0;
    for (state->iterations = 0;
         state->residual > state->tolerance && state->iterations < state->max_iterations;) {
        for (size_t i = 0; i < count; i++)
            direction[i] = residual[i] + turn * direction[i];
        TRY(basis_apply_twice(b, direction, image));
        for (size_t i = 0; i < count; i++)
            image[i] += ridge * direction[i];
        double step = square / dot(direction, image, count);
        if (!(step > 0 && isfinite(step)))
            break; /* rounding has the upper hand */
        for (size_t i = 0; i < count; i++) {
            weights[i] += scale * step * direction[i];
            residual[i] -= step * image[i];
        }
        double next = dot(residual, residual, count);
        turn = next / square;
        square = next;
        state->residual = sqrt(square / first);
        progress_show(b->set.crew, "iteration %zu: residual %.1e", ++state->iterations, state->residual);
    }
    return YOKE_OK;
}

yoke_status solve(solver *state, basis *b, double *weights)
{
    table scratch;
    TRY(table_create(3, b->mesh->points, &scratch));
    yoke_status status = iterate(state, b, weights, &scratch);
    free(scratch.values);
    progress_clear();
    return status;
}
