/* The best intercept is the mean of aims - B weights. Putting that in centres the columns of B, which leaves
 *     (transpose(B) B - s transpose(s) / N + lambda N I) weights = transpose(B) (aims - their mean),
 * where s holds the columns' sums. Without an intercept, s and the mean count as zero. */
#include "solve.h"

#include <math.h>
#include <string.h>

#include "team/basics.h"
#include "team/progress.h"

typedef struct vectors {
    size_t count;
    double *residual, *direction, *image, *column_sums;
} vectors;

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

static yoke_status apply(const solver *state, basis *b, const vectors *v)
{
    double rows = (double)b->data->rows;
    TRY(basis_apply_twice(b, v->direction, v->image));
    double mean = dot(v->column_sums, v->direction, v->count) / rows;
    for (size_t i = 0; i < v->count; i++)
        v->image[i] += state->lambda * rows * v->direction[i] - mean * v->column_sums[i];
    return YOKE_OK;
}

/* The residual starts as the right-hand side, and the weights as zero. */
static yoke_status iterate(solver *state, basis *b, const vectors *v, double *weights)
{
    double scale = normalise(v->residual, v->count);
    double first = dot(v->residual, v->residual, v->count);
    if (!isfinite(first))
        return yoke_set_error(YOKE_ERROR_ARGUMENT, "the targets are too large: their sums overflow");
    double square = first;
    double turn = 0;
    double residual = first != 0;
    for (size_t n = 0; residual > state->tolerance && n < state->max_iterations; n++) {
        for (size_t i = 0; i < v->count; i++)
            v->direction[i] = v->residual[i] + turn * v->direction[i];
        TRY(apply(state, b, v));
        double step = square / dot(v->direction, v->image, v->count);
        if (!(step > 0 && isfinite(step)))
            break; /* rounding has the upper hand */
        for (size_t i = 0; i < v->count; i++) {
            weights[i] += scale * step * v->direction[i];
            v->residual[i] -= step * v->image[i];
        }
        double next = dot(v->residual, v->residual, v->count);
        turn = next / square;
        square = next;
        residual = sqrt(square / first);
        progress_show(b->set.crew, "iteration %zu: residual %.1e", ++state->iterations, residual);
    }
    state->residual = fmax(state->residual, residual);
    return YOKE_OK;
}

/* Puts an output's aims into the sample's scratch space. */
static yoke_status find_aims(sample *train, const surface *model, size_t output, double *mean)
{
    const table *data = &train->data;
    TRY(sample_follow(train));
    double sum = 0;
    for (size_t i = 0; i < train->own.count; i++) {
        train->values[i] = surface_aim(model, &data->used, output, train->targets[i]);
        sum += train->values[i];
    }
    TRY(team_sum(data->crew, &sum, 1));
    *mean = sum / (double)data->rows;
    if (!data->used.classes) /* this one loses nothing to an offset */
        *mean = moments_mean(&data->spread, 0, data->used.features);
    return YOKE_OK;
}

static yoke_status solve_output(solver *state, sample *train, surface *model, size_t output, const vectors *v)
{
    double *weights = model->weights + output * v->count;
    TRY(find_aims(train, model, output, &model->means[output]));
    double offset = state->fits_intercept ? model->means[output] : 0;
    for (size_t i = 0; i < train->own.count; i++)
        train->values[i] -= offset;
    TRY(basis_project(&train->matrix, train->values, v->residual));
    TRY(iterate(state, &train->matrix, v, weights));
    model->intercepts[output] = offset - dot(v->column_sums, weights, v->count) / (double)train->data.rows;
    return YOKE_OK;
}

static yoke_status sum_columns(sample *train, double *sums)
{
    TRY(sample_follow(train));
    for (size_t i = 0; i < train->own.count; i++)
        train->values[i] = 1;
    return basis_project(&train->matrix, train->values, sums);
}

yoke_status solve(solver *state, sample *train, surface *model)
{
    size_t count = model->mesh.points;
    double *room = NULL;
    TRY(doubles_create(4, count, &room));
    vectors v = {count, room, room + count, room + 2 * count, room + 3 * count};
    yoke_status status = state->fits_intercept ? sum_columns(train, v.column_sums) : YOKE_OK;
    for (size_t output = 0; output < model->outputs && !status; output++)
        status = solve_output(state, train, model, output, &v);
    free(room);
    return status;
}
