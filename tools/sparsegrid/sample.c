#include "sample.h"

#include <math.h>

#include "team/basics.h"

static yoke_status take_target(void *context, size_t lane, size_t row, const double *values)
{
    (void)lane;
    const sample *rows = context;
    rows->targets[row - rows->own.first] = values[rows->data.used.features];
    return YOKE_OK;
}

yoke_status sample_follow(sample *rows)
{
    yoke_segment own = tiles_own_points(&rows->matrix.set);
    if (rows->targets && own.first == rows->own.first && own.count == rows->own.count)
        return YOKE_OK;
    rows->own = own;
    free(rows->targets);
    TRY(doubles_create(2, own.count, &rows->targets));
    rows->values = rows->targets + own.count;
    if (rows->data.used.has_target)
        return table_scan(&rows->data, own, table_lanes(&rows->data), "targets", take_target, rows);
    for (size_t i = 0; i < own.count; i++)
        rows->targets[i] = NAN;
    return YOKE_OK;
}

/* Doubles, so that the ranks can add them up. */
typedef struct sums {
    double rows, squares, baseline, right, others, infinite;
} sums;

/* `best` holds each row's greatest output so far. It is NULL unless there are several. */
static void take_output(const sample *rows, size_t output, double *best, sums *total)
{
    const surface *model = rows->matrix.model;
    for (size_t i = 0; i < rows->own.count; i++) {
        double value = rows->values[i] + model->intercepts[output];
        total->infinite += !isfinite(value);
        if (!best) {
            rows->predictions[i] = value;
        } else if (output == 0 || value > best[i]) {
            best[i] = value;
            rows->predictions[i] = (double)output;
        }
        if (isnan(rows->targets[i]))
            continue;
        double aim = surface_aim(model, &rows->data.used, output, rows->targets[i]);
        total->squares += (value - aim) * (value - aim);
        total->baseline += (model->means[output] - aim) * (model->means[output] - aim);
    }
}

static yoke_status take_outputs(sample *rows, double *best, sums *total)
{
    const surface *model = rows->matrix.model;
    for (size_t output = 0; output < model->outputs; output++) {
        TRY(basis_evaluate(&rows->matrix, model->weights + output * model->mesh.points, rows->values));
        take_output(rows, output, best, total);
    }
    return YOKE_OK;
}

static void count_right(const sample *rows, bool classifies, const double *pair, sums *total)
{
    for (size_t i = 0; i < rows->own.count; i++) {
        double target = rows->targets[i];
        if (classifies && rows->matrix.model->outputs == 1)
            rows->predictions[i] = rows->predictions[i] >= 0;
        if (isnan(target))
            continue;
        total->rows++;
        if (classifies)
            total->right += rows->predictions[i] == target;
        else if (pair && (target == pair[0] || target == pair[1]))
            total->right += (rows->predictions[i] >= pair[0] / 2 + pair[1] / 2) == (target == pair[1]);
        else
            total->others++;
    }
}

yoke_status sample_predict(sample *rows, const double *pair, bool classifies)
{
    const surface *model = rows->matrix.model;
    TRY(sample_follow(rows));
    TRY(doubles_create(1, rows->own.count, &rows->predictions));
    double *best = NULL;
    if (model->outputs > 1)
        TRY(doubles_create(1, rows->own.count, &best));
    union {
        sums named;
        double all[sizeof(sums) / sizeof(double)];
    } total = {0};
    yoke_status status = take_outputs(rows, best, &total.named);
    free(best);
    TRY(status);
    count_right(rows, classifies, pair, &total.named);
    TRY(team_sum(rows->data.crew, total.all, LENGTH(total.all)));
    const sums *sum = &total.named;
    if (sum->infinite > 0 || !isfinite(sum->squares + sum->baseline))
        return yoke_set_error(YOKE_ERROR_ARGUMENT, "the targets are too large: their squares overflow");
    double terms = fmax(sum->rows, 1) * (double)model->outputs;
    rows->errors = (score){(size_t)sum->rows, sum->squares / terms, sum->baseline / terms,
                           sum->rows > 0 && sum->others == 0, (size_t)sum->right};
    return YOKE_OK;
}

yoke_status sample_count_uncovered(sample *rows, double least, size_t *count)
{
    size_t points = rows->matrix.model->mesh.points;
    double *ones = NULL;
    TRY(sample_follow(rows));
    TRY(doubles_create(1, points, &ones));
    for (size_t i = 0; i < points; i++)
        ones[i] = 1;
    yoke_status status = basis_evaluate(&rows->matrix, ones, rows->values);
    free(ones);
    TRY(status);
    double total = 0;
    for (size_t i = 0; i < rows->own.count; i++)
        total += rows->values[i] <= least;
    TRY(team_sum(rows->data.crew, &total, 1));
    *count = (size_t)total;
    return YOKE_OK;
}

void sample_destroy(sample *rows)
{
    basis_destroy(&rows->matrix);
    table_close(&rows->data);
    free(rows->targets);
    free(rows->predictions);
}
